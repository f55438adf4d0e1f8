"""Training on a folder of takes while listening goes on."""

from __future__ import annotations

import secrets
import threading
from collections.abc import Callable, Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, NamedTuple

from stilema.corpus.corpus import Corpus
from stilema.corpus.listing import comparable, list_corpus
from stilema.corpus.manifest import MANIFEST_NAME, Entry, read_manifest
from stilema.errors import InputError
from stilema.models.inputs import load_corpus
from stilema.models.model import EXTENSION, Model
from stilema.models.teaching import take_digest, teach_more
from stilema.models.training import fit_model
from stilema.parallel.jobs import Job
from stilema.parallel.progress import track
from stilema.session.take_folder import DELETED_NAME, TakeFolder
from stilema.windows.syllabus import TaughtTake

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
    """A folder's background training: one at a time, each into a new file, replacing no model.

    Each adds to the `present` model. `job` is the last one, which `launch` made and which may
    have failed. The callbacks come from a thread of its own.
    """

    def __init__(
        self,
        takes: TakeFolder,
        present: Callable[[], Model | None],
        *,
        on_trained: Callable[[Trained], object],
        on_failed: Callable[[str], object],
        on_progress: Callable[[], object],
    ) -> None:
        self.job: Job | None = None
        self.launch: Callable[..., Job] = Job
        self._takes, self._present = takes, present
        self._on_trained, self._on_failed, self._on_progress = on_trained, on_failed, on_progress
        self._lock = threading.RLock()
        self._rows: object = None
        self._again = False

    def start(self) -> None:
        """Takes that a running job has missed get another after it."""
        with self._lock:
            rows = self._takes.rows()
            if self.job and self.job.running:
                self._again = rows != self._rows
            else:
                self._rows, self._again = rows, False
                arguments = self._takes.path.absolute(), self._present()
                self.job = self.launch(
                    learn, *arguments, on_result=self._on_trained, on_change=self._news
                )

    def cancel(self) -> None:
        with self._lock:
            job, self.job, self._again = self.job, None, False
        if job:
            job.cancel()

    def _news(self) -> None:
        with self._lock:
            job = self.job
            error = job.error if job and not job.running else None
            if job and not (job.running or job.cancelled) and self._again:
                self.start()
        if error:
            self._on_failed(error)
        self._on_progress()


def learn(folder: Path, present: Model | None) -> Iterator[Trained]:
    entries = list_corpus(folder)
    for corpus in track([load_corpus(folder)], "Learning", 1):
        if present and present.kind == corpus.kind:
            model, skipped = _successor(present, corpus, folder)
        else:
            model, skipped = fit_model(corpus, None, seed=0), corpus.skipped
        model.save(path := new_model_path(folder))
        yield Trained(path, entries, skipped)


def _successor(present: Model, corpus: Corpus, folder: Path) -> tuple[Model, list[str]]:
    """A model that was brought along loses only what lies in the bin.

    One that was trained in this folder also loses the takes that the manifest no longer lists.
    """
    is_from_here = Path(present.source).resolve().parent == (folder / MODELS_FOLDER).resolve()
    deleted = folder / DELETED_NAME
    binned = read_manifest(deleted, labelled=False) if deleted.exists() else []
    if present.can_learn_more:
        digests = set(map(take_digest, binned))

        def inherits(take: TaughtTake) -> bool:
            return take.digest not in digests and (take.inherited or not is_from_here)

        return teach_more(present, corpus, inherits)
    known = {comparable(style) for style in (*corpus.styles, *(entry.style for entry in binned))}
    if not is_from_here and (lost := [s for s in present.styles if comparable(s) not in known]):
        raise InputError(
            f"the model in use is from an earlier release and would lose {', '.join(lost)}; "
            "record those too, or train it again from its own takes"
        )
    method: Any = present.method
    timing = {"window_seconds": method.window_seconds, "hop_seconds": method.hop_seconds}
    return fit_model(corpus, present.method_name, seed=0, **timing), corpus.skipped
