"""The small networks that name chords, keys and phrase ends; see ``scripts/train_theory.py``."""

import hashlib
import os
from functools import cache
from pathlib import Path

from safetensors.numpy import load_file

from stilema.learn.method import State
from stilema.learn.network import Network

WEIGHTS_FILE = Path(__file__).with_name("weights.safetensors")
# Lets a benchmark, with its workers, use networks that never saw the pieces it tests on.
WEIGHTS_VARIABLE = "STILEMA_THEORY_WEIGHTS"


def trained_network(name: str) -> Network:
    return _network(_path(), name)


def extractor_facts(name: str, version: int) -> dict[str, str | int]:
    """What a model stores of an extractor: other networks would give it other chords and keys."""
    return {"name": name, "version": version, "networks": _digest(_path())}


def _path() -> Path:
    return Path(os.environ.get(WEIGHTS_VARIABLE) or WEIGHTS_FILE)


@cache
def _digest(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()[:16]


@cache
def _network(path: Path, name: str) -> Network:
    return Network.restore(State(load_file(path), {}), name)
