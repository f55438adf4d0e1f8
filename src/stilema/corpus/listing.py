"""Which files make up a corpus: a folder of styles, a manifest or music21's collections."""

from __future__ import annotations

import csv
import os
import re
import unicodedata
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import replace
from importlib.util import find_spec
from os.path import realpath
from pathlib import Path

from stilema.corpus.columns import RATING_PREFIX, is_slip, slip_error
from stilema.corpus.manifest import GROUPS_NAME, MANIFEST_NAME, Entry, read_manifest
from stilema.corpus.pieces import file_of
from stilema.errors import InputError, blaming
from stilema.formats.extensions import conversion_advice, is_music_file, without_sources

MUSIC21_PREFIX = "music21:"
Warn = Callable[[str], object]

# What lies in folders of music without being music, and needs no mention.
_PAPER_NAMES = {"readme", "license", "licence", "copying", "makefile", "thumbs", "desktop", "icon"}
_PAPER_EXTENSIONS = {
    *(".txt", ".md", ".rst", ".rtf", ".doc", ".docx", ".html", ".rntxt"),
    *(".csv", ".tsv", ".xlsx", ".json", ".stilema"),
}
_NAMES_SHOWN = 3


def list_corpus(
    corpus: str | Path, *, warn: Warn = lambda _: None, labelled: bool = True
) -> list[Entry]:
    """The entries of a corpus, each file once, with each style and group spelled one way.

    `warn` is told of what lies in a folder and may be music, but is no part of the corpus. Unless
    the corpus must be `labelled`, music without a style is listed too, under the style "", and
    a single file will do.
    """
    if str(corpus).startswith(MUSIC21_PREFIX):
        entries = _music21_entries(str(corpus).removeprefix(MUSIC21_PREFIX).split(","))
    elif (path := Path(corpus)).is_dir():
        entries = _folder_entries(path, warn, labelled)
    elif is_music_file(file_of(str(path))):
        if labelled:
            raise InputError(f"{path}: this is one piece; a corpus is a folder or a CSV manifest")
        entries = [Entry(path, "")]
    else:
        entries = _manifest_entries(path, labelled)
    with blaming(corpus):
        entries = _with_one_spelling(entries)
        _check_ratings(entries, warn)
        return _each_once(entries)


def corrected_groups(corpus: str | Path) -> dict[str, str]:
    """The groups that a corpus folder's ``groups.csv`` gives, by each piece's real path."""
    stored = _StoredPaths()
    path = stored.find(Path(corpus) / GROUPS_NAME)
    entries = read_manifest(path) if path.is_file() else []
    return {realpath(stored.find(e.path)): comparable(e.group) for e in entries if e.group}


def style_names(typed: str | Iterable[str], known: Iterable[str] = ()) -> list[str]:
    """Names that commas separate. One that holds a comma is quoted, or is among the `known`."""
    if not isinstance(typed, str):
        return list(typed)
    parts = next(csv.reader([" ".join(typed.split())], skipinitialspace=True), [])
    parts, names = [part.strip() for part in parts if part.strip()], []
    whole = {tuple(map(comparable, name.split(","))): name for name in known if "," in name}
    while parts:
        runs = (tuple(map(comparable, parts[:count])) for count in range(len(parts), 1, -1))
        run = next((run for run in runs if run in whole), None)
        names.append(whole[run] if run else parts[0])
        parts = parts[len(run) if run else 1 :]
    return names


def comparable(name: str) -> str:
    """A name without the differences of case, spacing and accent encoding that typing adds."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


def first_spellings(names: Iterable[str]) -> dict[str, str]:
    """Each name's comparable form, in order, and how it was first spelled."""
    spellings: dict[str, str] = {}
    for name in names:
        spellings.setdefault(comparable(name), name)
    return spellings


def music21_folder() -> Path:
    """Where music21 keeps its collections, found without importing it."""
    spec = find_spec("music21")
    assert spec and spec.origin
    return Path(spec.origin).parent / "corpus"


def _music21_entries(names: list[str]) -> list[Entry]:
    root = music21_folder()
    # Some works are there in two formats.
    works = {
        comparable(file.relative_to(root).with_suffix("").as_posix()): file
        for file in _files_in(root)
        if is_music_file(file)
    }
    entries = []
    for name in filter(None, map(str.strip, names)):
        wanted = comparable(name).replace("\\", "/").rstrip("/")
        if is_music_file(Path(wanted)):
            wanted = wanted.rpartition(".")[0]
        files = [file for work, file in works.items() if f"{work}/".startswith(f"{wanted}/")]
        if not files and "/" in wanted:
            files = [file for work, file in works.items() if work.startswith(wanted)]
        if not files:
            known = sorted({file.relative_to(root).parts[0] for file in works.values()})
            raise InputError(f"music21 has no collection {name!r}; choose from {', '.join(known)}")
        entries += [Entry(file, name) for file in files]
    if not entries:
        raise InputError("name music21's collections, as in music21:bach,palestrina")
    return entries


def _manifest_entries(path: Path, labelled: bool) -> list[Entry]:
    stored = _StoredPaths()
    listed = read_manifest(path, labelled=labelled)
    entries = [replace(entry, path=stored.find(entry.path)) for entry in listed]
    if not entries:
        raise InputError(f"{path}: no music is listed; add a row for each file")
    return entries


def _folder_entries(folder: Path, warn: Warn, labelled: bool) -> list[Entry]:
    def leave_out(paths: Iterable[Path], reason: str) -> None:
        if names := [str(path.relative_to(folder)) for path in paths]:
            more = f" and {len(names) - _NAMES_SHOWN:,} more" if names[_NAMES_SHOWN:] else ""
            warn(f"{folder}: left out {', '.join(names[:_NAMES_SHOWN])}{more}: {reason}")

    files = [file for file in _files_in(folder) if not _is_paper(file)]
    if (manifest := _StoredPaths().find(folder / MANIFEST_NAME)).is_file():
        entries = _manifest_entries(manifest, labelled)
        # A row may name one tune of a book, as in tunes.abc#3.
        listed = {re.sub(r"#\d+$", "", realpath(entry.path)) for entry in entries}
        unlisted = (file for file in filter(is_music_file, files) if realpath(file) not in listed)
        leave_out(unlisted, f"not listed in {manifest.name}")
        return entries
    # Music that was never converted is listed too, so that reading it tells the user what to do.
    files = without_sources(files)
    music = {file: None for file in files if is_music_file(file) or conversion_advice(file)}
    entries = [Entry(f, f.relative_to(folder).parts[0]) for f in music if f.parent != folder]
    loose = [file for file in music if file.parent == folder]
    if not music:
        raise InputError(f"{folder}: no music found; give each style a subfolder of its own")
    if labelled and entries:
        cure = "music beside the style folders has no style; move it into one"
        leave_out(filter(is_music_file, loose), cure)
    else:
        # A folder of nothing but pieces is one style, under its own name.
        entries += [Entry(file, folder.resolve().name if labelled else "") for file in loose]
    others = [file for file in files if file not in music]
    leave_out((file for file in others if not file.exists()), "the link leads nowhere")
    leave_out(
        (file for file in others if file.exists() and file.parent != folder),
        "the extension is not that of kern, MusicXML, ABC, MEI, MIDI, audio or a stream",
    )
    styles = {entry.style for entry in entries}
    subfolders = (path for path in sorted(folder.iterdir()) if _is_visible(path.name))
    leave_out((s for s in subfolders if s.is_dir() and s.name not in styles), "no music inside")
    return entries


def _is_visible(name: str) -> bool:
    # macOS hides its stand-ins for files that it has moved to iCloud.
    return name.endswith(".icloud") or not name.startswith((".", "__MACOSX"))


def _is_paper(file: Path) -> bool:
    looks_so = comparable(file.stem) in _PAPER_NAMES or file.suffix.lower() in _PAPER_EXTENSIONS
    return looks_so and not is_music_file(file)


def _files_in(folder: Path, above: frozenset[str] = frozenset()) -> list[Path]:
    """The visible files at any depth, in order. Links are followed, but not round in a circle."""
    if (real := realpath(folder)) in above:
        return []
    with blaming(folder):
        paths = sorted(path for path in folder.iterdir() if _is_visible(path.name))
    files = []
    for path in paths:
        files += _files_in(path, above | {real}) if path.is_dir() else [path]
    return files


def _with_one_spelling(entries: list[Entry]) -> list[Entry]:
    """Make "Bach", "bach " and "Bach." one style, under the spelling that comes first."""
    styles: dict[str, str] = {}

    def style(name: str) -> str:
        spelling = unicodedata.normalize("NFC", name).strip()
        return styles.setdefault(comparable(name).rstrip("."), spelling)

    named = [replace(entry, style=style(entry.style)) for entry in entries]
    return [
        replace(
            entry,
            group=comparable(entry.group),
            fold=comparable(entry.fold).removesuffix(".0"),
            ratings={style(name): rating for name, rating in entry.ratings.items()},
        )
        for entry in named
    ]


def _check_ratings(entries: list[Entry], warn: Warn) -> None:
    styles = {entry.style for entry in entries}
    rated = {name for entry in entries for name in entry.ratings}
    for name in sorted(rated - styles):
        for style in sorted(styles - rated):
            if is_slip(comparable(name), comparable(style)):
                raise slip_error(RATING_PREFIX + name, RATING_PREFIX + style)
        warn(f"the column {RATING_PREFIX + name!r} is not used, since no row has that style")


def _each_once(entries: list[Entry]) -> list[Entry]:
    """Drop plain repeats, and refuse those that disagree. A take may give several spans."""
    firsts: dict[object, Entry] = {}
    for entry in entries:
        first = firsts.setdefault((realpath(entry.path), entry.kept_seconds), entry)
        for column in ("style", "group", "fold", "ratings", "values"):
            one, other = getattr(first, column), getattr(entry, column)
            if one != other:
                raise InputError(
                    f"{entry.path} is there twice, with the {column} {one!r} and {other!r}; "
                    "remove one"
                )
    return list(firsts.values())


class _StoredPaths:
    """Finds the file that a path typed on Windows or macOS means: case and accents are loose."""

    def __init__(self) -> None:
        self._listings: dict[Path, dict[str, list[Path]]] = {}

    def find(self, path: Path) -> Path:
        if os.path.lexists(path) or path.parent == path:
            return path
        parent = self.find(path.parent)
        if parent not in self._listings:
            listing = self._listings[parent] = {}
            with suppress(OSError):  # Reading the file will tell the user what is wrong.
                for sibling in parent.iterdir():
                    listing.setdefault(comparable(sibling.name), []).append(sibling)
        matches = self._listings[parent].get(comparable(path.name), [])
        return matches[0] if len(matches) == 1 else parent / path.name
