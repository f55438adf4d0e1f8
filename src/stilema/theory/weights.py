"""The small networks that name chords, keys and phrase ends; see ``scripts/train_theory.py``."""

from functools import cache
from pathlib import Path

from safetensors.numpy import load_file

from stilema.learn.method import State
from stilema.learn.network import Network

WEIGHTS_FILE = Path(__file__).with_name("weights.safetensors")


@cache
def trained_network(name: str) -> Network:
    return Network.restore(State(load_file(WEIGHTS_FILE), {name: {}}).within(name))
