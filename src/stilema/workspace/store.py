"""The changes that every collection allows, whatever music it holds."""

from __future__ import annotations

import os
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from stilema.errors import InputError
from stilema.models.model import EXTENSION
from stilema.workspace.bin import Bin
from stilema.workspace.collection import Collection
from stilema.workspace.folder import Workspace, fit_name, listed
from stilema.workspace.history import piece_counts, record_of, summary_of
from stilema.workspace.jobs import Jobs
from stilema.workspace.memo import recall, remember
from stilema.workspace.upgrade import upgrade_bin, upgrade_collection


class GoneError(InputError):
    """What a file was meant for has been deleted."""


class Store:
    """A workspace's collections, `bin` and `jobs`.

    A collection is named by its folder, such as ``corpora/Masses`` or ``takes/Flute``. Changes take
    turns. `announce` is then given ``"jobs"``, or the shelf that has changed.
    """

    def __init__(self, workspace: Workspace, announce: Callable[[str], object]) -> None:
        self.workspace, self._announce = workspace, announce
        self.bin, self.jobs = Bin(workspace), Jobs(workspace, lambda: announce("jobs"))
        self._lock = threading.RLock()
        upgrade_bin(workspace)

    @contextmanager
    def changing(self, *names: str) -> Iterator[None]:
        """`names` are those of shelves, or of anything on them."""
        try:
            with self._lock:
                yield
        finally:
            for name in names:
                self._announce(name.partition("/")[0])

    def collection(self, name: str) -> Collection:
        folder = self.workspace.find(self.workspace.root, name)
        if folder.parent not in self.workspace.shelves or not folder.is_dir():
            raise InputError(f"{name}: is no collection")
        with self._lock:
            upgrade_collection(Collection(self.workspace, folder), self.bin)
        return Collection(self.workspace, folder)

    def collections(self, shelf: Path) -> list[Collection]:
        with self._lock:
            folders = sorted(filter(Path.is_dir, listed(shelf)))
            return [self.collection(self.workspace.name_of(folder)) for folder in folders]

    def destination(self, name: str, style: str, since_seconds: float) -> tuple[str, str]:
        """The collection and style that were so called at that time, as they are called now."""
        then = (*name.split("/"), style)
        now = self.bin.moves.now(then, since_seconds)
        if now != then and self.bin.holds(now):
            is_whole = self.bin.holds(self.bin.moves.now(then[:-1], since_seconds))
            raise GoneError(f"{then[1] if is_whole else f'the style {style}'} was deleted")
        return "/".join(now[:-1]), now[-1]

    def rename(self, collection: str, name: str) -> Path:
        with self.changing(collection):
            old = self.collection(collection)
            if self.jobs.is_running(old.folder):
                raise InputError(f"{old.folder.name}: is being worked on; wait, or cancel that")
            target = old.folder.with_name(fit_name(name))
            self.jobs.cancel(old.folder)
            old.history.withdraw()
            new = Collection(self.workspace, self.workspace.move(old.folder, target))
            new.history.publish()
            self.bin.follow(old.place, new.place)
            for other in listed(new.folder.parent):
                if recall(other).get("background") == old.folder.name:
                    remember(other, background=new.folder.name)
            return new.folder

    def rename_style(self, collection: str, style: str, name: str) -> None:
        """Under the name of another style, it joins that one."""
        with self.changing(collection):
            found = self._with_tickets(collection)
            old, new = found.rename_style(style, name)
            self.bin.follow((*found.place, old), (*found.place, new))

    def delete(self, name: str) -> str | None:
        """Put a file or folder into the bin. Each deletion gives a ticket, unless it is gone."""
        workspace = self.workspace
        with self.changing(name):
            if not os.path.lexists(workspace.root / name):
                return None
            path = workspace.find(workspace.root, name)
            if path.parent in workspace.shelves:
                self.jobs.cancel(path)
                self._with_tickets(name).history.withdraw()
                return self.bin.put(path, "set" if path.parent == workspace.takes else "collection")
            if path.parent == workspace.scores:
                return self.bin.put(path, "score")
            if path.parent == workspace.models:
                return self.bin.put(path, "model", {"pieces": piece_counts(path) or None})
            if path.suffix == EXTENSION and path.parent.parent.parent in workspace.shelves:
                return self.bin.put(path, "model", summary_of(record_of(path)))
            raise InputError(f"{name}: cannot be deleted here; use your file manager")

    def delete_style(self, collection: str, style: str) -> str | None:
        with self.changing(collection):
            found = self._with_tickets(collection)
            self.clear_refusals(collection, style)
            if not found.has_manifest:
                folder = found.style_folder(style)
                return self.bin.put(folder, "style") if folder else None
            name, pieces = found.listing.spelled(style), found.listing.pieces_of(style)
            return name and self.bin.put_listed((*found.place, name), pieces, time.time())

    def delete_piece(self, collection: str, piece: str) -> str | None:
        with self.changing(collection):
            found = self._with_tickets(collection)
            if not found.has_manifest:
                if not os.path.lexists(found.folder / piece):
                    return None
                return self.bin.put(self.workspace.find(found.folder, piece), "piece")
            if (style := found.listing.pieces().get(piece)) is None:
                return None
            place = (*found.place, found.listing.spelled(style) or style, piece)
            return self.bin.put_listed(place, [piece], time.time())

    def restore(self, ticket: str, *, join: bool | None = None) -> None:
        with self.changing(*(shelf.name for shelf in self.workspace.shelves)):
            try:
                self.bin.restore(ticket, join)
            finally:
                for found in self.collections(self.workspace.corpora):
                    if not found.history.copy:
                        found.history.publish()

    def deleted(self) -> list[dict[str, Any]]:
        with self._lock:
            for shelf in self.workspace.shelves:
                for found in self.collections(shelf):
                    self.bin.adopt(found.folder)
            return self.bin.to_json()

    def clear_refusals(self, folder: str, style: str = "") -> None:
        """Forget why files were not taken in: those for one style, or all."""
        with self.changing(folder):
            path = self.workspace.find(self.workspace.root, folder)
            refused = recall(path).get("refused", {})
            others = [label for label in refused if style and not label.startswith(f"{style}/")]
            remember(path, refused={label: refused[label] for label in others})

    def _with_tickets(self, collection: str) -> Collection:
        found = self.collection(collection)
        self.bin.adopt(found.folder)
        return found
