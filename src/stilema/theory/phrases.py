"""Phrase ends, from the melody alone.

Fermatas are not read, since only some editions have them. Nor are chords: a phrase end that was
found by its cadence would give that cadence away to an expert who has to predict it.
"""

from statistics import median

import numpy as np

from stilema.learn.network import Network
from stilema.theory.beats import Beats
from stilema.theory.slices import SILENT, Slices

# How much a phrase of so many melody beats is preferred, as a log-ratio; longer ones get the last.
LENGTH_BONUS = np.array([0, -9, -7, -3, -1, -0.5, 0.6, 0.8, 1.4, 0.2, 0.2, 0, -0.5, -1, -1, -1.5])
LONGEST_PHRASE = 24


def melody_on_beats(slices: Slices, beats: Beats) -> tuple[np.ndarray, np.ndarray]:
    """The highest key on each beat, or `SILENT`, and whether it is struck there or held over."""
    rows = slices.index_at(beats.onset_quarters)
    begins = np.abs(slices.start_quarters[rows] - beats.onset_quarters) < 1e-3
    return slices.top[rows], slices.top_struck[rows] & begins


def phrase_inputs(slices: Slices, beats: Beats) -> tuple[np.ndarray, np.ndarray]:
    """The beats on which a new melody note sounds, and the features of each as a last note."""
    melody, struck = melody_on_beats(slices, beats)
    starts = np.flatnonzero(
        (melody != SILENT) & (struck | (melody != np.append(SILENT, melody[:-1])))
    )
    if not len(starts):
        return starts, np.zeros((0, 0))
    pitch = melody[starts]
    span = np.append(starts[1:], len(beats)) - starts
    rests = np.add.reduceat(melody == SILENT, starts) > 0
    onsets = beats.index_at(slices.start_quarters[slices.top_struck])
    ornamented = np.add.reduceat(np.bincount(onsets, minlength=len(beats)), starts) > 1
    step = pitch - np.append(pitch[0], pitch[:-1])
    own = np.column_stack(
        [
            np.eye(4)[np.minimum(span, 4) - 1],
            np.eye(7)[np.digitize(step, [-4, -2, 0, 1, 2, 3])],
            rests,
            ornamented,
            beats.stressed[starts],
            beats.downbeat[starts],
        ]
    )
    around = own.take(np.arange(len(starts))[:, None] + np.arange(-2, 3), axis=0, mode="clip")
    above_final = np.eye(12)[(pitch - pitch[-1]) % 12]
    height = np.clip((pitch - median(pitch.tolist())) / 5, -2, 2)
    features = np.column_stack([around.reshape(len(starts), -1), above_final, height])
    return starts, features.astype(np.float32)


def find_phrase_ends(slices: Slices, beats: Beats, network: Network) -> np.ndarray:
    """The beat on which each phrase's last note begins: the likeliest cut into usual lengths."""
    starts, inputs = phrase_inputs(slices, beats)
    if not len(starts):
        return starts
    logits = network.logits(inputs)
    gain = (logits[:, 1] - logits[:, 0]).tolist()
    bonus = LENGTH_BONUS[np.minimum(np.arange(LONGEST_PHRASE, 0, -1), len(LENGTH_BONUS) - 1)]
    best = np.repeat([-np.inf, 0], [LONGEST_PHRASE - 1, len(starts) + 1])
    lengths = []
    for note, own in enumerate(gain):
        options = best[note : note + LONGEST_PHRASE] + bonus
        choice = options.argmax()
        best[note + LONGEST_PHRASE] = options[choice] + own
        lengths.append(LONGEST_PHRASE - choice)
    ends = [len(starts) - 1]
    while (earlier := ends[-1] - lengths[ends[-1]]) >= 0:
        ends.append(earlier)
    return starts[ends[::-1]]
