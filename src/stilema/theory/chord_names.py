"""Each beat's chord as it is named to a reader, who also sees how the notes are spelled.

The network hears pitch classes and triads. It cannot tell which note of a diminished seventh or
an augmented triad is the root, nor a raised degree from a lowered one. Models go by what it hears.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from stilema.theory.chords import TRIAD_SEMITONES
from stilema.theory.functions import AUGMENTED, DIMINISHED, chord_words, function_name, numeral

if TYPE_CHECKING:
    from stilema.music.key import Key
    from stilema.music.score import Score
    from stilema.theory.beats import Beats

_UNSPELLED = -999


class NamedChord(NamedTuple):
    """A chord with its names.

    `root` is a pitch class, and `quality` a row of ``chords.QUALITIES``.
    """

    root: int
    quality: int
    function: str
    numeral: str
    words: str


def named_chords(
    score: Score, beats: Beats, key: Key, root: np.ndarray, quality: np.ndarray
) -> list[NamedChord]:
    time, spelling = _within_beats(score, beats)
    is_seventh = np.zeros(len(root), bool)
    if not score.given_chords:
        root, quality, is_seventh = _respelled(time, spelling, beats, root, quality)

    def named(root: int, quality: int, spelled: int, is_seventh: int) -> NamedChord:
        chord, minor = ((root - key.tonic) % 12, quality), key.minor
        fifths = None if spelled == _UNSPELLED else spelled - key.tonic_fifths
        roman, words = (name(*chord, minor=minor, fifths=fifths) for name in (numeral, chord_words))
        if is_seventh:
            words = words.replace(" chord ", " seventh ") + "7"
        return NamedChord(root, quality, function_name(*chord, minor=minor), roman, words)

    chords = np.c_[root, quality, spelling[np.arange(len(root)), root], is_seventh]
    distinct, rows = np.unique(chords, axis=0, return_inverse=True)
    names = [named(*chord) for chord in distinct.tolist()]
    return [names[row] for row in rows.ravel()]


def _within_beats(score: Score, beats: Beats) -> tuple[np.ndarray, np.ndarray]:
    """Beats × pitch classes: how long each sounds, in quarters, and how it was last spelled."""
    edges = np.append(beats.onset_quarters, beats.onset_quarters[-1] + beats.length_quarters[-1])
    time, spelling = np.zeros((len(beats), 12)), np.full((len(beats), 12), _UNSPELLED)
    for pitch_class in np.unique(score.pitch % 12):
        rows = np.flatnonzero(score.pitch % 12 == pitch_class)
        moments = np.r_[score.onset_quarters[rows], score.release_quarters[rows]]
        order = np.argsort(moments, kind="stable")
        is_on = np.cumsum(np.where(order < len(rows), 1, -1))[:-1] > 0
        so_far = np.r_[0, np.cumsum(np.diff(moments[order]) * is_on)]
        time[:, pitch_class] = np.diff(np.interp(edges, moments[order], so_far)).round(3)
        latest = np.searchsorted(score.onset_quarters[rows], edges[1:] - 1e-3) - 1
        spelling[:, pitch_class] = score.spelling[rows[latest]]
    return time, np.where(time > 0, spelling, _UNSPELLED)


def _respelled(
    time: np.ndarray, spelling: np.ndarray, beats: Beats, root: np.ndarray, quality: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each root and quality, and whether the chord is a diminished seventh.

    Such a seventh stands on its sharpest note, and an augmented triad on its flattest.
    """
    beat, is_seventh = np.arange(len(root)), np.zeros(len(root), bool)
    triad = (root[:, None] + TRIAD_SEMITONES[quality]) % 12
    weight, spelled = time[beat[:, None], triad].sum(axis=1), spelling[beat[:, None], triad]
    is_augmented = (quality == AUGMENTED) & (np.ptp(spelled, axis=1) == 8)
    has_root = (quality != AUGMENTED) & (spelled[:, 0] != _UNSPELLED)
    root = np.where(is_augmented, triad[beat, spelled.argmin(axis=1)], root)
    for seventh in np.arange(12).reshape(4, 3).T:
        spelled = spelling[:, seventh]
        is_one = (np.ptp(spelled, axis=1) == 9) & (time[:, seventh].sum(axis=1) > weight)
        # After a triad whose root sounds, one that fills only half of the beat is passing.
        is_one &= ~has_root | (time[:, seventh].min(axis=1) > time.max(axis=1) / 2)
        # If a note is missing, the outer two still place a chord that was heard as diminished.
        flattest = np.where(spelled == _UNSPELLED, -_UNSPELLED, spelled).min(axis=1)
        is_part = (quality == DIMINISHED) & np.isin(root, seventh) & (np.ptp(spelled, axis=1) > 9)
        is_one |= is_part & (spelled.max(axis=1) - flattest == 9)
        # A broken one takes several beats of a bar, in which nothing else sounds.
        pure = np.delete(time, seventh, axis=1).sum(axis=1) == 0
        begins = beats.downbeat | ~pure | ~np.append(False, pure[:-1])
        run = np.cumsum(begins) - 1
        gathered = np.maximum.reduceat(spelled, np.flatnonzero(begins))[run]
        is_broken = pure & (np.ptp(gathered, axis=1) == 9)
        sharpest = np.where(is_broken[:, None], gathered, spelled).argmax(axis=1)
        root = np.where(is_one | is_broken, seventh[sharpest], root)
        is_seventh |= is_one | is_broken
    return root, np.where(is_seventh, DIMINISHED, quality), is_seventh
