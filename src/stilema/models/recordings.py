"""The methods for recordings, which join the features of sound to those of its notes."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cache, lru_cache
from itertools import islice
from typing import Any, NamedTuple, cast

import numpy as np

from stilema.corpus.corpus import Corpus
from stilema.errors import InputError
from stilema.evidence import Findings, Loudness
from stilema.learn.method import State
from stilema.music.performance import Performance
from stilema.music.recording import Recording
from stilema.playing import methods, paper_features
from stilema.playing.features import extractor_of, pitch, registers, rhythm, summary, touch
from stilema.playing.features.family import Family, positions
from stilema.playing.topics import topics as topics_of_notes
from stilema.playing.windows import cut, microseconds, with_onsets
from stilema.sound import features as of_sound
from stilema.sound.anything_else import other_sounds
from stilema.sound.contours import FRAME_RATE
from stilema.sound.ear import SoundEar
from stilema.sound.examples import describe
from stilema.sound.features import dynamics, intonation, outline, timbre
from stilema.sound.features.excerpt import Excerpt
from stilema.sound.frames import analyse_alone
from stilema.sound.notes import Line, Notes, transcribe
from stilema.windows.ensemble_method import EnsembleMethod
from stilema.windows.findings import Topic, window_findings
from stilema.windows.follower import Follower
from stilema.windows.lesson import Allowance, Copies, Example
from stilema.windows.method import Ear


class _Reading(NamedTuple):
    """One way to hear a window as notes, with the features of playing that suit it."""

    name: str
    notes: Callable[[Excerpt], Performance | None]
    families: Sequence[Family]
    weight: float

    def names(self, families: Iterable[Family]) -> list[str]:
        return [f"{self.name} {name}" for family in families for name in family.column_names]

    def features(self, performances: Sequence[Performance | None], seconds: float) -> np.ndarray:
        """The windows' notes are laid end to end and described at once. Without any, all is 0."""
        names = _note_names(self.name)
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
_WEIGHTS = {name: family.weight for family in of_sound.FAMILIES for name in family.names} | {
    name: reading.weight for reading in _READINGS for name in reading.names(reading.families)
}
NAMES = tuple(_WEIGHTS)
OTHER_SOUNDS = 160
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
    def broad_columns(self) -> list[int]:
        return self._columns(name for family in outline.FAMILIES for name in family.names)

    @property
    def histogram_columns(self) -> list[list[int]]:
        return [
            self._columns(reading.names([family]))
            for reading in _READINGS
            for family in reading.families
            if not family.mixed
        ]

    @property
    def column_weights(self) -> np.ndarray:
        return np.array([_WEIGHTS[name] for name in self.feature_names])

    def features(self, windows: Iterable[np.ndarray]) -> np.ndarray:
        """Windows × `feature_names`, given each window's frames."""
        rows = (
            (of_sound.sound_features(excerpt), *(reading.notes(excerpt) for reading in _READINGS))
            for excerpt in map(Excerpt, windows)
        )
        # Grown in place, or joining the batches would double the memory of a long file.
        found = bytearray()
        while batch := list(islice(rows, BATCH_WINDOWS)):
            sounds, *notes = zip(*batch, strict=True)
            pairs = zip(_READINGS, notes, strict=True)
            table = np.hstack((sounds, *(r.features(n, self.window_seconds) for r, n in pairs)))
            found += table.take(_positions(self.feature_names), axis=1).tobytes()
        return np.frombuffer(found, np.float32).reshape(-1, len(self.feature_names))

    def prepare(self, music: Recording) -> Example:
        return describe(
            music, self.features, window_seconds=self.window_seconds, hop_seconds=self.hop_seconds
        )

    def longest_rest(self, example: Example) -> float:
        first, last = example.start_seconds[[0, -1]] + (0, self.window_seconds)
        sounding = example.source.line.sounding[
            round(first * FRAME_RATE) : round(last * FRAME_RATE)
        ]
        return float(np.diff(np.flatnonzero(sounding)).max(initial=0) / FRAME_RATE)

    def ear(self) -> Ear:
        return SoundEar(self.features, self.window_seconds)

    def copies(self, example: Example, allowance: Allowance, reach: list[float]) -> Copies:
        """They were made as the recording was read, since its samples are not kept."""
        copies, rng = example.source.copies, np.random.default_rng(allowance.seed)
        return copies._replace(spoiled=rng.permutation(copies.spoiled)[: allowance.spoiled])

    def anything_else(self) -> np.ndarray:
        return _other_windows(self)

    def restore(self, state: State) -> Follower:
        _positions(self.feature_names)  # Refuses a feature that is not known.
        return Follower.restore(self, state)

    def topics(self, *, is_line: bool) -> list[Topic]:
        """Groups of columns with their words, but none of pitch where there is no line.

        The fine features make only two groups, so that most reasons are broad and easy to hear.
        """
        broad = outline.FAMILIES if is_line else [outline.ANY_SOUND]
        of_time = (*dynamics.FAMILIES, *(intonation.FAMILIES if is_line else ()))
        reading, of_pitch = (_LINE, pitch.FAMILIES) if is_line else (_STROKES, [])
        of_notes = [(reading.names([f]), f.words) for f in (*rhythm.FAMILIES, *of_pitch)]

        def pairs(families: Iterable[Sequence[Any]]) -> list[tuple[str, str]]:
            return [pair for family in families for pair in zip(*family[:2], strict=True)]

        groups = [[pair] for pair in pairs(broad)]
        groups += [pairs(timbre.FAMILIES), pairs((*of_time, *of_notes))]
        column = {name: position for position, name in enumerate(self.feature_names)}
        return [[(column[n], w) for n, w in group if w and n in column] for group in groups]

    def _columns(self, names: Iterable[str]) -> list[int]:
        return positions(list(names), self.feature_names)


@cache
def _note_names(reading: str) -> tuple[str, ...]:
    """The names that playing has for a reading's features."""
    return tuple(name.partition(" ")[2] for name in NAMES if name.startswith(f"{reading} "))


@lru_cache(maxsize=4)
def _positions(names: tuple[str, ...]) -> np.ndarray:
    return np.array(positions(names, NAMES))


@lru_cache(maxsize=2)
def _other_windows(method: Ensemble) -> np.ndarray:
    sounds = other_sounds(OTHER_SOUNDS, method.window_seconds, np.random.default_rng(0))
    return method.features(map(analyse_alone, sounds))


@dataclass(frozen=True)
class _Transcribing(methods.PaperMethod):
    """A method of the paper, with our transcription in the place of its pitch-to-MIDI box."""

    extractor_name = "paper, from sound"

    def prepare(self, music: Any) -> Example:
        notes = transcribe(music).kept(music.kept_seconds)
        if not len(notes):
            raise InputError("has no line of notes; for drums or chords, leave out --method")
        return super().prepare(notes)

    def ear(self) -> Ear:
        def features(windows: Iterable[np.ndarray]) -> np.ndarray:
            rows, seconds = [np.zeros((0, len(self.feature_names)))], self.window_seconds
            for frames in windows:
                notes = Notes(Line.of(frames)).performance()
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

    def prepare(self, music: Any) -> Example:
        return self.of_notes(transcribe(music).kept(music.kept_seconds))

    def of_notes(self, notes: Performance) -> Example:
        try:
            return super().prepare(notes)
        except InputError:
            return Example(np.zeros(1), np.zeros((1, len(self.feature_names))))


def described(corpus: Corpus) -> tuple[Corpus, list[Example]]:
    """The usable recordings and their features, without the copies that only training needs."""
    pieces = [
        piece._replace(music=replace(cast(Recording, piece.music), is_example=False))
        for piece in corpus.pieces
    ]
    return replace(corpus, pieces=pieces).prepared(Ensemble())


def mean_features(corpus: Corpus) -> tuple[Corpus, list[str], np.ndarray]:
    """The usable recordings, and the means of the paper's features and of the sound's own."""
    corpus, examples = described(corpus)
    rows = []
    for piece, example in zip(corpus.pieces, examples, strict=True):
        notes = Notes(example.source.line).performance().kept(piece.entry.kept_seconds)
        tables = Charted().of_notes(notes).features, example.features[:, : len(of_sound.NAMES)]
        rows.append(np.concatenate([table.mean(axis=0, dtype=float) for table in tables]))
    names = [name.replace(" ", "_") for name in paper_features.NAMES]
    return corpus, [*names, *of_sound.NAMES], np.array(rows)


def find(
    method: Ensemble | _Transcribing,
    follower: Follower,
    recording: Recording,
    chosen: np.ndarray,
    names: Sequence[str],
    *,
    by: str | None,
    theta: float,
) -> Findings:
    """`chosen` are the indices of the styles `names`."""
    example = method.prepare(recording)
    if isinstance(method, Ensemble):
        notes = Notes(example.source.line)
        picture = notes.performance() if notes.are_a_line else _loudness(notes.line)
        topics = method.topics(is_line=notes.are_a_line)
    else:
        picture, topics = example.music, topics_of_notes(method, example.music)
    return window_findings(follower, example, chosen, names, by=by, picture=picture, topics=topics)


def _loudness(line: Line) -> Loudness:
    """The peak of each twentieth of a second."""
    first = np.arange(0, len(line.level_db), FRAME_RATE // 20)
    return Loudness(first / FRAME_RATE, np.maximum.reduceat(line.level_db, first))
