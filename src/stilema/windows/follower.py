"""A whole model of takes: what judges its files, and what follows a player."""

from __future__ import annotations

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from stilema.learn.method import Judgement, Labels, State
from stilema.windows.classifier import WindowClassifier, WindowJudgements
from stilema.windows.lesson import Example
from stilema.windows.method import HOP_SECONDS_RANGE, WindowMethod
from stilema.windows.replay import HeldOutTake, replay
from stilema.windows.syllabus import Syllabus
from stilema.windows.tracker import STEP_SECONDS, with_hindsight
from stilema.windows.trial import Trial

# A step's log-odds count by WEIGHT / scatter ** SCATTER_POWER, where the scatter is theirs within a
# held-out take. So noise is about as slow to move a cue whether the styles are plain or subtle.
WEIGHT, SCATTER_POWER = 0.53, 0.75
# A step's strangeness counts by this weight for foreign playing, and up to this limit.
FOREIGN_WEIGHT, MOST_STRANGENESS = 0.7, 4
# A file's verdict rests on about so many of its moments.
SAMPLED_MOMENTS = 60
# It is unlike any style when this share of it is foreign.
FOREIGN_SHARE = 0.7
# A breath is no stop in any style.
LEAST_REST_SECONDS = 2.7
# A rest may be this much longer than the longest in most takes of a style.
# The others may hold a real stop.
REST_MARGIN, REST_QUANTILE = 1.25, 0.8


class Tracked(NamedTuple):
    """At each of some times, the styles' `probabilities` and the chance of `foreign` playing."""

    time_seconds: np.ndarray
    probabilities: np.ndarray
    foreign: np.ndarray


class Judge(NamedTuple):
    """A classifier, and the method that makes the features of its windows."""

    method: WindowMethod
    classifier: WindowClassifier


@dataclass(frozen=True, eq=False)
class Follower:
    """The classifier of a model of takes. Files are judged by `windows`, a player by `moments`.

    Those are the same for the paper's methods, and in models from before format 3, which also
    have no packed `syllabus`. A stop of `rest_seconds` is silence.
    """

    windows: Judge
    moments: Judge
    weight: float
    rest_seconds: float
    trial: Trial
    syllabus: State | None

    @classmethod
    def fit(
        cls, method: WindowMethod, syllabus: Syllabus, styles: Sequence[str], *, seed: int
    ) -> Follower:
        labels, scales = syllabus.labels(styles), method.scales
        # A player who has made a correction is waiting.
        with ThreadPoolExecutor() as pool:
            packed = pool.submit(syllabus.packed)
            learned = list(
                pool.map(lambda a, b: a.learn(b, labels, seed=seed), scales, syllabus.courses)
            )
        judges = [Judge(scale, one[0]) for scale, one in zip(scales, learned, strict=True)]
        scale, takes = scales[-1], learned[-1][1]
        weight = WEIGHT / (_scatter(takes) + 1e-2) ** SCATTER_POWER
        cues = replay(
            takes, weight, window_seconds=scale.window_seconds, hop_seconds=scale.hop_seconds
        )
        group_counts = [len(np.unique(labels.group[rated > 0])) for rated in labels.ratings.T]
        trial = Trial.of(cues, takes, [take.name for take in syllabus.takes], group_counts)
        rest = _longest_rest([take.longest_rest_seconds for take in syllabus.takes], labels)
        return cls(judges[0], judges[-1], float(weight), rest, trial, packed.result())

    @property
    def confusion(self) -> np.ndarray | None:
        return self.windows.classifier.confusion

    def judge(self, example: Example) -> Judgement:
        """Someone else has the share of the take that the tracker takes for foreign."""
        judgement = self.windows.classifier.judge(example)
        seconds = np.ptp(example.start_seconds) + self.windows.method.window_seconds
        hop_seconds = np.clip(seconds / SAMPLED_MOMENTS, STEP_SECONDS, HOP_SECONDS_RANGE[1])
        *_, foreign = self.track(example, np.arange(len(judgement.probabilities)), hop_seconds)
        share = float(foreign.mean())
        familiar = judgement.familiar & (share < FOREIGN_SHARE)
        return replace(
            judgement, familiar=familiar, someone_else=share, at_chance=self.trial.at_chance
        )

    def track(self, example: Example, chosen: np.ndarray, hop_seconds: float) -> Tracked:
        """Follow a whole take with hindsight, in moments that are so far apart."""
        method, classifier = self.moments
        if self.moments is not self.windows:
            method = replace(method, hop_seconds=hop_seconds)
            example = method.prepare(example.music)
        # A window speaks for the time until the next, but no more than its own length.
        steps = max(min(method.hop_seconds, method.window_seconds) / STEP_SECONDS, 1)
        evidence = self.evidence(classifier.judge_windows(example.features), chosen)
        middle_seconds = example.start_seconds + method.window_seconds / 2
        return Tracked(middle_seconds, *with_hindsight(*(steps * part for part in evidence)))

    def evidence(
        self, moments: WindowJudgements, chosen: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """What each moment tells the tracker: for the `chosen` styles, and for foreign playing."""
        strangeness = moments.strangeness[:, chosen].min(axis=1)
        for_foreign = FOREIGN_WEIGHT * strangeness.clip(-MOST_STRANGENESS, MOST_STRANGENESS)
        return self.weight * moments.logits[:, chosen], for_foreign

    def state(self) -> State:
        facts = {"weight": self.weight, "rest_seconds": self.rest_seconds, "trial": self.trial}
        parts = {"tracker": State({}, facts)}
        if self.moments is not self.windows:
            parts["moments"] = self.moments.classifier.state()
        if self.syllabus:
            parts["syllabus"] = self.syllabus
        own, more = self.windows.classifier.state(), State.nest(**parts)
        return State(own.arrays | more.arrays, own.settings | more.settings)

    @classmethod
    def restore(cls, method: WindowMethod, state: State) -> Follower:
        moments = windows = Judge(method, method.restore_classifier(state))
        if "moments" in state.settings:
            scale = method.scales[-1]
            moments = Judge(scale, scale.restore_classifier(state.within("moments")))
        facts = state.settings.get("tracker", {})
        return cls(
            windows,
            moments,
            facts.get("weight", WEIGHT),
            facts.get("rest_seconds", LEAST_REST_SECONDS),
            Trial.restore(facts.get("trial", ([], [], [], False))),
            state.within("syllabus") if "syllabus" in state.settings else None,
        )


def _scatter(takes: Sequence[HeldOutTake]) -> float:
    """The deviation of the log-odds within a take, or of them all where a take is one window."""
    odds = [take.logits - take.logits.mean(axis=1, keepdims=True) for take in takes]
    long = [one for one in odds if len(one) > 1] or [np.concatenate(odds)]
    return float(np.sqrt(np.mean([one.var(axis=0) for one in long])))


def _longest_rest(of_takes: Sequence[float], labels: Labels) -> float:
    by_style = (np.compress(rated == rated.max(), of_takes) for rated in labels.ratings.T)
    usual = max(float(np.quantile(rests, REST_QUANTILE)) for rests in by_style)
    return max(round(REST_MARGIN * usual, 2), LEAST_REST_SECONDS)
