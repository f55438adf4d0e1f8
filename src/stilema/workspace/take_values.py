"""The numbers that a set's takes teach: its manifest's ``value_`` columns."""

from __future__ import annotations

from collections.abc import Mapping

from stilema.corpus.columns import VALUE_PREFIX
from stilema.corpus.listing import comparable, first_spellings
from stilema.corpus.sheet import Row, rename_column
from stilema.corpus.takes import checked_style
from stilema.errors import InputError
from stilema.session.take_folder import DELETED_NAME, TakeFolder
from stilema.workspace.memo import recall, remember

MAX_VALUES = 24


class TakeValues:
    """The values of a folder of takes, with those that were only named so far."""

    def __init__(self, takes: TakeFolder) -> None:
        self._takes, self._folder = takes, takes.path

    def names(self) -> list[str]:
        named = recall(self._folder).get("values", [])
        return list(first_spellings([*self._takes.value_names(), *named]).values())

    def name(self, name: str) -> str:
        """A value as this set spells it. A new one is added."""
        name, names = checked_style(name, "value"), self.names()
        if known := first_spellings(names).get(comparable(name)):
            return known
        if len(names) >= MAX_VALUES:
            raise InputError(f"a set may have {MAX_VALUES} values; start another set")
        remember(self._folder, values=[*names, name])
        return name

    def rename(self, old: str, new: str) -> None:
        """It keeps its place among the numbers that are sent."""
        new, names = checked_style(new, "value"), self.names()
        if first_spellings(names).get(comparable(new), old) != old:
            raise InputError(f"there is already a value called {new}; choose another name")
        with self._takes.locked():
            for table in (self._takes.manifest, self._folder / DELETED_NAME):
                rename_column(table, VALUE_PREFIX + old, VALUE_PREFIX + new)
        remember(self._folder, values=[new if name == old else name for name in names])

    def forget(self, name: str) -> None:
        """It stays while a take has it."""
        remember(self._folder, values=[other for other in self.names() if other != name])

    def cells(self, values: Mapping[str, float]) -> Row:
        """Those of a take that has these values and no others."""
        given = {self.name(name): f"{value:.9g}" for name, value in values.items()}
        return {VALUE_PREFIX + name: given.get(name, "") for name in self.names()}
