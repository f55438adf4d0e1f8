"""Suspensions, and the other ways in which a voice reaches and leaves a dissonance."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

import numpy as np

from stilema.habits.voicing import MODAL, NO_MOTION, ON_BEAT, Habit, Voicing

_SECONDS_AND_SEVENTHS = np.isin(np.arange(12), (1, 2, 10, 11))
_OVER_THE_BASS = np.isin(np.arange(12), (1, 2, 5, 6, 10, 11))
LONGEST_SUSPENSION_BEATS = 2


class Dissonances:
    """A piece's dissonances. Those that are `struck` sound `against` another note.

    `suspended` are the notes held into a dissonance, in the slices `at`, by their `agents`.
    """

    def __init__(self, voicing: Voicing) -> None:
        self.voicing = v = voicing
        one, other, at = np.nonzero((v.sounding >= 0)[:, None] & (v.sounding >= 0) & v.struck)
        # Each note that begins, with each that sounds beside it.
        beside, new = v.sounding[one, at], v.sounding[other, at]
        clashes = self._clash(beside, new, at)
        beside, new, at = beside[clashes], new[clashes], at[clashes]
        resolution = v.after[beside]
        suspends = (v.first[beside] < at) | (v.into[beside] == 0)
        suspends &= (v.out[beside] == -1) & ~self._clash(resolution, new, at)
        suspends &= v.slice_weight[at] >= np.maximum(v.weight[resolution], ON_BEAT)
        suspends &= v.onset[resolution] - v.onset[new] <= LONGEST_SUSPENSION_BEATS * v.pulse[new]
        # The agent stays for the resolution, or it may itself be a passing note.
        passes = (v.length[new] < v.onset[resolution] - v.onset[new]) & (np.abs(v.out[new]) == 1)
        rows = np.flatnonzero(suspends & ~passes)
        rows = rows[np.lexsort((v.pitch[new[rows]], at[rows]))]
        self.suspended, firsts = np.unique(beside[rows], return_index=True)
        self.agents, self.at = new[rows[firsts]], at[rows[firsts]]
        # Of two notes struck together the shorter is the dissonance, or else the upper.
        gap = v.length[beside] - v.length[new]
        is_culprit = (v.first[beside] < at) | (gap > 0) | ((gap == 0) & (new < beside))
        is_culprit &= ~suspends & ~np.isin(new, self.suspended)
        self.struck, firsts = np.unique(new[is_culprit], return_index=True)
        self.against = beside[is_culprit][firsts]

    def _clash(self, one: np.ndarray, other: np.ndarray, at: np.ndarray) -> np.ndarray:
        a, b = self.voicing.pitch[one], self.voicing.pitch[other]
        interval, on_bass = np.abs(a - b) % 12, np.minimum(a, b) <= self.voicing.slices.bass[at]
        return np.where(on_bass, _OVER_THE_BASS[interval], _SECONDS_AND_SEVENTHS[interval])


def suspensions(found: Dissonances) -> Iterator[Habit]:
    v, held, agent = found.voicing, found.suspended, found.agents
    on_bass = v.pitch[agent] == v.slices.bass[found.at]
    in_bass = v.pitch[held] == v.slices.bass[found.at]
    figure = np.where(on_bass, (v.degree[held] - v.degree[agent]) % 7 + 1, 0)
    resolution = v.after[held]
    notes = np.c_[agent, held, resolution]
    quick = v.length[resolution] < v.onset[resolution] - v.onset[agent]
    habit = partial(Habit, "suspensions", chances=len(v.rows))
    for name, meaning, is_one in (
        ("4–3 suspensions", "a held fourth over the bass falls to the third", figure == 4),
        ("7–6 suspensions", "a held seventh over the bass falls to the sixth", figure == 7),
        ("9–8 suspensions", "a held ninth over the bass falls to the octave", figure == 2),
        ("2–3 suspensions", "the lowest voice is held into a dissonance and falls", in_bass),
        (
            "suspensions between upper voices",
            "the held note is consonant with the bass, as in a six-five",
            ~on_bass & ~in_bass,
        ),
        (
            "chains of suspensions",
            "one resolution is held over as the next suspension",
            np.isin(resolution, held),
        ),
    ):
        yield habit(name, meaning, notes[is_one])
    yield habit(
        "ornamented resolutions",
        "a suspension resolves on a quick note, which is repeated or turns to the note below",
        np.c_[notes, v.after[resolution]][quick & np.isin(v.out[resolution], (0, -1))],
    )


def struck_dissonances(found: Dissonances) -> Iterator[Habit]:
    v, note = found.voicing, found.struck
    into, out, following = v.into[note], v.out[note], v.after[note]
    notes = np.c_[note, v.before[note], following, found.against]
    leaps_in = (np.abs(into) > 1) & (into != NO_MOTION)
    passes = (np.abs(into) == 1) & (out == into)
    accented = (v.weight[note] > v.weight[following]) & (v.weight[note] >= ON_BEAT)
    drops, turns_back = (into == -1) & (out == -2), v.out[following] == 1
    habit = partial(Habit, "dissonance", chances=len(v.rows))
    yield habit(
        "unaccented passing notes",
        "a dissonance fills a third by step, between the stresses",
        notes[passes & ~accented],
    )
    yield habit(
        "accented passing notes",
        "a passing dissonance falls on the beat, and the consonance after it",
        notes[passes & accented],
    )
    for side, way, step in (("lower", "down", -1), ("upper", "up", 1)):
        meaning = f"a voice steps {way} to a dissonance and back"
        yield habit(f"{side} neighbour notes", meaning, notes[(into == step) & (out == -step)])
    yield habit(
        "anticipations",
        "a voice steps early to its next note, as a weak dissonance, and repeats it",
        notes[(np.abs(into) == 1) & (out == 0) & (v.weight[note] < v.weight[following])],
    )
    yield habit(
        "escape notes",
        "a voice steps up to a dissonance and falls a third or a fourth from it",
        notes[(into == 1) & np.isin(out, (-2, -3)) & ~accented],
    )
    yield habit(
        "appoggiaturas",
        "a voice leaps to a dissonance on the beat and resolves it by step",
        notes[leaps_in & (np.abs(out) == 1) & accented],
    )
    habit, notes = partial(habit, idiom=MODAL), np.c_[notes, v.after[following]]
    yield habit(
        "cambiatas",
        "a voice steps down to a dissonance, falls a third and steps back up",
        notes[drops & turns_back],
    )
    yield habit(
        "three-note cambiatas",
        "a voice steps down to a dissonance and falls a third, without stepping back up",
        notes[drops & ~turns_back],
    )
    meaning = "a voice leaps to a dissonant note"
    yield habit("dissonances taken by leap", meaning, notes[leaps_in & ~accented])
