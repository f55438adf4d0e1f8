"""Training on a folder of takes while listening goes on."""

from __future__ import annotations

import secrets
import threading
from collections.abc import Callable, Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, NamedTuple

from stilema.corpus.manifest import MANIFEST_NAME, Entry, read_manifest
from stilema.corpus.take_folder import TakeFolder
from stilema.models.inputs import load_corpus
from stilema.models.model import EXTENSION, Model
from stilema.models.training import fit_model
from stilema.parallel.jobs import Job
from stilema.parallel.progress import track

MODELS_FOLDER = "models"


class Trained(NamedTuple):
    """A new model's file, the takes that it was given, and why some were left out."""

    path: Path
    entries: list[Entry]
    skipped: list[str]


def newest_model(takes: Path) -> Path | None:
    return max((takes / MODELS_FOLDER).glob(f"model-*{EXTENSION}"), default=None)


def new_model_path(takes: Path) -> Path:
    name = f"model-{datetime.now(UTC):%Y%m%d-%H%M%S-%f}-{secrets.token_hex(2)}{EXTENSION}"
    return takes / MODELS_FOLDER / name


def takes_folder_of(model: Path) -> Path:
    """The folder that a model was trained in while listening, or else a new one named after it."""
    if model.parent.name == MODELS_FOLDER and (model.parents[1] / MANIFEST_NAME).is_file():
        return model.parents[1]
    return Path(f"{model.stem}-takes")


class Trainer:
    """One training at a time, each into a new file, so that no earlier model is ever replaced.

    `job` is the last one, which may have failed. The callbacks come from a thread of its own.
    """

    def __init__(
        self,
        takes: TakeFolder,
        *,
        on_trained: Callable[[Trained], object],
        on_failed: Callable[[str], object],
        on_progress: Callable[[], object],
    ) -> None:
        self.job: Job | None = None
        self._takes = takes
        self._on_trained, self._on_failed, self._on_progress = on_trained, on_failed, on_progress
        self._lock = threading.RLock()
        self._rows: object = None
        self._again: dict[str, Any] | None = None

    def start(self, like: Model | None) -> None:
        """Train as `like` was trained. Takes that a running job has missed get another after it."""
        options = {"method": like.method_name if like else None}
        for name in ("window_seconds", "hop_seconds") if like else ():
            options[name] = getattr(like and like.method, name)
        self._start(options)

    def cancel(self) -> None:
        with self._lock:
            job, self.job, self._again = self.job, None, None
        if job:
            job.cancel()

    def _start(self, options: dict[str, Any]) -> None:
        with self._lock:
            rows = self._takes.rows()
            if self.job and self.job.running:
                self._again = options if rows != self._rows else None
            else:
                self._rows, self._again = rows, None
                arguments = self._takes.path.absolute(), options
                self.job = Job(learn, *arguments, on_result=self._on_trained, on_change=self._news)

    def _news(self) -> None:
        with self._lock:
            job = self.job
            error = job.error if job and not job.running else None
            if job and not job.running and self._again is not None:
                self._start(self._again)
        if error:
            self._on_failed(error)
        self._on_progress()


def learn(folder: Path, options: dict[str, Any]) -> Iterator[Trained]:
    manifest = folder / MANIFEST_NAME
    entries = read_manifest(manifest) if manifest.exists() else []
    for corpus in track([load_corpus(folder)], "Learning", 1):
        fit_model(corpus, seed=0, **options).save(path := new_model_path(folder))
        yield Trained(path, entries, corpus.skipped)
