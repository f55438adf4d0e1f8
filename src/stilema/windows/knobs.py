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

# Features are averaged over each of these times. A knob takes the shortest that is about as
# right as the best, or within this share of its range: none for a posture, long for a manner.
MEMORY_SECONDS = np.array([0.01, 0.3, 1.0])
TOLERATED_RATIO, TOLERATED_SHARE = 1.15, 0.04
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
        self._sums = self._sums * kept + np.append(features, 1)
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
class Curve:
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
    def fit(cls, trails: Sequence[np.ndarray], value: np.ndarray) -> Curve:
        """Each take's trail has the take's value.

        A feature counts as far as it follows the value, and stays the same within a take.
        """
        take = np.repeat(np.arange(len(trails)), list(map(len, trails)))
        table = np.concatenate(trails, dtype=float)
        repeatability = _between_share(_standardized(table[:, 0])[0], take)
        fits = [
            cls._fit(memory, table[:, memory], value[take], take, repeatability)
            for memory in range(len(MEMORY_SECONDS))
        ]
        best = min(error for error, _ in fits)
        enough = max(TOLERATED_RATIO * best, TOLERATED_SHARE * np.ptp(value))
        return next(curve for error, curve in fits if error <= enough)

    @classmethod
    def _fit(
        cls,
        memory: int,
        table: np.ndarray,
        target: np.ndarray,
        take: np.ndarray,
        repeatability: np.ndarray,
    ) -> tuple[float, Curve]:
        """Its error on held-out halves of takes, and the curve."""
        (table, centre, spread), mean = _standardized(table), target.mean()
        trend = ((target - mean) @ table / len(take)) ** 2 / (target.var() or 1)
        relevance = repeatability**2 * (LEAST_RELEVANCE + trend / (1.02 - trend))
        weight = np.sqrt(relevance / (relevance.sum() or 1))
        anchors = table * weight
        scatter = weight**2 @ (1 - _between_share(table, take)).clip(0)
        penalty = len(take) * (PENALTY * scatter + 1e-6)
        products, squares = anchors @ anchors.T, (anchors**2).sum(axis=1)
        kernel = _kernel(products, squares[:, None] + squares)
        inverse = np.linalg.inv(kernel + penalty * np.eye(len(take)))
        dual = inverse @ (target - mean)
        is_late = 2 * (np.arange(len(take)) - take.searchsorted(take)) >= np.bincount(take)[take]
        halves = np.split(np.arange(len(take)), np.flatnonzero(np.diff(2 * take + is_late)) + 1)
        errors = [np.linalg.solve(inverse[np.ix_(rows, rows)], dual[rows]) for rows in halves]
        limits = (table.min(axis=0) - 0.5) * weight, (table.max(axis=0) + 0.5) * weight
        ends, noise = (target.min(), target.max()), np.sqrt(scatter) * target.std()
        parts = memory, limits, centre, weight / spread, anchors.astype("f4"), dual, mean, ends
        return np.abs(np.concatenate(errors)).mean(), cls(*map(np.asarray, (*parts, noise)))

    def at(self, trail: np.ndarray) -> float:
        point = ((trail[self.memory] - self.centre) * self.scale).clip(*self.limits).astype("f4")
        kernel = _kernel(self.anchors @ point, self._squares + point @ point)
        low, high = self.ends.tolist()
        return min(max(float(self.mean + kernel @ self.dual), low), high)

    @cached_property
    def _squares(self) -> np.ndarray:
        return (self.anchors**2).sum(axis=1)


def _standardized(table: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    centre, spread = table.mean(axis=0), table.std(axis=0)
    spread[spread <= 1e-6 * np.abs(centre)] = np.inf
    return (table - centre) / spread, centre, spread


def _between_share(standardized: np.ndarray, take: np.ndarray) -> np.ndarray:
    """The share of each feature's variance that lies between takes."""
    sizes = np.bincount(take)
    return (np.add.reduceat(standardized, sizes.cumsum() - sizes).T ** 2) @ (1 / sizes) / len(take)


def _kernel(products: np.ndarray, squares: np.ndarray) -> np.ndarray:
    """Of pairs of points, given their dot products and the sums of their squared lengths."""
    return products + np.exp(-np.sqrt(np.abs(squares - 2 * products)))


class Knobs:
    """A model's curves at work on live music. Each knob glides to where its curve points."""

    def __init__(self, scale: WindowMethod, curves: Mapping[str, Curve]) -> None:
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
