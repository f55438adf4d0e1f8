"""A collection's models: the current one, and those before it."""

from __future__ import annotations

from contextlib import suppress
from pathlib import Path
from typing import Any

from stilema.errors import InputError
from stilema.formats.atomic import write_atomically
from stilema.models.model import EXTENSION, load_model
from stilema.session.retraining import MODELS_FOLDER, new_model_path
from stilema.workspace.contents import content_of
from stilema.workspace.folder import Workspace, free_path
from stilema.workspace.memo import memo_file, recall, remember

HIDDEN_FOLDER = f".{MODELS_FOLDER}"


class ModelHistory:
    """A folder of models inside a collection, named by time, each with a record of its training.

    The last is current, as it is for ``stilema listen``. Where subfolders are styles the folder is
    hidden, and the commands get a copy of the current model in the workspace's ``models/``.
    """

    def __init__(self, workspace: Workspace, collection: Path) -> None:
        self._workspace, self._collection = workspace, collection
        self._is_hidden = collection.parent == workspace.corpora
        self.folder = collection / (HIDDEN_FOLDER if self._is_hidden else MODELS_FOLDER)

    def files(self) -> list[Path]:
        """The current one first."""
        return sorted(self.folder.glob(f"model-*{EXTENSION}"), reverse=True)

    @property
    def current(self) -> Path | None:
        return next(iter(self.files()), None)

    @property
    def copy(self) -> Path | None:
        """The copy for the commands, unless another model has taken its place."""
        path = self._workspace.models / recall(self.folder).get("copy", "")
        return path if content_of(path) in map(content_of, self.files()) else None

    def add(self, content: bytes, record: dict[str, Any]) -> None:
        """Make a model the current one. Training again on the same pieces adds nothing."""
        self.folder.mkdir(exist_ok=True)
        file = next((f for f in self.files() if f.read_bytes() == content), self._new_path())
        remember(self.folder, file.stem, **record)
        write_atomically(file, content)
        self.make_current(file)

    def make_current(self, file: Path) -> None:
        if file != self.current:
            newest = self._new_path()
            remember(self.folder, newest.stem, **record_of(file))
            file.rename(newest)
            memo_file(self.folder, file.stem).unlink(missing_ok=True)

    def publish(self) -> None:
        """Renew the copy for the commands."""
        if self._is_hidden and (current := self.current):
            path = self.copy or free_path(self._workspace.models, self._collection.name, EXTENSION)
            remember(self.folder, copy=path.name)
            write_atomically(path, current.read_bytes())

    def withdraw(self) -> None:
        if copy := self.copy:
            copy.unlink()

    def _new_path(self) -> Path:
        return self.folder / new_model_path(self._collection).name


def record_of(model: Path) -> dict[str, Any]:
    """What its training noted. A model that a command made has only its time."""
    return {"trained_at": model.stat().st_mtime} | recall(model.parent, model.stem)


def piece_counts(model: Path) -> dict[str, int]:
    """By style; nothing if the file is damaged."""
    with suppress(InputError):
        return load_model(model).piece_counts
    return {}


def summary_of(record: dict[str, Any]) -> dict[str, Any]:
    """What tells a model from the others of its collection."""
    shown = ("trained_at", "pieces", "without", "background", "evaluation", "untested")
    return {name: record.get(name) for name in shown}
