"""The written side of a workspace: scores, and the training and studies of their collections."""

from __future__ import annotations

import threading
import time
from functools import partial
from pathlib import Path
from typing import Any, Literal

from stilema.corpus.listing import music21_folder
from stilema.errors import InputError
from stilema.formats.extensions import is_music_file
from stilema.models.model import EXTENSION
from stilema.workspace import tasks
from stilema.workspace.collection import TABLE_NAMES, Collection
from stilema.workspace.contents import content_of
from stilema.workspace.folder import fit_name, listed
from stilema.workspace.judging import EXAMPLE_SCORE, Judges
from stilema.workspace.memo import recall, remember
from stilema.workspace.store import Store
from stilema.workspace.uploads import Arrival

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
    """The scores and the collections in ``corpora/``, with the `judges` that answer about them."""

    def __init__(self, store: Store) -> None:
        self._store, self._workspace = store, store.workspace
        self._changing = partial(store.changing, store.workspace.corpora.name)
        self.judges = Judges(store)
        self._correcting = threading.Lock()

    def collection(self, name: str) -> Collection:
        return self._store.collection(f"{self._workspace.corpora.name}/{name}")

    def to_json(self) -> dict[str, Any]:
        with self._store.changing():
            collections = self._store.collections(self._workspace.corpora)
            described = [collection.to_json() for collection in collections]
        return {
            "scores": [
                {"name": path.name, "version": content_of(path)}
                for path in filter(is_music_file, listed(self._workspace.scores))
            ],
            "models": self.judges.to_json(collections),
            "collections": described,
        }

    def checked(self, arrivals: list[Arrival]) -> list[Arrival]:
        """Each with the reason, if there is one, why it cannot be used."""
        files = [(arrival.name, arrival.content) for arrival in arrivals]
        reasons = self.judges.check(files)
        return [
            arrival._replace(refusal=arrival.refusal or reason)
            for arrival, reason in zip(arrivals, reasons, strict=True)
        ]

    def keep(self, folder: Path, arrival: Arrival) -> str:
        """A file that was `checked`: a score, a model, or a collection's table. Gives its name."""
        workspace, name, content = self._workspace, Path(arrival.name), arrival.content
        if name.suffix.lower() == EXTENSION:
            if folder != workspace.scores:
                raise InputError("is a model; drop it by itself")
            return workspace.keep(workspace.models, name.stem + EXTENSION, content).name
        if folder.parent != workspace.corpora:
            if name.name.lower() in TABLE_NAMES:
                raise InputError("lists a collection; drop the folder that holds it")
            return workspace.keep(workspace.scores, arrival.name, content).name
        if (table := name.name.lower()) not in TABLE_NAMES:
            return Collection(workspace, folder).add(arrival.folders, arrival.name, content).name
        if arrival.folders:
            cure = "drop its folder alone, outside any collection"
            raise InputError(f"was not read, so the folders name the styles; {cure}")
        if (folder / table).exists() and (folder / table).read_bytes() != content:
            self._store.bin.put(folder / table, "file")
        return workspace.keep(folder, table, content).name

    def add_example_score(self) -> Path:
        example = music21_folder() / EXAMPLE_SCORE
        with self._changing():
            return self._workspace.keep(self._workspace.scores, example.name, example.read_bytes())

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

    def move_piece(self, collection: str, file: str, style: str, name: str) -> str:
        with self._changing():
            found = self.collection(collection)
            return found.name_of(found.move_piece(file, style, name))

    def rename_score(self, score: str, name: str) -> Path:
        with self._changing():
            path = self._workspace.find(self._workspace.scores, score)
            stem = fit_name(name.strip().removesuffix(path.suffix))
            return self._workspace.move(path, path.with_name(stem + path.suffix))

    def groups(self, collection: str) -> list[dict[str, Any]]:
        found = self.collection(collection)
        pieces = self.judges.workers.ask(tasks.groups, found.folder, found.version)
        return [piece | {"file": found.name_of(piece["file"])} for piece in pieces]

    def habits(self, collection: str) -> Path:
        found = self.collection(collection)
        archive = self.judges.workers.ask(tasks.habits, found.folder, found.version)
        return self._workspace.keep(self._workspace.reports, f"{collection} habits.zip", archive)

    def correct_group(self, collection: str, file: str, group: str) -> None:
        with self._correcting:
            pieces = self.groups(collection)
            with self._changing():
                self.collection(collection).correct_group(pieces, file, group)

    def train(self, collection: str) -> None:
        """In the background. The current model stays until the new one is made and tested."""
        found = self.collection(collection)
        background = found.background.folder if found.background else None
        if background and not background.is_dir():
            raise InputError(f"the background {background.name} is gone; restore or change it")
        given = {"contents": found.contents} | found.setting

        def keep(record: dict[str, Any]) -> None:
            model = record.pop("model")
            record |= {"skipped": found.traced(record["skipped"]), "trained_at": time.time()}
            with self._changing():
                found.history.add(model, record | given)
                found.history.publish()

        arguments = found.folder, found.without, background
        self._store.jobs.start(found.folder, "Training", tasks.learn, *arguments, on_result=keep)

    def choose_background(self, collection: str, background: str) -> None:
        """Another collection's name, or nothing for the built-in background."""
        with self._changing():
            name = self.collection(background).folder.name if background else None
            remember(self.collection(collection).folder, background=name)

    def switch_family(self, collection: str, family: str, *, on: bool) -> None:
        with self._changing():
            self.collection(collection).switch_family(family, on=on)

    def go_back(self, collection: str, file: str) -> None:
        with self._changing():
            history = self.collection(collection).history
            history.make_current(self._workspace.find(history.folder, Path(file).name))
            history.publish()

    def study(self, collection: str, study: Study, *options: object) -> None:
        """Make a page about the collection, in the background."""
        found = self.collection(collection)
        folder, version = found.folder, found.version
        if study in ("explore", "hold_out"):
            options += (found.without,)

        def keep(made: dict[str, Any]) -> None:
            title = f"{folder.name} {study.replace('_', '-')}"
            made |= {"page": self._workspace.keep_page(title, made["page"]), "of": version}
            with self._changing():
                remember(folder, pages=recall(folder).get("pages", {}) | {study: made})

        task = getattr(tasks, study)
        self._store.jobs.start(folder, _TITLES[study], task, folder, *options, on_result=keep)
