"""Which works of a corpus share more with a work than chance explains?"""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from stilema.material.alignment import Aligner, Alignments, Index
from stilema.material.melodies import Melodies
from stilema.material.passages import SharedPassage, shared_passages
from stilema.music.score import Score

# What else speaks for a borrowing: that both works open with it, that a phrase ends with it in
# both, and that it keeps its pitch and its note values. Long notes earn so much for each doubling.
BOTH_OPEN_BITS, PHRASE_END_SHARE = 5, 0.5
SAME_PITCH_BITS = SAME_VALUES_BITS = LONG_NOTE_BITS = 3
# The bits that chance gives to the best alignment of works of these many notes.
CHANCE_BITS, WORK_NOTES, SOURCE_NOTES, LEAST_NOTES = 22, 1000, 700, 4
# Mostly it counts how much of the source is used, and a little how much of the work that makes.
WORK_WEIGHT = 0.2
# The score that a tenth of unrelated works reach is taken from the corpus, and shrunk, as by so
# many works, toward what it is against a single one. Beyond it, scores have a Pareto tail.
TAIL, SINGLE_SCORE, SHRINKAGE, TAIL_SCALE, TAIL_POWER = 0.1, 45, 8, 33, 10
# A source must outdo what one would expect of the best of the corpus, or of so many works.
LEAST_RIVALS = 400


class Lender(NamedTuple):
    """A work of the corpus that shares material with another.

    `score` is in bits beyond chance. `p_value` is how often an unrelated work scores as much,
    and `chance` how often the best in a corpus of this size does.
    """

    piece: int
    score: float
    p_value: float
    chance: float
    passages: list[SharedPassage]


class SourceIndex:
    """A corpus, indexed for finding what works take from it."""

    def __init__(self, scores: Sequence[Score]) -> None:
        self.scores, self._index = scores, Index(Melodies.of(scores))

    def lenders(self, work: Score, *, without: Sequence[int] = ()) -> list[Lender]:
        """The likeliest first. `without` are pieces to pass over, such as the work itself."""
        aligner = Aligner(Melodies.of([work]), self._index)
        found = aligner.alignments(without)
        bits = _evidence(aligner, found)
        scores = _scores(aligner, found, bits, len(self.scores))
        p_values, count = _p_values(scores), len(self.scores) - len(without)
        pieces = np.flatnonzero(p_values * max(count, LEAST_RIVALS) <= 1)
        holder = aligner.theirs.piece[found.theirs[found.first]]
        return [
            Lender(
                piece,
                float(scores[piece]),
                float(p_values[piece]),
                float(-np.expm1(count * np.log1p(-p_values[piece]))),
                shared_passages(work, self.scores[piece], aligner, found, bits * (holder == piece)),
            )
            for piece in pieces[np.argsort(-scores[pieces], kind="stable")].tolist()
        ]


def _evidence(aligner: Aligner, found: Alignments) -> np.ndarray:
    """The bits by which each alignment exceeds chance, which tend to 0 for those that do not."""
    work, source, size = aligner.ours, aligner.theirs, found.last - found.first + 1
    ours, theirs = found.ours[found.first], found.theirs[found.first]
    log_values = aligner.log_note_values(found)
    length_bits = aligner.length_bits(found.ours, abs(np.diff(log_values, prepend=0)) < 0.1)
    length_bits[found.first] = 0
    rhythm = found.sums(length_bits)
    rhythm += SAME_VALUES_BITS * (found.sums(abs(log_values) < 0.1) > size / 2)
    ends = np.roll(work.enters, -1)[found.ours[found.last]]
    ends &= source.enters[(found.theirs[found.last] + 1) % len(source)]
    slowness = found.sums(work.log_duration[found.ours]) / size - work.log_duration.mean()
    bits = (
        found.bits
        + np.logaddexp2(0, rhythm)
        + BOTH_OPEN_BITS * (work.opens[ours] & source.opens[theirs])
        + PHRASE_END_SHARE * ends * aligner.phrase_bits(ours, theirs)
        + SAME_PITCH_BITS * ((work.step[ours] - source.step[theirs]) % 7 == 0)
        + LONG_NOTE_BITS * slowness.clip(0, 2)
    )
    # A longer source offers more places to match, and each is less likely to be the one borrowed.
    by_chance = CHANCE_BITS + np.log2(len(work) / WORK_NOTES)
    by_chance += 2 * (aligner.index.log_size[source.piece[theirs]] - np.log2(SOURCE_NOTES))
    return np.logaddexp2(0, bits - by_chance) * (size >= LEAST_NOTES)


def _scores(aligner: Aligner, found: Alignments, bits: np.ndarray, count: int) -> np.ndarray:
    """Each piece's evidence. A note of either work counts only for its best alignments."""
    share = (bits / (found.last - found.first + 1))[found.alignment]
    holder = aligner.theirs.piece.astype(int)
    ours = holder[found.theirs] * len(aligner.ours) + found.ours
    notes, best, is_best = _best_of_each(ours, share)
    in_work = np.bincount(notes // len(aligner.ours), best, count)
    notes, best, _ = _best_of_each(found.theirs[is_best], share[is_best])
    return in_work**WORK_WEIGHT * np.bincount(holder[notes], best, count) ** (1 - WORK_WEIGHT)


def _best_of_each(keys: np.ndarray, values: np.ndarray) -> tuple[np.ndarray, ...]:
    """The distinct keys, the best value of each, and which values are as good as that."""
    distinct, key = np.unique(keys, return_inverse=True)
    best = np.zeros(len(distinct))
    np.maximum.at(best, key, values)
    return distinct, best, values > best[key] - 1e-6


def _p_values(scores: np.ndarray) -> np.ndarray:
    usual = min(np.quantile(scores, 1 - TAIL), SINGLE_SCORE)
    usual += (SINGLE_SCORE - usual) * SHRINKAGE / (SHRINKAGE + len(scores))
    return TAIL * (1 + (scores - usual).clip(0) / (TAIL_SCALE + usual)) ** -TAIL_POWER
