"""How the voices go together: imitation, scoring and parallel motion."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

import numpy as np

from stilema.habits.voicing import MODAL, TONAL, Habit, Voicing

SUBJECT_NOTES, TONAL_SUBJECT_NOTES = 5, 6
LATEST_ANSWER_BEATS = 32
# An entry is compared with so many before it.
LEADERS = 24
STRETTO_BEATS = 2
CHORDS_IN_A_ROW = 5
PARALLELS_IN_A_ROW = 4
LONG_NOTE_BEATS = 6


def imitation(v: Voicing) -> Iterator[Habit]:
    """An entry answers the last one with the same intervals and, after its first note, rhythm.

    In a tonal answer, some notes lie a fourth from the subject's and the others a fifth.
    """
    # After a long rest, a subject may have short ones. Otherwise every detached note would enter.
    is_whole = (v.lines.previous[v.entries] < 0) | (v.onward(v.entries, SUBJECT_NOTES)[:, -1] >= 0)
    entries = v.onward(v.entries[is_whole], TONAL_SUBJECT_NOTES, over_rests=True)
    entries = entries[entries[:, SUBJECT_NOTES - 1] >= 0]
    # Entries × the entries before each, the latest first × notes.
    earlier = np.arange(len(entries))[:, None] - np.arange(1, LEADERS + 1)
    leader, answer = entries[earlier.clip(0)], entries[:, None]
    shift = v.degree[answer] - v.degree[leader]
    changes = np.diff(shift)
    onset = np.append(v.score.onset_quarters, -1)
    delay = onset[answer] - onset[leader]
    in_rhythm = np.abs(delay - delay[..., 1:2]) < 1e-3
    is_real = ~changes[..., : SUBJECT_NOTES - 1].any(axis=2) & in_rhythm[..., 2:4].all(axis=2)
    is_tonal = np.isin(shift % 7, (3, 4)).all(axis=2) & (np.abs(changes).sum(axis=2) <= 2)
    is_tonal &= in_rhythm[..., 2:].all(axis=2) & (np.minimum(answer, leader)[..., -1] >= 0)
    # The second notes are compared, since an answer often shortens the first.
    lag = delay[..., 1] / v.pulse[answer[..., 0]]
    fits = (is_real | is_tonal) & (lag > 0) & (lag <= LATEST_ANSWER_BEATS) & (earlier >= 0)
    fits &= v.score.voice[answer[..., 0]] != v.score.voice[leader[..., 0]]
    # One repeated note is no subject.
    answers = fits.any(axis=1) & (np.ptp(v.degree[entries[:, :SUBJECT_NOTES]], axis=1) > 0)
    latest = np.arange(len(entries)), fits.argmax(axis=1)
    interval, lag = shift[latest][:, 0] % 7, lag[latest]
    notes = np.c_[entries[:, :SUBJECT_NOTES], leader[latest][:, :SUBJECT_NOTES]]
    habit = partial(Habit, "imitation", chances=len(entries), among="entries")
    for name, meaning, is_one in (
        (
            "imitations at the unison or octave",
            "a voice enters with the notes that another has just begun with",
            interval == 0,
        ),
        (
            "imitations at the fourth or fifth",
            "a voice gives a real or tonal answer to another's opening, a fourth or fifth away",
            np.isin(interval, (3, 4)),
        ),
        ("stretto entries", "a voice imitates another within two beats", lag <= STRETTO_BEATS),
    ):
        yield habit(name, meaning, notes[answers & is_one])


def scoring(v: Voicing) -> Iterator[Habit]:
    at = v.harmony.beat_slice
    parts = (v.sounding >= 0).sum(axis=0)
    at = at[parts[at] > 0]
    long_notes = v.length[v.sounding] >= LONG_NOTE_BEATS * v.pulse[v.sounding]
    moving = v.struck.any(axis=0) & ~(long_notes & v.struck).any(axis=0)
    together = ((v.struck.sum(axis=0) == parts) & (parts >= 3))[v.attacks]
    run = np.cumsum(~together)
    chordal = together & (np.bincount(run, together)[run] >= CHORDS_IN_A_ROW)
    latest_attack = np.maximum(np.searchsorted(v.attacks, at, "right") - 1, 0)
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
    for name, interval, steps, idiom in (
        ("runs of parallel tenths", "tenths or thirds", 2, None),
        ("passages in octaves", "octaves", 0, TONAL),
    ):
        rows = v.runs(outer == steps, PARALLELS_IN_A_ROW)
        meaning = f"the outer voices move in {interval} for four notes or more"
        yield habit(name, meaning, np.c_[top[rows], bass[rows]], idiom=idiom)
    sixths = v.chords(v.attacks[v.runs((outer == 5) & has_third, 3)])
    meaning = "three or more six-three chords follow each other, as in fauxbourdon"
    yield habit("runs of parallel sixth chords", meaning, sixths)
