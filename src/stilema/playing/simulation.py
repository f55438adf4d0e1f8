"""A simulated wind player who improvises in the eight manners of Dannenberg, Thom and Watson.

It is for demonstrations and tests: accuracy on it says nothing about real players. Each seed has
its own tempo, key, register and loudness, and now and then a phrase strays into another manner,
so that manners overlap as they do in real playing. It plays one line on MIDI channel 1, with
pitch bend (two semitones each way) and breath (controller 2).
"""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from random import Random
from typing import NamedTuple

from stilema.errors import InputError
from stilema.formats.atomic import write_atomically
from stilema.formats.midi.messages import Timed, midi_file
from stilema.music.note_tracker import BEND, CONTROL, NOTE_OFF, NOTE_ON

BREATH_CONTROLLER = 2
CONTROL_STEP_SECONDS = 0.04
STRAY_PHRASE_SHARE = 0.08
MAJOR = (0, 2, 4, 5, 7, 9, 11)
BLUES = (0, 3, 5, 6, 7, 10)
CHROMATIC = tuple(range(12))
# Openings of traditional tunes, as semitones above the tonic and beats.
TUNES = (
    "0:1 0:1 7:1 7:1 9:1 9:1 7:2 5:1 5:1 4:1 4:1 2:1 2:1 0:2",
    "0:1 2:1 4:1 0:1 0:1 2:1 4:1 0:1 4:1 5:1 7:2 4:1 5:1 7:2",
    "0:.5 4:.5 5:.5 7:2.5 0:.5 4:.5 5:.5 7:2.5 0:.5 4:.5 5:.5 7:1 4:1 0:1 4:1 2:2",
    "7:.75 9:.25 7:.5 5:.5 4:.5 5:.5 7:1 2:.5 4:.5 5:1 4:.5 5:.5 7:1",
)


@dataclass(frozen=True, kw_only=True)
class Manner:
    """A way of improvising. `beats` and `steps` are drawn from; pairs are ranges."""

    beats: tuple[float, ...] = (0.5, 0.5, 0.5, 1, 1, 2)
    steps: tuple[int, ...] = (1, 1, 1, 2, 2, 3)
    scale: tuple[int, ...] = MAJOR
    key: float = 68
    loudness: float = 78
    duty: tuple[float, float] = (0.65, 0.95)
    phrase_notes: tuple[int, int] = (5, 12)
    rest_beats: tuple[float, float] = (0.5, 2)
    vibrato_semitones: float = 0.1
    scoop_share: float = 0.08
    offbeat_accent: float = 0
    quotes: bool = False


_BY_NAME = {
    "lyrical": Manner(
        beats=(0.5, 1, 1, 1.5, 2, 3),
        steps=(1, 1, 1, 1, 2, 3),
        loudness=66,
        duty=(0.93, 1),
        phrase_notes=(4, 9),
        vibrato_semitones=0.25,
    ),
    "frantic": Manner(
        beats=(1 / 6, 0.2, 0.25, 0.25, 0.25, 0.5),
        steps=(1, 1, 2, 2, 3, 5, 7),
        scale=CHROMATIC,
        key=72,
        loudness=98,
        phrase_notes=(10, 30),
        rest_beats=(0.2, 1),
    ),
    "syncopated": Manner(
        beats=(0.25, 0.5, 0.75, 0.75, 1, 1.5),
        steps=(0, 0, 1, 1, 2, 3),
        loudness=80,
        duty=(0.35, 0.7),
        rest_beats=(0.25, 1.5),
        offbeat_accent=18,
    ),
    "pointillistic": Manner(
        beats=(0.4, 0.9, 1.3, 1.7, 2.4),
        steps=(3, 6, 8, 10, 11, 13),
        scale=CHROMATIC,
        duty=(0.07, 0.25),
        phrase_notes=(2, 6),
        scoop_share=0.02,
    ),
    "blues": Manner(
        beats=(1 / 3, 1 / 3, 2 / 3, 2 / 3, 1, 2),
        steps=(0, 1, 1, 1, 2),
        scale=BLUES,
        loudness=84,
        vibrato_semitones=0.2,
        scoop_share=0.4,
    ),
    "quote": Manner(duty=(0.75, 0.98), key=66, vibrato_semitones=0.15, quotes=True),
    "high": Manner(key=80, loudness=92),
    "low": Manner(key=57, loudness=70),
}
MANNERS = tuple(_BY_NAME)


class _Note(NamedTuple):
    """A note as it is meant, before its messages."""

    onset_seconds: float
    duration_seconds: float
    key: int
    loudness: float
    manner: Manner


def improvise(manner: str, seconds: float, *, seed: int) -> list[Timed]:
    """Simulated playing as (time in seconds, MIDI message), with every note released in time.

    >>> messages = improvise("frantic", 15, seed=1)
    """
    if manner not in _BY_NAME:
        raise InputError(f"the simulated player has no manner {manner!r}; choose from {MANNERS}")
    random = Random(f"{manner} {seed}")
    messages: list[Timed] = []
    for note in _notes(_BY_NAME[manner], random):
        room_seconds = seconds - note.onset_seconds
        if room_seconds < CONTROL_STEP_SECONDS:
            break
        duration = min(note.duration_seconds, room_seconds - CONTROL_STEP_SECONDS / 2)
        messages += _played(note._replace(duration_seconds=duration), random)
    return sorted(((round(time, 3), message) for time, message in messages), key=lambda m: m[0])


def improvise_in_turn(manners: Sequence[str], seconds_each: float, *, seed: int) -> list[Timed]:
    """Simulated playing that goes through the manners one after another."""
    return [
        (turn * seconds_each + time, message)
        for turn, manner in enumerate(manners)
        for time, message in improvise(manner, seconds_each, seed=seed * len(manners) + turn)
    ]


def write_simulated_takes(
    folder: Path,
    *,
    manners: Sequence[str] = MANNERS,
    takes: int = 25,
    seconds: float = 10,
    seed: int = 0,
) -> Path:
    """Make `folder` a corpus of `takes` simulated MIDI files a manner, and return it."""
    for manner in manners:
        for number in range(takes):
            messages = improvise(manner, seconds, seed=seed * takes + number)
            path = folder / manner / f"simulated-{seed}-{number + 1:03}.mid"
            write_atomically(path, midi_file(messages, seconds))
    return folder


def _notes(usual: Manner, random: Random) -> Iterator[_Note]:
    beat_seconds = 0.5 * random.lognormvariate(0, 0.16)
    tonic, register, effort = random.randrange(12), random.gauss(0, 3), random.gauss(0, 8)
    time = random.uniform(0, 0.3)
    while True:
        manner = usual
        if random.random() < STRAY_PHRASE_SHARE:
            manner = replace(random.choice(list(_BY_NAME.values())), key=usual.key, quotes=False)
        loudness = manner.loudness + effort + random.gauss(0, 6)
        position_beats = 0.0
        for key, beats in _phrase(manner, tonic, manner.key + register, random):
            span_seconds = beats * beat_seconds * random.lognormvariate(0, 0.06)
            duration = max(0.03, span_seconds * random.uniform(*manner.duty) - 0.004)
            accent = manner.offbeat_accent * (position_beats % 1 > 0) + random.gauss(0, 6)
            yield _Note(time, duration, key, loudness + accent, manner)
            time += max(span_seconds, duration + 0.004)
            position_beats += beats
        time += beat_seconds * random.uniform(*manner.rest_beats)


def _phrase(manner: Manner, tonic: int, centre: float, random: Random) -> list[tuple[int, float]]:
    """Keys and their lengths in beats: a tune, or a walk along the scale drawn to `centre`."""
    if manner.quotes:
        notes = (note.split(":") for note in random.choice(TUNES).split())
        return [(round(centre) - 4 + int(step), float(beats)) for step, beats in notes]
    keys = [key for key in range(36, 104) if (key - tonic) % 12 in manner.scale]
    start = random.gauss(centre, 4)
    place = min(range(len(keys)), key=lambda index: abs(keys[index] - start))
    phrase = []
    for _ in range(random.randint(*manner.phrase_notes)):
        phrase.append((keys[place], random.choice(manner.beats)))
        direction = 1 if random.gauss(centre, 7) > keys[place] else -1
        place = min(max(place + direction * random.choice(manner.steps), 0), len(keys) - 1)
    return phrase


def _played(note: _Note, random: Random) -> list[Timed]:
    """One note with its swell of breath, its scoop from below and its late vibrato."""
    onset, duration = note.onset_seconds, note.duration_seconds
    scoop = random.uniform(0.4, 1.5) if random.random() < note.manner.scoop_share else 0
    vibrato = note.manner.vibrato_semitones * random.uniform(0.3, 1.5)
    vibrato_hertz, swell = random.uniform(4.5, 6.5), random.uniform(0, 25) * min(duration, 1)
    messages: list[Timed] = []
    latest: dict[int, bytes] = {}
    for step in range(math.ceil(duration / CONTROL_STEP_SECONDS)):
        age = step * CONTROL_STEP_SECONDS
        waver = vibrato * math.sin(math.tau * vibrato_hertz * age) * (age > 0.25)
        bend = 8192 + round(4096 * (waver - scoop * max(0, 1 - age / 0.15)))
        breath = _seven_bits(note.loudness + swell * (math.sin(math.pi * age / duration) - 0.5))
        for message in (
            bytes([BEND, bend & 127, bend >> 7]),
            bytes([CONTROL, BREATH_CONTROLLER, breath]),
        ):
            if latest.get(message[0]) != message:
                latest[message[0]] = message
                messages.append((onset + age, message))
    messages.append((onset, bytes([NOTE_ON, note.key, _seven_bits(note.loudness)])))
    messages.append((onset + duration, bytes([NOTE_OFF, note.key, 0])))
    return messages


def _seven_bits(value: float) -> int:
    return min(max(round(value), 1), 127)
