"""Which files are movements of one work, by their folders and names.

Names only ever keep files on one side of a test. Joining two works by mistake makes a figure a
little cautious, while parting one work makes it false, so a doubtful case is joined,
unless the music speaks against it.
"""

from __future__ import annotations

import os
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

# More than these are a collection: a Passion has some 70 numbers, a set of variations 30.
MOST_IN_FOLDER = 80
MOST_BY_NAME = 32
# "Moonlight 3" is a movement, but "Reel 23" is not.
MOST_AFTER_TITLE = 8

_MOVEMENT = re.compile(
    r"m|mo?vt?|mvmt|mouvement|movement|movimento|satz|part|pars|teil|act|cd|var|variations?"
    r"|kyrie|gloria|credo|sanctus|h?osanna|benedictus|agnus|dei|introit(us)?|graduale?"
    r"|tract(us)?|offertor(y|ium)|communion?|allegr(o|etto)|adagio|andant(e|ino)|largo|larghetto"
    r"|lento|grave|moderato|presto|prestissimo|vivace|m[ei]nuet(t|to)?|scherzo|rond(o|eau)|finale"
    r"|prelude|praeludium|fug[ae]|fugue|allemande|courante|sarabande|gavotte|bourree|gigue"
    r"|first|second|third|fourth|prima|secunda|tertia"
)
# The number after one of these names a work of its own.
_WORK = re.compile(
    r"n|no|nr|num|number|op|opus|bwv|k|kv|hob|d|l|rv|hwv|woo|sonat[ae]|sonatina|symphony|sinfonia"
    r"|quartet|trio|concerto|suite|partita|mass|missa|motet|chorale?|psalm|hymn|song|lied|tune"
    r"|etude|study|mazurka|waltz|nocturne|invention|piece|work|score|take|solo|track|example"
)
# No work is made of one of these alone, however many.
_SINGLE_FORM = re.compile(r"fug[ae]|fugue|prelude|praeludium")
_PART = re.compile(
    r"mo?vt?|mvmt|mouvement|movement|movimento|satz|part|pars|teil|act|var|variations?"
)
_VERSION = re.compile(
    r"[a-z]|\d|early|earlier|late|later|first|second|final|original|revised|rev|alt|alternative"
    r"|version|variante?|draft|fassung|fruhfassung|urfassung"
)
_STORE = re.compile(r"ke?rn|humdrum|(music)?xml|mxl|mei|abc|midi?|scores|files|data")
_ROMAN = re.compile(r"x?(ix|iv|v?i{1,3}|v)|x")
_COUNT = re.compile(r"(?!0\d\d)\d{1,3}")
_ORDINAL = re.compile(r"\d(st|nd|rd|th)")
_WORD = re.compile(r"\d(?:st|nd|rd|th)\b|\d+|(?<=\d)[a-z](?![a-z\d])|[^\W\d_]+")


class Work(NamedTuple):
    """Files that are one work, by their positions in the list, and what they have in common.

    It `may_be_a_set` of separate pieces if its names do not tell, as with an opus that is numbered.
    """

    name: str
    reason: str
    members: list[int]
    may_be_a_set: bool = False


def works_by_name(files: Sequence[Path], style: str, *, movements: bool) -> Iterator[Work]:
    """The works of two or more among all the files of one style.

    Without `movements`, as for takes, most of a style that is merely numbered is never one work.
    """
    places = _places(files)
    words = [_words(place.name) for place in places]
    folders: dict[Path, list[int]] = defaultdict(list)
    titles: dict[tuple[Path, tuple[str, ...]], list[tuple[int, _Name]]] = defaultdict(list)
    for index in sorted(range(len(files)), key=lambda i: [word.zfill(9) for word in words[i]]):
        place = places[index]
        folders[_work_folder(place.parent)].append(index)
        for name in _readings(place.name, movements):
            if not set(name.title) <= set(_words(style)):
                titles[place.parent, name.title].append((index, name))
    for folder, members in folders.items():
        if _words(folder.name) not in ([], _words(style)) and 1 < len(members) <= MOST_IN_FOLDER:
            is_genre = any(map(_is_plural_form, _words(folder.name)))
            if not _is_one_form([words[member] for member in members]):
                yield Work(folder.as_posix(), "one folder", members, may_be_a_set=is_genre)
    for (_, title), named in titles.items():
        members = [index for index, _ in named]
        has_number = any(word.isdecimal() for word in title)
        highest = max(name.number for _, name in named)
        if not all(name.is_worded for _, name in named) and (
            highest > (MOST_BY_NAME if has_number else MOST_AFTER_TITLE)
            or (len(members) == len(files) and not has_number)
            or (2 * len(members) > len(files) and not movements)
        ):
            continue
        names = [words[member] for member in members]
        if 1 < len(members) <= MOST_BY_NAME and not _is_one_form(names):
            yield Work(" ".join(title), "names", members, not _names_movements(title, names))
    yield from _versions(places, words) if movements else ()
    if movements and len({file.parent for file in files}) == 1 < len(files):
        # The style's only subfolder may be its only work, or just where its files are kept.
        folder = files[0].absolute().parent
        is_work = _words(folder.parent.name) == _words(style) and len(files) <= MOST_AFTER_TITLE
        is_marked = all(_is_worded_mark(place.name) for place in places)
        if is_marked or (is_work and not _STORE.fullmatch(folder.name.lower())):
            in_order = [member for members in folders.values() for member in members]
            if not _is_one_form(words):
                yield Work(folder.name, "one folder", in_order, may_be_a_set=not is_marked)


def _versions(places: Sequence[Path], words: Sequence[list[str]]) -> Iterator[Work]:
    """A piece, and another that has its name with more after it: "bwv535a", "(early version)"."""
    plain = {(place.parent, *words[index]): index for index, place in enumerate(places)}
    for index, (place, name) in enumerate(zip(places, words, strict=True)):
        for at in range(len(name) - 1, 0, -1):
            if not _VERSION.fullmatch(name[at]):
                break
            is_lettered = name[at - 1].isdecimal() and name[at:] in (["a"], ["b"], ["c"])
            is_said = any(len(word) > 1 and not _is_worded(word) for word in name[at:])
            if (is_lettered or is_said) and (key := (place.parent, *name[:at])) in plain:
                yield Work(" ".join(name[:at]), "names", [plain[key], index])


def _is_one_form(names: Sequence[list[str]]) -> bool:
    """Whether all are called fugues, or all preludes, and nothing else."""
    forms = [{word[:2] for word in name if _SINGLE_FORM.fullmatch(word)} for name in names]
    others = (w for name in names for w in name if _is_worded(w) and not _SINGLE_FORM.fullmatch(w))
    return len(forms[0]) == 1 and all(form == forms[0] for form in forms) and not any(others)


def _is_plural_form(word: str) -> bool:
    singular = re.sub(r"(s|n|er)$", "", word)
    is_form = _WORK.fullmatch(singular) or _SINGLE_FORM.fullmatch(singular)
    return singular != word and len(singular) > 3 and bool(is_form)


def _names_movements(title: Sequence[str], names: Sequence[list[str]]) -> bool:
    """Whether the title is one work's, as "bwv 227" is, or the names say which movement each is."""
    marks = [tuple(filter(_is_worded, name)) for name in names]
    return (
        any(_WORK.fullmatch(word) and word not in ("op", "opus") for word in title)
        or all(any(map(_PART.fullmatch, mark)) for mark in marks)
        or (all(marks) and len(set(marks)) > min(len(marks) / 2, 2))
    )


def _places(files: Sequence[Path]) -> list[Path]:
    """Paths below the style's own folder. A file alone in a folder goes by that folder's name."""
    paths = [file.absolute().with_suffix("") for file in files]
    if len({path.anchor for path in paths}) > 1:
        return [Path(*path.parts[1:]) for path in paths]
    root = os.path.commonpath([path.parent for path in paths])
    paths = [path.relative_to(root) for path in paths]
    held = Counter(folder for path in paths for folder in path.parents)
    return [
        next((f for f in reversed(path.parents) if f.name and held[f] == 1), path) for path in paths
    ]


def _work_folder(folder: Path) -> Path:
    """An opera's folder, not that of its act."""
    while folder.parent.name and _is_worded_mark(folder.name):
        folder = folder.parent
    return folder


class _Name(NamedTuple):
    """A file's name, read as a work's title and a movement's mark in words or as a number."""

    title: tuple[str, ...]
    is_worded: bool
    number: int = 0


def _words(name: str) -> list[str]:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|_", " ", unicodedata.normalize("NFKD", name))
    plain = "".join(letter for letter in spaced if not unicodedata.combining(letter))
    words = _WORD.findall(plain.casefold())
    return [str(int(word)) if word.isdecimal() and len(word) != 3 else word for word in words]


def _is_worded(word: str) -> bool:
    return bool(_MOVEMENT.fullmatch(word) or _ORDINAL.fullmatch(word))


def _is_count(word: str) -> bool:
    """Only a catalogue or an anthology pads its numbers to three digits."""
    return bool(_COUNT.fullmatch(word) or _ROMAN.fullmatch(word))


def _is_mark(word: str) -> bool:
    return _is_worded(word) or _is_count(word) or len(word) == 1


def _is_worded_mark(name: str) -> bool:
    """Whether a name is nothing but a movement's mark in words, such as "mvt2"."""
    words = _words(name)
    in_words = {"mvt", "mov", "movt", "mvmt", "movement", "satz", "act", "part", "cd"}
    return all(map(_is_mark, words)) and not in_words.isdisjoint(words)


def _readings(name: str, movements: bool) -> Iterator[_Name]:
    """Each way to read a file's name as a work's title and a movement's mark."""
    words = _words(name)
    if words and _is_worded(words[0]):
        # "Kyrie - Missa Pange lingua"; and "prelude01" belongs with "fugue01".
        yield _Name(tuple(word for word in words if not _is_worded(word)), is_worded=True)
        return
    for at in range(1, len(words)):
        before, word, rest = words[at - 1], words[at], words[at + 1 :]
        title = tuple(words[:at])
        is_numbered = any(each.isdecimal() for each in title)
        ends_in_marks = all(map(_is_mark, rest))
        if not (movements or ends_in_marks):
            continue
        if _is_worded(word) and (is_numbered or ends_in_marks) and (word != "m" or rest):
            yield _Name(title, is_worded=True)
        elif _WORK.fullmatch(before) or (rest and rest[0].isdecimal()):
            continue  # In op18-1-2, only the last number is a movement.
        elif _is_count(word) and (before.isdecimal() or not rest or _is_worded(rest[0])):
            yield _Name(title, False, int(word) if word.isdecimal() else 0)
        elif len(word) == 1 and before.isdecimal():
            yield _Name(title, is_worded=False)
