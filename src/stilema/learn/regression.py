"""Numbers as labels: ridge regression, calibrated on held-out groups, with conformal intervals."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from stilema.learn.method import State

COVERAGE = 0.8
# Fewer groups cannot test each other, and the interval is then all that was taught.
LEAST_GROUPS = 5
MOST_PIECES = 2000
# Against features whose variances sum to 1.
PENALTIES = (0.01, 0.1, 1.0)
# In held-out errors: how near a piece's score must be to speak for a value, and for its error.
VALUE_REACH, ERROR_REACH = 0.8, 2.0
# In that median, a score counts as so many pieces.
OWN_WEIGHT = 1
KNOTS = 200


class Targets(NamedTuple):
    """Pieces × named values, with NaN where one is not known, and each piece's group."""

    names: Sequence[str]
    table: np.ndarray
    group: np.ndarray

    def select(self, rows: np.ndarray) -> Targets:
        return Targets(self.names, self.table[rows], self.group[rows])

    @property
    def vary(self) -> bool:
        """Whether there is anything to learn."""
        return any(len(set(value[np.isfinite(value)])) > 1 for value in self.table.T)

    def joined(self, more: Targets) -> Targets:
        names, count = list(dict.fromkeys([*self.names, *more.names])), len(self.group)
        table = np.full((count + len(more.group), len(names)), np.nan)
        table[:count, : len(self.names)] = self.table
        table[count:, list(map(names.index, more.names))] = more.table
        return Targets(names, table, np.r_[self.group, more.group + self.group.max(initial=0) + 1])


class Estimate(NamedTuple):
    """A value and its 80% interval."""

    value: float
    low: float
    high: float


class HabitPull(NamedTuple):
    """What a habit adds to a piece's score, against the average training piece."""

    habit: str
    pull: float
    instance: str = ""


class Pulls(NamedTuple):
    """What moves a piece's score for one value.

    `by_place` is against the piece's own level, and sums to 0; a passage may begin at the `starts`.
    The strongest of the `habits` comes first.
    """

    places: Any
    starts: np.ndarray
    by_place: np.ndarray
    habits: list[HabitPull]


@dataclass(frozen=True, eq=False)
class ValueRegression:
    """A linear model of one value, whose score is in the value's unit.

    Between the `knots` of the score, the `values` and their `half_widths` are interpolated.
    `taught` are the training values and `errors` their held-out errors, if they were tested.
    """

    weights: np.ndarray
    centre: np.ndarray
    knots: np.ndarray
    values: np.ndarray
    half_widths: np.ndarray
    taught: np.ndarray
    errors: np.ndarray

    @classmethod
    def fit(
        cls, table: Any, value: np.ndarray, group: np.ndarray, scalings: Sequence[np.ndarray]
    ) -> ValueRegression:
        """`table` is pieces × features, dense or sparse.

        Each of the `scalings` weighs its columns. Held-out groups choose one, and the penalty.
        """
        rows = np.flatnonzero(np.isfinite(value))
        rows = rows[np.argsort(value[rows], kind="stable")][:: -(-len(rows) // MOST_PIECES)]
        table, value, group = table[rows], value[rows], group[rows]
        centre, mean = np.asarray(table.mean(axis=0)), value.mean()
        is_tested = len(np.unique(group)) >= LEAST_GROUPS
        if not is_tested:
            scalings = scalings[:1]
        fits = [
            (*fit, scaling)
            for scaling in scalings
            for fit in _ridges(table * scaling, value - mean, group)
        ]
        if is_tested:
            fits.sort(key=lambda fit: -(fit[1] - fit[1].mean()) @ value / (fit[1].std() + 1e-300))
        weights, scores, scaling = fits[0]
        knots = values = value[[0, -1]]
        half_widths = errors = np.zeros(0)
        if is_tested:
            # Ridge scores shrink toward the mean, so they are stretched to fit held-out values.
            slope = max(np.cov(scores, value)[0, 1], 0) / (scores.var(ddof=1) + 1e-300)
            weights, scores = slope * weights, mean + slope * scores
            knots, values, half_widths, errors = _calibrated(scores, value, group)
        weights = (weights * scaling).astype(np.float32)
        return cls(weights, centre.astype(np.float32), knots, values, half_widths, value, errors)

    @property
    def range(self) -> tuple[float, float]:
        return float(self.taught[0]), float(self.taught[-1])

    def facts(self) -> dict[str, Any]:
        guess = np.abs(self.taught - np.median(self.taught)).mean()
        return {
            "pieces": len(self.taught),
            "range": self.range,
            "mean_absolute_error": float(np.abs(self.errors).mean()) if len(self.errors) else None,
            "constant_guess_error": float(guess),
        }

    def terms(self, features: np.ndarray) -> np.ndarray:
        """What each feature adds to the mean of the taught values."""
        return self.weights * (features - self.centre.astype(float))

    def estimate(self, features: np.ndarray) -> Estimate:
        score = self.taught.mean() + self.terms(features).sum()
        value = float(np.interp(score, self.knots, self.values))
        if not len(self.errors):
            return Estimate(value, *self.range)
        half_width = float(np.interp(score, self.knots, self.half_widths))
        return Estimate(value, value - half_width, value + half_width)


def fit_each(
    table: Any, targets: Targets, scalings: Sequence[np.ndarray]
) -> dict[str, ValueRegression]:
    """Of the values that some piece has."""
    return {
        name: ValueRegression.fit(table, value, targets.group, scalings)
        for name, value in zip(targets.names, targets.table.T, strict=True)
        if np.isfinite(value).any()
    }


def pooled_estimate(estimates: Sequence[Estimate], sizes: Sequence[int]) -> Estimate:
    """The parts of one work err together, so their mean has no narrower an interval."""
    return Estimate(*np.average(estimates, axis=0, weights=sizes).tolist())


def packed(by_name: dict[str, Any]) -> State:
    """Dataclasses of arrays, under names that a user chose."""
    parts = {str(n): State(vars(each), {}) for n, each in enumerate(by_name.values())}
    return State(State.nest(**parts).arrays, dict.fromkeys(parts, None) | {"names": list(by_name)})


def unpacked(state: State, kind: type) -> dict[str, Any]:
    names = state.settings["names"]
    return {name: kind(**state.within(str(n)).arrays) for n, name in enumerate(names)}


def _ridges(table: Any, value: np.ndarray, group: np.ndarray) -> Any:
    """For each penalty the weights, and each piece's score by a fit that lacks its group.

    Those follow from the inverse of the Gram matrix, without fitting again.
    """
    gram = table @ table.T
    gram = (gram if isinstance(gram, np.ndarray) else gram.toarray()).astype(float)
    gram -= gram.mean(axis=0)
    gram -= gram.mean(axis=1, keepdims=True)
    variance = max(gram.diagonal().mean(), 1e-12)
    # The constant stands for an intercept that is not penalized.
    eigenvalues, vectors = np.linalg.eigh(gram / variance + 1e3)
    for penalty in PENALTIES:
        inverse = vectors / (eigenvalues.clip(0) + penalty) @ vectors.T
        dual, scores = inverse @ value, value.copy()
        for rows in (np.flatnonzero(group == one) for one in np.unique(group)):
            scores[rows] -= np.linalg.solve(inverse[np.ix_(rows, rows)], dual[rows])
            # Without the intercept, which is lowest just where a high group is left out.
            scores[rows] += value[rows].sum() / max(len(value) - len(rows), 1)
        yield table.T @ (dual - dual.mean()) / variance, scores


def _calibrated(scores: np.ndarray, value: np.ndarray, group: np.ndarray) -> tuple[np.ndarray, ...]:
    """Knots, their values and half-widths, and the held-out errors. `value` is sorted.

    A style seldom changes at an even pace, so a score stands for the weighted median of itself and
    the values of the pieces that score like it. An interval is the conformal quantile of the
    errors, each taken against the usual error of such pieces.
    """
    least = 1e-9 * (np.ptp(value) or 1)
    error = max(np.abs(scores - value).mean(), least)
    knots = np.linspace(min(scores.min(), value[0]), max(scores.max(), value[-1]), KNOTS)
    # The first rows are the pieces, each blind to its own group, and the others the knots.
    at, count = np.r_[scores, knots], len(scores)
    is_seen = np.r_[group[:, None] != group, np.ones((KNOTS, count), bool)]
    distance = np.where(is_seen, ((at[:, None] - scores) / error) ** 2 / 2, np.inf)
    running = np.exp(-distance / VALUE_REACH**2).cumsum(axis=1)
    inside = at.clip(value[is_seen.argmax(axis=1)], value[-1 - is_seen[:, ::-1].argmax(axis=1)])
    padded, half = np.r_[-np.inf, value, np.inf], running[:, -1:] / 2
    running = np.c_[np.zeros(len(at)), running]
    low, high = (padded[(running < half + s * OWN_WEIGHT / 2).sum(axis=1)] for s in (-1, 1))
    values = inside.clip(low, high)
    errors, nearness = values[:count] - value, np.exp(-distance / ERROR_REACH**2)
    prior = LEAST_GROUPS * (np.abs(errors).mean() + least)
    usual = (nearness @ np.abs(errors) + prior) / (nearness.sum(axis=1) + LEAST_GROUPS)
    level = min(COVERAGE * (1 + 1 / len(np.unique(group))), 1)
    factor = np.quantile(np.abs(errors) / usual[:count], level)
    return knots, values[count:], factor * usual[count:], errors
