"""Viewpoints, and the patterns that they find in a piece.

A viewpoint watches some attributes of one stream over a few successive events. A pattern is one
thing that it can see, packed into a 64-bit key: the viewpoint's number, then every value.
A model lists its viewpoints by name, so the default list can change without harming old models.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from stilema.patterns.events import ECHO_NOTES, EventStream, streams_of
from stilema.theory.harmony import Harmony
from stilema.theory.voices import separate_voices

VIEWPOINT_SHIFT = 56
_ATTRIBUTE_BITS = {
    1: "rest on_bass",
    2: "role part clash echo",
    3: "echo_lag parts company",
    4: "size exit bass_size top_size upper_size lower_size syllable lower_syllable over_bass "
    "echo_shift outer interval",
    5: "step bass_step top_step upper_step lower_step ratio pace height",
    6: "span distance",
    12: "sonority degrees doubled",
}
BITS = {name: bits for bits, names in _ATTRIBUTE_BITS.items() for name in names.split()}

FAMILIES = {
    "melody": "the intervals of each line, and where they come again",
    "rhythm": "lengths of notes against each other, rests, and how many parts move",
    "figures": "intervals and lengths together",
    "dissonance": "how a note stands to the bass, and how a clash is reached and left",
    "chords": "sonorities, their spacing and their succession",
    "outer voices": "the highest and the lowest line together",
    "counterpoint": "the intervals and the motion of each two lines",
}
# For each family: the stream, its attributes, and the lengths of pattern to count.
_DEFAULTS: dict[str, list[tuple[Any, ...]]] = {
    "melody": [
        ("line", "step", 3),
        ("line", "size", 4),
        ("line", "step role", 1, 2),
        ("line", "step part", 2),
        ("line", "syllable step", 2),
        ("line", "step part height", 1),
        ("line", "echo echo_lag echo_shift", 1),
    ],
    "rhythm": [
        ("line", "ratio rest", 2, 4),
        ("chord", "parts company pace", 2),
    ],
    "figures": [
        ("line", "step ratio", 1, 2),
        ("line", "size ratio", 2, 3),
        ("line", "size ratio rest part", 1),
    ],
    "dissonance": [
        ("line", "size ratio clash exit", 1, 2),
        ("line", "step over_bass", 1, 2),
        ("line", "size over_bass clash", 2),
    ],
    "chords": [
        ("chord", "sonority", 2),
        ("chord", "bass_step sonority", 1, 2),
        ("chord", "bass_step top_step sonority", 1),
        ("chord", "sonority doubled span", 1),
        ("chord", "degrees", 2),
    ],
    "outer voices": [
        ("chord", "bass_step top_step outer", 1, 2),
        ("chord", "bass_size top_size outer", 2),
        ("chord", "bass_size top_size pace", 1, 2),
        ("chord", "bass_step", 3),
    ],
    "counterpoint": [
        ("pair", "upper_step lower_step interval", 1, 2),
        ("pair", "upper_size lower_size interval pace", 1, 2),
        ("pair", "interval lower_syllable", 2),
        ("pair", "distance on_bass", 1, 2),
        ("pair", "upper_size lower_size", 2, 3),
        ("pair", "upper_size lower_size pace", 2),
    ],
}


class Viewpoint(NamedTuple):
    """Some `attributes` of one `stream`, watched over so many events."""

    family: str
    stream: str
    attributes: tuple[str, ...]
    length: int

    def values(self, key: int) -> list[dict[str, int]]:
        """A pattern's events, the earliest first."""
        events = []
        for _ in range(self.length):
            event = {}
            for name in reversed(self.attributes):
                key, event[name] = divmod(key, 1 << BITS[name])
            events.append(event)
        return events[::-1]


@cache
def default_viewpoints() -> tuple[Viewpoint, ...]:
    return tuple(
        Viewpoint(family, stream, tuple(attributes.split()), length)
        for family, rows in _DEFAULTS.items()
        for stream, attributes, *lengths in rows
        for length in lengths
    )


@dataclass(frozen=True, eq=False)
class Occurrences:
    """Every pattern in a piece: its key, and the event of its stream and the note where it ends.

    Notes are counted in the order of their voices, and `rows` gives the score's row of each.
    """

    streams: dict[str, EventStream]
    viewpoints: tuple[Viewpoint, ...]
    key: np.ndarray
    event: np.ndarray
    note: np.ndarray
    rows: np.ndarray

    @classmethod
    def of(cls, harmony: Harmony, viewpoints: Sequence[Viewpoint]) -> Occurrences:
        """In the voices that the notes give, however the file deals them out."""
        score, rows = separate_voices(harmony.score)
        first, stop = harmony.slices.note_first[rows], harmony.slices.note_stop[rows]
        slices = replace(harmony.slices, note_first=first, note_stop=stop)
        separated = replace(harmony, score=score, slices=slices)
        return replace(cls.in_given_voices(separated, viewpoints), rows=rows)

    @classmethod
    def in_given_voices(cls, harmony: Harmony, viewpoints: Sequence[Viewpoint]) -> Occurrences:
        streams, viewpoints = streams_of(harmony), tuple(viewpoints)
        found = (packing.find(streams[name]) for name, packing in _packings(viewpoints).items())
        key, event, note = map(np.concatenate, zip(*found, strict=True))
        return cls(streams, viewpoints, key, event, note, np.arange(len(harmony.score)))

    def only(self, viewpoints: Sequence[int]) -> Occurrences:
        """Those of the viewpoints with these numbers."""
        if len(viewpoints) == len(self.viewpoints):
            return self
        kept = np.isin(viewpoint_of(self.key), viewpoints)
        return replace(self, key=self.key[kept], event=self.event[kept], note=self.note[kept])

    def notes_of(self, row: int) -> np.ndarray:
        """The rows of the notes that make one occurrence."""
        viewpoint, event = self.viewpoints[viewpoint_of(self.key[row])], self.event[row]
        stream, attributes = self.streams[viewpoint.stream], viewpoint.attributes
        looks_back = any(name.endswith(("step", "size", "ratio", "pace")) for name in attributes)
        before = ECHO_NOTES if "echo" in attributes else viewpoint.length - 1 + looks_back
        after = int("exit" in attributes and stream.run[event + 1 : event + 2].any())
        rows = stream.notes[event - min(before, stream.run[event]) : event + after + 1]
        return np.unique(self.rows[rows[rows >= 0]])


def viewpoint_of(keys: Any) -> Any:
    return keys >> VIEWPOINT_SHIFT


class _Packing:
    """How to make the keys of all viewpoints on one stream at once: a row each, longest first."""

    def __init__(self, numbered: list[tuple[int, Viewpoint]]) -> None:
        numbered = sorted(numbered, key=lambda pair: -pair[1].length)
        self.names = sorted({name for _, viewpoint in numbered for name in viewpoint.attributes})
        self.numbers = np.array([[number << VIEWPOINT_SHIFT] for number, _ in numbered])
        self.lengths = np.array([[viewpoint.length] for _, viewpoint in numbered])
        self.widths = np.zeros_like(self.lengths)
        # One event has far fewer bits than a float holds, and floats multiply much faster.
        self.place_values = np.zeros((len(numbered), len(self.names)))
        for row, (_, viewpoint) in enumerate(numbered):
            for name in reversed(viewpoint.attributes):
                self.place_values[row, self.names.index(name)] = 1 << self.widths[row, 0]
                self.widths[row] += BITS[name]

    def find(self, stream: EventStream) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The key, the last event and the note of each occurrence."""
        columns = np.array([stream.attributes[name] for name in self.names], float)
        symbols = (self.place_values @ columns).astype(np.int64)
        keys = symbols | self.numbers
        for back in range(1, self.lengths[0, 0]):
            longer = np.count_nonzero(self.lengths > back)
            keys[:longer, back:] |= symbols[:longer, :-back] << back * self.widths[:longer]
        whole = stream.run >= self.lengths - 1
        events = (whole * np.arange(len(stream.run), dtype=np.int32))[whole]
        return keys[whole], events, stream.notes[:, 0].astype(np.int32).take(events)


@cache
def _packings(viewpoints: tuple[Viewpoint, ...]) -> dict[str, _Packing]:
    return {
        stream: _Packing([(n, v) for n, v in enumerate(viewpoints) if v.stream == stream])
        for stream in dict.fromkeys(viewpoint.stream for viewpoint in viewpoints)
    }
