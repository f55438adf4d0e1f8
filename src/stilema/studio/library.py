"""The written side of the workspace: scores, collections of styles, their models and reports."""

from __future__ import annotations

import os
import threading
from contextlib import suppress
from functools import reduce
from pathlib import Path
from typing import Any, Literal

from stilema.corpus.listing import comparable, list_corpus, music21_folder
from stilema.corpus.manifest import GROUPS_NAME, MANIFEST_NAME, Entry
from stilema.corpus.sheet import read_rows, write_rows
from stilema.errors import InputError
from stilema.formats.files import is_music_file
from stilema.models.model import EXTENSION, built_in_names
from stilema.studio import tasks
from stilema.studio.broadcast import Broadcast
from stilema.studio.jobs import Jobs
from stilema.studio.memo import digest, recall, remember
from stilema.studio.worker import Task, Worker
from stilema.studio.workspace import Workspace, listed

Study = Literal["audit", "compare"]
USUAL_MODEL = "chorales"
EXAMPLE_SCORE = "bach/bwv43.11.mxl"
EXAMPLE_STYLES = {"Bach": "bach/bwv2[5-9]?.mxl", "Palestrina": "palestrina/Benedictus_??.krn"}
EXAMPLE_PIECES = 20


class Library:
    """What a user waits for is done by one worker that stays warm; the rest are jobs."""

    def __init__(self, workspace: Workspace, jobs: Jobs, broadcast: Broadcast) -> None:
        self._workspace, self._jobs, self._broadcast = workspace, jobs, broadcast
        self._worker: Worker | None = None
        self._asking, self._correcting = threading.Lock(), threading.Lock()
        self._described: dict[tuple[str, int], dict[str, Any]] = {}

    def warm_up(self) -> None:
        def ask() -> None:
            with suppress(InputError):
                self._ask(tasks.warm_up, USUAL_MODEL, music21_folder() / EXAMPLE_SCORE)

        self._worker = Worker(patient=False)
        threading.Thread(target=ask, daemon=True).start()

    def close(self) -> None:
        if self._worker:
            self._worker.close()

    def to_json(self) -> dict[str, Any]:
        workspace = self._workspace
        own = [path.name for path in listed(workspace.models) if path.suffix == EXTENSION]
        models = map(self._describe, dict.fromkeys([USUAL_MODEL, *built_in_names(), *own]))
        folders = sorted(filter(Path.is_dir, listed(workspace.corpora)))
        return {
            "scores": [path.name for path in listed(workspace.scores) if is_music_file(path)],
            "models": [model for model in models if model.get("kind") != "performance"],
            "collections": [self._collection(folder) for folder in folders],
        }

    def add_score(self, name: str, content: bytes) -> Path:
        self._check_score(name, content)
        return self._workspace.keep(self._workspace.scores, name, content)

    def add_example_score(self) -> Path:
        example = music21_folder() / EXAMPLE_SCORE
        return self.add_score(example.name, example.read_bytes())

    def add_model(self, name: str, content: bytes) -> Path:
        with self._workspace.draft(name, content) as draft:
            if self._ask(tasks.describe_model, draft)["kind"] != "score":
                raise InputError(f"{name}: judges playing, not scores; use it with stilema listen")
        return self._workspace.keep(self._workspace.models, Path(name).stem + EXTENSION, content)

    def add_piece(self, collection: Path, folders: list[str], name: str, content: bytes) -> Path:
        """`folders` are the style's and those inside it, which say what is one work."""
        if (collection / MANIFEST_NAME).exists():
            raise InputError(f"{name}: this collection follows its {MANIFEST_NAME}; list it there")
        if name.lower() == MANIFEST_NAME:
            cure = (
                f"to use it, copy its folder into {self._workspace.corpora.name} in the workspace"
            )
            raise InputError(f"{name}: was not read, so the folders name the styles; {cure}")
        self._check_score(name, content)
        folder = reduce(self._workspace.subfolder, folders, collection)
        return self._workspace.keep(folder, name, content)

    def groups(self, collection: Path) -> list[dict[str, Any]]:
        pieces = self._ask(tasks.groups, collection)
        for piece in pieces:
            file = Path(os.path.relpath(piece["file"], collection))
            piece |= {"file": file.as_posix(), "label": "/".join(file.parts[1:]) or file.name}
        return pieces

    def correct_group(self, collection: Path, file: str, group: str) -> list[dict[str, Any]]:
        """Put a piece into the group of that name, or with no name into one of its own."""
        with self._correcting:
            pieces = {piece["file"]: piece for piece in self.groups(collection)}
            if file not in pieces:
                raise InputError(f"{file}: is not in the collection; it may have been deleted")
            group = comparable(group) or f"{comparable(file)} alone"
            path, touched = collection / GROUPS_NAME, (group, pieces[file]["group"])
            rows = {row["path"]: row for row in read_rows(path).values()} if path.exists() else {}
            # The other members are written too, or they would be found and joined to it again.
            for name, piece in pieces.items():
                if piece["group"] in touched:
                    row = rows.setdefault(name, {"path": name, "style": piece["style"]})
                    row["group"] = group if name == file else piece["group"]
            write_rows(path, list(rows.values()))
            return self.groups(collection)

    def add_example_collection(self) -> Path:
        workspace = self._workspace
        collection = workspace.subfolder(workspace.corpora, " and ".join(EXAMPLE_STYLES))
        for style, pattern in EXAMPLE_STYLES.items():
            folder = workspace.subfolder(collection, style)
            for path in sorted(music21_folder().glob(pattern))[:EXAMPLE_PIECES]:
                workspace.keep(folder, path.name, path.read_bytes())
        return collection

    def explain(self, score: Path, model: str, piece: int) -> dict[str, Any]:
        made = self._ask(tasks.explain, self._model(model), score, piece)
        return made | {"page": self._keep_page(f"{score.stem} report", made["page"])}

    def harmonize(self, score: Path, model: str, piece: int, seed: int) -> dict[str, Any]:
        made = self._ask(tasks.harmonize, self._model(model), score, piece, seed)
        return made | {"page": self._keep_page(f"{score.stem} in each style", made["page"])}

    def train(self, collection: Path) -> None:
        workspace, examples = self._workspace, _examples(collection, list_corpus(collection))

        def keep(model: bytes = b"", **results: Any) -> None:
            if model:
                path = workspace.keep(workspace.models, collection.name + EXTENSION, model)
                results |= {"model": path.name, "trained_on": examples, "evaluation": None}
            self._note(collection, **results)

        self._jobs.start(collection, "Training", tasks.learn_scores, keep)

    def study(self, collection: Path, study: Study) -> None:
        examples = _examples(collection, list_corpus(collection))

        def keep(page: str) -> None:
            made = {"page": self._keep_page(f"{collection.name} {study}", page), "of": examples}
            self._note(collection, **{study: made})

        title = "Auditing" if study == "audit" else "Comparing"
        self._jobs.start(collection, title, getattr(tasks, study), keep)

    def _ask(self, task: Task, *arguments: object) -> Any:
        with self._asking:
            if not (self._worker and self._worker.alive):
                self._worker = Worker(patient=False)
            (answer,) = self._worker.run(task, *arguments)
        return answer

    def _check_score(self, name: str, content: bytes) -> None:
        with self._workspace.draft(name, content) as draft:
            self._ask(tasks.check_score, draft)

    def _model(self, name: str) -> str | Path:
        built_in = name in built_in_names()
        return name if built_in else self._workspace.find(self._workspace.models, name)

    def _describe(self, name: str) -> dict[str, Any]:
        try:
            source = self._model(name)
            version = name, source.stat().st_mtime_ns if isinstance(source, Path) else 0
            if version not in self._described:
                self._described[version] = self._ask(tasks.describe_model, source)
            return {"name": name, "built_in": isinstance(source, str)} | self._described[version]
        except InputError as error:
            return {"name": name, "styles": [], "error": self._workspace.plain(str(error))}

    def _collection(self, folder: Path) -> dict[str, Any]:
        memo, has_manifest = recall(folder), (folder / MANIFEST_NAME).exists()
        evaluation = memo.get("evaluation")
        skipped = (evaluation or memo).get("skipped", [])
        try:
            entries = list_corpus(folder)
        except InputError as error:
            entries, skipped = [], [str(error)] if has_manifest else []
        examples = _examples(folder, entries)
        styles = sorted({entry.style for entry in entries}, key=comparable)
        has_model = (self._workspace.models / memo.get("model", "")).is_file()
        return {
            "name": folder.name,
            "styles": [{"name": style, "files": self._files(entries, style)} for style in styles],
            "has_manifest": has_manifest,
            "model": memo["model"] if has_model else None,
            "changed": memo.get("trained_on") != examples,
            "evaluation": evaluation,
            "skipped": [self._workspace.plain(reason) for reason in skipped],
            "pages": {
                study: made["page"]
                for study in ("audit", "compare")
                if (made := memo.get(study))
                and made["of"] == examples
                and (self._workspace.reports / made["page"]).is_file()
            },
        }

    def _files(self, entries: list[Entry], style: str) -> list[str]:
        paths = (entry.path for entry in entries if entry.style == style)
        root = self._workspace.root
        return [self._workspace.name_of(p) if p.is_relative_to(root) else p.name for p in paths]

    def _keep_page(self, title: str, page: str) -> str:
        return self._workspace.keep(self._workspace.reports, f"{title}.html", page.encode()).name

    def _note(self, collection: Path, **results: object) -> None:
        remember(collection, **results)
        self._broadcast.send("library")


def _examples(collection: Path, entries: list[Entry]) -> str:
    corrections = collection / GROUPS_NAME
    return digest([*entries, corrections.read_bytes()] if corrections.is_file() else entries)
