"""A collection's models: the current one, and those before it.

They lie in a hidden folder of the collection, so they go wherever it goes and are never another's.
For the commands, the current one is copied to ``models/NAME.stilema``.
"""

from __future__ import annotations

import re
import time
from pathlib import Path
from typing import Any

from stilema.formats.atomic import write_atomically
from stilema.models.model import EXTENSION
from stilema.workspace.contents import content_of
from stilema.workspace.folder import Workspace, listed, numbered
from stilema.workspace.memo import recall, remember

HISTORY_NAME = ".models"
_FILE_NAME = f"model{EXTENSION}"


class History:
    """Each model has a folder, named by its time in nanoseconds, whose memo is its record."""

    def __init__(self, workspace: Workspace, collection: Path) -> None:
        self._workspace, self._collection = workspace, collection
        self._folder = collection / HISTORY_NAME

    def files(self) -> list[Path]:
        """The newest first."""
        found = self._folder.glob(f"*/{_FILE_NAME}")
        return sorted((file for file in found if file.parent.name.isdecimal()), reverse=True)

    @property
    def current(self) -> Path | None:
        files, chosen = self.files(), recall(self._folder).get("current")
        return next((f for f in files if f.parent.name == chosen), files[0] if files else None)

    def add(self, content: bytes, record: dict[str, Any], *, at_ns: int | None = None) -> Path:
        """Make a model the current one. Training again on the same pieces adds nothing."""
        file = next((file for file in self.files() if file.read_bytes() == content), None)
        if not file:
            file = self._folder / f"{at_ns or time.time_ns():020d}" / _FILE_NAME
            self._folder.mkdir(exist_ok=True)
            file.parent.mkdir(exist_ok=True)
        remember(file.parent, **record)
        write_atomically(file, content)
        remember(self._folder, current=file.parent.name)
        return file

    def go_back_to(self, version: str) -> None:
        remember(self._folder, current=self._workspace.find(self._folder, version).name)
        self.publish()

    def namesakes(self) -> list[Path]:
        """The files in ``models/`` that are named after the collection."""
        name = re.compile(rf"{re.escape(self._collection.name)}( \(\d+\))?\{EXTENSION}")
        return [path for path in listed(self._workspace.models) if name.fullmatch(path.name)]

    def copies(self) -> list[Path]:
        """Those of them that hold one of its models."""
        own = set(map(content_of, self.files()))
        return [path for path in self.namesakes() if content_of(path) in own]

    def publish(self) -> None:
        """Renew the copy for the commands. A file that holds another model is left alone."""
        if current := self.current:
            copies = self.copies()
            paths = numbered(self._workspace.models, self._collection.name, EXTENSION)
            path = next(path for path in paths if path in copies or not path.exists())
            write_atomically(path, current.read_bytes())

    def withdraw(self) -> None:
        for path in self.copies():
            path.unlink()
