"""What was deleted, and its way back.

Each deletion has a folder in ``deleted/``, whose name is its ticket. A file or folder lies there
under its old path. Pieces that a manifest lists stay where they are, with their rows in
``deleted.csv`` as the commands expect, and the deletion only names them.
"""

from __future__ import annotations

import secrets
import shutil
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from functools import cache
from pathlib import Path
from typing import Any

from stilema.errors import InputError
from stilema.workspace.collection import TABLE_NAMES, Collection
from stilema.workspace.folder import Place, Workspace, has_files, namesake, numbered
from stilema.workspace.listing import Listing
from stilema.workspace.memo import recall, remember
from stilema.workspace.moves import Moves

_CONTAINERS = ("style", "collection", "set")


class NameTakenError(InputError):
    """A style cannot come back under its name without joining another."""


@dataclass
class _Item:
    """One deletion.

    `was` is its place then, and `place` where it belongs now: what it lay in may since have moved,
    even into the bin. `pieces` are a manifest's, and the `short` ones among them had no row.
    `model` describes a model, and `groups` are the corrections that went with a file or folder.
    """

    ticket: str
    was: Place
    place: Place
    kind: str
    deleted_at: float | None = None
    pieces: list[str] | None = None
    short: list[str] = field(default_factory=list)
    model: dict[str, Any] | None = None
    groups: list[dict[str, str]] = field(default_factory=list)

    @property
    def lies_at(self) -> Place:
        if self.pieces is None:
            return ("deleted", self.ticket, *self.was)
        return (*self.place[:-1], self.ticket)

    @property
    def collection(self) -> Place:
        return self.place[: len(self.place) + 2 - len(self.was)]

    def holds(self, place: Place) -> bool:
        return place[: len(self.lies_at)] == self.lies_at


class Bin:
    """The deletions of a workspace. Its `Store` lets one caller in at a time."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace, self.moves = workspace, Moves(workspace)

    def put(self, path: Path, kind: str, model: dict[str, Any] | None = None) -> str:
        """Move a file or folder in, and give the ticket that brings it back."""
        place = self._workspace.place_of(path)
        groups = self._collection(place).take_groups(path) if place[2:] else []
        item = self._note(place, kind, deleted_at=time.time(), model=model, groups=groups)
        self._workspace.move(path, self._path(item.lies_at))
        if kind in _CONTAINERS:
            self.follow(item.was, item.lies_at)
        return item.ticket

    def put_listed(self, place: Place, pieces: list[str], deleted_at: float | None) -> str:
        """Delete a style or a piece from its manifest."""
        listing, kind = self._collection(place).listing, "piece" if place[3:] else "style"
        item = self._note(place, kind, deleted_at=deleted_at, pieces=pieces)
        remember(self._workspace.deleted / item.ticket, short=listing.delete(pieces))
        if kind == "style":
            listing.forget(place[2])
            self.follow(place, item.lies_at)
        return item.ticket

    def restore(self, ticket: str, join: bool | None) -> None:
        """Put a thing back, after whatever it lay in. A second time does no harm.

        A style whose name is taken will `join` the other, or be numbered; with None it is refused.
        """
        items = self._items()
        item = next((item for item in items if item.ticket == ticket), None)
        if not item:
            return
        if around := _around(item, items):
            self.restore(around.ticket, join)
            self.restore(ticket, join)
            return
        place = (self._move_back if item.pieces is None else self._list_again)(item, join)
        if item.kind in _CONTAINERS:
            self.follow(item.lies_at, place)
        if not has_files(moment := self._workspace.deleted / ticket):
            shutil.rmtree(moment)

    def follow(self, old: Place, new: Place) -> None:
        """Note a move, so that what was deleted from there, or is on its way there, finds it."""
        self.moves.note(old, new)
        for item in self._noted():
            if item.place[: len(old)] == old and (within := item.place[len(old) :]):
                remember(self._workspace.deleted / item.ticket, place=(*new, *within))

    def holds(self, place: Place) -> bool:
        return place[0] == "deleted" or any(item.holds(place) for item in self._noted())

    def to_json(self) -> list[dict[str, Any]]:
        items = self._items()
        return [
            {
                "ticket": item.ticket,
                "kind": item.kind,
                "name": item.place[-1].rpartition("/")[2],
                "place": _shown_place(item, items)[1:-1],
                "shelf": item.was[0],
                "deleted_at": item.deleted_at,
                "pieces": item.pieces and len(item.pieces),
                "model": item.model,
                "brings_back": (around := _around(item, items)) and around.place[-1],
            }
            for item in items
        ]

    def adopt(self, collection: Path) -> None:
        """Give a ticket to each piece that a command, or a recording of silence, has deleted."""
        place = self._workspace.place_of(collection)
        with suppress(InputError):  # The collection's page says what is wrong with the table.
            if deleted := Listing(collection).deleted():
                items = (item for item in self._noted() if item.collection == place)
                known = {piece for item in items for piece in item.pieces or ()}
                for piece in sorted(deleted.keys() - known):
                    self._note((*place, deleted[piece], piece), "piece", pieces=[piece])

    def _move_back(self, item: _Item, join: bool | None) -> Place:
        workspace, home = self._workspace, self._path(item.place)
        if home.name in TABLE_NAMES and home.exists():
            self.put(home, "file")
        # A collection never joins its namesake, since each has its own models.
        merges = item.kind not in _CONTAINERS
        if item.kind == "style":
            home = namesake(home.parent, home.name)
            merges = not has_files(home) or _joins(home.name, join)
        move = workspace.merge if merges else workspace.move
        home = move(self._path(item.lies_at), home)
        if item.groups:
            self._collection(item.place).give_groups(home, item.groups)
        return workspace.place_of(home)

    def _list_again(self, item: _Item, join: bool | None) -> Place:
        listing, style = Listing(self._path(item.collection)), item.place[2]
        style = listing.spelled(style) or style
        if item.kind == "style" and listing.pieces_of(style) and not _joins(style, join):
            style = next(n for n in numbered(style) if not listing.spelled(n))
        listing.restore(item.pieces or [], item.short, style)
        return (*item.collection, style)

    def _note(self, place: Place, kind: str, **facts: Any) -> _Item:
        ticket = f"{datetime.now():%Y%m%d-%H%M%S-%f}{secrets.token_hex(1)}"
        (moment := self._workspace.deleted / ticket).mkdir(parents=True)
        remember(moment, was=place, place=place, kind=kind, **facts)
        return _Item(ticket, place, place, kind, **facts)

    def _noted(self) -> Iterator[_Item]:
        """The newest first."""
        for moment in sorted(self._workspace.deleted.glob("[!.]*"), reverse=True):
            memo = {k: v for k, v in recall(moment).items() if k in _Item.__annotations__}
            if "was" in memo:
                yield _Item(moment.name, tuple(memo.pop("was")), tuple(memo.pop("place")), **memo)

    def _items(self) -> list[_Item]:
        """Those that still hold something: a command may have restored a piece."""

        @cache
        def unclaimed(collection: Place) -> set[str]:
            with suppress(InputError):
                return set(Listing(self._path(collection)).deleted())
            return set()

        items = []
        for item in self._noted():
            if item.pieces is None:
                is_there = self._path(item.lies_at).exists()
            else:
                pieces = [piece for piece in item.pieces if piece in unclaimed(item.collection)]
                unclaimed(item.collection).difference_update(pieces)
                is_there = bool(pieces or not item.pieces) and self._path(item.collection).is_dir()
                item.pieces = pieces
            if is_there:
                items.append(item)
        return items

    def _collection(self, place: Place) -> Collection:
        return Collection(self._workspace, self._path(place[:2]))

    def _path(self, place: Place) -> Path:
        return self._workspace.root.joinpath(*place)


def _around(item: _Item, items: list[_Item]) -> _Item | None:
    """The innermost deleted thing that it lay in."""
    holders = (other for other in items if other is not item and other.holds(item.place))
    return max(holders, key=lambda other: len(other.lies_at), default=None)


def _shown_place(item: _Item, items: list[_Item]) -> Place:
    if around := _around(item, items):
        return (*_shown_place(around, items), *item.place[len(around.lies_at) :])
    return item.place


def _joins(style: str, join: bool | None) -> bool:
    if join is None:
        raise NameTakenError(style)
    return join
