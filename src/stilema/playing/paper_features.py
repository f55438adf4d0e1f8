"""The 13 features of Dannenberg, Thom and Watson (1997).

Duty factor is a note's duration over the time to the next onset outside its chord, or to the
window's end. Pitch is sampled at each onset and each bend of a held note; volume at each onset
(its velocity) and each volume message. Counts are per five seconds, whatever the window's length.
"""

import numpy as np

from stilema.playing.windows import CHORD_MICROSECONDS, MICROSECONDS, Windows

_MEASURED = ("key number", "duration", "duty factor", "pitch", "volume")
NAMES = (
    *(f"mean {name}" for name in _MEASURED),
    *(f"deviation of {name}" for name in _MEASURED),
    "number of notes",
    "number of bend messages",
    "number of volume messages",
)
# The same in words: what to say of a high value, a bar, what to say of a low one, and the subject.
WORDS = (
    "higher|lower register",
    "longer|shorter notes",
    "smoother|choppier articulation",
    "higher|lower pitch",
    "louder|softer playing",
    "wider|narrower range of keys",
    "more|less varied note lengths",
    "more|less varied articulation",
    "wider|narrower range of pitch",
    "wider|narrower range of loudness",
    "more|fewer notes",
    "more|less pitch bend",
    "more|less use of breath or volume control",
)
# Where a feature is compared by ratio, what is added before its logarithm is taken.
LOG_OFFSET = np.array([0, 0.03, 0.05, 0, 0, 0, 0.03, 0.05, 0, 0, 2, 5, 5])
IS_RATIO = LOG_OFFSET > 0
# How far each then strays between takes of any one style. A few takes would understate it.
LEAST_DEVIATION = np.array([3, 0.25, 0.2, 3, 9, 1.5, 0.35, 0.35, 1.5, 5, 0.25, 1, 1])
_COUNTED_MICROSECONDS = 5 * MICROSECONDS
_KEY, _DURATION, _DUTY, _PITCH, _VOLUME = range(5)
_NOTES, _BENDS, _VOLUMES = range(10, 13)


def paper_features(windows: Windows) -> np.ndarray:
    """Windows × 13. Every window must hold a note."""
    performance, note = windows.performance, windows.note
    # For each thing measured: ones to count by, its values and their squares.
    powers = np.empty((3, len(_MEASURED), len(note)))
    powers[0], values = 1, powers[1]
    values[_KEY] = performance.pitch[note]
    values[_DURATION] = windows.duration / MICROSECONDS
    values[_DUTY] = windows.duration / _time_to_next_onset(windows)
    values[_PITCH] = (performance.pitch + performance.bend_semitones)[note]
    values[_VOLUME] = performance.velocity[note]
    np.square(values, out=powers[2])
    totals = np.add.reduceat(powers, windows.offset, axis=2)
    features = np.zeros((len(NAMES), len(windows.start)))
    features[_NOTES] = windows.note_count
    if len(performance.bends.value):
        features[_BENDS] = windows.message_count(performance.bends)
        totals[:, _PITCH] += windows.totals(performance.bent_pitches)
    if len(performance.volumes.value):
        volumes = windows.totals(performance.volumes)
        features[_VOLUMES] = volumes[0]
        totals[:, _VOLUME] += volumes
    mean = np.divide(totals[1], totals[0], out=features[:5])
    np.sqrt(np.abs(totals[2] / totals[0] - mean * mean), out=features[5:_NOTES])
    if windows.length != _COUNTED_MICROSECONDS:
        features[_NOTES:] *= _COUNTED_MICROSECONDS / windows.length
    return features.T


def _time_to_next_onset(windows: Windows) -> np.ndarray:
    """For each note, the microseconds until the next onset outside its chord or the window ends."""
    time = np.empty(len(windows.note) + 1)
    time[-1] = np.inf
    now = np.add(windows.onset, windows.window * windows.length, out=time[:-1])
    gap = time[time.searchsorted(now + CHORD_MICROSECONDS)] - now
    return np.minimum(gap, windows.length - windows.onset)
