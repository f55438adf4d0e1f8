"""The values of a take, for any kind of music that comes in windows."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from stilema.corpus.corpus import Corpus
from stilema.evidence import TimePlaces
from stilema.learn.method import State
from stilema.learn.regression import (
    Estimate,
    HabitPull,
    Pulls,
    Targets,
    ValueRegression,
    fit_each,
    packed,
    unpacked,
)
from stilema.windows.ensemble_method import EnsembleMethod
from stilema.windows.families import phrase, positions
from stilema.windows.knobs import KnobCurve, Knobs, trail_of
from stilema.windows.lesson import WindowTable
from stilema.windows.syllabus import DIGEST_LETTERS, MOST_TAKES

MOST_KNOB_ROWS, MOST_ROWS_OF_TAKE = 480, 32
# The weights that the fine features may have together, beside the broad ones.
FINE_WEIGHTS = (0, 1, 3)
HABITS = 6
_NO_TARGETS = Targets((), np.zeros((0, 0)), np.zeros(0, int))


class TakeSummary(NamedTuple):
    """A take's mean `features`, and the `trail` that turns a knob. `digest` is its file's.

    One that is `inherited` came with an earlier model, and is not in the folder of takes.
    """

    features: np.ndarray
    trail: np.ndarray
    digest: str = ""
    inherited: bool = False


@dataclass(frozen=True, eq=False)
class TakeRegressor:
    """For each value, a regression that judges files and a curve that turns a knob.

    It keeps a sample of the `takes` and their `targets`, to learn more without their files.
    """

    method: EnsembleMethod
    regressions: dict[str, ValueRegression] = field(default_factory=dict)
    takes: Sequence[TakeSummary] = ()
    targets: Targets = _NO_TARGETS

    def prepared(self, corpus: Corpus) -> tuple[Corpus, list[TakeSummary]]:
        corpus, tables = self.method.described(corpus)
        means = {
            id(p.entry): t.features.mean(0) for p, t in zip(corpus.pieces, tables, strict=True)
        }
        corpus, tables = self.method.knob_scale.described(corpus)
        return corpus, [
            TakeSummary(means[id(piece.entry)], self._trail(table), (digest or "")[:DIGEST_LETTERS])
            for piece, table, digest in zip(corpus.pieces, tables, corpus.digests, strict=True)
        ]

    def prepare(self, music: Any) -> TakeSummary:
        trail = self._trail(self.method.knob_scale.prepare(music))
        return TakeSummary(self.method.prepare(music).features.mean(axis=0), trail)

    def fit(self, examples: Sequence[TakeSummary], targets: Targets, *, seed: int) -> TakeRegressor:
        table = np.array([take.features for take in examples], float)
        spread = table.std(axis=0)
        spread[spread <= 1e-6 * np.abs(table).max(axis=0)] = np.inf
        # A rare event must not count for more than a common one of its histogram.
        for family in (family for family in self.method.families if family.is_histogram):
            columns = positions(family.names, self.method.feature_names)
            spread[columns] = np.sqrt(table[:, columns].var(axis=0).mean()) or np.inf
        is_broad = np.isin(np.arange(len(spread)), self.method.broad_columns)
        fine = math.sqrt(is_broad.sum() / max((~is_broad).sum(), 1))
        scalings = [np.where(is_broad, 1, weight * fine) / spread for weight in FINE_WEIGHTS]
        # Counted from the last, which may be a correction.
        rows = np.arange(len(examples))[:: -math.ceil(len(examples) / MOST_TAKES)][::-1]
        most = MOST_KNOB_ROWS // len(rows)
        takes = [examples[row]._replace(trail=_thinned(examples[row].trail, most)) for row in rows]
        regressions = fit_each(table, targets, scalings)
        return TakeRegressor(self.method, regressions, takes, targets.select(rows))

    def inherited(self, wanted: Callable[[TakeSummary], bool]) -> tuple[list[TakeSummary], Targets]:
        rows = np.flatnonzero(list(map(wanted, self.takes)))
        takes = [self.takes[row]._replace(inherited=True) for row in rows]
        return takes, self.targets.select(rows) if takes else _NO_TARGETS

    @cached_property
    def curves(self) -> dict[str, KnobCurve]:
        """Fitted when first needed, which a cross-validation seldom does."""
        return {
            name: KnobCurve.fit([self.takes[row].trail for row in rows], value[rows])
            for name, value in zip(self.targets.names, self.targets.table.T, strict=True)
            if len(rows := np.flatnonzero(np.isfinite(value)))
        }

    def knobs(self) -> Knobs:
        return Knobs(self.method.knob_scale, self.curves)

    def judge(self, example: TakeSummary) -> dict[str, Estimate]:
        """Where too few takes were taught to test a regression, the knob's mean position serves."""
        found = {name: each.estimate(example.features) for name, each in self.regressions.items()}
        for name in (name for name, each in self.regressions.items() if not len(each.errors)):
            value = np.mean(list(map(self.curves[name].at, example.trail)))
            found[name] = found[name]._replace(value=float(value))
        return found

    def pulls(self, music: Any) -> dict[str, Pulls]:
        table = self.method.prepare(music)
        places = TimePlaces.of_windows(table.start_seconds, self.method.window_seconds)
        mean, count = table.features.mean(axis=0), len(table.features)
        topics = [dict(topic) for topic in self.method.topics(table) if topic]

        def of(regression: ValueRegression) -> Pulls:
            terms, is_high = regression.terms(mean), mean > regression.centre
            strongest = [max(topic.items(), key=lambda i: abs(terms[i[0]])) for topic in topics]
            strongest.sort(key=lambda item: -abs(terms[item[0]]))
            habits = [
                HabitPull(phrase(w, is_high[c]), float(terms[c])) for c, w in strongest if terms[c]
            ]
            by_window = (table.features - mean) @ regression.weights / count
            return Pulls(places, np.arange(count), by_window.astype(float), habits[:HABITS])

        return {name: of(regression) for name, regression in self.regressions.items()}

    def state(self) -> State:
        names, table, group = self.targets
        arrays = {
            "features": np.array([take.features for take in self.takes]),
            "trails": np.concatenate([take.trail for take in self.takes]),
            "ends": np.cumsum([len(take.trail) for take in self.takes]),
            "values": np.nan_to_num(table),
            "is_known": np.isfinite(table),
            "group": group,
        }
        takes = State(arrays, {"names": names, "files": [take[2:] for take in self.takes]})
        return State.nest(
            regressions=packed(self.regressions), curves=packed(self.curves), takes=takes
        )

    def restore(self, state: State) -> TakeRegressor:
        arrays, facts = state.within("takes")
        trails = np.split(arrays["trails"], arrays["ends"][:-1])
        rows = zip(arrays["features"], trails, facts["files"], strict=True)
        table = np.where(arrays["is_known"], arrays["values"], np.nan)
        restored = replace(
            self,
            regressions=unpacked(state.within("regressions"), ValueRegression),
            takes=[TakeSummary(features, trail, *file) for features, trail, file in rows],
            targets=Targets(facts["names"], table, arrays["group"]),
        )
        vars(restored)["curves"] = unpacked(state.within("curves"), KnobCurve)
        return restored

    def _trail(self, table: WindowTable) -> np.ndarray:
        return _thinned(trail_of(table, self.method.knob_scale.hop_seconds), MOST_ROWS_OF_TAKE)


def _thinned(trail: np.ndarray, most: int) -> np.ndarray:
    return trail[np.linspace(0, len(trail) - 1, min(len(trail), most)).round().astype(int)]
