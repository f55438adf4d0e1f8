"""The method for streams: the default learners for takes, on postures and movements."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from stilema.errors import InputError
from stilema.learn.method import State
from stilema.music.stream import Stream
from stilema.streams import alterations
from stilema.streams.cells import CELL_RATE, Cells, cell_edges, cut
from stilema.streams.ear import StreamEar, check_width
from stilema.streams.features import Motion, families_of
from stilema.windows.ensemble import Columns
from stilema.windows.ensemble_method import EnsembleMethod
from stilema.windows.families import Family, Topic, names_of, positions, topics_of
from stilema.windows.follower import Follower
from stilema.windows.lesson import Allowance, Copies, WindowTable
from stilema.windows.method import Ear, window_grid
from stilema.windows.training_set import TrainingSet

KNOB_WINDOW_SECONDS, KNOB_HOP_SECONDS = 0.08, 0.025
RHYTHM_SECONDS = 2
RANDOM_WINDOWS = 400
BETWEEN_POWER = 0.75
# A second of a posture shows all of it, and its copies show how it may stray.
LEAST_CASES = 60
# Windows are described in batches of about so many numbers, which bounds the memory.
BATCH_NUMBERS = 100_000
# In usual deviations. Anything farther is as foreign, and would cost precision.
FARTHEST = 1e3


@dataclass(frozen=True)
class Ensemble(EnsembleMethod):
    """Our default for streams.

    Each of the `channels` is counted from its `centre` and in its `unit`, which are its mean and
    deviation over the takes.
    """

    window_seconds: float = 2.0
    hop_seconds: float = 0.5
    channels: tuple[str, ...] = ()
    centre: tuple[float, ...] = ()
    unit: tuple[float, ...] = ()

    extractor_name = "motion"
    moment_seconds = 0.6
    # A channel may drift, and the way from one posture to the next is like neither.
    tolerance = 2.0

    @property
    def _heard_seconds(self) -> float:
        """A moment is too short for a rhythm, and so looks back."""
        return max(self.window_seconds, RHYTHM_SECONDS)

    def suited_to(self, takes: Sequence[Any]) -> Self:
        """For the commonest number of channels. `prepare` refuses the takes with another."""
        width = Counter(len(take.channels) for take in takes).most_common(1)[0][0]
        takes = [take for take in takes if len(take.channels) == width]
        channels = takes[0].channels
        kept = (take.between(*take.kept_seconds or (0,)) for take in takes)
        tables = [_in_order(take, channels) for take in kept if len(take)] or [np.ones((1, width))]
        means = np.array([table.mean(axis=0) for table in tables])
        unit = np.sqrt(means.var(axis=0) + np.mean([table.var(axis=0) for table in tables], axis=0))
        centre = means.mean(axis=0)
        unit = np.where(unit > 1e-12 * np.abs(centre), unit, 1)
        method = replace(self, channels=channels, centre=tuple(centre), unit=tuple(unit))
        return replace(method, feature_names=names_of(method.families))

    @property
    def families(self) -> Sequence[Family]:
        return families_of(self.channels)

    @property
    def knob_scale(self) -> Outline:
        names = names_of(self.broad_families)
        sensor = self.channels, self.centre, self.unit
        return Outline(
            KNOB_WINDOW_SECONDS, KNOB_HOP_SECONDS, names, self.extractor_version, *sensor
        )

    def columns(self, training: TrainingSet) -> Columns:
        """Each counts by how much of its variance lies between the styles, as most may be noise."""
        known = super().columns(training)
        between = training.style_means.var(axis=0) / (training.features.var(axis=0) + 1e-9)
        return known._replace(weights=known.weights * between.clip(0, 1) ** BETWEEN_POWER)

    def cases(self, training: TrainingSet) -> float:
        return max(super().cases(training), LEAST_CASES)

    def prepare(self, music: Stream) -> WindowTable:
        check_width(len(music.channels), len(self.channels))
        first, last = _span(music)
        start = window_grid(first, last, self.window_seconds, self.hop_seconds)
        samples, starts, tables = _in_order(music, self.channels), [], []
        for batch in self._batches(start):
            edges = cell_edges(batch + self.window_seconds, self._heard_seconds).clip(first, last)
            heard, table = self._features_at(music.time_seconds, samples, edges)
            starts.append(batch[heard])
            tables.append(table)
        if not any(map(len, starts)):
            raise InputError("no sample lies in the part that is kept; record the take again")
        return WindowTable(np.concatenate(starts), np.concatenate(tables), music)

    def longest_rest(self, example: WindowTable) -> float:
        return float(
            np.diff(example.music.between(*_span(example.music)).time_seconds).max(initial=0)
        )

    def ear(self) -> Ear:
        return StreamEar(self._features_at, self._heard_seconds, len(self.channels))

    def copies(self, example: WindowTable, allowance: Allowance, reach: list[float]) -> Copies:
        """Each begins near a window of the take, and has a tempo of its own."""
        rng, music = np.random.default_rng(allowance.seed), example.music
        samples, places, tables = _in_order(music, self.channels), [], []
        for place in self._batches((np.arange(allowance.varied) + 0.5) / allowance.varied):
            start = example.start_seconds[(place * len(example.start_seconds)).astype(int)]
            start = start + rng.uniform(-0.25, 0.25, len(place)) * min(
                self.window_seconds, np.ptp(_span(music))
            )
            tempo = 2 ** (alterations.TEMPO_OCTAVES * rng.uniform(-1, 1, len(place)))
            edges = cell_edges(start + self.window_seconds, self._heard_seconds, tempo).clip(
                *_span(music)
            )
            heard, cells = self._cells(music.time_seconds, samples, edges).if_heard(
                self.window_seconds
            )
            places.append(place[heard])
            tables.append(self._features(alterations.varied(cells, rng)))
        return Copies(np.concatenate(places), np.concatenate(tables), tables[0][:0])

    def anything_else(self) -> np.ndarray:
        rng, seconds, width = np.random.default_rng(0), self._heard_seconds, len(self.channels)
        counts = map(len, self._batches(np.arange(RANDOM_WINDOWS)))
        cells = (alterations.random_cells(count, seconds, width, rng) for count in counts)
        return np.concatenate(list(map(self._features, cells)))

    def restore(self, state: State) -> Follower:
        positions(self.feature_names, names_of(self.families))  # Refuses one that is not known.
        return Follower.restore(self, state)

    def topics(self, example: WindowTable) -> list[Topic]:
        """The fine features make one topic, so that most reasons are broad and easy to see."""
        fine = [family for family in self.families if not family.is_broad]
        each, rest = topics_of((self.broad_families, fine), self.feature_names)
        return [*([column] for column in each), rest]

    def _cells(self, times: np.ndarray, samples: np.ndarray, edges: np.ndarray) -> Cells:
        """Only the samples that the windows hold are scaled."""
        first, last = times.searchsorted((edges.min(), edges.max()), "right")
        rows = slice(max(first - 1, 0), last + 1)
        scaled = (samples[rows] - self.centre) / self.unit
        return cut(times[rows], scaled.clip(-FARTHEST, FARTHEST), edges)

    def _features_at(
        self, times: np.ndarray, samples: np.ndarray, edges: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        heard, cells = self._cells(times, samples, edges).if_heard(self.window_seconds)
        return heard, self._features(cells)

    def _features(self, cells: Cells) -> np.ndarray:
        motion, count = Motion(cells.last(self.window_seconds), cells), len(cells.level)
        parts = [f.compute(motion).reshape(count, len(f.names)) for f in self.families]
        return np.concatenate(parts, axis=1, dtype=np.float32)

    def _batches(self, values: np.ndarray) -> Iterator[np.ndarray]:
        size = int(BATCH_NUMBERS / (self._heard_seconds * CELL_RATE * len(self.channels))) + 1
        return (values[at : at + size] for at in range(0, len(values), size))


@dataclass(frozen=True)
class Outline(Ensemble):
    """Each channel's level and movement alone, for knobs, charts and tables."""

    def __post_init__(self) -> None:
        """A knob's windows are shorter than any that a user may choose."""

    @property
    def _heard_seconds(self) -> float:
        return self.window_seconds

    @property
    def families(self) -> Sequence[Family]:
        return [family for family in families_of(self.channels) if family.is_broad]


def _in_order(take: Stream, channels: Sequence[str]) -> np.ndarray:
    """Columns are matched by name if all names are there, and else by position."""
    own, wanted = (
        [re.sub(r"[\W_]", "", n).casefold() for n in s] for s in (take.channels, channels)
    )
    if own == wanted or len(set(own) & set(wanted)) < len(wanted):
        return take.samples
    return take.samples[:, positions(wanted, own)]


def _span(take: Stream) -> tuple[float, float]:
    """The part that is kept. The last sample stands for a cell."""
    first, last = take.kept_seconds or (0, np.inf)
    return max(first, take.time_seconds[0]), min(last, take.time_seconds[-1] + 1 / CELL_RATE)
