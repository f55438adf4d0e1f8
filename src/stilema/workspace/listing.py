"""Changing the styles of a collection whose manifest names them. No file of music is touched."""

from __future__ import annotations

import json
from collections.abc import Callable, Container
from pathlib import Path

from stilema.corpus.classes import CLASSES_NAME, class_numbers_of
from stilema.corpus.columns import RATING_PREFIX
from stilema.corpus.listing import comparable, first_spellings
from stilema.corpus.sheet import Row, write_rows
from stilema.corpus.takes import label_of
from stilema.formats.atomic import write_atomically
from stilema.session.take_folder import DELETED_NAME, TakeFolder
from stilema.workspace.memo import recall, remember


class Listing:
    """A manifest with its deleted rows, the takes too short for a row, and styles only named."""

    def __init__(self, folder: Path) -> None:
        self._folder, self._table = folder, TakeFolder(folder)

    def styles(self) -> list[str]:
        return list(first_spellings([*self._named(), *self._table.styles()]).values())

    def spelled(self, style: str) -> str | None:
        return first_spellings(self.styles()).get(comparable(style))

    def name(self, style: str) -> None:
        if style and not self.spelled(style):
            remember(self._folder, styles=[*self._named(), style])

    def unlisted(self) -> dict[str, str]:
        """The style of each take that has no row."""
        labels = recall(self._folder).get("labels", {})
        paths = {path.relative_to(self._folder).as_posix(): path for path in self._table.unlisted()}
        return {n: labels.get(n) or label_of(path).get("style", "") for n, path in paths.items()}

    def pieces(self) -> dict[str, str]:
        """The style of each piece, listed or not."""
        return {row["path"]: row["style"] for row in self._table.rows()} | self.unlisted()

    def pieces_of(self, style: str) -> list[str]:
        return [name for name, own in self.pieces().items() if comparable(own) == comparable(style)]

    def deleted(self) -> dict[str, str]:
        return {row["path"]: row["style"] for row in self._table.deleted_rows()}

    def delete(self, pieces: list[str]) -> list[str]:
        """Gives those that had no row."""
        short = {name: style for name, style in self.unlisted().items() if name in pieces}
        for name in pieces:
            if name in short:
                self._table.add(self._folder / name, short[name])
            self._table.delete(name)
        return list(short)

    def forget(self, style: str) -> None:
        remember(self._folder, styles=[s for s in self._named() if s != self.spelled(style)])

    def restore(self, pieces: list[str], short: list[str], style: str) -> None:
        """Undo `delete`, into the style as it is called now."""
        self.name(style)
        self._label(short, style)

        def revived(row: Row) -> Row | None:
            return None if row["path"] in short else _renamed(row, row["style"], style)

        self.rewrite(revived, only=pieces)
        for name in pieces:
            if name not in short:
                self._table.restore(name)

    def relabel(self, piece: str, style: str) -> None:
        self.rewrite(lambda row: row | {"style": style}, only=[piece])

    def rename_style(self, style: str, name: str) -> dict[str, str]:
        """It keeps its class number. Gives the new names of the classes, unless it joins one."""
        joins = comparable(name) != comparable(style) and self.spelled(name)
        numbers, renamed = class_numbers_of(self._folder), {comparable(style): name}
        short = [piece for piece in self.unlisted() if piece in self.pieces_of(style)]
        named = [name if comparable(s) == comparable(style) else s for s in self._named()]
        self.rewrite(lambda row: _renamed(row, style, name))
        self._label(short, name)
        remember(self._folder, styles=named)
        if joins or not numbers:
            return {}
        # The number of a deleted style of that name stays taken.
        renamed = {
            comparable(s): f"class {n}"
            for s, n in numbers.items()
            if comparable(s) == comparable(name)
        } | renamed
        numbers = {renamed.get(comparable(s), s): number for s, number in numbers.items()}
        text = json.dumps(numbers, indent=1, ensure_ascii=False)
        write_atomically(self._folder / CLASSES_NAME, text.encode())
        return renamed

    def _named(self) -> list[str]:
        return recall(self._folder).get("styles", [])

    def _label(self, takes: list[str], style: str) -> None:
        labels = recall(self._folder).get("labels", {})
        remember(self._folder, labels=labels | dict.fromkeys(takes, style))

    def rewrite(
        self, change: Callable[[Row], Row | None], only: Container[str] | None = None
    ) -> None:
        """Change or drop rows, deleted ones too: all, or `only` those of some pieces."""
        table = self._table
        with table.locked():
            tables = {table.manifest: table.rows(), table.path / DELETED_NAME: table.deleted_rows()}
            for path, rows in tables.items():
                changed = [change(r) if only is None or r["path"] in only else r for r in rows]
                if changed != rows:
                    write_rows(path, list(filter(None, changed)))


def _renamed(row: Row, style: str, name: str) -> Row:
    """With its rating of that style too. Of two ratings that are joined, the higher stays."""
    if style == name:
        return row
    rated = {comparable(RATING_PREFIX + each) for each in (style, name)}
    ratings = {column: cell for column, cell in row.items() if comparable(column) in rated}
    row = row | dict.fromkeys(ratings, "")
    if cells := [cell.replace(",", ".") for cell in ratings.values() if cell]:
        columns = first_spellings([*ratings, RATING_PREFIX + name])
        row[columns[comparable(RATING_PREFIX + name)]] = max(cells)
    return row | {"style": name} if comparable(row["style"]) == comparable(style) else row
