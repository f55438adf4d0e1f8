"""The models that can judge a score, and their reports."""

from __future__ import annotations

import threading
from contextlib import suppress
from pathlib import Path
from typing import Any, Literal

from stilema.corpus.listing import music21_folder
from stilema.errors import InputError
from stilema.models.model import EXTENSION, built_in_names
from stilema.workspace import tasks
from stilema.workspace.collection import Collection
from stilema.workspace.contents import content_of
from stilema.workspace.folder import Workspace, listed
from stilema.workspace.history import History
from stilema.workspace.tasks import Question
from stilema.workspace.workers import Workers

View = Literal["explain", "harmonize", "together"]
USUAL_MODEL = "chorales"
EXAMPLE_SCORE = "bach/bwv43.11.mxl"
_TITLES = {"explain": "report", "harmonize": "in each style"}


class Judges:
    """The models of scores, and the `workers` that ask them.

    A model's name is a built-in one's, a file's in ``models/``, or ``corpora/NAME`` for that
    collection's current model.
    """

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self.workers, self._checker = Workers(workspace.root), Workers(workspace.root)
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
        workspace, own = self._workspace, []
        for found in collections:
            if current := found.history.current:
                names = {"name": "/".join(found.place), "label": found.folder.name}
                facts = {"origin": "collection", "copy": (copy := found.history.copy) and copy.name}
                own.append(names | facts | self.describe(current))
        copies = {model["copy"] for model in own}
        built_in = [
            {"name": name, "label": name, "origin": "built in"} | self.describe(name)
            for name in dict.fromkeys([USUAL_MODEL, *built_in_names()])
        ]
        files = [
            {"name": path.name, "label": path.stem, "origin": "file"} | self.describe(path)
            for path in listed(workspace.models)
            if path.suffix == EXTENSION and path.name not in copies
        ]
        return [m for m in (*built_in, *own, *files) if not m.get("is_played")]

    def describe(self, source: str | Path) -> dict[str, Any]:
        key = source, content_of(source)
        try:
            if key not in self._described:
                self._described[key] = self._check(tasks.describe_model, source)
        except InputError as error:
            return {"styles": [], "error": self._workspace.plain(str(error))}
        return self._described[key] | {"version": key[1]}

    def check_score(self, name: str, content: bytes) -> None:
        with self._workspace.draft(name, content) as draft:
            self._check(tasks.check_score, draft)

    def check_model(self, name: str, content: bytes) -> None:
        with self._workspace.draft(name, content) as draft:
            if self._check(tasks.describe_model, draft)["is_played"]:
                raise InputError(f"{name}: judges playing, not scores; use it with stilema listen")

    def question(self, model: str, scores: list[str], **details: Any) -> Question:
        """`scores` are paths in the workspace."""
        paths = tuple(self._workspace.find(self._workspace.root, score) for score in scores)
        source = self._source(model)
        return Question(source, paths, tuple(map(content_of, (source, *paths))), **details)

    def answer(self, view: View, question: Question) -> dict[str, Any]:
        """A `page` is a file in ``reports/``, made once for the same model and music."""
        made = self._pages.get((view, question))
        if made and (self._workspace.reports / made["page"]).is_file():
            return made
        made = self.workers.ask(getattr(tasks, view), question)
        if "skipped" in made:
            made = made | {"skipped": list(map(self._workspace.plain, made["skipped"]))}
        if "page" in made:
            title = f"{question.scores[0].stem} {_TITLES[view]}"
            made = made | {"page": self._workspace.keep_page(title, made["page"])}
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
        history = History(workspace, workspace.find(workspace.root, name))
        if not (current := history.current):
            raise InputError(f"{name}: has no model yet; train one")
        # A report cites the copy, whose name says more.
        copy = history.copy
        return copy if copy and content_of(copy) == content_of(current) else current

    def _check(self, *question: Any) -> Any:
        """Quick questions take turns in a worker of their own."""
        with self._checking:
            return self._checker.ask(*question)
