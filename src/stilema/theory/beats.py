"""The pulse at which chords change, and its stresses.

The pulse is found in the notes, since editions write the same music in crotchets, minims or
semibreves. It is found anew after each change of metre.
"""

from __future__ import annotations

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from stilema.errors import InputError
from stilema.music.score import Score, row_at

# The pulse is the slowest grid that carries this share of the chords.
CHORDS_ON_PULSE = 0.8
MAX_BEATS = 200_000
# Without barlines, the time signature stands unless another count fits this much better.
SIGNATURE_ADVANTAGE = 1.15


@dataclass(frozen=True, eq=False)
class Beats:
    """A score's beats, with one row each, from the first note to the last release."""

    onset_quarters: np.ndarray
    length_quarters: np.ndarray
    stressed: np.ndarray
    downbeat: np.ndarray

    def __len__(self) -> int:
        return len(self.onset_quarters)

    def index_at(self, quarters: np.ndarray) -> np.ndarray:
        return np.maximum(row_at(self.onset_quarters, quarters), 0)


def find_beats(score: Score) -> Beats:
    bars = score.bars
    times, first, attacks = np.unique(score.onset_quarters, return_index=True, return_counts=True)
    held = np.add.reduceat(score.duration_quarters, first)
    bar_rows = bars.index_at(times)
    in_bar = times - bars.downbeat_quarters[bar_rows]
    bar_ends = np.append(bars.start_quarters[1:], max(score.end_quarters, bars.start_quarters[-1]))
    changes = (np.diff(bars.metre_count) != 0) | (np.diff(bars.metre_unit) != 0)
    sections = []
    for start, stop in pairwise([0, *np.flatnonzero(changes) + 1, len(bars)]):
        inside = slice(*np.searchsorted(bar_rows, [start, stop]))
        bar_quarters = 4 * bars.metre_count[start] / bars.metre_unit[start]
        counted = bars.beat_quarters[start]
        # A full chord says far more about the pulse than a passing note does.
        pulse = _pulse(in_bar[inside], attacks[inside] ** 3.0, bar_quarters, counted, bars.printed)
        onsets, position = _grid(score, slice(start, stop), bar_ends, pulse)
        per_bar = max(round(bar_quarters / pulse), 1)
        if not bars.printed or per_bar == 1:
            per_bar, position = _count_by_ear(
                onsets, times[inside], held[inside], per_bar, position
            )
        in_threes = per_bar == 3 or (per_bar % 3 == 0 and bars.metre_count[start] != 3)
        stressed = position % (3 if in_threes else 2) == 0
        sections.append((onsets, np.full(len(onsets), pulse), stressed, position == 0))
    return Beats(*map(np.concatenate, zip(*sections, strict=True)))


def metre_names(score: Score) -> set[str]:
    """The signature that governs most of the piece, and whether it is duple or triple."""
    bars = score.bars
    signatures, counts = np.unique(
        np.c_[bars.metre_count, bars.metre_unit], axis=0, return_counts=True
    )
    count, unit = signatures[counts.argmax()]
    return {f"{count:g}/{unit:g}", "triple" if count in (3, 9) else "duple"}


def _pulse(
    in_bar: np.ndarray, weight: np.ndarray, bar_quarters: float, counted: float, printed: bool
) -> float:
    pulses = counted * 2.0 ** np.arange(2, -4, -1)
    in_a_bar = bar_quarters / pulses
    possible = np.abs(in_a_bar - np.round(in_a_bar)) < 1e-3
    if printed:
        # Quick figuration is not the pulse. Bars that were only counted off cannot tell.
        possible &= (in_a_bar > 1.5) & ((pulses >= counted) | (in_a_bar < 4.5))
    cycles = in_bar / pulses[:, None]
    carried = (np.abs(cycles - np.round(cycles)) < 1e-3) @ weight
    fitting = pulses[possible & (carried > CHORDS_ON_PULSE * weight.sum())]
    return float(fitting[0]) if len(fitting) else counted


def _grid(
    score: Score, rows: slice, bar_ends: np.ndarray, pulse: float
) -> tuple[np.ndarray, np.ndarray]:
    """The time of each beat in these bars, and how many beats it lies after the downbeat."""
    downbeat = score.bars.downbeat_quarters[rows]
    # A pickup shorter than a beat keeps its beat, which then begins before the first bar does.
    start = np.append(-np.inf, score.bars.start_quarters[1:])[rows]
    start = np.maximum(start, score.onset_quarters[0] - pulse * 0.999)
    end = np.minimum(bar_ends[rows], score.end_quarters)
    first = np.maximum(np.ceil((start - downbeat) / pulse - 1e-4), 0).astype(int)
    count = np.maximum(np.ceil((end - downbeat) / pulse - 1e-4).astype(int) - first, 0)
    if count.sum() > MAX_BEATS:
        raise InputError(f"more than {MAX_BEATS:,} beats; split the piece")
    position = np.arange(count.sum()) - np.repeat(np.cumsum(count) - count - first, count)
    return np.repeat(downbeat, count) + position * pulse, position


def _count_by_ear(
    onsets: np.ndarray, times: np.ndarray, held: np.ndarray, per_bar: int, position: np.ndarray
) -> tuple[int, np.ndarray]:
    """The count, in twos or threes, that puts most long notes on its first beat."""
    if len(onsets) < 6 or not len(times):
        return per_bar, position
    beat = np.maximum(row_at(onsets, times), 0)
    accent = np.bincount(beat, np.sqrt(held) * np.isclose(onsets[beat], times), len(onsets))
    as_written = position % (3 if per_bar % 3 == 0 else 2) == 0
    best = accent[as_written].mean() * SIGNATURE_ADVANTAGE if per_bar > 1 else 0
    for period, phase in ((2, 0), (2, 1), (3, 0), (3, 1), (3, 2)):
        if (fit := accent[phase::period].mean()) > best:
            best, per_bar, position = fit, period, (np.arange(len(onsets)) - phase) % period
    return per_bar, position
