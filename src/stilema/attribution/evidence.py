"""What a score model says about a piece, place by place: evidence, passages and rules."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

import numpy as np


@dataclass(frozen=True, eq=False)
class Evidence:
    """Calibrated log-scores whose sum is the verdict.

    `by_beat` is beats × styles; `unplaced` is what belongs to the piece as a whole.
    """

    by_beat: np.ndarray
    unplaced: np.ndarray

    def among(self, styles: np.ndarray) -> Evidence:
        """The evidence for these styles alone, each against their mean."""
        by_beat, unplaced = self.by_beat[:, styles], self.unplaced[styles]
        return Evidence(by_beat - by_beat.mean(axis=1, keepdims=True), unplaced - unplaced.mean())


@dataclass(frozen=True)
class Passage:
    """The beats from `first` to `last`, both included, that speak for one style."""

    style: int
    first: int
    last: int


@dataclass(frozen=True, eq=False)
class Rule:
    """A habit of one style, and where the piece shows it.

    `places` has the rows of the notes at each occurrence, and `beats` the beat of each.
    `figures` has one number per style, and `details` the method's other findings.
    """

    style: int
    notation: str
    sentence: str
    figures: np.ndarray
    beats: list[int]
    places: list[np.ndarray]
    details: dict[str, Any] = field(default_factory=dict)

    def explains(self, passage: Passage) -> bool:
        inside = (passage.first <= beat <= passage.last for beat in self.beats)
        return self.style == passage.style and any(inside)
