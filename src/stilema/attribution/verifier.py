"""Each candidate's known works, summed up so that a piece can be measured against them."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from stilema.attribution.background import NEIGHBOURS, Background, Profile, unit
from stilema.attribution.likelihood_ratio import (
    Measures,
    log_ratio_in_genre,
    log_ratios,
    missing_genre,
)
from stilema.learn.method import ArrayLearner, Labels

# A mean over pairs has settled with so many known works.
COHERENCE_WORKS = 24
# About a tenth of the built-in background.
COVERAGE_WORKS = 300


@dataclass(frozen=True, eq=False)
class Verifier(ArrayLearner):
    """A summary of each candidate's works: their mean `residuals` and `manners`, and `Measures`.

    Axis 0 of those two and of `mean_length` is the sample: all works, and then all but each inner
    fold. The next axis, and the only one of the other fields, is the candidate. `rival_manners`
    are the directions of the mean manners of the user's works by others that lie nearest to each.
    """

    background: Background
    residuals: np.ndarray
    manners: np.ndarray
    mean_length: np.ndarray
    rival_manners: np.ndarray
    works: np.ndarray
    usual_notes: np.ndarray
    coherence: np.ndarray
    rivalry: np.ndarray
    known_cohort_mean: np.ndarray
    coverage: np.ndarray

    @classmethod
    def fit(
        cls,
        background: Background,
        profiles: Sequence[Profile],
        labels: Labels,
        fold: np.ndarray,
        others: Sequence[Profile] = (),
    ) -> Verifier:
        """`fold` is each piece's inner fold. `others` are the user's works by no candidate."""
        members = labels.style == np.arange(labels.style_count)[:, None]
        cells = (fold == np.arange(-1, fold.max() + 1)[:, None, None]) & members
        references = [*profiles, *others]
        work_manners = np.array([one.manner for one in references])
        sums = background.residuals(profiles, np.concatenate(cells)).reshape(*cells.shape[:2], -1)
        residuals = _by_sample(sums)
        manners = unit(_by_sample(cells @ work_manners[: len(profiles)]))
        means = residuals[0] / members.sum(axis=1, keepdims=True)
        notes, known = np.array([one.notes for one in profiles]), defaultdict(list)
        for own, mean, manner in zip(members, means, manners[0], strict=True):
            rivals = np.r_[np.flatnonzero(~own), len(profiles) : len(references)]
            nearest = rivals[np.argsort(-work_manners[rivals] @ manner)[:NEIGHBOURS]]
            joined = replace(background, cohort=np.r_[background.cohort, work_manners[rivals]])
            known["rival_manners"].append(unit(work_manners[nearest].sum(axis=0)))
            known["works"].append(float(len(np.unique(labels.group[own]))))
            known["usual_notes"].append(np.median(notes[own]))
            known["coherence"].append(_coherence(background, profiles, labels.group, own))
            known["rivalry"].append(_similarity(background, [references[n] for n in nearest], mean))
            known["known_cohort_mean"].append(float(joined.cohort_mean(manner)))
            known["coverage"].append(float(joined.cohort_mean(manner, COVERAGE_WORKS)))
        mean_length = np.linalg.norm(residuals, axis=-1) / _by_sample(cells.sum(axis=-1))
        largest = np.abs(residuals).max(axis=-1, keepdims=True, initial=1e-9)
        directions = np.rint(residuals * (127 / largest)).astype(np.int8)
        arrays = {name: np.array(values) for name, values in known.items()}
        return cls(background, directions, manners, mean_length, **arrays)

    def measures(self, piece: Profile) -> Measures:
        """Samples × candidates."""
        dots = piece.values @ self._by_pattern.take(piece.columns, axis=0)
        cosines = (dots.reshape(self._offsets.shape) - self._offsets) / piece.residual_length
        on_axes = piece.coordinates @ piece.coordinates
        return Measures(
            cosines * self.mean_length,
            self.manners @ piece.manner,
            self.rival_manners @ piece.manner,
            np.array(piece.notes),
            on_axes / (on_axes + piece.residual_length**2),
            np.array(piece.cohort_mean),
            self.works,
            self.usual_notes,
            self.known_cohort_mean,
            self.coherence,
            self.mean_length,
            self.rivalry,
            self.coverage,
        )

    def compare(self, piece: Profile) -> tuple[np.ndarray, np.ndarray]:
        """Samples × candidates: the log-likelihood ratios, and the chances of a missing genre."""
        measures = self.measures(piece)
        missing = missing_genre(measures)
        return log_ratios(log_ratio_in_genre(measures), missing), missing

    def by_pattern(self, piece: Profile) -> np.ndarray:
        """The piece's columns × candidates: what each pattern adds to the ratio, to first order."""
        x, step = self.measures(piece), 1e-4
        nudged = x._replace(similarity=x.similarity + step), x._replace(manner=x.manner + step)
        by_similarity, by_manner = (
            (log_ratio_in_genre(each) - log_ratio_in_genre(x))[0] / step for each in nudged
        )
        similarity = self._by_pattern[piece.columns, : len(self.works)] * self.mean_length[0]
        manner = self.background.manner_slopes(piece, self.manners[0].T)
        slopes = by_similarity * similarity / piece.residual_length + by_manner * manner
        return slopes * piece.values[:, None]

    @cached_property
    def _by_pattern(self) -> np.ndarray:
        return np.ascontiguousarray(unit(np.concatenate(self.residuals).astype(np.float32)).T)

    @cached_property
    def _offsets(self) -> np.ndarray:
        return (self.background.mean @ self._by_pattern).reshape(self.mean_length.shape)


def _by_sample(by_fold: np.ndarray) -> np.ndarray:
    """The sum over axis 0, and then the sum without each inner fold. The first row is in none."""
    total = by_fold.sum(axis=0, keepdims=True)
    return np.concatenate([total, total - by_fold[1:]])


def _similarity(background: Background, profiles: Sequence[Profile], mean: np.ndarray) -> float:
    if not profiles:
        return 0.0
    weights = np.full((1, len(profiles)), 1 / len(profiles))
    return float(background.residuals(profiles, weights)[0] @ mean)


def _coherence(
    background: Background, profiles: Sequence[Profile], group: np.ndarray, own: np.ndarray
) -> float:
    rows = np.flatnonzero(own)
    rows = rows[:: -(-len(rows) // COHERENCE_WORKS)]
    apart = group[rows, None] != group[rows]
    if not apart.any():
        return 0.0
    residuals = background.residuals([profiles[row] for row in rows.tolist()], np.eye(len(rows)))
    return float((residuals @ residuals.T)[apart].mean())
