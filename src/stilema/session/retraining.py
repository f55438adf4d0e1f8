"""Training on a folder of takes while listening goes on."""

from __future__ import annotations

import os
import secrets
import subprocess
import threading
from concurrent.futures import Future
from datetime import UTC, datetime
from pathlib import Path

from stilema.corpus.manifest import MANIFEST_NAME
from stilema.errors import InputError
from stilema.models.model import EXTENSION, Model, load_model
from stilema.parallel.workers import worker_command
from stilema.session.recognition import window_parts

MODELS_FOLDER = "models"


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


class Retraining:
    """Trains as `like` was trained, into a new file, so that no earlier model is ever replaced.

    It runs in a process of its own: a thread would share the interpreter with the decisions.
    """

    def __init__(self, takes: Path, *, like: Model | None) -> None:
        self.path = new_model_path(takes)
        self.result: Future[Model] = Future()
        command = [*worker_command("stilema"), "train", str(takes.absolute())]
        command += ["--output", str(self.path.absolute())]
        if like:
            method, _ = window_parts(like)
            command += ["--method", like.method_name, "--window", str(method.window_seconds)]
            command += ["--hop", str(method.hop_seconds)]
        self._process = subprocess.Popen(
            command,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            encoding="utf-8",
            errors="replace",
            env=os.environ | {"PYTHONIOENCODING": "utf-8"},
        )
        self._thread = threading.Thread(target=self._wait, daemon=True)
        self._thread.start()

    def cancel(self) -> None:
        self._process.terminate()
        self._thread.join()

    def _wait(self) -> None:
        _, complaints = self._process.communicate()
        try:
            if self._process.returncode:
                last_line = complaints.strip().rpartition("\n")[2].removeprefix("stilema: ")
                raise InputError(last_line or "training was stopped")
            self.result.set_result(load_model(self.path))
        except InputError as error:
            self.result.set_exception(error)
