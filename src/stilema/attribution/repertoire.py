"""The background repertoire that comes with stilema; see ``scripts/train_background.py``."""

from __future__ import annotations

from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from safetensors import safe_open

from stilema.attribution.background import Background

REPERTOIRE_FILE = Path(__file__).with_name("repertoire.safetensors")


class Repertoire(NamedTuple):
    """`weights` are those of a `Likeness`, as measured on these `composers`."""

    background: Background
    weights: np.ndarray
    credit: str
    composers: list[str]


@cache
def repertoire(viewpoints: tuple[int, ...] | None = None) -> Repertoire:
    """As the viewpoints with these numbers see it, or else all."""
    with safe_open(REPERTOIRE_FILE, framework="numpy") as file:
        arrays = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
        facts = file.metadata()
    weights, background = arrays.pop("weights"), Background(**arrays)
    seen = background.only(viewpoints) if viewpoints else background
    return Repertoire(seen, weights, facts["credit"], facts["composers"].splitlines())
