"""A stream as a table with a ``time_seconds`` column and a column for each channel.

It is read as any spreadsheet saves it. A table that has a ``path`` column is a manifest instead.
"""

from __future__ import annotations

import csv
import io
import logging
import re
from array import array
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import numpy as np

from stilema.errors import InputError
from stilema.formats.text import decode
from stilema.music.stream import GAP_SECONDS, LARGEST_VALUE, Stream, check_channel_count

TIME = "time_seconds"
LONGEST_HOURS = 24
_HEADER_SEARCH_ROWS = 20
_HEADER_SEARCH_BYTES = 2**16
_TIME_SPELLINGS = re.compile(r"\W*time[\W_]*(in[\W_]*)?(s|secs?|seconds?)\W*", re.IGNORECASE)
_PATH_SPELLINGS = re.compile(r"\W*(file[\W_]*)?paths?\W*", re.IGNORECASE)
_NUMBER_START = re.compile(r"\W*(\d|nan$|inf$)", re.IGNORECASE)
_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2},\d{3}")
logger = logging.getLogger("stilema")


class _Header(NamedTuple):
    """The row that names the columns, counted from 1, and the separator of its cells."""

    row: int
    separator: str
    names: list[str]


def has_stream_header(path: Path) -> bool:
    try:
        with path.open("rb") as file:
            start = file.read(_HEADER_SEARCH_BYTES)
        # Only ASCII matters here, and the cut may have split a letter.
        _header(start.replace(b"\0", b"").decode("ascii", "ignore"))
    except (OSError, InputError):
        return False
    return True


def read_stream(content: bytes, *, source: Path) -> Stream:
    text = decode(content)
    header = _header(text)
    columns = {name: index for index, name in enumerate(header.names) if name}
    if twice := [name for name in columns if header.names.count(name) > 1]:
        raise InputError(f"the column {twice[0]!r} appears twice; rename or remove one")
    columns = {TIME: columns[TIME]} | columns
    columns = _without_remarks(text, header, columns)
    check_channel_count(len(columns) - 1)
    rows, table = _numbers(text, header, columns)
    if len(bad := np.argwhere(~(np.abs(table) <= LARGEST_VALUE))):
        row, column = bad[0]
        raise InputError(
            f"row {rows[row]}: {list(columns)[column]} is {table[row, column]:g}; "
            f"write a finite number within ±{LARGEST_VALUE:g}, or delete the row"
        )
    return Stream(_times(table[:, 0], rows, source), table[:, 1:], tuple(columns)[1:])


def header_line(channels: Sequence[str]) -> str:
    return ",".join((TIME, *channels)) + "\n"


def sample_line(time_seconds: float, sample: Iterable[float]) -> str:
    """Nine digits keep all of an OSC float."""
    return ",".join((f"{time_seconds:.4f}", *(f"{value:.9g}" for value in sample))) + "\n"


def _header(text: str) -> _Header:
    for separator in ",;\t|":
        for number, row in islice(_rows(text, separator), _HEADER_SEARCH_ROWS):
            if any(map(_PATH_SPELLINGS.fullmatch, row)):
                raise InputError("this is a manifest, not a stream; name a file that it lists")
            names = [TIME if _TIME_SPELLINGS.fullmatch(cell) else cell.strip() for cell in row]
            # Under the wrong separator, a lone name may have the others' empty cells attached.
            if TIME in names and len(names) > 1:
                return _Header(number, separator, names)
    raise InputError(f"no header row names {TIME} and then each channel; add or correct it")


def _rows(text: str, separator: str) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)
    try:
        yield from enumerate(reader, start=1)
    except csv.Error as error:
        raise InputError(f"{error}; look for a stray quote, or save it again as CSV") from error


def _without_remarks(text: str, header: _Header, columns: dict[str, int]) -> dict[str, int]:
    """A column that has words, and never a number, is the user's own."""
    unsettled, worded = set(columns.values()) - {columns[TIME]}, set()
    for _, row in islice(_rows(text, header.separator), header.row, None):
        filled = {index for index in unsettled if index < len(row) and row[index].strip()}
        unsettled -= {index for index in filled if _NUMBER_START.match(row[index])}
        worded |= filled
        if not unsettled:
            break
    return {name: index for name, index in columns.items() if index not in unsettled & worded}


def _numbers(text: str, header: _Header, columns: dict[str, int]) -> tuple[list[int], np.ndarray]:
    """The number of each filled row, and its cells in the `columns`."""
    rows, numbers, commas = [], array("d"), set()
    # An unnamed first column numbers the rows, as pandas and R write it.
    unnamed = [index for index, name in enumerate(header.names) if index and not name]
    width, has_points = len(header.names), False
    for number, row in islice(_rows(text, header.separator), header.row, None):
        if not "".join(row).strip():
            continue
        row += [""] * (width - len(row))
        if any(map(str.strip, [*row[width:], *(row[index] for index in unnamed)])):
            raise InputError(f"row {number} has a cell under no name; name its column or clear it")
        cells = [row[index] for index in columns.values()]
        try:
            numbers.extend(list(map(float, cells)))
        except ValueError:
            numbers.extend(_number(*pair, number) for pair in zip(cells, columns, strict=True))
            commas |= {bool(_THOUSANDS.fullmatch(cell.strip())) for cell in cells if "," in cell}
        has_points |= "." in "".join(cells)
        rows.append(number)
    if commas == {True} or (commas and has_points):
        raise InputError(
            "it is unclear whether commas mark decimals or thousands; "
            "save the numbers with decimal points, and no thousands separator"
        )
    if not rows:
        raise InputError("there is no sample below the header; record it again")
    return rows, np.array(numbers).reshape(len(rows), -1)


def _number(cell: str, name: str, row: int) -> float:
    if not cell.strip():
        raise InputError(f"row {row}: there is a gap in {name}; fill it in, or delete the row")
    try:
        return float(cell.replace(",", ".").replace("\N{MINUS SIGN}", "-"))
    except ValueError as error:
        raise InputError(
            f"row {row}: {name} is {cell[:30]!r}; write a plain number, or delete the row or column"
        ) from error


def _times(times: np.ndarray, rows: Sequence[int], source: Path) -> np.ndarray:
    steps = np.diff(times)
    if len(back := np.flatnonzero(steps < 0)):
        before, after = times[back[0] : back[0] + 2]
        raise InputError(
            f"row {rows[back[0] + 1]}: time goes backwards, from {before:g} to {after:g} s; "
            f"sort the rows by {TIME}, or give each take a file"
        )
    if np.ptp(times) > LONGEST_HOURS * 3600:
        raise InputError(f"it lasts over {LONGEST_HOURS} hours; check that the times are seconds")
    if len(gaps := np.flatnonzero(steps > GAP_SECONDS)):
        more = f", and {len(gaps) - 1:,} more," if len(gaps) > 1 else ""
        logger.warning(
            f"{source}: a gap of {steps[gaps[0]]:.3g} s after row {rows[gaps[0]]}{more} "
            "will count as silence"
        )
    # Times from a clock, or from a trigger within the take, are counted from its first row.
    return times if 0 <= times[0] < 3600 else times - times[0]
