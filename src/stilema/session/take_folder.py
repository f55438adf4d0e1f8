"""A folder of takes and its manifest, which recorders and a spreadsheet may all be changing."""

from __future__ import annotations

import logging
from collections.abc import Container, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path, PureWindowsPath
from typing import Any

from filelock import FileLock, Timeout

from stilema.corpus.columns import RATING_PREFIX, VALUE_PREFIX
from stilema.corpus.listing import comparable, first_spellings, list_corpus
from stilema.corpus.manifest import MANIFEST_NAME
from stilema.corpus.sheet import Row, read_rows, write_rows
from stilema.corpus.takes import (
    CLASS_COLUMN,
    LEAST_KEPT_SECONDS,
    MAX_TAKE_SECONDS,
    checked_style,
    is_take,
    label_of,
)
from stilema.errors import InputError, blaming
from stilema.formats.atomic import write_atomically
from stilema.models.kinds import kind_of

DELETED_NAME = "deleted.csv"
AWAITED_NAME = ".awaited-styles"
LOCK_SECONDS = 3
logger = logging.getLogger("stilema")


class ManifestLockedError(InputError):
    """A manifest that cannot be changed, as while a spreadsheet on Windows has it open."""


class TakeFolder:
    """A folder of takes. Nothing here changes or removes a take's file.

    A take is named by the ``path`` cell of its row.

    Parameters
    ----------
    path : str or Path
        The folder, or its manifest. It is made when the first take is listed.

    Examples
    --------
    >>> takes = stilema.TakeFolder("takes")
    >>> takes.add(takes.path / "solo.mid", "frantic")
    >>> takes.rate("solo.mid", {"frantic": 1, "syncopated": 0.4})
    >>> takes.rows()[0]["rating_syncopated"]
    '0.4'
    """

    def __init__(self, path: str | Path) -> None:
        path = Path(path)
        self.path = path.parent if path.name == MANIFEST_NAME else path
        self.manifest = self.path / MANIFEST_NAME
        self._deleted = self.path / DELETED_NAME
        if self.path.is_file():
            raise InputError(f"{path}: this is a file; name a folder of takes")

    def rows(self) -> list[Row]:
        return _rows(self.manifest)

    def deleted_rows(self) -> list[Row]:
        return _rows(self._deleted)

    def styles(self) -> list[str]:
        """The styles that have takes, each as it is first spelled."""
        spellings = first_spellings(row["style"] for row in self.rows())
        return [spellings[name] for name in sorted(spellings) if name]

    def value_names(self) -> list[str]:
        """The values that any take has, in the order of their columns."""
        rows = self.rows()
        columns = (c for row in rows[:1] for c in row if c.startswith(VALUE_PREFIX))
        return [c.removeprefix(VALUE_PREFIX) for c in columns if any(row[c] for row in rows)]

    def await_styles(self, styles: Iterable[str]) -> None:
        """Note what is about to be recorded, so that a run that is cut short can be taken up."""
        write_atomically(self.path / AWAITED_NAME, "\n".join(styles).encode())

    def awaited_styles(self) -> list[str]:
        """Those of the last run of prompts, until each of them has had a take."""
        with blaming(self.path), suppress(FileNotFoundError):
            return (self.path / AWAITED_NAME).read_text("utf-8", "replace").splitlines()
        return []

    def prepare(self) -> None:
        """Make the folder and find lost takes. A manifest that is only locked is no obstacle."""
        try:
            self.refresh()
        except ManifestLockedError as error:
            logger.warning("%s", error)

    def refresh(self, finished: Path | None = None) -> None:
        """List the take just `finished`, and every other that has lost its row."""
        finished_row = manifest_row(finished) if finished else None
        with self._editing() as rows:
            known = {_file_name(row): row for row in [*self.deleted_rows(), *rows]}
            unlisted = [path for path in self._not_among(known) if path != finished]
            found = list(filter(None, map(manifest_row, unlisted)))
            rows += found
            if finished_row and _file_name(finished_row) in known:
                # Another recorder came across it while it was being played.
                end = finished_row["keep_to_seconds"]
                known[_file_name(finished_row)]["keep_to_seconds"] = end
            elif finished_row:
                rows.append(finished_row)
            awaited = set(map(comparable, self.awaited_styles()))
            if awaited and awaited <= {comparable(row["style"]) for row in rows}:
                (self.path / AWAITED_NAME).unlink()
        if found:
            logger.warning("%s: takes found and listed again: %d", self.manifest, len(found))

    def unlisted(self) -> list[Path]:
        """Takes that have no row: after `refresh`, those with too little to train on."""
        return self._not_among(set(map(_file_name, [*self.rows(), *self.deleted_rows()])))

    def add(self, file: Path, style: str) -> None:
        """List a file in this folder, to be trained on whole."""
        self.add_rows([self.row_for(file, style)])

    def row_for(self, file: Path, style: str) -> Row:
        """A recorded take has its values."""
        take = file.relative_to(self.path).as_posix()
        return {"path": take, "style": style} | _value_cells(label_of(file))

    def add_rows(self, new: Iterable[Row]) -> None:
        """Those whose files are listed already are passed over."""
        with self._editing() as rows:
            listed = {row["path"] for row in rows}
            rows += [row for row in new if row["path"] not in listed]

    def rate(self, take: str, ratings: Mapping[str, float]) -> None:
        """Note how much of each style, from 0 to 1, there is in a take."""
        for style, rating in ratings.items():
            if not 0 <= rating <= 1:
                raise InputError(f"the rating of {style!r} is {rating}; give one from 0 to 1")
        with self._editing() as rows:
            row = _find(rows, take, self.manifest)
            columns = {comparable(column): column for column in row}
            for style, rating in ratings.items():
                column = RATING_PREFIX + style
                row[columns.get(comparable(column), column)] = f"{rating:g}"

    def classes_to_values(self, name: str) -> None:
        """If the only styles are ``class N``, give each take N as this value in their place."""
        with self._editing() as rows:
            if all(row["style"] == f"class {row.get(CLASS_COLUMN) or 0}" for row in rows):
                for row in rows:
                    row[VALUE_PREFIX + name] = row.get(CLASS_COLUMN) or "0"
                    row["style"] = row[CLASS_COLUMN] = ""

    def delete(self, take: str) -> None:
        """Leave a take out of training, by moving its row to ``deleted.csv``."""
        with self._editing() as rows:
            deleted = self.deleted_rows()
            row = _find([*rows, *deleted], take, self.manifest)
            write_rows(self._deleted, [*_without(deleted, take), row], like=self.manifest)
            rows[:] = _without(rows, take)

    def restore(self, take: str) -> None:
        """Undo `delete`. The take has its ratings again. Doing it twice does no harm."""
        with self.locked():
            deleted = self.deleted_rows()
            row = _find([*deleted, *self.rows()], take, self._deleted)
            if row in deleted:
                write_rows(self.manifest, [*_without(self.rows(), take), row])
                write_rows(self._deleted, _without(deleted, take))

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Keep every other stilema from changing the folder's lists."""
        lock = FileLock(self.path / f".{MANIFEST_NAME}.lock")
        with blaming(self.path):
            self.path.mkdir(parents=True, exist_ok=True)
            try:
                lock.acquire(timeout=LOCK_SECONDS)
            except Timeout as error:
                raise InputError("another stilema is holding the manifest; stop it") from error
        try:
            yield
        finally:
            lock.release()

    def _not_among(self, names: Container[str]) -> list[Path]:
        takes = filter(_is_recorded, self.path.glob("*/take-*"))
        return sorted(path for path in takes if path.name not in names)

    @contextmanager
    def _editing(self) -> Iterator[list[Row]]:
        with self.locked():
            before = self.rows() if self.manifest.exists() else None
            rows = self._unlisted_corpus() if before is None else [dict(row) for row in before]
            yield rows
            if rows != before:
                try:
                    write_rows(self.manifest, rows)
                except InputError as error:
                    if isinstance(error.__cause__, PermissionError):
                        cure = "close it in the spreadsheet, or make it writable"
                        raise ManifestLockedError(f"{self.manifest}: is locked; {cure}") from error
                    raise

    def _unlisted_corpus(self) -> list[Row]:
        """Rows for the files already in subfolders, which a first manifest would otherwise hide."""
        entries = []
        with suppress(InputError):
            entries = list_corpus(self.path)
        return [
            {"path": entry.path.relative_to(self.path).as_posix(), "style": entry.style}
            for entry in entries
            if not _is_recorded(entry.path) and entry.path.parent != self.path
        ]


def manifest_row(path: Path) -> Row | None:
    """The row of a take; None for another file, or a take with too little to train on."""
    try:
        label = label_of(path)
        values = _value_cells(label)
        style = label["style"] if values and not label["style"] else checked_style(label["style"])
        start, planned = float(label["keep_from_seconds"]), label["keep_to_seconds"]
        end = kind_of(path).part("take").played_until(path, start, planned or 2 * MAX_TAKE_SECONDS)
        least_seconds = min(LEAST_KEPT_SECONDS, planned - start) if planned else 0
    except (OSError, ValueError, LookupError, TypeError, AttributeError):
        return None
    if end <= start or round(end - start - least_seconds, 3) < 0:
        return None
    row = {
        "path": f"{path.parent.name}/{path.name}",
        "style": style,
        "keep_from_seconds": f"{start:g}",
        "keep_to_seconds": f"{end:g}",
    }
    number = label.get(CLASS_COLUMN)
    return row | ({CLASS_COLUMN: str(number)} if number else {}) | values


def _value_cells(label: Mapping[str, Any]) -> Row:
    return {VALUE_PREFIX + name: f"{value:.9g}" for name, value in label.get("values", {}).items()}


def _is_recorded(path: Path) -> bool:
    """A take that was converted to another format is its owner's own file."""
    kind = kind_of(path)
    return is_take(path) and "take" in kind.parts and path.suffix == kind.part("take").suffix


def _rows(path: Path) -> list[Row]:
    return [{"style": ""} | row for row in read_rows(path).values()] if path.exists() else []


def _file_name(row: Row) -> str:
    return PureWindowsPath(row["path"]).name.lower()


def _without(rows: list[Row], take: str) -> list[Row]:
    return [row for row in rows if row["path"] != take]


def _find(rows: list[Row], take: str, source: Path) -> Row:
    for row in rows:
        if row["path"] == take:
            return row
    raise InputError(f"{source}: does not list {take!r}; name a take as its path column does")
