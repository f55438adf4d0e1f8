"""The cadences of modal polyphony, by what the cantus, tenor and bass formulas do.

The cantus formula rises to the goal, the tenor formula falls to it by step, and the bass formula
stands on the fifth above it. Any voice may sing any of them. A cadence is either prepared by a
suspension in the cantus formula, or it stops all the voices.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

import numpy as np

from stilema.habits.dissonance import Dissonances
from stilema.habits.voicing import MODAL, ON_BEAT, Habit, Voicing

LONGEST_ORNAMENT = 4
# A stop lasts this many of the piece's usual gaps between notes, and two beats at least.
STOP_GAPS = 3
TYPES = {
    "Phrygian": "a voice falls a semitone to the goal while another rises a tone",
    "octave-leap": "the lowest voice leaps up an octave from the fifth, over the tenor",
    "authentic": "the lowest voice goes from the fifth to the goal",
    "evaded": "the lowest voice stands on the fifth, but then rests or avoids the goal",
    "tenor": "a sixth opens to an octave, or a third closes to a unison, with no bass on the fifth",
    "plagal": "the lowest voice falls a fourth or rises a fifth to a point of rest",
}


class Cadences:
    """A piece's cadences.

    For each its `goal` note, its `type` as a row of `TYPES`, and its `notes`.
    """

    def __init__(self, dissonances: Dissonances) -> None:
        self.voicing = v = dissonances.voicing
        held, arrival = _prepared(v, dissonances.suspended)
        stops = _stops(v)
        # At a stop the bass is the goal. The cantus is whichever voice rises to its octave.
        cantus = _arriving(v, stops, v.slices.bass[stops], step=1)
        arrivals = np.r_[arrival, np.where(cantus < 0, v.lowest[stops], cantus)]
        at, firsts = np.unique(np.r_[v.first[arrival], stops], return_index=True)
        goal, held = arrivals[firsts], np.r_[held, np.full(len(stops), -1)][firsts]
        has_cantus = np.r_[arrival, cantus][firsts] >= 0

        tenor = _arriving(v, at, v.pitch[goal], step=-1)
        bass = v.lowest[at - 1]
        on_fifth = has_cantus & ((v.pitch[bass] - v.pitch[goal]) % 12 == 7) & (bass >= 0)
        bass_move = np.where(v.after[bass] < 0, 0, v.pitch[v.after[bass]] - v.pitch[bass])
        has_tenor = has_cantus & (tenor >= 0)
        stays_lowest = v.after[bass] == v.lowest[at]
        conditions = [
            has_tenor & (v.pitch[v.before[tenor]] - v.pitch[tenor] == 1),
            on_fifth & (bass_move == 12),
            (on_fifth | stays_lowest & ~has_cantus) & (bass_move % 12 == 5),
            on_fifth,
            has_tenor,
            (held < 0) & (bass_move % 12 == 7) & stays_lowest,
        ]
        kind = np.select(conditions, range(len(TYPES)), -1)
        notes = np.c_[
            goal, v.before[goal], held, v.after[held], tenor, v.before[tenor], bass, v.after[bass]
        ]
        self.goal, self.type, self.notes = goal[kind >= 0], kind[kind >= 0], notes[kind >= 0]
        resolved = v.slices.note_stop[v.after[dissonances.suspended]]
        self.is_prepared = ((held >= 0) | np.isin(at, resolved))[kind >= 0]


def cadence_types(found: Cadences) -> Iterator[Habit]:
    habit = partial(Habit, "cadences", chances=len(found.goal), among="cadences", idiom=MODAL)
    for row, (name, meaning) in enumerate(TYPES.items()):
        yield habit(f"{name} cadences", meaning, found.notes[found.type == row])
    yield habit(
        "under-third cadences",
        "the leading note drops a step before it rises a third to the goal",
        found.notes[found.voicing.into[found.goal] == 2],
    )
    yield habit(
        "cadences without a suspension",
        "the voices come to rest with no dissonance to prepare it",
        found.notes[~found.is_prepared],
    )


def _arriving(v: Voicing, at: np.ndarray, pitch: np.ndarray, *, step: int) -> np.ndarray:
    """In each of these slices, a note that takes this step to the pitch or an octave, or -1."""
    there = v.sounding[:, at]
    arrives = v.struck[:, at] & (v.into[there] == step) & ((v.pitch[there] - pitch) % 12 == 0)
    return np.where(arrives, there, -1).max(axis=0, initial=-1)


def _prepared(v: Voicing, suspended: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The suspensions whose voice comes back to the held note on a stress, and where it does."""
    ahead = v.onward(v.after[suspended], LONGEST_ORNAMENT + 1)
    below = v.degree[suspended, None] - v.degree[ahead]
    arrival = ahead[np.arange(len(ahead)), (~np.isin(below, (1, 2))).argmax(axis=1)]
    returns = (arrival >= 0) & (v.degree[arrival] == v.degree[suspended])
    returns &= (v.weight[arrival] >= ON_BEAT) & (v.weight[arrival] > v.weight[ahead[:, 0]])
    return suspended[returns], arrival[returns]


def _stops(v: Voicing) -> np.ndarray:
    """The slices after which no voice moves for long, or all rest, or a phrase ends on a chord."""
    attacks = v.attacks
    gaps = np.diff(v.slices.start_quarters[attacks], append=np.inf)
    ends = v.harmony.beat_slice[v.harmony.phrase_ends]
    closes = np.isin(attacks, ends) & (v.struck[:, attacks].sum(axis=0) >= 3)
    waits = gaps >= 2 * v.pulse[v.lowest[attacks]]
    waits &= closes | (gaps >= STOP_GAPS * np.median(gaps))
    return attacks[(waits | (v.lowest[attacks + 1] < 0)) & (attacks > 0)]
