"""The line to be harmonized: a score's top voice, where a soprano can sing it."""

from dataclasses import replace

import numpy as np

from stilema.errors import InputError
from stilema.harmonizer.rules import RANGES, SOPRANO
from stilema.music.key import note_name
from stilema.music.score import TOLERANCE_QUARTERS, Score

# Within these keys a melody stays at its pitch. Within the wider pair it can be set at all.
KEPT_RANGE = (55, 84)
POSSIBLE_RANGE = (55, 88)
MOST_OVERLAPPED = 0.25


def top_line(score: Score) -> Score:
    """The highest notes of the top voice, one at a time."""
    voice = score.select((score.voice == score.voice.min()) & (score.duration_quarters > 0))
    line = voice.select(np.diff(voice.onset_quarters, prepend=-np.inf) > TOLERANCE_QUARTERS)
    if len(line) < 2:
        raise InputError("its top voice has fewer than two notes; give a melody")
    room = np.diff(line.onset_quarters, append=np.inf)
    if np.mean(line.release_quarters[:-1] >= line.release_quarters[1:]) > MOST_OVERLAPPED:
        raise InputError(
            "its top voice is no single line, since many notes lie within others; "
            "write the melody as a voice of its own"
        )
    return replace(
        line,
        duration_quarters=np.minimum(line.duration_quarters, room),
        voice=np.full(len(line), SOPRANO),
        staff=np.full(len(line), SOPRANO),
        given_chords=None,
        lyrics={(at, SOPRANO): text for (at, n), text in line.lyrics.items() if n == line.staff[0]},
    )


def for_soprano(line: Score) -> tuple[Score, list[str]]:
    """The line, moved by octaves if it lies far from a soprano's range, and remarks on that."""
    low, high = RANGES[SOPRANO]
    octaves = 0
    if not _lies_within(line.pitch, KEPT_RANGE):
        possible = [n for n in range(-9, 10) if _lies_within(line.pitch + 12 * n, POSSIBLE_RANGE)]
        if not possible:
            raise InputError(
                f"its top voice runs from {_compass(line)}, too far for a single sung line; "
                "give a melody within two octaves"
            )
        octaves = min(possible, key=lambda n: abs(line.pitch.mean() + 12 * n - (low + high) / 2))
    remarks = []
    if octaves:
        distance = "an octave" if abs(octaves) == 1 else f"{abs(octaves)} octaves"
        direction = "higher" if octaves > 0 else "lower"
        remarks.append(
            f"The melody runs from {_compass(line)}, so the soprano has it {distance} {direction}."
        )
        line = line.transposed(12 * octaves)
    if not _lies_within(line.pitch, (low, high)):
        remarks.append(f"The soprano runs from {_compass(line)}, beyond the usual C4 to A5.")
    return line, remarks


def _lies_within(pitch: np.ndarray, limits: tuple[int, int]) -> bool:
    return bool(limits[0] <= pitch.min() and pitch.max() <= limits[1])


def _compass(line: Score) -> str:
    rows = [line.pitch.argmin(), line.pitch.argmax()]
    octaves = (line.pitch[rows] - (line.spelling[rows] + 1) // 7) // 12 - 1
    names = map(note_name, line.spelling[rows].tolist())
    return " to ".join(f"{name}{octave}" for name, octave in zip(names, octaves, strict=True))
