"""The voices of a score as its notes give them, however a file deals them out.

A staff that holds one line is a voice, and keeps its crossings. The notes of all other staves are
taken apart by nearness in pitch, without regard to their staves, stems, layers or chords.
"""

from __future__ import annotations

from dataclasses import replace
from itertools import pairwise

import numpy as np

from stilema.music.score import TOLERANCE_QUARTERS, Score

# Waking a voice that rests costs as much as a leap of so many semitones.
ENTRY_SEMITONES = 12


def separate_voices(score: Score) -> tuple[Score, np.ndarray]:
    """The score with one note at a time in each voice, and the voices in order of height.

    Also returns the row in `score` of each of its notes.
    """
    onset, release, pitch = score.onset_quarters, score.release_quarters, score.pitch
    order = np.lexsort((release, -pitch, onset))
    voices, merged = [], np.ones(len(score), bool)
    for staff in np.flatnonzero(np.bincount(score.staff)):
        rows = order[score.staff[order] == staff]
        if (onset[rows[1:]] > release[rows[:-1]] - TOLERANCE_QUARTERS).all():
            voices.append(rows)
            merged[rows] = False
    if len(rows := order[merged[order]]):
        strand = _strands(onset[rows], release[rows], pitch[rows])
        voices += [rows[strand == number] for number in np.unique(strand)]
    # Voices of one height are told apart by their notes, never by their place on the page.
    voices.sort(key=lambda r: (-pitch[r].mean(), [c[r].tolist() for c in (onset, -pitch, release)]))
    voice = np.empty(len(score), int)
    for number, rows in enumerate(voices):
        voice[rows] = number
    return replace(score, voice=voice, staff=voice), np.lexsort((voice, onset))


def _strands(onset: np.ndarray, release: np.ndarray, pitch: np.ndarray) -> np.ndarray:
    """A voice for each of these notes, which are sorted by onset and falling pitch."""
    ended = np.sort(release).searchsorted(onset + TOLERANCE_QUARTERS)
    chords = [0, *(np.flatnonzero(np.diff(onset)) + 1).tolist(), len(onset)]
    count = max(int((np.arange(len(onset)) + 1 - ended).max()), int(np.diff(chords).max()))
    starts, ends, keys = onset.tolist(), release.tolist(), pitch.tolist()
    # Until it has sung, each voice waits in the middle of its share of the compass.
    last_key = np.sort(pitch)[::-1][(2 * np.arange(count) + 1) * len(keys) // (2 * count)].tolist()
    free_from = [-np.inf] * count
    strands: list[int] = []
    for first, stop in pairwise(chords):
        now = starts[first] + TOLERANCE_QUARTERS
        free = [voice for voice in range(count) if free_from[voice] <= now]
        if len(free) < stop - first:  # Only notes too short to have a length do this.
            free = sorted(sorted(range(count), key=free_from.__getitem__)[: stop - first])
        elif len(free) > stop - first:
            latest = max(free_from[voice] for voice in free) - TOLERANCE_QUARTERS
            offers = [(v, last_key[v], ENTRY_SEMITONES * (free_from[v] < latest)) for v in free]
            free = _nearest(keys[first:stop], offers)
        for note, voice in enumerate(free, start=first):
            last_key[voice], free_from[voice] = keys[note], ends[note]
        strands += free
    return np.array(strands)


def _nearest(chord: list[int], offers: list[tuple[int, int, int]]) -> list[int]:
    """The voices that reach the chord with least motion and no crossing.

    An offer is a voice, its last key and what it costs to wake. `best` is indexed by how many
    offers may have been passed over.
    """
    best: list[tuple[int, list[int]]] = [(0, [])] * (len(offers) - len(chord) + 1)
    for index, key in enumerate(chord):
        for passed, (cost, taken) in enumerate(best):
            voice, last, waking = offers[index + passed]
            here = (cost + abs(key - last) + waking, [*taken, voice])
            best[passed] = min(best[passed - 1], here) if passed else here
    return best[-1][1]
