"""What sets styles apart: how far each feature differs, and whether chance could explain it.

The unit of the test is the work, since the movements of one work are no independent witnesses.
A search tests two families of features, a few plain ones and many fine ones, and each gets half
of the risk. Importing SciPy's tests would take longer than all the rest of a chorale's report.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Hashable, Iterator, Sequence
from typing import Any, Literal, NamedTuple

import numpy as np

from stilema.learn.significance import log_choose

FALSE_DISCOVERY_RATE = 0.05
FAMILIES = 2
# A rate must be this many times its rival to be worth a sentence.
LEAST_RATIO = 1.5
# Tendencies that chance could explain make up this number.
LEAST_SHOWN = 4
MOST_OF_A_TOPIC = 2
# Features that rise and fall together within the styles say the same.
MOST_CORRELATION = 0.6
CANDIDATES = 60
_Z95 = 1.96
_BLOCK = 512


class Effect(NamedTuple):
    """A difference: its `size`, its 95% interval, and a `p_value` corrected for all tests.

    The `measure` "superiority" is the share of pairs of works, one from each side, that differ in
    the way stated. Ties count half, so 0.5 is no difference.
    """

    size: float
    low: float
    high: float
    p_value: float
    measure: Literal["superiority", "rate ratio"] = "superiority"

    @property
    def beyond_chance(self) -> bool:
        return self.p_value < FALSE_DISCOVERY_RATE


class RankTest:
    """Each style's works against all the others', in every column of `values` (works × features).

    The test is Mann and Whitney's. With `strata`, such as players, works are compared within
    theirs, by Hodges and Lehmann's aligned ranks. A value that is NaN is left out. No ranks can
    show much of a few works, so features that are `smooth` get Student's test, and need the ranks
    only to agree.

    Attributes
    ----------
    means, z, superiority, p_values
        Styles × features. With strata, the means are of deviations from each stratum's mean.
    """

    def __init__(
        self,
        values: np.ndarray,
        style: np.ndarray,
        *,
        strata: np.ndarray | None = None,
        smooth: bool = False,
    ) -> None:
        self._style, self._own = style, _members(style)
        self._stratum = _members(0 * style if strata is None else strata)
        self.values = values if strata is None else _centred(values, self._stratum)
        blocks = np.array_split(self.values, values.shape[1] // _BLOCK + 1, axis=1)
        results = map(np.hstack, zip(*map(self._tested, blocks), strict=True))
        self.means, self._works, self.superiority, self.z, by_rank = results
        self.p_values = np.maximum(corrected(self._student() if smooth else by_rank), by_rank)

    def effect(self, style: int, column: int, *, higher: bool = True) -> Effect:
        """For the claim that the style's works are `higher`, or else lower."""
        own, size = self._works[style, column], float(self.superiority[style, column])
        size, holds = size if higher else 1 - size, (self.z[style, column] > 0) == higher
        low, high = _newcombe(size, own, self._works[:, column].sum() - own)
        return Effect(size, low, high, float(self.p_values[style, column]) if holds else 1.0)

    def ranking(self, style: int, eligible: np.ndarray) -> list[int]:
        """The clearest of the `eligible` columns, whose ranks and means differ the same way."""
        z, lead = self.z[style], self.means[style] - self.rival_means(style)
        order = np.lexsort((-np.abs(lead), -np.abs(z).round(3)))
        agree = (z * lead > 0) & (z * (self.superiority[style] - 0.5) > 0)
        return order[(eligible & agree)[order]][:CANDIDATES].tolist()

    def rival_means(self, style: int) -> np.ndarray:
        """The mean of the other styles' means."""
        counts = np.delete(self._works > 0, style, axis=0).sum(axis=0)
        return np.delete(self.means, style, axis=0).sum(axis=0) / counts.clip(1)

    def residuals(self, column: int) -> np.ndarray:
        """Each work's distance from its style's mean, as a vector of length one."""
        residuals = np.nan_to_num(self.values[:, column] - self.means[self._style, column])
        return residuals / max(np.linalg.norm(residuals), 1e-12)

    def _tested(self, values: np.ndarray) -> tuple[np.ndarray, ...]:
        known, stratum = ~np.isnan(values), self._stratum
        ranks, works = _ranks(values), self._own @ known
        pairs = works * (works.sum(axis=0) - works)
        excess = self._own @ np.nan_to_num(ranks) - works * (works.sum(axis=0) + 1) / 2
        ranks = np.nan_to_num(_centred(ranks, stratum))
        # The moments of a style's sum of ranks, if labels were dealt at random within each stratum.
        size, own = stratum @ known, (self._own[:, None] * stratum) @ known
        spread = own * (size - own) / (size * (size - 1)).clip(1)
        variance = (spread * (stratum @ ranks**2)).sum(axis=1) + 1e-18
        third = (spread * (size - 2 * own) / (size - 2).clip(1) * (stratum @ ranks**3)).sum(axis=1)
        z = self._own @ ranks / np.sqrt(variance)
        # No result is rarer than one way of dealing them.
        ways = log_choose(size, own).sum(axis=1)
        p_values = np.maximum(_two_sided(z, third / variance**1.5), 2 * np.exp(-ways)).clip(max=1)
        means = self._own @ np.nan_to_num(values) / works.clip(1)
        return means, works, 0.5 + excess / pairs.clip(1), z, p_values

    def _student(self) -> np.ndarray:
        from scipy.special import stdtr

        values, stratum = _centred(self.values, self._stratum), self._stratum
        size, own = stratum.sum(axis=1), self._own @ stratum.T
        weights = (own * (size - own) / (size * (size - 1)).clip(1)) @ stratum
        count = len(values) - len(size)
        freedom = max(count - self._style.max(), 1)
        variance = weights @ _centred(values, self._own) ** 2 * count / freedom
        return 2 * stdtr(freedom, -np.abs(self._own @ values) / np.sqrt(variance + 1e-18))


class RateTest:
    """Two styles' `counts` (2 × features) in so much `exposure`, where no counts by work are known.

    The test is binomial, and takes `CLUSTERING` occurrences as one witness. It answers as a
    `RankTest` does, for the first style alone.
    """

    CLUSTERING = 4

    def __init__(self, counts: np.ndarray, exposure: np.ndarray) -> None:
        self._counts, self._exposure = counts / self.CLUSTERING, exposure
        total, share = self._counts.sum(axis=0), exposure[0] / exposure.sum()
        deviation = np.sqrt(total * share * (1 - share) + 1e-18)
        self.z = ((self._counts[0] - total * share) / deviation)[None]
        self.p_values = corrected(_two_sided(self.z, (1 - 2 * share) / deviation))

    def effect(self, style: int, column: int) -> Effect:
        """By Wilson's interval. One witness more, shared as the exposure is, keeps it finite."""
        own, other = self._counts[:, column] + self._exposure / self._exposure.sum()
        margin = _Z95 * math.sqrt(own * other / (own + other) + _Z95**2 / 4)
        steps = np.array([-margin, margin])
        odds = np.r_[own / other, (own + _Z95**2 / 2 + steps) / (other + _Z95**2 / 2 - steps)]
        ratio, low, high = (odds * self._exposure[1] / self._exposure[0]).tolist()
        return Effect(ratio, low, high, float(self.p_values[style, column]), "rate ratio")


def corrected(p_values: np.ndarray) -> np.ndarray:
    """One family's p-values as false discovery rates (Benjamini and Hochberg, 1995)."""
    flat = p_values.ravel()
    order, rates = np.argsort(-flat), np.empty(len(flat))
    rates[order] = np.minimum.accumulate(flat[order] * len(flat) / np.arange(len(flat), 0, -1))
    return np.minimum(FAMILIES * rates, 1).reshape(p_values.shape)


def is_commoner(rate: Any, rival_rate: Any) -> Any:
    return rate > LEAST_RATIO * rival_rate


class Search(NamedTuple):
    """One family of features in a search for a style's strongest tendencies.

    Its findings may fill the list up to `most`. `describe` gives a column's topic and what to show
    of it, or None if it cannot be said.
    """

    test: RankTest
    eligible: np.ndarray
    most: int
    describe: Callable[[int], tuple[Hashable, Any] | None]


def strongest(style: int, searches: Sequence[Search]) -> Iterator[Any]:
    """What is beyond chance, family by family, then the likeliest of the rest. Nothing twice."""
    candidates = sorted(
        (max(search.test.p_values[style, column], FALSE_DISCOVERY_RATE), family, rank, column)
        for family, search in enumerate(searches)
        for rank, column in enumerate(search.test.ranking(style, search.eligible))
    )
    topics: list[Hashable] = []
    kept: list[np.ndarray] = []
    for p_value, family, _, column in candidates:
        search, by_chance = searches[family], p_value > FALSE_DISCOVERY_RATE
        if len(kept) >= (min(search.most, LEAST_SHOWN) if by_chance else search.most):
            continue
        residuals = search.test.residuals(column)
        if any(abs(residuals @ earlier) > MOST_CORRELATION for earlier in kept):
            continue
        if (found := search.describe(column)) and topics.count(found[0]) < MOST_OF_A_TOPIC:
            topics.append(found[0])
            kept.append(residuals)
            yield found[1]


def _members(label: np.ndarray) -> np.ndarray:
    return (label == np.arange(label.max() + 1)[:, None]).astype(float)


def _centred(values: np.ndarray, members: np.ndarray) -> np.ndarray:
    means = members @ np.nan_to_num(values) / (members @ ~np.isnan(values)).clip(1)
    return values - members.T @ means


def _ranks(values: np.ndarray) -> np.ndarray:
    """From 1 in each column. Ties share their mean rank, and NaN has none."""
    ranks = np.empty(values.shape[::-1])
    for rank, column, ordered in zip(ranks, values.T, np.sort(values.T), strict=True):
        rank[:] = ordered.searchsorted(column) + ordered.searchsorted(column, "right")
    return np.where(np.isnan(values), np.nan, (ranks.T + 1) / 2)


def _two_sided(z: np.ndarray, skewness: np.ndarray) -> np.ndarray:
    """By the normal curve, or in a heavy tail by a gamma curve (Wilson and Hilferty, 1931).

    A rare feature in a small style has such a tail, and would otherwise be a false discovery.
    """
    z, heavy = np.abs(z), np.maximum(skewness * np.sign(z), 1e-6)
    z = np.minimum(z, 6 / heavy * (np.cbrt(1 + heavy * z / 2) - 1) + heavy / 6)
    return np.vectorize(math.erfc, otypes=[float])(z / math.sqrt(2))


def _newcombe(superiority: float, own: float, others: float) -> tuple[float, float]:
    """The 95% score interval, which holds for few works and at 100% (Newcombe, 2006, method 5)."""
    true = np.linspace(0, 1, 1001)
    pairing = ((own + others) / 2 - 1) * ((1 - true) / (2 - true) + true / (1 + true))
    variance = true * (1 - true) * (1 + pairing) / max(own * others, 1)
    within = np.r_[superiority, true[(true - superiority) ** 2 <= _Z95**2 * variance]]
    return float(within.min()), float(within.max())
