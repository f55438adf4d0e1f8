"""Writing what a user asked for, in place of nothing but an earlier output of the same kind."""

from __future__ import annotations

import csv
import json
import os
import zipfile
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from stilema.errors import InputError, blaming
from stilema.formats.atomic import check_writable, write_atomically

SIGNATURE = "Made with stilema."
FEATURE_LABELS = ("file", "style", "group")
_FEWEST_FEATURES = 13


class OutputKind(NamedTuple):
    """A kind of file that we write.

    `is_one` knows an earlier output by its content. No `extensions` means any.
    """

    name: str
    extensions: tuple[str, ...]
    is_one: Callable[[Path], bool]


def write_output(
    path: Path, content: bytes, kind: OutputKind, *, inputs: Iterable[Path] = ()
) -> None:
    check_output(path, kind, inputs=inputs)
    write_atomically(path.resolve() if path.is_symlink() else path, content)


def check_output(path: Path, kind: OutputKind, *, inputs: Iterable[Path] = ()) -> None:
    """Refuse as `write_output` would, so that long work need not be done first."""
    from stilema.formats.extensions import is_music_file

    with blaming(path):
        suffix = path.suffix.lower()
        if kind.extensions and suffix not in kind.extensions:
            raise InputError(f"that is no name for {kind.name}; end it with {kind.extensions[0]}")
        if not kind.extensions and (is_music_file(path) or suffix in (".csv", ".html")):
            raise InputError(f"that is no name for {kind.name}; end it with .stilema")
        if path.exists() and not path.is_file():
            raise InputError("that is a folder or a device; name a file")
        check_writable(path.resolve())
        if not path.exists():
            return
        if any(file.exists() and path.samefile(file) for file in inputs):
            raise InputError("that is this run's own input; choose another name")
        if not os.access(path, os.W_OK):
            raise InputError("that file is read-only; choose another name")
        # An empty file, as mktemp makes, holds nothing to lose.
        if path.stat().st_size and not _is_of_kind(path, kind):
            exists = "a file of that name exists"
            if kind is GROUP_LIST:
                raise InputError(f"{exists} and may hold your corrections; choose another name")
            raise InputError(
                f"{exists}, and only {kind.name} that stilema wrote is ever replaced; "
                "choose another name, or move that file away"
            )


def model_of(music: str) -> OutputKind:
    def is_one(path: Path) -> bool:
        with path.open("rb") as file:
            length = min(int.from_bytes(file.read(8), "little"), path.stat().st_size)
            header = json.loads(file.read(length))
        return json.loads(header["__metadata__"]["stilema"])["kind"] == music

    return OutputKind(f"a model of {music}s", (), is_one)


def _is_of_kind(path: Path, kind: OutputKind) -> bool:
    with suppress(ValueError, LookupError, TypeError, csv.Error, zipfile.BadZipFile):
        return kind.is_one(path)
    return False


def _is_report(path: Path) -> bool:
    ending = f"{SIGNATURE}</footer> </body> </html>".encode().split()
    return path.read_bytes().split()[-len(ending) :] == ending


def _is_feature_table(path: Path) -> bool:
    """A table to which its owner has added words is theirs."""
    with path.open(encoding="utf-8-sig", newline="") as file:
        header, *rows = csv.reader(file)
    labels = len(FEATURE_LABELS)
    values = [float(cell or 0) for row in rows for cell in row[labels:]]
    is_full = len(values) == len(rows) * (len(header) - labels) >= _FEWEST_FEATURES * len(rows)
    return tuple(header[:labels]) == FEATURE_LABELS and is_full


def _is_setting(path: Path) -> bool:
    """A program that saves the file again signs it with its own name, or moves ours."""
    if path.suffix.lower() == ".mxl":
        with zipfile.ZipFile(path) as archive, archive.open("score.musicxml") as member:
            start = member.read(4096)
    else:
        with path.open("rb") as file:
            start = file.read(4096)
    if start.startswith(b"MThd"):
        return start[26:].startswith(SIGNATURE.encode())
    return b"<encoding><software>stilema</software></encoding>" in start


REPORT = OutputKind("a report", (".html", ".htm"), _is_report)
FEATURE_TABLE = OutputKind("a table of features", (".csv",), _is_feature_table)
GROUP_LIST = OutputKind("a manifest", (".csv",), lambda _: False)
SETTING = OutputKind("a harmonization", (".musicxml", ".xml", ".mxl", ".mid", ".midi"), _is_setting)
