"""How much likelier a piece is by each candidate than by someone else of its time and kind.

A candidate is the mean of their works' residuals and manners. What a cosine to these is worth was
measured on the background's own composers, each taken as a candidate and as a stranger.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from stilema.attribution.background import Background, Profile, unit
from stilema.learn.method import Labels, State

# A candidate's coherence has settled with this many works.
COHERENCE_WORKS = 16
# From this length on a piece shows all that it can; a shorter one shows the root of its share.
WHOLE_NOTES = 400
# What a candidate's works share may be only their genre, if few others come near their manner and
# they share more than a background composer's works usually do. Isolation grows between these.
ISOLATING_CROWDING, ISOLATING_COHERENCE = (0.55, 0.7), (0.12, 0.16)
TERMS = ("residual", "manner", "coherence", "length", "constant")


@dataclass(frozen=True, eq=False)
class Likeness:
    """Axis 0 of `residuals` and `manners` is all works, and then all but each inner fold.

    Axis 1 is the candidate. For each, `coherence` is the root of the usual cosine between two
    works, `works` their number and `notes` their usual length. `weights` is 2 × `TERMS`: the
    second row counts less as the works grow in number. `own` has the residual cosines of the
    held-out works, and `own_style` their candidates. `isolation`, from 0 to 1, is how far a
    candidate may stand for a whole genre; extractor version 2 did not measure it.
    """

    background: Background
    weights: np.ndarray
    residuals: np.ndarray
    manners: np.ndarray
    coherence: np.ndarray
    works: np.ndarray
    notes: np.ndarray
    own: np.ndarray
    own_style: np.ndarray
    isolation: np.ndarray | float = 0.0

    @classmethod
    def fit(
        cls,
        background: Background,
        weights: np.ndarray,
        profiles: Sequence[Profile],
        labels: Labels,
        fold: np.ndarray,
    ) -> tuple[Likeness, np.ndarray]:
        """Also gives the log-ratios of the pieces with a `fold`, each from the other folds."""
        members = labels.style == np.arange(labels.style_count)[:, None]
        folds = np.arange(-1, fold.max() + 1)
        cells = (fold == folds[:, None, None]) & members
        sums = background.residuals(profiles, np.concatenate(cells)).reshape(*cells.shape[:2], -1)
        work_manners = np.array([one.manner for one in profiles])
        sums = np.concatenate([sums, cells @ work_manners], axis=2)
        total = sums.sum(axis=0, keepdims=True)
        samples = np.concatenate([total, total - sums[1:]])
        residuals, manners = np.split(samples, [len(background.vocabulary)], axis=2)
        notes = np.array([one.notes for one in profiles])
        coherence = [_coherence(background, profiles, labels.group, own) for own in members]
        crowding = [
            background.joined_by(work_manners[~own]).crowding(manner)
            for own, manner in zip(members, unit(manners[0]), strict=True)
        ]
        likeness = cls(
            background,
            weights,
            unit(residuals).astype(np.float16),
            unit(manners),
            np.array(coherence),
            np.array([len(set(labels.group[own].tolist())) for own in members]),
            np.array([np.median(notes[own]) for own in members]),
            np.zeros(np.count_nonzero(fold >= 0)),
            labels.style[fold >= 0],
            np.interp(crowding, ISOLATING_CROWDING, (1, 0))
            * np.interp(coherence, ISOLATING_COHERENCE, (0, 1)),
        )
        held_out = np.zeros((len(likeness.own), labels.style_count))
        for case, row in enumerate(np.flatnonzero(fold >= 0).tolist()):
            terms = likeness.terms(profiles[row])[1 + fold[row]]
            held_out[case] = likeness._weighed(terms)
            likeness.own[case] = likeness._standing(terms, notes[row])[labels.style[row]]
        return likeness, held_out

    def terms(self, piece: Profile) -> np.ndarray:
        """Samples × candidates × `TERMS`."""
        dots = piece.values @ self._by_pattern.take(piece.columns, axis=0)
        residual = (dots.reshape(self._offsets.shape) - self._offsets) / piece.residual_length
        manner = self.manners @ piece.manner - (self._crowding + piece.crowding) / 2
        shown = self._shown(piece.notes)
        terms = np.broadcast_arrays(residual, manner, shown * self.coherence, shown, 1)
        return np.stack(terms, axis=-1) * shown[:, None]

    def compare(self, piece: Profile) -> np.ndarray:
        """Samples × 3 × candidates: the `claims` of a judgement, with each sample of the works."""
        terms = self.terms(piece)
        is_own = self.own_style == np.arange(len(self.works))[:, None]
        below = (is_own & (self.own < self._standing(terms, piece.notes)[..., None])).sum(axis=-1)
        claims = (self._weighed(terms), (below + 1) / (is_own.sum(axis=1) + 1), self.isolation)
        return np.stack(np.broadcast_arrays(*claims), axis=1)

    def pattern_evidence(self, piece: Profile) -> np.ndarray:
        """The piece's columns × candidates: each pattern's part of the log-likelihood ratio.

        The other terms say how much likeness is to be expected, so all patterns share them.
        """
        background, (residual, manner) = self.background, self._term_weights.T[:2]
        manner_length = np.linalg.norm(piece.coordinates @ background.to_manner)
        by_manner = background.axes[piece.columns] @ (background.to_manner @ self.manners[0].T)
        weights = self.residuals[0].T[piece.columns] * residual / piece.residual_length
        weights = (weights + by_manner * manner / manner_length) * self._shown(piece.notes)
        rest = self._weighed(self.terms(piece)[0]) - piece.values @ weights
        return (weights + rest / max(piece.values.sum(), 1)) * piece.values[:, None]

    def _shown(self, notes: int) -> np.ndarray:
        return np.sqrt(np.minimum(notes / np.minimum(self.notes, WHOLE_NOTES), 1))

    def _standing(self, terms: np.ndarray, notes: int) -> np.ndarray:
        """The residual cosine that the piece would have at full length."""
        return terms[..., 0] / self._shown(notes) ** 2

    def _weighed(self, terms: np.ndarray) -> np.ndarray:
        return (terms * self._term_weights).sum(axis=-1)

    @cached_property
    def _term_weights(self) -> np.ndarray:
        return self.weights[0] + self.weights[1] / np.sqrt(self.works)[:, None]

    @cached_property
    def _by_pattern(self) -> np.ndarray:
        return np.concatenate(self.residuals).T.astype(np.float32, order="C")

    @cached_property
    def _offsets(self) -> np.ndarray:
        return (self.background.mean @ self._by_pattern).reshape(self.manners.shape[:2])

    @cached_property
    def _crowding(self) -> np.ndarray:
        return self.background.crowding(self.manners)

    def state(self) -> State:
        arrays = {name: getattr(self, name) for name in list(self.__dataclass_fields__)[1:]}
        return State.nest(background=self.background.state(), candidates=State(arrays, {}))

    @classmethod
    def restore(cls, state: State) -> Likeness:
        background = Background.restore(state.within("background"))
        return cls(background, **state.within("candidates").arrays)


def _coherence(
    background: Background, profiles: Sequence[Profile], group: np.ndarray, own: np.ndarray
) -> float:
    """A composer whose works resemble each other closely asks more of a new one."""
    rows = np.flatnonzero(own)
    rows = rows[
        np.linspace(0, len(rows), min(len(rows), COHERENCE_WORKS), endpoint=False, dtype=int)
    ]
    apart = group[rows, None] != group[rows]
    if not apart.any():
        return 0.0
    residuals = background.residuals([profiles[row] for row in rows.tolist()], np.eye(len(rows)))
    # The median, since two versions of one work would sway a mean.
    return float(np.sqrt(max(np.median((residuals @ residuals.T)[apart]), 0)))
