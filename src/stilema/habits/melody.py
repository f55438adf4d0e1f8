"""Figures and rhythms within one voice."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

import numpy as np

from stilema.habits.voicing import MODAL, NO_MOTION, ON_BEAT, ON_DOWNBEAT, TONAL, Habit, Voicing

MOTIVE_NOTES, LONGEST_MOTIVE = 5, 10


def figures(v: Voicing) -> Iterator[Habit]:
    ahead = v.onward(v.rows, 9)
    steps, lengths, pitch = v.into[ahead[:, 1:]], v.length[ahead], v.pitch[ahead]
    size, semitones = np.abs(steps[:, 0]), np.abs(pitch[:, 1] - pitch[:, 0])
    leaps = (np.abs(steps) > 1) & (steps != NO_MOTION)
    habit = partial(Habit, "melody", chances=len(v.rows))

    def where(is_one: np.ndarray, notes: int) -> np.ndarray:
        return ahead[_begins(v, is_one), :notes]

    def leaping(times: int) -> np.ndarray:
        one_way = np.abs(np.sign(steps[:, :times]).sum(axis=1)) == times
        return where(leaps[:, :times].all(axis=1) & one_way, times + 1)

    def is_sequence(span: int) -> np.ndarray:
        shift = steps[:, :span].sum(axis=1)
        again = (steps[:, span : 2 * span] == steps[:, :span]).all(axis=1) & (ahead[:, -1] >= 0)
        again &= (lengths[:, span : 2 * span] == lengths[:, :span]).all(axis=1)
        return again & (np.abs(shift) == 1) & (np.count_nonzero(steps[:, :span], axis=1) > 1)

    yield habit("octave leaps", "a voice leaps an octave within a phrase", where(size == 7, 2))
    yield habit("leaps of a sixth", "a voice leaps a major or a minor sixth", where(size == 5, 2))
    vast = where(leaps[:, 0] & (size > 7), 2)
    yield habit("leaps beyond the octave", "a voice leaps a ninth or more", vast, idiom=TONAL)
    yield habit(
        "diminished and augmented leaps",
        "a voice leaps a tritone, a diminished fourth or a diminished seventh",
        where(np.isin(size * 100 + semitones, (304, 306, 406, 609)), 2),
    )
    chromatic = where((size == 0) & (semitones == 1), 2)
    yield habit("chromatic steps", "a voice raises or lowers its own note by a semitone", chromatic)
    for name, often, times, idiom in (
        ("double leaps", "twice", 2, MODAL),
        ("arpeggios", "three times", 3, TONAL),
    ):
        meaning = f"a voice leaps {often} in the same direction"
        yield habit(name, meaning, leaping(times), idiom=idiom)
    is_even = (lengths[:, 1:4] == lengths[:, :1]).all(axis=1)
    from_below = (v.into[:-1] < -1) & leaps[:, 0] & (steps[:, 0] > steps[:, 2]) & (steps[:, 3] < -1)
    rocks = (pitch[:, 1] - pitch[:, 2] > 1) & (steps[:, 2] == -steps[:, 1])
    yield habit(
        "Alberti figures",
        "a chord is broken in even notes: low, high, middle, high",
        where(is_even & from_below & rocks, 4),
        idiom=TONAL,
    )
    for way, step in (("rising", 1), ("falling", -1)):
        scales = where((steps[:, :5] == step).all(axis=1), 6)
        yield habit(f"{way} scales", "a voice runs by step through a sixth or more", scales)
    repeated = where((pitch[:, 1:3] == pitch[:, :1]).all(axis=1), 3)
    yield habit("repeated notes", "a voice strikes one pitch three times or more", repeated)
    yield habit(
        "melodic sequences",
        "a figure of three or four notes comes again at once, a step higher or lower",
        where(is_sequence(3) | is_sequence(4), 8),
    )


def rhythms(v: Voicing) -> Iterator[Habit]:
    ahead, pulse = v.onward(v.rows, 3), v.pulse[:-1]
    (length, next_length, _), (weight, next_weight, _) = v.length[ahead.T], v.weight[ahead.T]
    habit = partial(Habit, "rhythm", chances=len(v.rows))
    crosses = (weight <= ON_BEAT) & (next_weight <= weight) & (ahead[:, 1] >= 0)
    is_long = length >= np.where(weight == ON_BEAT, 2, 1) * pulse
    meaning = "a note begins off the stress and is held across it"
    yield habit("syncopations", meaning, ahead[_begins(v, crosses & is_long), :2])
    is_dotted = np.isclose(length, 3 * next_length) & (np.log2(next_length.clip(1e-9)) % 1 == 0)
    # A note that fills its beat or its bar is a plain one, with or without a dot.
    is_plain = (length == pulse) | ((weight == ON_DOWNBEAT) & (next_weight == ON_DOWNBEAT))
    meaning = "a note is three times as long as the next of its phrase, which is no triplet"
    yield habit("dotted figures", meaning, ahead[_begins(v, is_dotted & ~is_plain)])


def restatements(v: Voicing) -> Iterator[Habit]:
    motive, far = v.onward(v.rows, MOTIVE_NOTES), v.rows
    repeat = np.full_like(motive, -1)
    for distance in range(1, LONGEST_MOTIVE + 1):
        # A rest may come between a motive and its repetition.
        far = np.append(v.lines.following, -1)[far]
        if distance >= MOTIVE_NOTES:
            again = np.vstack([motive, np.full(MOTIVE_NOTES, -1)])[far]
            same = (v.pitch[motive] == v.pitch[again]) & (again >= 0)
            same[:, :-1] &= v.length[motive[:, :-1]] == v.length[again[:, :-1]]
            repeat = np.where(same.all(axis=1)[:, None] & (repeat < 0), again, repeat)
    is_one = (repeat[:, 0] >= 0) & (np.ptp(v.pitch[motive], axis=1) > 0)
    meaning = "a voice soon repeats five or more of its notes, at the same pitch and in rhythm"
    notes = np.c_[motive, repeat][_begins(v, is_one)]
    yield Habit("melody", "restated motives", meaning, notes, len(v.rows))


def _begins(v: Voicing, is_one: np.ndarray) -> np.ndarray:
    """A figure that goes on is one occurrence."""
    return is_one & ~np.append(is_one, False)[v.before[:-1]]
