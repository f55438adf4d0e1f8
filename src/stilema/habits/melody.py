"""Figures and rhythms within one voice."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from stilema.habits.voicing import MODAL, NO_MOTION, ON_BEAT, ON_DOWNBEAT, TONAL, Habit, Voicing

MOTIVE_NOTES, LONGEST_MOTIVE = 5, 10


def figures(v: Voicing) -> Iterator[Habit]:
    ahead = v.onward(v.rows, 9)
    steps, lengths = v.into[ahead[:, 1:]], v.length[ahead]
    first, earlier = steps[:, 0], v.into[:-1]
    semitones = np.abs(v.pitch[ahead[:, 1]] - v.pitch[:-1])
    leaps = (np.abs(steps) > 1) & (steps != NO_MOTION)
    even = (lengths[:, 1:4] == lengths[:, :1]).all(axis=1)

    def found(name: str, meaning: str, is_one: np.ndarray, notes: int, idiom: str | None) -> Habit:
        # A figure that goes on is one occurrence.
        begins = is_one & ~np.append(is_one, False)[v.before[:-1]]
        family = "rhythm" if name.startswith(("syncop", "dotted")) else "melody"
        return Habit(family, name, meaning, ahead[begins, :notes], len(v.rows), idiom=idiom)

    def sequence(size: int) -> np.ndarray:
        shift = steps[:, :size].sum(axis=1)
        again = (steps[:, size : 2 * size] == steps[:, :size]).all(axis=1) & (ahead[:, -1] >= 0)
        again &= (lengths[:, size : 2 * size] == lengths[:, :size]).all(axis=1)
        return again & (np.abs(shift) == 1) & (np.count_nonzero(steps[:, :size], axis=1) > 1)

    yield found(
        "octave leaps", "a voice leaps an octave within a phrase", np.abs(first) == 7, 2, None
    )
    yield found(
        "leaps of a sixth", "a voice leaps a major or a minor sixth", np.abs(first) == 5, 2, None
    )
    yield found(
        "leaps beyond the octave",
        "a voice leaps a ninth or more",
        leaps[:, 0] & (np.abs(first) > 7),
        2,
        TONAL,
    )
    yield found(
        "diminished and augmented leaps",
        "a voice leaps a tritone, a diminished fourth or a diminished seventh",
        np.isin(np.abs(first) * 100 + semitones, (304, 306, 406, 609)),
        2,
        None,
    )
    yield found(
        "chromatic steps",
        "a voice raises or lowers its own note by a semitone",
        (first == 0) & (semitones == 1),
        2,
        None,
    )
    yield found(
        "double leaps",
        "a voice leaps twice in the same direction",
        leaps[:, :2].all(axis=1) & (first * steps[:, 1] > 0),
        3,
        MODAL,
    )
    yield found(
        "arpeggios",
        "a voice leaps three times in the same direction",
        leaps[:, :3].all(axis=1) & (np.abs(np.sign(steps[:, :3]).sum(axis=1)) == 3),
        4,
        TONAL,
    )
    yield found(
        "Alberti figures",
        "a chord is broken in even notes: low, high, middle, high",
        even
        & (earlier < -1)
        & leaps[:, 0]
        & (v.pitch[ahead[:, 1]] - v.pitch[ahead[:, 2]] > 1)
        & (steps[:, 2] == -steps[:, 1])
        & (first > steps[:, 2])
        & (steps[:, 3] < -1),
        4,
        TONAL,
    )
    for way, step in (("rising", 1), ("falling", -1)):
        meaning = "a voice runs by step through a sixth or more"
        yield found(f"{way} scales", meaning, (steps[:, :5] == step).all(axis=1), 6, None)
    yield found(
        "repeated notes",
        "a voice strikes one pitch three times or more",
        (v.pitch[ahead[:, 1:3]] == v.pitch[:-1, None]).all(axis=1),
        3,
        None,
    )
    yield found(
        "melodic sequences",
        "a figure of three or four notes comes again at once, a step higher or lower",
        sequence(3) | sequence(4),
        8,
        None,
    )
    crosses = (v.weight[ahead[:, 1]] <= v.weight[:-1]) & (ahead[:, 1] >= 0)
    is_weak = np.where(
        v.weight[:-1] == ON_BEAT, lengths[:, 0] >= 2 * v.pulse[:-1], lengths[:, 0] >= v.pulse[:-1]
    )
    yield found(
        "syncopations",
        "a note begins off the stress and is held across it",
        crosses & is_weak & (v.weight[:-1] <= ON_BEAT),
        2,
        None,
    )
    # A note that fills its beat or its bar is a plain one, with or without a dot.
    is_plain = (lengths[:, 0] == v.pulse[:-1]) | (v.weight[ahead[:, :2]] == ON_DOWNBEAT).all(axis=1)
    yield found(
        "dotted figures",
        "a note is three times as long as the next of its phrase, which is no triplet",
        np.isclose(lengths[:, 0], 3 * lengths[:, 1])
        & (np.log2(lengths[:, 1].clip(1e-9)) % 1 == 0)
        & ~is_plain,
        3,
        None,
    )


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
    begins = is_one & ~np.append(is_one, False)[v.before[:-1]]
    meaning = "a voice soon repeats five or more of its notes, at the same pitch and in rhythm"
    yield Habit("melody", "restated motives", meaning, np.c_[motive, repeat][begins], len(v.rows))
