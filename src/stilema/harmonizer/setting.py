"""A melody set in four parts: HARMONET's steps in their order, and the score that results."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from stilema.experts.networks import Experts
from stilema.harmonizer.advice import Adviser
from stilema.harmonizer.chords import FOURTH, fits
from stilema.harmonizer.ornaments import EARLY, LATE, Parts, division_quarters
from stilema.harmonizer.preferences import Preferences
from stilema.harmonizer.progression import outlooks
from stilema.harmonizer.rules import LOWER_VOICES, VOICE_NAMES
from stilema.harmonizer.search import best_chords
from stilema.harmonizer.steps import Tune
from stilema.harmonizer.voicings import Voicings
from stilema.music.score import NOTE_COLUMNS, TOLERANCE_QUARTERS, Bars, Score
from stilema.theory.functions import CLASSES, class_name
from stilema.theory.part_writing import PartWriting

# How far a seed other than 0 tempts the search away from the best version, in nats.
WHIM = 1.8


@dataclass(frozen=True, eq=False)
class Setting:
    """A tune in four parts.

    `score` has a staff for each voice, and `chords` a row for each of the tune's steps.
    """

    tune: Tune
    chords: Voicings
    score: Score

    def function_names(self) -> list[str]:
        return [class_name(f, minor=self.tune.key.minor) for f in self.chords.function.tolist()]


def set_in_four_parts(tune: Tune, experts: Experts, style: int, *, seed: int) -> Setting:
    rng = np.random.default_rng(seed)
    writing = PartWriting.of(experts.part_writing[style])
    adviser = Adviser(experts, style, tune.key.minor)
    preferences = Preferences.of(writing, adviser.tally)
    suited = fits(tune)
    whims = rng.normal(0, WHIM if seed else 0, (len(tune.steps), CLASSES, FOURTH))
    chords = best_chords(tune, suited, outlooks(tune, suited, adviser), preferences, whims)
    parts = Parts(tune, chords)
    parts.ornament(preferences, rng)
    return Setting(tune, chords, _score(tune, parts))


def _score(tune: Tune, parts: Parts) -> Score:
    melody = tune.melody
    voices = [vars(melody), *(_voice(tune, parts, voice) for voice in LOWER_VOICES)]
    columns: dict[str, Any] = {
        name: np.concatenate([voice[name] for voice in voices]) for name in NOTE_COLUMNS
    }
    return Score(
        **columns,
        bars=_signed(tune),
        declared_key=tune.key,
        title=melody.title,
        lyrics=melody.lyrics,
        part_names=VOICE_NAMES,
    )


def _voice(tune: Tune, parts: Parts, voice: int) -> dict[str, np.ndarray]:
    """A repeated note is sung anew with each new note of the melody, unless it is suspended."""
    onset, release, struck, fermata = np.array(
        [
            (s.onset_quarters, s.release_quarters, s.struck, tune.melody.fermata[s.notes.stop - 1])
            for s in tune.steps
        ]
    ).T
    pitch, fifths = parts.pitch[:, voice], parts.fifths[:, voice]
    divided = pitch[:, LATE] != pitch[:, EARLY]
    joins = (onset[1:] - release[:-1] < TOLERANCE_QUARTERS) & (pitch[1:, EARLY] == pitch[:-1, LATE])
    joins &= parts.tied[1:, voice] | (struck[1:] == 0) & ~divided[:-1]
    begins = np.c_[np.r_[True, ~joins], divided]
    division = [division_quarters(step) for step in tune.steps]
    starts = np.c_[onset, division][begins]
    last_half = np.r_[np.flatnonzero(begins)[1:], begins.size] - 1
    return {
        "onset_quarters": starts,
        "duration_quarters": np.c_[division, release].ravel()[last_half] - starts,
        "pitch": pitch[begins],
        "spelling": fifths[begins] + tune.key.tonic_fifths,
        "voice": np.full(len(starts), voice),
        "staff": np.full(len(starts), voice),
        "fermata": fermata[last_half // 2],
    }


def _signed(tune: Tune) -> Bars:
    """The melody's bars, with the key's signature if their own is not even a modal one for it."""
    bars, fifths = tune.melody.bars, tune.key.tonic_fifths - 3 * tune.key.minor
    if np.abs(bars.key_fifths - fifths).min() <= 1:
        return bars
    return replace(bars, key_fifths=np.full(len(bars), fifths))
