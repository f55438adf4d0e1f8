"""What the cells of a manifest's header mean, however they were typed."""

from __future__ import annotations

import re
from collections.abc import Sequence

from stilema.errors import InputError

RATING_PREFIX = "rating_"
_SPELLINGS = {
    "path": r"(file_?)?paths?",
    "style": r"styles?(_?name)?",
    "group": r"group(s|ing)?(_?(id|name|no|number))?",
    "fold": r"(cv_?)?folds?(_?(id|name|no|number))?",
    "keep_from_seconds": r"keep_?from(_?(s|secs?|seconds?))?",
    "keep_to_seconds": r"keep_?to(_?(s|secs?|seconds?))?",
}
_RATING = re.compile(r"ratings?[\s_:.-]+(?=\S)", re.IGNORECASE)


def column_names(header: Sequence[str], *, labelled: bool) -> list[str] | None:
    """Our name for each cell, or None if this row is not the header."""
    names = [cell.lower() for cell in header]
    words = ["_".join(re.findall(r"[^\W_]+", name)) for name in names]
    for column, spellings in _SPELLINGS.items():
        exact = [index for index, word in enumerate(words) if word == column]
        for index in exact or [i for i, word in enumerate(words) if re.fullmatch(spellings, word)]:
            names[index] = column
    if "path" not in names or (labelled and "style" not in names):
        return None
    for index, (cell, word) in enumerate(zip(header, words, strict=True)):
        if prefix := _RATING.match(cell):
            names[index] = RATING_PREFIX + cell[prefix.end() :]
        meant = [column for column in _SPELLINGS if column not in names and is_slip(word, column)]
        if "_" in word and is_slip(word.partition("_")[0], "rating") and not prefix:
            meant.append(RATING_PREFIX + cell[len(word.partition("_")[0]) + 1 :])
        if meant:
            raise slip_error(cell, meant[0])
    if twice := [name for name in names if name and names.count(name) > 1]:
        raise InputError(f"the column {twice[0]!r} appears twice; remove one")
    return [name or f"column {index}" for index, name in enumerate(names, start=1)]


def is_numeric(column: str) -> bool:
    return column.startswith((RATING_PREFIX, "keep_from_seconds", "keep_to_seconds"))


def is_slip(typed: str, meant: str) -> bool:
    """Whether one letter is missing, added or wrong, or two have changed places."""
    if typed == meant or abs(len(typed) - len(meant)) > 1:
        return False
    return not _without_one(typed).isdisjoint(_without_one(meant))


def slip_error(typed: str, meant: str) -> InputError:
    return InputError(
        f"the column {typed!r} looks like {meant!r}; correct it or, if it is a column of your own, "
        "give it a name less alike"
    )


def _without_one(word: str) -> set[str]:
    return {word[:at] + word[at + 1 :] for at in range(len(word) + 1)}
