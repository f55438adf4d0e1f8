"""The models that can judge a score, and their reports."""

from __future__ import annotations

import threading
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any, Literal

from stilema.corpus.listing import music21_folder
from stilema.errors import InputError
from stilema.models.model import EXTENSION, built_in_names
from stilema.report.page import with_notice
from stilema.workspace import tasks
from stilema.workspace.collection import Collection
from stilema.workspace.contents import content_of
from stilema.workspace.folder import listed
from stilema.workspace.store import Store
from stilema.workspace.tasks import Question
from stilema.workspace.workers import Workers

View = Literal["explain", "harmonize", "together"]
USUAL_MODEL = "chorales"
EXAMPLE_SCORE = "bach/bwv43.11.mxl"


class Judges:
    """The models of scores, and the `workers` that ask them.

    A model's name is a built-in one's, a file's in ``models/``, or ``corpora/NAME`` for that
    collection's current model.
    """

    def __init__(self, store: Store) -> None:
        self._store, self._workspace = store, store.workspace
        self.workers, self._checker = Workers(store.workspace.root), Workers(store.workspace.root)
        self._checking = threading.Lock()
        self._described: dict[tuple[str | Path, str], dict[str, Any]] = {}
        self._pages: dict[object, dict[str, Any]] = {}

    def warm_up(self) -> None:
        """Pay for the imports and the built-in model before the first score is dropped."""

        def ask() -> None:
            with suppress(InputError):
                example = Question(USUAL_MODEL, (music21_folder() / EXAMPLE_SCORE,))
                self.workers.ask(tasks.explain, example)

        threading.Thread(target=ask, daemon=True).start()

    def close(self) -> None:
        self.workers.close()
        self._checker.close()

    def to_json(self, collections: list[Collection]) -> list[dict[str, Any]]:
        built_in = [
            {"name": name, "label": name, "origin": "built in"} | self.describe(name)
            for name in dict.fromkeys([USUAL_MODEL, *built_in_names()])
        ]
        own = [
            {"name": "/".join(found.place), "label": found.folder.name, "origin": "collection"}
            | {"copy": (copy := found.history.copy) and copy.name}
            | self.describe(current)
            for found in collections
            if (current := found.history.current)
        ]
        copies = {model["copy"] for model in own}
        files = [
            {"name": path.name, "label": path.stem, "origin": "file"} | self.describe(path)
            for path in listed(self._workspace.models)
            if path.suffix == EXTENSION and path.name not in copies
        ]
        return [
            model | {"notice": self._notice(str(model["name"]), collections)}
            for model in (*built_in, *own, *files)
            if not model.get("is_played")
        ]

    def describe(self, source: str | Path) -> dict[str, Any]:
        key = source, content_of(source)
        try:
            if key not in self._described:
                self._described[key] = self._check(tasks.describe_model, source)
        except InputError as error:
            return {"error": self._workspace.plain(str(error))}
        return self._described[key] | {"version": key[1]}

    def check(self, files: list[tuple[str, bytes]]) -> list[str]:
        """For each name and content, the reason why it cannot be used, or nothing."""
        with ExitStack() as stack:
            drafts = tuple(stack.enter_context(self._workspace.draft(*file)) for file in files)
            return self._check(tasks.check_files, drafts)

    def question(self, model: str, scores: list[str], **details: Any) -> Question:
        """`scores` are paths in the workspace."""
        paths = tuple(self._workspace.find(self._workspace.root, score) for score in scores)
        source = self._source(model)
        notice = self._notice(model, self._store.collections(self._workspace.corpora))
        return Question(source, paths, tuple(map(content_of, (source, *paths))), notice, **details)

    def answer(self, view: View, question: Question) -> dict[str, Any]:
        """A `page` is a file in ``reports/``, made once for the same model and music."""
        made = self._pages.get((view, question))
        if made and (self._workspace.reports / made["page"]).is_file():
            return made
        made = self.workers.ask(getattr(tasks, view), question)
        page = with_notice(made["page"], question.notice) if question.notice else made["page"]
        made = made | {"page": self._workspace.keep_page(made["title"], page)}
        self._pages[view, question] = made
        return made

    def cancel(self, view: View, question: Question) -> None:
        self.workers.cancel(getattr(tasks, view), question)

    def _source(self, name: str) -> str | Path:
        workspace = self._workspace
        if name in built_in_names():
            return name
        if "/" not in name:
            return workspace.find(workspace.models, name)
        history = self._store.collection(name).history
        if not (current := history.current):
            raise InputError(f"{name}: has no model yet; train one")
        # A report cites the copy, whose name says more.
        copy = history.copy
        return copy if copy and content_of(copy) == content_of(current) else current

    def _notice(self, model: str, collections: list[Collection]) -> str:
        """Why a model may not be what its user takes it for."""
        content = content_of(self._workspace.models / model)
        for found in collections:
            name, files = found.folder.name, found.history.files()
            if content and content in map(content_of, files[1:]):
                return f"This is not the current model of {name}, but another from its history."
            if files and (model == "/".join(found.place) or content == content_of(files[0])):
                if (changes := found.standing()["changes"]) is None:
                    return f"An earlier version made this model, and {name} may have changed since."
                if changes:
                    return f"The model of {name} is stale. Since training: {', '.join(changes)}."
        return ""

    def _check(self, *question: Any) -> Any:
        """Quick questions take turns in a worker of their own."""
        with self._checking:
            return self._checker.ask(*question)
