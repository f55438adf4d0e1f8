"""Values as knobs: each follows the playing smoothly, and stays where it is in silence."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from stilema.windows.lesson import WindowTable
from stilema.windows.method import CATCHING_UP_SECONDS, WindowMethod

# Features are averaged over each of these times. A knob takes the shortest with which it wavers
# by less than this share of its range: next to none for a posture, and long for a manner.
MEMORY_SECONDS, TOLERATED_NOISE = np.array([0.01, 0.4, 1.2]), 0.06
# A longer gap is a stop, and says nothing of how sparse the playing is.
LONGEST_REST_SECONDS = 2.5
# A move no larger than the knob's noise takes this much longer.
CREEP_SECONDS = 0.3
STILL_AFTER_SECONDS, LONGEST_HOP_SECONDS = 0.5, 0.05
# For each row, and for each part of the features' variance that lies within takes.
PENALTY = 0.04
# A feature that has no trend with the value may still tell one take from another.
LEAST_RELEVANCE = 0.05


class Trail:
    """Running means of the windows that were heard, and the share of time that they fill."""

    def __init__(self, hop_seconds: float) -> None:
        self._hop_seconds, self._last_seconds = hop_seconds, -math.inf
        self._share_of_step = -np.expm1(-hop_seconds / MEMORY_SECONDS)[:, None]
        self._sums: Any = 0.0
        self._steps: Any = 0.0

    def hear(self, time_seconds: float, features: np.ndarray) -> np.ndarray:
        """Memories × (features and that share)."""
        gap, self._last_seconds = time_seconds - self._last_seconds, time_seconds
        gap = max(gap, self._hop_seconds) if gap < LONGEST_REST_SECONDS else self._hop_seconds
        kept = np.exp(-gap / MEMORY_SECONDS)[:, None]
        self._sums = self._sums * kept + np.append(features, np.ones(1))
        self._steps = self._steps * kept + (1 - kept) / self._share_of_step
        means = self._sums / self._sums[:, -1:]
        means[:, -1:] = self._sums[:, -1:] / self._steps
        return means


def trail_of(table: WindowTable, hop_seconds: float) -> np.ndarray:
    """Windows × memories × features, as they would be heard live once the means have settled."""
    trail = Trail(hop_seconds)
    rows = list(map(trail.hear, table.start_seconds.tolist(), table.features))
    return np.array(rows[min(len(rows) // 4, round(MEMORY_SECONDS[-1] / hop_seconds)) :], "f4")


@dataclass(frozen=True, eq=False)
class KnobCurve:
    """A kernel ridge regression from one `memory`'s features to a value.

    It is a plane, bent so that it passes through every take. Features are held within `limits`,
    and the value within `ends`. `noise` is about how far it wavers within a take.
    """

    memory: np.ndarray
    limits: np.ndarray
    centre: np.ndarray
    scale: np.ndarray
    anchors: np.ndarray
    dual: np.ndarray
    mean: np.ndarray
    ends: np.ndarray
    noise: np.ndarray

    @classmethod
    def fit(cls, trails: Sequence[np.ndarray], value: np.ndarray) -> KnobCurve:
        """Each take's trail has the take's value.

        A feature counts as far as it follows the value, and stays the same within a take.
        """
        take = np.repeat(np.arange(len(trails)), list(map(len, trails)))
        table, target = np.concatenate(trails, dtype=float), value[take]
        centre, spread, mean = table.mean(axis=0), table.std(axis=0), target.mean()
        spread[spread <= 1e-6 * np.abs(centre)] = np.inf
        table, sizes = (table - centre) / spread, np.bincount(take)
        # Each of these is memories × features.
        sums = np.add.reduceat(table, sizes.cumsum() - sizes)
        between = np.tensordot(1 / sizes, sums**2, 1) / len(take)
        trend = (np.tensordot(target - mean, table, 1) / len(take)) ** 2 / (target.var() or 1)
        relevance = between[0] ** 3 * (LEAST_RELEVANCE + trend / (1.02 - trend))
        share = relevance / (relevance.sum(axis=1, keepdims=True) + 1e-300)
        within = (share * (1 - between)).sum(axis=1).clip(0)
        noise = np.sqrt(within) * target.std()
        memory = np.argmax(noise <= max(noise.min(), TOLERATED_NOISE * np.ptp(value)))
        table, weight = table[:, memory], np.sqrt(share[memory])
        anchors, penalty = table * weight, len(take) * (PENALTY * within[memory] + 1e-6)
        squares = (anchors**2).sum(axis=1)
        kernel = _kernel(anchors @ anchors.T, squares[:, None] + squares)
        return cls(
            np.array(memory),
            np.array([table.min(axis=0) - 0.5, table.max(axis=0) + 0.5]) * weight,
            centre[memory],
            weight / spread[memory],
            anchors.astype("f4"),
            np.linalg.solve(kernel + penalty * np.eye(len(take)), target - mean),
            np.array(mean),
            np.array([value.min(), value.max()]),
            np.array(noise[memory]),
        )

    def at(self, trail: np.ndarray) -> float:
        point = ((trail[self.memory] - self.centre) * self.scale).clip(*self.limits).astype("f4")
        kernel = _kernel(self.anchors @ point, self._squares + point @ point)
        low, high = self.ends.tolist()
        return min(max(float(self.mean + kernel @ self.dual), low), high)

    @cached_property
    def _squares(self) -> np.ndarray:
        return (self.anchors**2).sum(axis=1)


def _kernel(products: np.ndarray, squares: np.ndarray) -> np.ndarray:
    """Of pairs of points, given their dot products and the sums of their squared lengths."""
    return products + np.exp(-np.sqrt(np.abs(squares - 2 * products)))


class Knobs:
    """A model's curves at work on live music. Each knob glides to where its curve points."""

    def __init__(self, scale: WindowMethod, curves: Mapping[str, KnobCurve]) -> None:
        self.hop_seconds, self.quiet_seconds = min(scale.hop_seconds, LONGEST_HOP_SECONDS), math.inf
        self._curves, self._step_seconds = curves, scale.hop_seconds
        self._ear, self._trail = scale.ear(), Trail(scale.hop_seconds)
        self.feed, self.release_all = self._ear.feed, self._ear.release_all
        self._noise = np.array([curve.noise for curve in curves.values()]) + 1e-300
        self._values = self._aims = np.array([curve.ends.mean() for curve in curves.values()])
        self._stepped_seconds = self._glided_seconds = -math.inf

    def take_over(self, values: Mapping[str, float]) -> None:
        """Begin where another model left the knobs."""
        pairs = zip(self._curves.items(), self._values, strict=True)
        kept = [np.clip(values.get(name, own), *curve.ends) for (name, curve), own in pairs]
        self._values = self._aims = np.array(kept)

    def turn(self, time_seconds: float) -> dict[str, float]:
        """It takes all the steps that have passed, however seldom it is asked."""
        last = max(self._stepped_seconds, time_seconds - CATCHING_UP_SECONDS)
        steps = max(round((time_seconds - last) / self._step_seconds - 0.4), 0)
        self._stepped_seconds = last + steps * self._step_seconds
        for ago in self._step_seconds * np.arange(steps)[::-1]:
            features, quiet_seconds = self._ear.listen(time_seconds, np.array([ago]))
            self.quiet_seconds = quiet_seconds - ago
            if len(features):
                trail = self._trail.hear(self._stepped_seconds - ago, features[0])
                self._aims = np.array([curve.at(trail) for curve in self._curves.values()])
            self._glide(time_seconds - ago)
        if not steps:
            self._glide(time_seconds)
        return dict(zip(self._curves, self._values.tolist(), strict=True))

    def _glide(self, time_seconds: float) -> None:
        passed = min(max(time_seconds - self._glided_seconds, 0), self._step_seconds)
        self._glided_seconds = max(time_seconds, self._glided_seconds)
        if self.quiet_seconds < STILL_AFTER_SECONDS:
            way = self._aims - self._values
            doubt = (self._noise / np.hypot(self._noise, way / 2)) ** 4
            seconds = self._step_seconds - self.hop_seconds / 2 + CREEP_SECONDS * doubt
            self._values = self._values - way * np.expm1(-passed / seconds)
