"""The methods for recordings, which join the features of sound to those of its notes."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple, cast

import numpy as np

from stilema.corpus.corpus import Corpus
from stilema.errors import InputError
from stilema.evidence import Loudness
from stilema.learn.method import State
from stilema.music.performance import Performance
from stilema.music.recording import Recording
from stilema.playing import methods, paper_features
from stilema.playing.features import extractor_of, pitch, registers, rhythm, summary, touch
from stilema.playing.windows import cut, microseconds, with_onsets
from stilema.sound import features as of_sound
from stilema.sound.contours import FRAME_RATE
from stilema.sound.ear import SoundEar
from stilema.sound.examples import Copying, describe
from stilema.sound.features import dynamics, intonation, outline, timbre
from stilema.sound.features.excerpt import Excerpt
from stilema.sound.notes import Line, LineNotes, transcribe
from stilema.windows.ensemble_method import EnsembleMethod
from stilema.windows.families import Family, Topic, names_of, positions, topics_of
from stilema.windows.follower import Follower
from stilema.windows.lesson import Allowance, Copies, Lesson, WindowTable
from stilema.windows.method import Ear


class _Reading(NamedTuple):
    """One way to hear a window as notes, with the features of playing that suit it."""

    name: str
    notes: Callable[[Excerpt], Performance | None]
    of_playing: Sequence[Family]
    weight: float

    def own(self, families: Iterable[Family]) -> list[Family]:
        """These families of playing, as features of sound."""
        return [
            f._replace(
                names=[f"{self.name} {name}" for name in f.names],
                weight=self.weight,
                is_broad=False,
            )
            for f in families
        ]

    def features(self, performances: Sequence[Performance | None], seconds: float) -> np.ndarray:
        """The windows' notes are laid end to end and described at once. Without any, all is 0."""
        names = _NOTE_NAMES[self.name]
        table = np.zeros((len(performances), len(names)), np.float32)
        if parts := {row: part for row, part in enumerate(performances) if part}:
            start = np.arange(len(parts)) * (seconds + 1)
            onset, duration, key, velocity = (
                np.concatenate([getattr(part, name) for part in parts.values()])
                for name in ("onset_seconds", "duration_seconds", "pitch", "velocity")
            )
            onset += start.repeat(list(map(len, parts.values())))
            joined = Performance(onset, duration, key, velocity, _checked=True)
            windows = cut(joined, microseconds(start), window_seconds=seconds)
            table[list(parts)] = extractor_of(names)(windows)
        return table


_OF_TOUCH = [family for family in touch.FAMILIES if family.name not in ("bends", "breath")]
_OF_ANY_NOTES = (*summary.FAMILIES, *_OF_TOUCH, *rhythm.FAMILIES)
# A line's many features would drown those of its sound. Of drums, the rhythm tells most.
_LINE = _Reading("line", Excerpt.line, (*_OF_ANY_NOTES, *pitch.FAMILIES), 0.35)
_STROKES = _Reading("strokes", Excerpt.strokes, (*_OF_ANY_NOTES, *registers.FAMILIES), 1)
_READINGS = (_LINE, _STROKES)
_NOTE_NAMES = {reading.name: names_of(reading.of_playing) for reading in _READINGS}
FAMILIES = (*of_sound.FAMILIES, *(f for r in _READINGS for f in r.own(r.of_playing)))
NAMES = names_of(FAMILIES)
OTHER_SOUNDS_FILE = Path(__file__).with_name("builtin") / "other-sounds.npz"
BATCH_WINDOWS = 100
# What a live transcription hears before its window, to know which notes began earlier.
LEAD_SECONDS = 2


@dataclass(frozen=True)
class Ensemble(EnsembleMethod):
    """Our default: timbre, attack and vibrato, with the melody and rhythm of the notes."""

    feature_names: tuple[str, ...] = NAMES
    extractor_version: int = 2

    extractor_name = "sound"
    moment_seconds = 0.75

    @property
    def families(self) -> Sequence[Family]:
        return FAMILIES

    def features(self, windows: Iterable[np.ndarray]) -> np.ndarray:
        """Windows × `feature_names`, given each window's frames."""
        families, readings, columns = _needed_for(self.feature_names)
        rows = (
            (of_sound.sound_features(excerpt, families), *(r.notes(excerpt) for r in readings))
            for excerpt in map(Excerpt, windows)
        )
        # Grown in place, or joining the batches would double the memory of a long file.
        found = bytearray()
        while batch := list(islice(rows, BATCH_WINDOWS)):
            sounds, *notes = zip(*batch, strict=True)
            pairs = zip(readings, notes, strict=True)
            table = np.hstack((sounds, *(r.features(n, self.window_seconds) for r, n in pairs)))
            found += table.take(columns, axis=1).tobytes()
        return np.frombuffer(found, np.float32).reshape(-1, len(self.feature_names))

    def prepare(self, music: Recording) -> WindowTable:
        copying = Copying.usual(self) if music.is_example else Copying()
        return describe(music, self, self.features, copying)

    def lesson_of(self, music: Recording, allowance: Allowance, reach: list[float]) -> Lesson:
        example = describe(music, self, self.features, Copying.allowed(self, music, allowance))
        return self.lesson(example, allowance, reach)

    def longest_rest(self, example: WindowTable) -> float:
        first, last = example.start_seconds[[0, -1]] + (0, self.window_seconds)
        sounding = example.extras.line.sounding[
            round(first * FRAME_RATE) : round(last * FRAME_RATE)
        ]
        return float(np.diff(np.flatnonzero(sounding)).max(initial=0) / FRAME_RATE)

    def ear(self) -> Ear:
        return SoundEar(self.features, self.window_seconds)

    def copies(self, example: WindowTable, allowance: Allowance, reach: list[float]) -> Copies:
        """They were made as the recording was read, since its samples are not kept."""
        copies, rng = example.extras.copies, np.random.default_rng(allowance.seed)
        return copies._replace(spoiled=rng.permutation(copies.spoiled)[: allowance.spoiled])

    def anything_else(self) -> np.ndarray:
        """Made-up sounds take seconds to describe, so they come stored, at two lengths."""
        with np.load(OTHER_SOUNDS_FILE) as stored:
            nearest = np.abs(np.log(stored["window_seconds"] / self.window_seconds)).argmin()
            columns = positions(self.feature_names, stored["names"].tolist())
            return stored["features"][nearest][:, columns].astype(np.float32)

    def restore(self, state: State) -> Follower:
        _needed_for(self.feature_names)  # Refuses a feature that is not known.
        return Follower.restore(self, state)

    def described(self, corpus: Corpus) -> tuple[Corpus, list[WindowTable]]:
        pieces = [
            piece._replace(music=replace(cast(Recording, piece.music), is_example=False))
            for piece in corpus.pieces
        ]
        return replace(corpus, pieces=pieces).prepared(self)

    def topics(self, example: WindowTable) -> list[Topic]:
        """None of pitch where there is no line.

        The fine features make only two topics, so that most reasons are broad and easy to hear.
        """
        broad, of_time = [outline.ANY_SOUND], [*dynamics.FAMILIES, *_STROKES.own(rhythm.FAMILIES)]
        if example.extras.notes.are_a_line:
            of_notes = _LINE.own([*rhythm.FAMILIES, *pitch.FAMILIES])
            broad, of_time = outline.FAMILIES, [*dynamics.FAMILIES, *intonation.FAMILIES, *of_notes]
        each, *fine = topics_of((broad, timbre.FAMILIES, of_time), self.feature_names)
        return [*([column] for column in each), *fine]

    def picture(self, example: WindowTable) -> Performance | Loudness:
        """The notes of a line, or else the peak of each twentieth of a second."""
        if (notes := example.extras.notes).are_a_line:
            return notes.performance()
        first = np.arange(0, len(notes.line.level_db), FRAME_RATE // 20)
        return Loudness(first / FRAME_RATE, np.maximum.reduceat(notes.line.level_db, first))


@lru_cache(maxsize=4)
def _needed_for(names: tuple[str, ...]) -> tuple[list[Family], list[_Reading], np.ndarray]:
    """What must be computed for these features, and where in it they lie."""
    wanted = set(names)
    families = [family for family in of_sound.FAMILIES if wanted.intersection(family.names)]
    readings = [r for r in _READINGS if wanted.intersection(names_of(r.own(r.of_playing)))]
    computed = names_of([*families, *(f for r in readings for f in r.own(r.of_playing))])
    return families, readings, np.array(positions(names, computed))


@dataclass(frozen=True)
class _Transcribing(methods.PaperMethod):
    """A method of the paper, with our transcription in the place of its pitch-to-MIDI box."""

    extractor_name = "paper, from sound"

    def prepare(self, music: Any) -> WindowTable:
        notes = transcribe(music).kept(music.kept_seconds)
        if not len(notes):
            raise InputError("has no line of notes; for drums or chords, leave out --method")
        return super().prepare(notes)

    def ear(self) -> Ear:
        def features(windows: Iterable[np.ndarray]) -> np.ndarray:
            rows, seconds = [np.zeros((0, len(self.feature_names)))], self.window_seconds
            for frames in windows:
                notes = LineNotes(Line.of(frames)).performance()
                start = microseconds(np.array([len(frames) / FRAME_RATE - seconds]))
                if len(with_onsets(notes, start, window_seconds=seconds)):
                    rows.append(self.features(cut(notes, start, window_seconds=seconds)))
            return np.concatenate(rows)

        return SoundEar(features, self.window_seconds, lead_seconds=LEAD_SECONDS)


@dataclass(frozen=True)
class Bayes(_Transcribing, methods.Bayes):
    """The paper's Bayesian rule."""


@dataclass(frozen=True)
class Linear(_Transcribing, methods.Linear):
    """The paper's linear classifier."""


@dataclass(frozen=True)
class Cascade(_Transcribing, methods.Cascade):
    """The paper's cascade-correlation network."""


@dataclass(frozen=True)
class Charted(methods.Linear):
    """The paper's features for charts and tables. They are all 0 for sound that has no notes."""

    def prepare(self, music: Any) -> WindowTable:
        return self.of_notes(transcribe(music).kept(music.kept_seconds))

    def of_notes(self, notes: Performance) -> WindowTable:
        try:
            return super().prepare(notes)
        except InputError:
            return WindowTable(np.zeros(1), np.zeros((1, len(self.feature_names))))


def mean_features(corpus: Corpus) -> tuple[Corpus, list[str], np.ndarray]:
    """The usable recordings, and the means of the paper's features and of the sound's own."""
    corpus, examples = Ensemble().described(corpus)
    rows = []
    for piece, example in zip(corpus.pieces, examples, strict=True):
        notes = example.extras.notes.performance().kept(piece.entry.kept_seconds)
        tables = Charted().of_notes(notes).features, example.features[:, : len(of_sound.NAMES)]
        rows.append(np.concatenate([table.mean(axis=0, dtype=float) for table in tables]))
    names = [name.replace(" ", "_") for name in paper_features.NAMES]
    return corpus, [*names, *of_sound.NAMES], np.array(rows)
