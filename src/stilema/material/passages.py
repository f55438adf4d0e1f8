"""Alignments of lines to the passages that a reader compares, with their variant readings."""

from __future__ import annotations

from itertools import combinations
from typing import NamedTuple

import numpy as np

from stilema.learn.folds import linked_groups
from stilema.material.alignment import Aligner, Alignments
from stilema.material.melodies import Melodies
from stilema.music.score import Score

# An alignment is shown if it has these many bits, or this share of the best one's, and if half its
# notes, or so many, are in no better one.
LEAST_BITS, LEAST_SHARE, NEW_NOTES = 6, 0.5, 8
# Lines are one passage if, where they overlap in the work, they are this near in the source.
NEAR_QUARTERS = 2
# Where this share of the notes agree in accidentals, or in length, the others are variants.
USUAL_SHARE = 0.75


class Witness(NamedTuple):
    """A passage as one work has it: rows of its score.

    `pairs` are the notes that the other work has too, in the same order there. `rows` are all
    its notes, and `variants` those that the other lacks or has otherwise.
    """

    pairs: np.ndarray
    rows: np.ndarray
    variants: np.ndarray


class SharedPassage(NamedTuple):
    """Material that a work shares with a source, in one voice or in several at once.

    `transposition` is from the source, in semitones; `note_values` is 2 if the work doubles them,
    and None if it has another rhythm.
    """

    work: Witness
    source: Witness
    bits: float
    transposition: int
    note_values: float | None


def shared_passages(
    work: Score, source: Score, aligner: Aligner, found: Alignments, bits: np.ndarray
) -> list[SharedPassage]:
    """In the order of the work. `bits` are those of the alignments, and 0 for other sources'."""
    ours, theirs = aligner.ours, aligner.theirs
    lines, weights, taken = [], [], np.zeros(len(ours), bool)
    strong = np.flatnonzero(bits >= min(LEAST_BITS, LEAST_SHARE * bits.max()))
    for alignment in strong[np.argsort(-bits[strong], kind="stable")]:
        pairs = np.arange(found.first[alignment], found.last[alignment] + 1)
        notes = found.ours[pairs]
        if (is_new := ~taken[notes]).sum() >= min(len(notes) / 2, NEW_NOTES):
            lines.append(pairs)
            weights.append(bits[alignment] * is_new.mean())
            taken[notes[0] : notes[-1] + 1] = True
    times = ours.onset_quarters[found.ours], theirs.onset_quarters[found.theirs]
    group = _simultaneous([(times[0][pairs], times[1][pairs]) for pairs in lines])
    semitones = ours.pitch[found.ours] - theirs.pitch[found.theirs]
    log_values = aligner.log_note_values(found).round(2)
    heads, passages = (_first_strikes(work), _first_strikes(source)), []
    for members in (np.flatnonzero(group == each) for each in np.unique(group)):
        own = [lines[member] for member in members]
        pairs = np.concatenate(own)
        odd = np.concatenate([_unusual(semitones[p]) | _unusual(log_values[p]) for p in own])
        here = _witness(ours, [found.ours[each] for each in own], odd, heads[0])
        there = _witness(theirs, [found.theirs[each] for each in own], odd, heads[1])
        shift, usual = _commonest(semitones[pairs]), _commonest(log_values[pairs])
        values = round(2**usual, 2) if np.mean(log_values[pairs] == usual) > 0.5 else None
        passages.append(
            SharedPassage(here, there, np.take(weights, members).sum(), int(shift), values)
        )
    return sorted(passages, key=lambda passage: passage.work.rows[0])


def _simultaneous(lines: list[tuple[np.ndarray, np.ndarray]]) -> np.ndarray:
    """A group for each line, given as its onsets in the work and in the source."""
    links = [
        (one, other)
        for (one, (ours, theirs)), (other, (own, others)) in combinations(enumerate(lines), 2)
        if (start := max(ours[0], own[0])) <= min(ours[-1], own[-1])
        and abs(np.interp(start, ours, theirs) - np.interp(start, own, others)) <= NEAR_QUARTERS
    ]
    return linked_groups(len(lines), links)


def _witness(
    side: Melodies, lines: list[np.ndarray], is_odd: np.ndarray, heads: np.ndarray
) -> Witness:
    pairs = np.concatenate(lines)
    every = np.concatenate([np.arange(notes[0], notes[-1] + 1) for notes in lines])
    variants = np.setdiff1d(every, pairs[~is_odd])
    rows, variants = (np.flatnonzero(np.isin(heads, side.row[n])) for n in (every, variants))
    return Witness(side.row[pairs], rows, variants)


def _first_strikes(score: Score) -> np.ndarray:
    """For each note, the row of the one that it repeats, or its own."""
    lines, heads = Melodies.of([score]), np.empty(len(score), int)
    heads[lines.row] = lines.row[lines.is_new][np.cumsum(lines.is_new) - 1]
    return heads


def _commonest(values: np.ndarray) -> float:
    distinct, counts = np.unique(values, return_counts=True)
    return float(distinct[counts.argmax()])


def _unusual(values: np.ndarray) -> np.ndarray:
    differs = values != _commonest(values)
    return differs & (differs.mean() <= 1 - USUAL_SHARE)
