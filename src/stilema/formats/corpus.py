"""Which files make up a corpus: a folder of styles, a manifest or music21's collections."""

from __future__ import annotations

import os
import unicodedata
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path

from stilema.errors import InputError, blaming
from stilema.formats.files import conversion_advice, is_music_file
from stilema.formats.manifest import MANIFEST_NAME, Entry, read_manifest

MUSIC21_PREFIX = "music21:"


def list_corpus(corpus: str | Path) -> list[Entry]:
    """The entries of a corpus, with each style and group spelled one way."""
    path = Path(corpus)
    if str(corpus).startswith(MUSIC21_PREFIX):
        entries = _music21_entries(str(corpus).removeprefix(MUSIC21_PREFIX).split(","))
    elif (path / MANIFEST_NAME).is_file():
        entries = read_manifest(path / MANIFEST_NAME)
    elif path.is_dir():
        with blaming(path):
            folders = sorted(filter(_is_visible, path.iterdir()))
        entries = [Entry(file, folder.name) for folder in folders for file in _music_in(folder)]
    elif is_music_file(path):
        raise InputError(f"{path}: this is one piece; a corpus is a folder or a CSV manifest")
    else:
        entries = read_manifest(path)
    if not entries:
        raise InputError(f"{corpus}: no music found; give each style a subfolder of its own")
    return _with_one_spelling(entries)


def comparable(name: str) -> str:
    """A name without the differences of case, spacing and accent encoding that typing adds."""
    return " ".join(unicodedata.normalize("NFC", name).casefold().split())


def music21_folder() -> Path:
    """Where music21 keeps its collections, found without importing it."""
    spec = find_spec("music21")
    assert spec and spec.origin
    return Path(spec.origin).parent / "corpus"


def _music21_entries(names: list[str]) -> list[Entry]:
    collections = {comparable(path.name): path for path in music21_folder().iterdir()}
    entries = []
    for name in map(str.strip, names):
        first, _, rest = name.partition("/")
        folder = collections.get(comparable(first), music21_folder() / first)
        files = (
            sorted(filter(is_music_file, folder.glob(f"{rest}*"))) if rest else _music_in(folder)
        )
        if not files:
            known = sorted(path.name for path in collections.values() if _music_in(path))
            raise InputError(f"music21 has no collection {name!r}; choose from {', '.join(known)}")
        # Some works are there in two formats.
        entries += [Entry(file, name) for file in {f.with_suffix(""): f for f in files}.values()]
    return entries


def _is_visible(path: Path) -> bool:
    return not path.name.startswith((".", "__MACOSX"))


def _music_in(folder: Path) -> list[Path]:
    files: list[Path] = []
    for parent, subfolders, names in os.walk(folder):
        subfolders[:] = [name for name in subfolders if _is_visible(Path(name))]
        files += [Path(parent, name) for name in names]
    readable = {file.with_suffix("") for file in files if is_music_file(file)}
    # Music that was never converted is listed too, so that reading it tells the user what to do.
    return sorted(
        file
        for file in filter(_is_visible, files)
        if is_music_file(file) or (conversion_advice(file) and file.with_suffix("") not in readable)
    )


def _with_one_spelling(entries: list[Entry]) -> list[Entry]:
    """Make "Bach" and "bach " one style, under the spelling that comes first."""
    styles: dict[str, str] = {}

    def style(name: str) -> str:
        return styles.setdefault(comparable(name), unicodedata.normalize("NFC", name))

    named = [replace(entry, style=style(entry.style)) for entry in entries]
    return [
        replace(
            entry,
            path=_as_stored(entry.path),
            group=comparable(entry.group),
            fold=comparable(entry.fold).removesuffix(".0"),
            ratings={style(name): rating for name, rating in entry.ratings.items()},
        )
        for entry in named
    ]


def _as_stored(path: Path) -> Path:
    """The file that a path typed on Windows or macOS means, where case and accents are loose."""
    if os.path.lexists(path) or path.parent == path:
        return path
    parent = _as_stored(path.parent)
    siblings = parent.iterdir() if parent.is_dir() else ()
    matches = [other for other in siblings if comparable(other.name) == comparable(path.name)]
    return matches[0] if len(matches) == 1 else path
