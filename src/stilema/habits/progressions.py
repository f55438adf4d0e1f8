"""Chords and their resolutions, told by the notes that sound, in whatever key the music is."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

import numpy as np

from stilema.habits.voicing import NO_MOTION, ON_BEAT, TONAL, Habit, Voicing

_BITS = 1 << np.arange(12)


def progressions(v: Voicing) -> Iterator[Habit]:
    bass = v.slices.bass[v.attacks]
    classes = v.slices.sounding[v.attacks[:, None], (bass[:, None] + np.arange(12)) % 12] > 0
    changes = np.diff(classes @ _BITS * 12 + bass % 12, prepend=-1) != 0
    changes |= np.diff(v.attack_phrase, prepend=-1) != 0
    at, bass, chord = v.attacks[changes], bass[changes], classes[changes] @ _BITS
    notes = v.chords(np.c_[at[:-1], at[1:]])
    now, then = chord[:-1], chord[1:]
    # Nothing leads from one phrase into the next.
    move = np.where(np.diff(v.attack_phrase[changes]) == 0, np.diff(bass) % 12, NO_MOTION)
    on_beat = v.slice_weight[at[:-1]] >= ON_BEAT

    def is_in(chords: np.ndarray, *shapes: tuple[int, ...]) -> np.ndarray:
        """Whether just these semitones sound over the bass."""
        return np.isin(chords, [1 + _BITS[list(shape)].sum() for shape in shapes])

    major, minor, sevenths = (4, 7), (3, 7), ((4, 7, 10), (4, 10))
    spelling = np.append(v.score.spelling.astype(int), 0)[v.sounding[:, at[:-1]]]
    over_bass = spelling - v.score.spelling[v.lowest[at[:-1]]]
    sharp_sixth = ((over_bass == 10) & (v.sounding[:, at[:-1]] >= 0)).any(axis=0)
    habit = partial(Habit, "harmony", chances=len(v.rows))
    for name, meaning, is_one in (
        (
            "dominant sevenths",
            "a dominant seventh in root position resolves to its tonic",
            is_in(now, *sevenths) & (move == 5),
        ),
        (
            "inverted dominant sevenths",
            "a dominant seventh stands as a six-five, a four-three or a four-two",
            is_in(now, (3, 6, 8), (3, 5, 9), (2, 6, 9)),
        ),
        (
            "deceptive resolutions",
            "the bass of a dominant seventh rises a step, to a triad on the sixth degree",
            is_in(now, *sevenths)
            & ((move == 2) & is_in(then, minor) | (move == 1) & is_in(then, major)),
        ),
        (
            "cadential six-fours",
            "a six-four on the beat resolves over the same bass",
            is_in(now, (5, 9), (5, 8)) & on_beat & (move == 0) & is_in(then, major, *sevenths),
        ),
        (
            "supertonic six-fives",
            "a six-five on the fourth degree leads to the dominant",
            is_in(now, (4, 7, 9), (3, 7, 9)) & (move == 2),
        ),
        ("diminished sevenths", "the chord is made of three minor thirds", is_in(now, (3, 6, 9))),
        (
            "augmented sixths",
            "an augmented sixth over the bass opens outwards",
            sharp_sixth & (move == 11),
        ),
    ):
        yield habit(name, meaning, notes[is_one], idiom=TONAL)
    yield habit(
        "sixth chords",
        "a third and a sixth stand over the bass, on the beat",
        v.chords(at[:-1][is_in(now, (3, 8), (4, 9), (3, 9)) & on_beat]),
    )
    yield habit(
        "five-three chords a step apart",
        "one triad follows another, with the bass moving by step and no sixth in either",
        notes[is_in(now, major, minor) & is_in(then, major, minor) & np.isin(move, (1, 2, 10, 11))],
    )
    leading = v.sounding[:, at[1:] - 1]
    drops = (v.pitch[leading] - bass[:-1]) % 12 == 4
    drops &= (v.out[leading] == -2) & (v.first[v.after[leading]] == at[1:])
    drops &= is_in(now, major, *sevenths) & (move == 5)
    falling = np.where(drops, leading, -1).max(axis=0)
    yield habit(
        "falling leading notes",
        "as the bass falls a fifth, the leading note drops a third instead of rising",
        np.c_[falling, v.after[falling], v.lowest[at[:-1]], v.lowest[at[1:]]][falling >= 0],
    )
