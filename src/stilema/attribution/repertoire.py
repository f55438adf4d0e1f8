"""The background repertoire that comes with stilema; see ``scripts/train_background.py``."""

from __future__ import annotations

from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from safetensors import safe_open

from stilema.attribution.background import Background
from stilema.learn.method import State
from stilema.music.fingerprint import Fingerprints

REPERTOIRE_FILE = Path(__file__).with_name("repertoire.safetensors")


class Repertoire(NamedTuple):
    """The background, and the names and fingerprints of its works.

    `own_ratios` and `other_ratios` are evenly spaced quantiles of the log-likelihood ratios that
    the candidates' works, and other composers', got in the trials.
    """

    background: Background
    credit: str
    works: list[str]
    fingerprints: Fingerprints
    own_ratios: np.ndarray
    other_ratios: np.ndarray

    def save(self) -> None:
        from safetensors.numpy import save

        state = State.nest(
            background=self.background.state(),
            fingerprints=State(vars(self.fingerprints), {}),
            trials=State({"own_ratios": self.own_ratios, "other_ratios": self.other_ratios}, {}),
        )
        arrays = {name: np.ascontiguousarray(array) for name, array in state.arrays.items()}
        facts = {"credit": self.credit, "works": "\n".join(self.works)}
        REPERTOIRE_FILE.write_bytes(save(arrays, facts))


@cache
def repertoire(viewpoints: tuple[int, ...] | None = None) -> Repertoire:
    """As the viewpoints with these numbers see it, or else all."""
    if viewpoints:
        return repertoire()._replace(background=repertoire().background.only(viewpoints))
    with safe_open(REPERTOIRE_FILE, framework="numpy") as file:
        arrays = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
        facts = file.metadata()
    state = State(arrays, {})
    return Repertoire(
        Background(**state.arrays_in("background")),
        facts["credit"],
        facts["works"].splitlines(),
        Fingerprints(**state.arrays_in("fingerprints")),
        **state.arrays_in("trials"),
    )
