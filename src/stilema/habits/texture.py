"""How the voices go together: imitation, scoring and parallel motion."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

import numpy as np

from stilema.habits.voicing import MODAL, TONAL, Habit, Voicing, runs

SUBJECT_NOTES = 5
LATEST_ANSWER_BEATS = 24
STRETTO_BEATS = 2
CHORDS_IN_A_ROW = 5
PARALLELS_IN_A_ROW = 4
LONG_NOTE_BEATS = 6


def imitation(v: Voicing) -> Iterator[Habit]:
    """An entry answers the last one with the same intervals and, after its first note, rhythm."""
    entries = v.onward(v.rows[v.before[:-1] < 0], SUBJECT_NOTES)
    entries = entries[entries[:, -1] >= 0]
    steps = v.into[entries[:, 1:]]
    subjects = np.c_[steps, v.length[entries[:, 1:-2]].round(3)]
    subject = np.unique(subjects, axis=0, return_inverse=True)[1].ravel()
    order = np.argsort(subject, kind="stable")
    order = order[steps[order].any(axis=1)]
    same = subject[order[1:]] == subject[order[:-1]]
    leader, answer = entries[order[:-1][same]], entries[order[1:][same]]
    # The second notes are compared, since an answer often shortens the first.
    lag = (v.onset[answer[:, 1]] - v.onset[leader[:, 1]]) / v.pulse[answer[:, 0]]
    answers = (lag > 0) & (lag <= LATEST_ANSWER_BEATS)
    answers &= v.score.voice[answer[:, 0]] != v.score.voice[leader[:, 0]]
    interval = np.abs(v.degree[answer[:, 0]] - v.degree[leader[:, 0]]) % 7
    habit = partial(Habit, "imitation", chances=len(entries), among="entries")
    for name, meaning, is_one in (
        (
            "imitations at the unison or octave",
            "a voice enters with the notes that another has just begun with",
            interval == 0,
        ),
        (
            "imitations at the fourth or fifth",
            "a voice enters with another's opening, a fourth or a fifth away",
            np.isin(interval, (3, 4)),
        ),
        ("stretto entries", "a voice imitates another within two beats", lag <= STRETTO_BEATS),
    ):
        yield habit(name, meaning, np.c_[answer, leader][answers & is_one])


def scoring(v: Voicing) -> Iterator[Habit]:
    at = v.slices.index_at(v.harmony.beats.onset_quarters)
    parts = (v.sounding >= 0).sum(axis=0)
    at = at[parts[at] > 0]
    long_notes = v.length[v.sounding] >= LONG_NOTE_BEATS * v.pulse[v.sounding]
    moving = v.struck.any(axis=0) & ~(long_notes & v.struck).any(axis=0)
    together = ((v.struck.sum(axis=0) == parts) & (parts >= 3))[v.attacks]
    chordal = np.zeros(len(parts) + 1, bool)
    for shift in range(CHORDS_IN_A_ROW):
        padded = np.r_[together, np.zeros(CHORDS_IN_A_ROW, bool)]
        whole = np.lib.stride_tricks.sliding_window_view(padded, CHORDS_IN_A_ROW).all(axis=1)
        chordal[v.attacks[np.flatnonzero(whole) + shift]] = True
    latest_attack = v.attacks[np.maximum(np.searchsorted(v.attacks, at, "right") - 1, 0)]
    classes = (v.slices.sounding[at] > 0).sum(axis=1)
    has_fifth = v.slices.sounding[at, (v.slices.bass[at] + 7) % 12] > 0
    habit = partial(Habit, "texture", chances=len(at), among="beats")
    for name, meaning, is_one, idiom in (
        ("duos", "only two voices sound", parts[at] == 2, MODAL),
        ("two-part passages", "only two notes sound at once", parts[at] == 2, TONAL),
        ("unaccompanied passages", "one voice sounds alone", parts[at] == 1, None),
        ("fully scored passages", "four or more voices sound", parts[at] >= 4, None),
        (
            "homorhythmic passages",
            "three or more voices move together for five chords or longer",
            chordal[latest_attack],
            None,
        ),
        (
            "long held notes",
            "one voice holds a note for six beats or more while others move, as in a cantus firmus",
            (long_notes.any(axis=0) & moving)[at],
            MODAL,
        ),
        (
            "open fifths",
            "three or more voices sound a fifth and no third",
            (parts[at] >= 3) & (classes == 2) & has_fifth,
            None,
        ),
    ):
        yield habit(name, meaning, v.chords(at[is_one]), idiom=idiom)


def parallels(v: Voicing) -> Iterator[Habit]:
    top, bass = v.highest[v.attacks], v.lowest[v.attacks]
    both = (v.first[top] == v.attacks) & (v.first[bass] == v.attacks) & (top != bass)
    both &= v.into[bass] != 0
    outer = np.where(both, (v.degree[top] - v.degree[bass]) % 7, -1)
    sounding = v.sounding[:, v.attacks]
    has_third = (((v.degree[sounding] - v.degree[bass]) % 7 == 2) & (sounding >= 0)).any(axis=0)
    habit = partial(Habit, "parallel motion", chances=len(v.rows))
    for name, meaning, is_one, idiom in (
        (
            "runs of parallel tenths",
            "the outer voices move in tenths or thirds for four notes or more",
            outer == 2,
            None,
        ),
        (
            "passages in octaves",
            "the outer voices move in octaves for four notes or more",
            outer == 0,
            TONAL,
        ),
    ):
        rows = runs(is_one, PARALLELS_IN_A_ROW)
        yield habit(name, meaning, np.c_[top[rows], bass[rows]], idiom=idiom)
    sixths = v.chords(v.attacks[runs((outer == 5) & has_third, 3)])
    meaning = "three or more six-three chords follow each other, as in fauxbourdon"
    yield habit("runs of parallel sixth chords", meaning, sixths)
