"""What the cells of a manifest's header mean, however they were typed."""

from __future__ import annotations

import re
from collections.abc import Sequence

from stilema.errors import InputError

RATING_PREFIX, VALUE_PREFIX = "rating_", "value_"
_SPELLINGS = {
    "path": r"(file_?)?paths?",
    "style": r"styles?(_?name)?",
    "group": r"group(s|ing)?(_?(id|name|no|number))?",
    "fold": r"(cv_?)?folds?(_?(id|name|no|number))?",
    "keep_from_seconds": r"keep_?from(_?(s|secs?|seconds?))?",
    "keep_to_seconds": r"keep_?to(_?(s|secs?|seconds?))?",
}
_PREFIXED = re.compile(r"(rating|value)s?[\s_:.-]+(\S.*)", re.IGNORECASE)


def column_names(header: Sequence[str], *, labelled: bool) -> list[str] | None:
    """Our name for each cell, or None if this row is not the header."""
    names = [cell.lower() for cell in header]
    words = ["_".join(re.findall(r"[^\W_]+", name)) for name in names]
    for column, spellings in _SPELLINGS.items():
        exact = [index for index, word in enumerate(words) if word == column]
        for index in exact or [i for i, word in enumerate(words) if re.fullmatch(spellings, word)]:
            names[index] = column
    has_labels = "style" in names or any(word.startswith(VALUE_PREFIX) for word in words)
    if "path" not in names or (labelled and not has_labels):
        return None
    for index, (cell, word) in enumerate(zip(header, words, strict=True)):
        if prefixed := _PREFIXED.fullmatch(cell):
            prefix, name = f"{prefixed[1].lower()}_", prefixed[2]
            # In VALUE_YEAR the capitals are the header's; in value_BPM they are the name's.
            is_shouted = prefix == VALUE_PREFIX and not prefixed[1].islower()
            names[index] = prefix + (name.lower() if is_shouted else name)
            continue
        meant = [column for column in _SPELLINGS if column not in names and is_slip(word, column)]
        first, mark, _ = word.partition("_")
        prefixes = (p for p in (RATING_PREFIX, VALUE_PREFIX) if mark and is_slip(first, p[:-1]))
        meant += [prefix + cell[len(first) + 1 :] for prefix in prefixes]
        if meant:
            raise slip_error(cell, meant[0])
    if twice := [name for name in names if name and names.count(name) > 1]:
        raise InputError(f"the column {twice[0]!r} appears twice; remove one")
    return [name or f"column {index}" for index, name in enumerate(names, start=1)]


def is_numeric(column: str) -> bool:
    return column.startswith((RATING_PREFIX, VALUE_PREFIX, "keep_from_seconds", "keep_to_seconds"))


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
