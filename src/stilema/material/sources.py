"""Which works of a corpus share more with a work than chance explains?"""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from stilema.material.alignment import Aligner, Alignments, Index
from stilema.material.melodies import Melodies
from stilema.material.passages import SharedPassage, shared_passages
from stilema.material.surprise import Expectation
from stilema.music.score import Score

# What else speaks for a borrowing: that both works open with it, that a phrase ends with it in
# both, and that it keeps its pitch and its note values. Long notes earn so much for each doubling.
BOTH_OPEN_BITS, PHRASE_END_SHARE = 5, 0.5
SAME_PITCH_BITS = SAME_VALUES_BITS = LONG_NOTE_BITS = 3
# The bits that chance gives to the best alignment of works of these many notes.
CHANCE_BITS, WORK_NOTES, SOURCE_NOTES, LEAST_NOTES = 22, 1000, 700, 4
# Mostly it counts how much of the source is used, and a little how much of the work that makes.
WORK_WEIGHT = 0.2
# The best score of unrelated works has this Gumbel distribution. It hardly depends on their number:
# a larger corpus offers more matches, but knows more of them for stock figures.
BEST_BY_CHANCE, CHANCE_SCALE = 21, 7.5
# A source is firm at the first of these chances. Among many works, where the best of them is worth
# a look, it is listed up to the second, but not beyond the third for each work.
FIRM_CHANCE, MOST_CHANCE, CHANCE_PER_WORK = 0.05, 0.5, 0.01
# A work's kin, such as the rest of its Mass, make its material look common. If they are this share
# of the corpus, it is weighed again without them.
KIN_SHARE = 0.02


class Lender(NamedTuple):
    """A work of the corpus that shares material with another.

    `score` is in bits beyond chance. `chance` is how often the best of a corpus of unrelated works
    scores as much.
    """

    piece: int
    score: float
    chance: float
    passages: list[SharedPassage]


class SourceIndex:
    """A corpus, indexed for finding what works take from it."""

    def __init__(self, scores: Sequence[Score]) -> None:
        self.scores, self._index = scores, Index(Melodies.of(scores))
        self._expectation = Expectation(self._index.lines)

    def lenders(self, work: Score, *, without: Sequence[int] = ()) -> list[Lender]:
        """The likeliest first. `without` are pieces to pass over, such as the work itself."""
        lines, expectation = Melodies.of([work]), self._expectation
        for is_second in False, True:
            aligner = Aligner(lines, self._index, expectation)
            found = aligner.alignments(without)
            bits = _evidence(aligner, found)
            scores = _scores(aligner, found, bits, len(self.scores))
            chances = -np.expm1(-np.exp((BEST_BY_CHANCE - scores) / CHANCE_SCALE))
            kin = np.r_[np.flatnonzero(chances <= FIRM_CHANCE), without]
            if is_second or len(kin) <= max(1, KIN_SHARE * len(scores)):
                break
            others = ~np.isin(self._index.lines.piece, kin)
            expectation = Expectation(self._index.lines.select(others))
        most = np.clip(CHANCE_PER_WORK * len(scores), FIRM_CHANCE, MOST_CHANCE)
        pieces = np.flatnonzero(chances <= most)
        holder = aligner.theirs.piece[found.theirs[found.first]]
        return [
            Lender(
                piece,
                float(scores[piece]),
                float(chances[piece]),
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
