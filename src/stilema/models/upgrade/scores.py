"""Earlier models of scores. Those of extractor versions 1 to 3 keep the learners that they had."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any, NamedTuple

import numpy as np

from stilema.attribution.attributor import Attributor, HeldOutRatios
from stilema.attribution.background import Background
from stilema.attribution.committee import Committee, CommitteeClassifier
from stilema.attribution.discriminant import Discriminant
from stilema.attribution.prepared import PreparedScore, Weighing, centred
from stilema.attribution.usage import Usage
from stilema.attribution.verifier import COVERAGE_WORKS, Verifier
from stilema.experts.networks import Experts
from stilema.learn.calibration import ByLength, length_factor, softmax
from stilema.learn.method import Judgement, Method, State
from stilema.models.model_file import Arrays, Header
from stilema.patterns.bags import PER_NOTES, columns_in, rows_for
from stilema.patterns.viewpoints import Occurrences, viewpoint_of
from stilema.theory.harmony import Harmony

SHRINKAGE = 0.05
WHOLE_NOTES = 400
MOST_RATIO = 5.0
_RENAMED = {"verifier/known_crowding": "verifier/known_cohort_mean", "usage/deeds": "usage/counts"}

# Habits whose counts changed by over a tenth in some repertoire, so old ones do not compare.
_RECOUNTED = [
    "imitations at the unison or octave",
    "imitations at the fourth or fifth",
    "stretto entries",
    "anticipations",
    "escape notes",
    "octave leaps",
    "leaps of a sixth",
    "leaps beyond the octave",
    "diminished and augmented leaps",
    "double leaps",
    "arpeggios",
    "Alberti figures",
    "rising scales",
    "repeated notes",
    "melodic sequences",
    "dotted figures",
]


def upgrade(header: Header, arrays: Arrays) -> type[Method] | None:
    if header["method"] != "committee":
        return None
    for old, new in _RENAMED.items():
        if f"classifier/{old}" in arrays:
            arrays[f"classifier/{new}"] = arrays.pop(f"classifier/{old}")
    if usage := header["settings"]["classifier"].get("usage"):
        usage["habits"] = ["" if name in _RECOUNTED else name for name in usage["habits"]]
    return {1: _Voting, 2: _Blending, 3: _Blending}.get(header["extractor"]["version"])


class _Voting(Committee):
    """Version 1, which read voices as encoded, and had neither a background nor counts by work."""

    def _found(self, harmony: Harmony) -> Occurrences:
        return Occurrences.in_given_voices(harmony, self.viewpoints)

    def restore(self, state: State) -> CommitteeClassifier:
        vote: Any = _Vote(state)
        return CommitteeClassifier(self, vote, partial(Experts.restore, state.within("experts")))


class _Blending(Committee):
    """Versions 2 and 3, whose background was narrower than today's."""

    def restore(self, state: State) -> CommitteeClassifier:
        blend: Any = _Blend(state)
        verifier, styles = blend.verifier(), len(blend.confusion)
        held_out = HeldOutRatios(np.zeros((0, styles)), np.zeros(0, int))
        return CommitteeClassifier(
            self,
            Attributor(blend, verifier, lambda: held_out, without_genre="outdated"),
            partial(Experts.restore, state.within("experts")),
            lambda: Usage.restore(state.within("usage")) if "usage" in state.settings else None,
        )


@dataclass(frozen=True, eq=False)
class _Vote:
    """A vote of a ridge, a logistic regression, the patterns' rates and the harmonic experts."""

    stored: State
    confusion = background = None

    def judge(self, piece: PreparedScore) -> Judgement:
        chances = softmax(self.logits(piece))
        return Judgement(chances, np.ones(len(chances), bool), cannot_tell="outdated")

    def logits(self, piece: PreparedScore) -> np.ndarray:
        patterns = self._by_learner(piece).sum(axis=0)
        patterns[0] += self.stored.arrays["voices/ridge_offsets"]
        harmonic = self._experts.predict(piece.contexts).log_likelihood.mean(axis=0)
        return ByLength.restore(self.stored).at(piece.bag.notes).logits(np.r_[patterns, [harmonic]])

    def weigh(self, piece: PreparedScore) -> Weighing:
        bag, voices = piece.bag, self.stored.arrays_in("voices")
        scale = ByLength.restore(self.stored).at(bag.notes).scale[:-1]
        return Weighing(
            centred(scale @ self._by_learner(piece), self.logits(piece), bag),
            rows_for(bag.keys, voices["vocabulary"], voices["rates"]),
            voices["notes"],
        )

    def _by_learner(self, piece: PreparedScore) -> np.ndarray:
        bag, vocabulary = piece.bag, self.stored.arrays["voices/vocabulary"]
        return rows_for(bag.keys, vocabulary, self._weights) * bag.profile[:, None, None]

    @cached_property
    def _weights(self) -> np.ndarray:
        """The third is a pattern's log-share of its viewpoint, shrunk toward all styles'."""
        voices = self.stored.arrays_in("voices")
        counts = voices["rates"] * (voices["notes"] / PER_NOTES)
        _, first, viewpoint = np.unique(
            viewpoint_of(voices["vocabulary"]), return_index=True, return_inverse=True
        )
        totals = np.add.reduceat(counts, first)[viewpoint] + 1
        floor = ((SHRINKAGE * counts + 1) / totals).mean(axis=1, keepdims=True)
        counted = np.log(counts / totals + floor)
        counted -= counted.mean(axis=1, keepdims=True)
        return np.concatenate([voices["learned"], counted[:, None]], axis=1)

    @cached_property
    def _experts(self) -> Experts:
        return Experts.restore(self.stored.within("voting_experts"))


class _Slopes(NamedTuple):
    """The coefficients of a likeness, for each candidate."""

    residual: np.ndarray
    manner: np.ndarray
    coherence: np.ndarray
    length: np.ndarray
    intercept: np.ndarray


class _Blend:
    """A weighted mean of the vote and of each candidate's likeness against the background."""

    def __init__(self, stored: State) -> None:
        self._arrays, self._vote = stored.arrays, _Vote(stored.within("vote"))
        self._vote_weight = stored.settings["folds"]["say"]
        self.confusion = stored.arrays["folds/confusion"]
        self._background = Background.restore(stored.within("likeness").within("background"))
        self._known = known = stored.within("likeness").arrays_in("candidates")
        self._slopes = _Slopes(*known["weights"].T @ known["works"] ** np.array([[0], [-0.5]]))
        self._cosines = Discriminant(
            self._background,
            np.moveaxis(known["residuals"], -1, 0) * self._slopes.residual,
            np.moveaxis(known["manners"], -1, 0) * self._slopes.manner,
        )

    def logits(self, piece: PreparedScore) -> np.ndarray:
        """Samples × candidates: from all the works, and then from all but each inner fold."""
        bag, arrays = piece.bag, self._arrays
        shifts = rows_for(bag.keys, arrays["vote/voices/vocabulary"], arrays["folds/shifts"])
        shifts = np.pad(np.tensordot(bag.profile, shifts, 1), ((1, 0), (0, 0)))
        ratios, factor = self._likeness(piece)
        return self._vote_weight * (self._vote.logits(piece) + shifts) + factor * ratios

    def weigh(self, piece: PreparedScore) -> Weighing:
        bag, voted = piece.bag, self._vote.weigh(piece)
        by_pattern, (_, factor) = self._vote_weight * voted.by_pattern, self._likeness(piece)
        likeness = self._cosines.by_pattern(piece.against(self._background))
        by_pattern[columns_in(self._background.vocabulary, bag.keys) >= 0] += factor[0] * likeness
        return voted._replace(by_pattern=centred(by_pattern, self.logits(piece)[0], bag))

    def verifier(self) -> Verifier:
        """These models kept the root of the coherence, and nothing of the rivals' works."""
        known, background = self._known, self._background
        manners, works, coherence = known["manners"], known["works"], known["coherence"] ** 2
        return Verifier(
            background,
            known["residuals"],
            manners,
            mean_length=np.tile(np.sqrt((1 + (works - 1) * coherence) / works), (len(manners), 1)),
            rival_manners=np.zeros_like(manners[0]),
            works=works,
            usual_notes=known["notes"],
            coherence=coherence,
            rivalry=np.zeros(len(works)),
            known_cohort_mean=background.cohort_mean(manners[0]),
            coverage=background.cohort_mean(manners[0], COVERAGE_WORKS),
        )

    def _likeness(self, piece: PreparedScore) -> tuple[np.ndarray, np.ndarray]:
        """Samples × candidates: the log-ratios at full length, and what they are multiplied by."""
        profile, slopes = piece.against(self._background), self._slopes
        length = length_factor(profile.notes, np.minimum(self._known["notes"], WHOLE_NOTES))
        ratios = self._cosines.scores(profile) - slopes.manner * profile.cohort_mean / 2
        by_length = slopes.coherence * self._known["coherence"] + slopes.length
        ratios += slopes.intercept + length * by_length
        largest = np.maximum(np.abs(length * ratios).max(axis=1, keepdims=True), MOST_RATIO)
        return ratios, (1 - self._vote_weight) * length * MOST_RATIO / largest
