"""The written side of a workspace, and all that changes it."""

from __future__ import annotations

import os
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Literal

from stilema.corpus.listing import music21_folder
from stilema.corpus.manifest import MANIFEST_NAME, read_manifest
from stilema.errors import InputError
from stilema.formats.extensions import is_music_file
from stilema.workspace import tasks
from stilema.workspace.bin import Bin
from stilema.workspace.collection import TABLE_NAMES, Collection
from stilema.workspace.contents import content_of
from stilema.workspace.folder import Workspace, fit_name, listed
from stilema.workspace.jobs import Jobs
from stilema.workspace.judging import EXAMPLE_SCORE, Judges
from stilema.workspace.memo import recall, remember
from stilema.workspace.refusals import clear_refusals
from stilema.workspace.upgrade import upgrade

Study = Literal["audit", "compare", "explore", "hold_out"]
EXAMPLE_STYLES = {"Bach": "bach/bwv2[5-9]?.mxl", "Palestrina": "palestrina/Benedictus_??.krn"}
EXAMPLE_PIECES = 20
_TITLES = {
    "audit": "Auditing",
    "compare": "Comparing",
    "explore": "Exploring",
    "hold_out": "Testing",
}


class Library:
    """Changes take turns, and `on_change` is called after each."""

    def __init__(self, workspace: Workspace, jobs: Jobs, on_change: Callable[[], object]) -> None:
        self._workspace, self._jobs, self._on_change = workspace, jobs, on_change
        self.judges, self.bin = Judges(workspace), Bin(workspace)
        self._lock, self._correcting = threading.RLock(), threading.Lock()

    def collection(self, name: str) -> Collection:
        return Collection(self._workspace, self._workspace.find(self._workspace.corpora, name))

    def to_json(self) -> dict[str, Any]:
        workspace = self._workspace
        with self._lock:
            folders = sorted(filter(Path.is_dir, listed(workspace.corpora)))
            collections = [Collection(workspace, folder) for folder in folders]
            for collection in collections:
                upgrade(workspace, collection, self.judges.describe)
        return {
            "scores": [
                {"name": path.name, "version": content_of(path)}
                for path in filter(is_music_file, listed(workspace.scores))
            ],
            "models": self.judges.to_json(folders),
            "collections": [collection.to_json() for collection in collections],
        }

    def add_score(self, name: str, content: bytes) -> Path:
        self.judges.check_score(name, content)
        with self._changing():
            return self._workspace.keep(self._workspace.scores, name, content)

    def add_example_score(self) -> Path:
        example = music21_folder() / EXAMPLE_SCORE
        return self.add_score(example.name, example.read_bytes())

    def add_model(self, name: str, content: bytes) -> Path:
        path = self.judges.add_model(name, content)
        self._on_change()
        return path

    def add_collection(self, name: str) -> Path:
        with self._changing():
            return self._workspace.new_folder(self._workspace.corpora, name)

    def add_example_collection(self) -> Path:
        workspace = self._workspace
        with self._changing():
            collection = workspace.subfolder(workspace.corpora, " and ".join(EXAMPLE_STYLES))
            for style, pattern in EXAMPLE_STYLES.items():
                folder = workspace.subfolder(collection, style)
                for path in sorted(music21_folder().glob(pattern))[:EXAMPLE_PIECES]:
                    workspace.keep(folder, path.name, path.read_bytes())
        return collection

    def add_piece(self, collection: str, folders: list[str], name: str, content: bytes) -> Path:
        """A score, or with no `folders` the collection's manifest or table of groups."""
        if name.lower() in TABLE_NAMES:
            return self._add_table(collection, folders, name.lower(), content)
        self.judges.check_score(name, content)
        with self._changing():
            return self.collection(collection).add(folders, name, content)

    def move_piece(self, collection: str, file: str, style: str, name: str) -> str:
        with self._changing():
            found = self.collection(collection)
            return found.name_of(found.move_piece(file, style, name))

    def rename_style(self, collection: str, style: str, name: str) -> None:
        with self._changing():
            self.bin.follow(*self.collection(collection).rename_style(style, name))

    def rename_collection(self, collection: str, name: str) -> Path:
        with self._changing():
            old, target = self.collection(collection), self._workspace.corpora / fit_name(name)
            if self._jobs.is_running(old.folder):
                raise InputError(f"{collection}: is being worked on; wait, or cancel that first")
            self._jobs.cancel(old.folder)
            old.history.withdraw()
            folder = self._workspace.move(old.folder, target)
            self.bin.follow(old.folder, folder)
            for other in filter(Path.is_dir, listed(self._workspace.corpora)):
                if recall(other).get("background") == old.folder.name:
                    remember(other, background=folder.name)
            self.collection(folder.name).history.publish()
            return folder

    def rename_score(self, score: str, name: str) -> Path:
        with self._changing():
            path = self._workspace.find(self._workspace.scores, score)
            stem = fit_name(name.strip().removesuffix(path.suffix))
            return self._workspace.move(path, path.with_name(stem + path.suffix))

    def delete(self, name: str) -> str | None:
        """Put a path of the workspace into the bin. Gives its ticket, unless it was gone."""
        workspace = self._workspace
        with self._changing():
            if not os.path.lexists(workspace.root / name):
                return None
            path = workspace.find(workspace.root, name)
            if path.parent == workspace.corpora:
                self._jobs.cancel(path)
                Collection(workspace, path).history.withdraw()
            elif path.parent.parent == workspace.corpora:
                clear_refusals(path.parent, path.name)
            return self.bin.put(path)

    def restore(self, ticket: str) -> None:
        with self._changing():
            for path in self.bin.restore(ticket):
                if path.parent == self._workspace.corpora:
                    self.collection(path.name).history.publish()

    def groups(self, collection: str) -> list[dict[str, Any]]:
        found = self.collection(collection)
        pieces = self.judges.workers.ask(tasks.groups, found.folder, found.version)
        return [piece | {"file": found.name_of(piece["file"])} for piece in pieces]

    def correct_group(self, collection: str, file: str, group: str) -> None:
        with self._correcting:
            pieces = self.groups(collection)
            with self._changing():
                self.collection(collection).correct_group(pieces, file, group)

    def train(self, collection: str) -> None:
        """In the background. The model is current as soon as it is made, and is then tested."""
        found = self.collection(collection)
        background = found.background.folder if found.background else None
        if background and not background.is_dir():
            raise InputError(f"the background {background.name} is gone; restore or change it")
        given, made = {"contents": found.contents} | found.setting, []

        def keep(skipped: list[str], model: bytes = b"", **record: Any) -> None:
            record["skipped"] = found.traced(skipped)
            with self._changing():
                if model:
                    made.append(found.history.add(model, record | given))
                    found.history.publish()
                else:
                    remember(made[0].parent, **record)

        self._jobs.start(found.folder, "Training", tasks.learn, keep, found.without, background)

    def choose_background(self, collection: str, background: str) -> None:
        """Another collection's name, or nothing for the built-in background."""
        with self._changing():
            name = self.collection(background).folder.name if background else None
            remember(self.collection(collection).folder, background=name)

    def switch_family(self, collection: str, family: str, *, on: bool) -> None:
        with self._changing():
            self.collection(collection).switch_family(family, on=on)

    def go_back(self, collection: str, version: str) -> None:
        with self._changing():
            self.collection(collection).history.go_back_to(version)

    def study(self, collection: str, study: Study, *options: object) -> None:
        """Make a page about the collection, in the background."""
        found = self.collection(collection)
        folder, version = found.folder, found.version
        if study in ("explore", "hold_out"):
            options += (found.without,)

        def keep(page: str, **made: Any) -> None:
            title = f"{folder.name} {study.replace('_', '-')}"
            made |= {"page": self._workspace.keep_page(title, page), "of": version}
            with self._changing():
                remember(folder, pages=recall(folder).get("pages", {}) | {study: made})

        self._jobs.start(folder, _TITLES[study], getattr(tasks, study), keep, *options)

    def _add_table(self, collection: str, folders: list[str], name: str, content: bytes) -> Path:
        """The table that it replaces goes to the bin."""
        if folders:
            cure = "drop its folder alone, outside any collection"
            raise InputError(f"{name}: was not read, so the folders name the styles; {cure}")
        with self._workspace.draft(name, content) as draft:
            read_manifest(draft, labelled=name != MANIFEST_NAME)
        with self._changing():
            path = self.collection(collection).folder / name
            if path.exists() and path.read_bytes() != content:
                self.bin.put(path)
            return self._workspace.keep(path.parent, name, content)

    @contextmanager
    def _changing(self) -> Iterator[None]:
        try:
            with self._lock:
                yield
        finally:
            self._on_change()
