"""Pitch: which pitches sound, how the pitch moves, and the shape of a note."""

from collections.abc import Sequence

import numpy as np

from stilema.sound.contours import RATES_HERTZ, change, histogram, modulation, quantiles, smoothed
from stilema.sound.features.excerpt import Excerpt
from stilema.sound.features.scales import SPREAD, WIDE_SPREAD, at, compressed, unspoken
from stilema.windows.families import Families

FAMILIES = Families("_")

_HEIGHTS = np.arange(-12, 12.5, 0.5)
_DISTANCES = np.arange(0, 13, 0.5)
_PHASES = ("at the start of", "early in", "in the middle of", "late in", "at the end of")
_SHAPES = (
    "sharper|flatter pitch",
    "bending",
    "louder|softer sound",
    "purer|rougher tone",
    "darker|brighter tone",
)


@FAMILIES.add(
    (
        "" if step % 1 or not step else f"time {step:+.0f} semitones from the middle pitch"
        for step in _HEIGHTS
    ),
    ("" if step % 1 or not step else f"pitches {step:.0f} semitones apart" for step in _DISTANCES),
)
def scale(sound: Excerpt) -> Sequence[np.ndarray]:
    """In quarter tones, and the same in any key."""
    weight = sound.weight * sound.voiced
    shares = histogram(sound.pitch, weight, low=28, step=0.5, size=145) ** 2
    pairs = np.correlate(np.append(shares, np.zeros(len(_DISTANCES) - 1)), shares)
    heights = histogram(sound.pitch - sound.centre, weight, low=-12, step=0.5, size=len(_HEIGHTS))
    return heights, np.sqrt(pairs)


@FAMILIES.add(
    unspoken(13),
    (f"harmony {step} semitones over the strongest note" for step in range(1, 12)),
)
def harmony(sound: Excerpt) -> Sequence[np.ndarray]:
    chroma = sound.relative("chroma")[sound.active] + np.float32(1e-6)
    shares = np.sqrt((chroma / chroma.sum(axis=1, keepdims=True)).mean(axis=0))
    return shares, np.roll(shares, -shares.argmax())


@FAMILIES.add(
    unspoken(len(WIDE_SPREAD) + len(SPREAD)),
    at(SPREAD, {0.5: "rougher|smoother pitch"}),
    at(WIDE_SPREAD, {0.1: "less|more sliding down", 0.9: "sliding up"}),
    (f"wavering of pitch about {rate:.2g} times a second" for rate in RATES_HERTZ),
)
def glides(sound: Excerpt) -> Sequence[np.ndarray]:
    glide, gliding = sound.glide, sound.gliding
    speeds = np.abs(np.column_stack((glide, change(glide, 1))))
    return (
        compressed(quantiles(glide[gliding], WIDE_SPREAD), 0.05),
        np.log(quantiles(speeds[gliding], SPREAD) + 0.005),
        compressed(quantiles(smoothed(glide, 8)[gliding], WIDE_SPREAD), 0.02),
        np.log(modulation(np.clip(glide, -0.3, 0.3)) + 1e-6),
    )


@FAMILIES.add(
    at(SPREAD, {0.5: "longer|shorter notes"}),
    at(SPREAD, {0.25: "louder|softer quiet notes"}),
    at(SPREAD, {0.75: "straying from a note's pitch"}),
    ["more|less even tuning"],
)
def note_sizes(sound: Excerpt) -> Sequence[np.ndarray]:
    notes = sound.notes
    turns = np.exp(2j * np.pi * sound.pitch[notes.frame]).sum(keepdims=True)
    return (
        np.log(quantiles(notes.length[notes.note], SPREAD) + 3),
        quantiles(notes.peak_db - sound.loud_db, SPREAD),
        np.log(quantiles(np.abs(notes.bend), SPREAD) + 0.02),
        np.abs(turns) / (len(notes.frame) + 1),
    )


@FAMILIES.add((f"{what} {when} a note" for what in _SHAPES for when in _PHASES), weight=0.5)
def note_shapes(sound: Excerpt) -> Sequence[np.ndarray]:
    notes, frame, size = sound.notes, sound.notes.frame, len(_PHASES)
    phase = (frame - notes.start[notes.note]) * size // notes.length[notes.note]
    darkness = sound.cepstrum[:, 0]
    tracks = (
        notes.bend,
        np.abs(notes.bend),
        notes.line.level_db[frame] - notes.peak_db[notes.note],
        sound.harmonicity[frame],
        darkness[frame] - sound.weight @ darkness,
    )
    count = np.bincount(phase, minlength=size) + 1
    return [np.bincount(phase, track, size) / count for track in tracks]
