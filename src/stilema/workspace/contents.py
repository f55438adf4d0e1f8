"""Does a collection still hold the music that a model learned? Names and places do not count."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path
from typing import Any

from stilema.corpus.manifest import Entry
from stilema.corpus.pieces import file_digest, file_of
from stilema.results import counted

Contents = dict[str, Any]


def content_of(piece: Path | str) -> str:
    """A file's SHA-256, followed by ``#3`` for the third piece of a book; nothing if it is gone."""
    file = file_of(str(piece))
    try:
        found = file.stat()
        version = found.st_ino, found.st_size, found.st_mtime_ns, found.st_ctime_ns
        return _digest(file, version) + str(piece).removeprefix(str(file))
    except OSError:
        return ""


def grouped(pieces: Iterable[tuple[Path | str, str]]) -> list[list[str]]:
    """The contents of each group, from pairs of a piece and its group's name."""
    groups = defaultdict(list)
    for piece, group in pieces:
        if group and (content := content_of(piece)):
            groups[group].append(content)
    return sorted(map(sorted, groups.values()))


def contents_of(entries: list[Entry], corrected: dict[str, str]) -> Contents:
    """The labelled pieces, and the groups that the user gave. It is plain JSON."""
    entries = [entry for entry in entries if entry.style or entry.values]
    pieces = [[content_of(e.path), e.style, e.fold, _numbers(e)] for e in entries]
    groups = {str(entry.path): entry.group for entry in entries} | corrected
    return {"pieces": sorted(pieces), "given": grouped(groups.items())}


def changes(then: Contents, now: Contents, groups_then: list[list[str]]) -> list[str]:
    """What differs, in words. `groups_then` are all that training had, given or found."""
    before, after = (Counter(map(tuple, contents["pieces"])) for contents in (then, now))
    gone = Counter(piece[0] for piece in (before - after).elements())
    new = Counter(piece[0] for piece in (after - before).elements())
    counts = {"added": new - gone, "removed": gone - new, "relabelled": new & gone}
    found = [f"{counted(c.total(), 'file')} {verb}" for verb, c in counts.items() if c]
    # A correction that was taken back leaves groups that are given, but are the same.
    is_grouped_alike = now["given"] == then["given"] or (
        all(group in groups_then for group in now["given"]) and _members(then) <= _members(now)
    )
    return found if found or is_grouped_alike else ["groups corrected"]


def _numbers(entry: Entry) -> str:
    """Its ratings, and the span and values that it may have."""
    return " ".join(map(str, [entry.ratings, *filter(None, [entry.kept_seconds, entry.values])]))


def _members(contents: Contents) -> set[str]:
    return {piece for group in contents["given"] for piece in group}


@lru_cache(maxsize=50_000)
def _digest(file: Path, _version: object) -> str:
    return file_digest(file) or ""
