"""What was deleted, and its way back.

Each deletion has a folder in ``deleted/``, named by its moment, that holds the thing under its old
path. The folder's memo says where its home is now: what it lay in may since have moved.
"""

from __future__ import annotations

import shutil
import threading
import time
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple

from stilema.errors import InputError
from stilema.session.take_folder import TakeFolder
from stilema.workspace.collection import TABLE_NAMES
from stilema.workspace.folder import Workspace, listed
from stilema.workspace.history import HISTORY_NAME
from stilema.workspace.memo import recall, remember

_MOMENT = "%Y%m%d-%H%M%S"


class _Item(NamedTuple):
    moment: Path
    path: Path
    home: Path


class Bin:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._lock = threading.RLock()

    def put(self, path: Path) -> str:
        """Move a file or folder in, and give the ticket that brings it back."""
        workspace, name = self._workspace, self._workspace.name_of(path)
        if not {workspace.scores, workspace.corpora, workspace.models} & set(path.parents):
            raise InputError(f"{name}: cannot be deleted here; use your file manager")
        with self._lock:
            moment = workspace.deleted / datetime.now().strftime(f"{_MOMENT}-%f")
            self.follow(path, workspace.move(path, moment / name))
            remember(moment, path=name, home=name)
        return moment.name

    def restore(self, ticket: str) -> list[Path]:
        """Put a thing back, after whatever it lay in. Gives their paths: none, the second time."""
        workspace = self._workspace
        with self._lock:
            item = next((item for item in self._items() if item.moment.name == ticket), None)
            if not item:
                return []
            if around := self._around(item):
                return self.restore(around.moment.name) + self.restore(ticket)
            if item.home.name in TABLE_NAMES and item.home.exists():
                self.put(item.home)
            # A style joins its namesake. A collection does not, since each has its own models.
            is_collection = item.home.parent == workspace.corpora
            path = (workspace.move if is_collection else workspace.merge)(item.path, item.home)
            self.follow(item.path, path)
            if not _files_in(item.moment):
                shutil.rmtree(item.moment)
            return [path]

    def restore_take(self, take_set: str, take: str) -> None:
        takes = TakeFolder(self._workspace.find(self._workspace.takes, take_set))
        with self._lock:
            if any(row["path"] == take for row in takes.deleted_rows()):
                takes.restore(take)

    def follow(self, old: Path, new: Path) -> None:
        """Note that a folder has moved, so that what was deleted from it finds it again."""
        with self._lock:
            for item in self._items():
                if old in item.home.parents:
                    home = self._workspace.name_of(new / item.home.relative_to(old))
                    inside = item.path.relative_to(item.moment).as_posix()
                    remember(item.moment, path=inside, home=home)

    def to_json(self) -> dict[str, Any]:
        with self._lock:
            items = [self._describe(item) for item in self._items()]
        takes = []
        for folder in sorted(filter(Path.is_dir, listed(self._workspace.takes))):
            with suppress(InputError):  # Play says what is wrong with such a set.
                takes += [
                    {"set": folder.name, "style": row["style"], "take": row["path"]}
                    for row in TakeFolder(folder).deleted_rows()
                ]
        return {"items": items, "takes": takes}

    def _items(self) -> Iterator[_Item]:
        """The newest first."""
        root = self._workspace.root
        for moment in sorted(listed(self._workspace.deleted), reverse=True):
            memo = recall(moment)
            inside = memo.get("path") or _only_thing(moment)
            if inside and (moment / inside).exists():
                yield _Item(moment, moment / inside, root / memo.get("home", inside))

    def _around(self, item: _Item) -> _Item | None:
        if self._workspace.deleted not in item.home.parents:
            return None
        return next((other for other in self._items() if other.path in item.home.parents), None)

    def _describe(self, item: _Item) -> dict[str, Any]:
        parts = item.home.relative_to(self._workspace.root).parts
        part, *place, name = parts[2:] if parts[0] == self._workspace.deleted.name else parts
        kind = {"scores": "score", "models": "model"}.get(part, "file")
        if HISTORY_NAME in place:
            kind, name, place = "earlier model", place[0], []
        elif part == "corpora" and item.path.is_dir():
            kind = "style" if place else "collection"
        around, seconds = self._around(item), None
        with suppress(ValueError):
            seconds = time.mktime(time.strptime(item.moment.name.rpartition("-")[0], _MOMENT))
        return {
            "ticket": item.moment.name,
            "kind": kind,
            "name": name,
            "place": place,
            "deleted_at": seconds,
            "brings_back": around and around.home.name,
        }


def _files_in(folder: Path) -> list[Path]:
    return [path for path in folder.rglob("[!.]*") if not path.is_dir()]


def _only_thing(moment: Path) -> str | None:
    """What a deletion without a memo holds: the deepest path that has all of it."""
    path = moment
    while path.is_dir() and len(children := list(path.iterdir())) == 1:
        (path,) = children
    inside = path.relative_to(moment)
    is_whole = len(inside.parts) > 1 and (path.is_file() or _files_in(path))
    return inside.as_posix() if is_whole else None
