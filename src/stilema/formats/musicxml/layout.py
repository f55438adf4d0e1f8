"""Where a score's notes go on the page: whole ticks, layers within staves, and clefs."""

from __future__ import annotations

from collections import defaultdict
from fractions import Fraction
from math import lcm

import numpy as np

from stilema.formats.musicxml.note_values import Grid, Span
from stilema.formats.notation.bars import Metre
from stilema.music.score import Score

TREBLE, TENOR, BASS = ("G", 2, 0), ("G", 2, -1), ("F", 4, 0)  # Sign, line and octave change.
Clef = tuple[str, int, int]
Layer = tuple[int, int]  # A voice, and a count of its notes that overlap without being a chord.
_MOST_DIVISIONS = 20160 * 16


class StaffLayout:
    """A score in whole ticks, with each staff's notes in layers that do not overlap.

    `spans[staff, bar]` holds each layer's chords in that bar, timed from the bar's start.
    """

    def __init__(self, score: Score) -> None:
        self.score = score
        bars = score.bars
        edges = np.append(bars.start_quarters, _closing_quarters(score))
        times = (score.onset_quarters, score.release_quarters, edges, bars.downbeat_quarters)
        self.divisions = _divisions(np.concatenate(times))
        self.onsets, self.releases, self.edges, self.downbeats = map(self.ticks, times)
        self.staves: list[int] = np.unique(score.staff).tolist() or [0]
        self.spans: dict[tuple[int, int], dict[Layer, list[Span]]] = defaultdict(dict)
        self._assign_layers()

    def ticks(self, quarters: np.ndarray) -> list[int]:
        return np.rint(quarters * self.divisions).astype(np.int64).tolist()

    def grid(self, bar: int) -> Grid:
        metre = Metre(self.score.bars.metre_count[bar], self.score.bars.metre_unit[bar])
        offset = self.edges[bar] - self.downbeats[bar]
        return Grid(self.divisions, float(max(metre.beamed_quarters, 1)) * self.divisions, offset)

    def clefs(self, staff: int) -> list[Clef]:
        """A clef for each bar. Only a staff of a pair, as for keyboard, changes on the way."""
        pitches = self.score.pitch[self.score.staff == staff]
        low, middle = np.percentile(pitches, [5, 50]) if len(pitches) else (72, 72)
        home = TREBLE if middle >= 60 else BASS
        is_inner = len(self.staves) > 2 and staff != self.staves[-1]
        is_third_of_four = len(self.staves) == 4 and staff == self.staves[2]
        if is_inner and middle >= 53 and (low < 56 or (is_third_of_four and middle < 65)):
            home = TENOR
        if len(self.staves) != 2:
            return [home] * len(self.score.bars)
        clefs, clef = [], home
        for bar in range(len(self.score.bars)):
            layers = self.spans[staff, bar].values()
            rows = [row for spans in layers for span in spans for row in span[2]]
            if here := self.score.pitch[rows].tolist():
                mean = sum(here) / len(here)
                if min(here) >= 57 and mean >= 65:
                    clef = TREBLE
                elif max(here) <= 64 and mean <= 54:
                    clef = BASS
                elif (mean >= 60) == (home == TREBLE):
                    clef = home
            clefs.append(clef)
        return clefs

    def _assign_layers(self) -> None:
        score = self.score
        chords: dict[tuple[int, int, int, int], list[int]] = defaultdict(list)
        keys = (score.staff.tolist(), score.voice.tolist(), self.onsets, self.releases)
        for row, key in enumerate(zip(*keys, strict=True)):
            chords[key].append(row)
        first_bars = (np.searchsorted(self.edges, self.onsets, side="right") - 1).tolist()
        busy: dict[tuple[int, int], list[int]] = defaultdict(list)
        for (staff, voice, onset, release), rows in chords.items():
            ends = busy[staff, voice]
            depth = next((n for n, end in enumerate(ends) if end <= onset), len(ends))
            ends[depth : depth + 1] = [release]
            bar = first_bars[rows[0]]
            while bar < len(score.bars) and (start := self.edges[bar]) < release:
                stop = min(release, self.edges[bar + 1])
                span = (max(onset - start, 0), stop - start, tuple(reversed(rows)))
                self.spans[staff, bar].setdefault((voice, depth), []).append(span)
                bar += 1


def _closing_quarters(score: Score) -> float:
    """The end of the last bar, which is full unless it makes up for the pickup."""
    bars = score.bars
    length = 4 * bars.metre_count[-1] / bars.metre_unit[-1]
    full = bars.downbeat_quarters[-1] + length
    short = bars.downbeat_quarters[-1] + bars.start_quarters[0] - bars.downbeat_quarters[0]
    fits = bars.start_quarters[-1] < score.end_quarters <= short + 1e-6
    return float(short if fits else max(full, score.end_quarters))


def _divisions(quarters: np.ndarray) -> int:
    """The fewest ticks to a quarter that make every time whole, within reason."""
    parts = np.unique(np.round(quarters % 1, 8)).tolist()
    divisions = lcm(*(Fraction(part).limit_denominator(4096).denominator for part in parts))
    return min(divisions, _MOST_DIVISIONS)
