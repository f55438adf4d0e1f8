"""A whole model of takes: what judges its files, and what follows a player."""

from __future__ import annotations

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from stilema.learn.method import Classifier, Judgement, Labels, State
from stilema.windows.classifier import WindowClassifier, WindowJudgements
from stilema.windows.lesson import WindowTable
from stilema.windows.method import WindowMethod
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
SAMPLED_MOMENTS, LONGEST_SAMPLING_SECONDS = 60, 32
# It is unlike any style when this share of it is foreign.
FOREIGN_SHARE = 0.7
# A breath is no stop in any style.
LEAST_REST_SECONDS = 2.7
# A rest may be this much longer than the longest in most takes of a style.
# The others may hold a real stop.
REST_MARGIN, REST_QUANTILE = 1.25, 0.8


class Tracked(NamedTuple):
    """The tracker's beliefs in time: the styles' shares, and the chance of `foreign` playing."""

    time_seconds: np.ndarray
    probabilities: np.ndarray
    foreign: np.ndarray


class Moments(NamedTuple):
    """A take's moments, each judged alone. They begin on a grid of `hop_seconds`."""

    start_seconds: np.ndarray
    judged: WindowJudgements
    hop_seconds: float

    def every(self, hop_seconds: float) -> Moments:
        """Those on a coarser grid."""
        steps = np.rint((self.start_seconds - self.start_seconds[0]) / self.hop_seconds)
        rows = steps % round(hop_seconds / self.hop_seconds) == 0
        judged = WindowJudgements(*(part[rows] for part in self.judged))
        return Moments(self.start_seconds[rows], judged, hop_seconds)


class Judge(NamedTuple):
    """A classifier, and the method that makes the features of its windows."""

    method: WindowMethod
    classifier: WindowClassifier


@dataclass(frozen=True, eq=False)
class Follower(Classifier):
    """The classifier of a model of takes. Files are judged by `windows`, a player by `moments`.

    Those are the same for the paper's methods. A stop of `rest_seconds` is silence. With its
    packed `syllabus` it can learn more.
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
    def confusion(self) -> np.ndarray:
        return self.windows.classifier.confusion

    def judge(self, example: WindowTable, moments: Moments | None = None) -> Judgement:
        """Someone else has the share of the take that the tracker takes for foreign.

        `moments` that are at hand, on however fine a grid, give the same answer sooner.
        """
        judgement = self.windows.classifier.judge(example)
        sampled = (moments or self.moments_of(example)).every(self._sampling_hop(example))
        share = float(self.track(sampled, np.arange(len(judgement.probabilities))).foreign.mean())
        familiar = judgement.familiar & (share < FOREIGN_SHARE)
        return replace(
            judgement, familiar=familiar, someone_else=share, at_chance=self.trial.at_chance
        )

    def moments_of(self, example: WindowTable, most_hop_seconds: float = np.inf) -> Moments:
        method, classifier = self.moments
        if self.moments is not self.windows:
            method = replace(method, hop_seconds=min(self._sampling_hop(example), most_hop_seconds))
            example = method.prepare(example.music)
        judged = classifier.judge_windows(example.features)
        return Moments(example.start_seconds, judged, method.hop_seconds)

    def track(self, moments: Moments, chosen: np.ndarray) -> Tracked:
        """Follow a whole take with hindsight."""
        seconds = self.moments.method.window_seconds
        # A window speaks for the time until the next, but no more than its own length.
        steps = max(min(moments.hop_seconds, seconds) / STEP_SECONDS, 1)
        evidence = (steps * part for part in self.evidence(moments.judged, chosen))
        return Tracked(moments.start_seconds + seconds / 2, *with_hindsight(*evidence))

    def _sampling_hop(self, example: WindowTable) -> float:
        """A power of two, so that each grid holds all coarser ones."""
        method = self.windows.method
        if self.moments is self.windows:
            return method.hop_seconds
        seconds = np.ptp(example.start_seconds) + method.window_seconds
        hop_seconds = np.clip(seconds / SAMPLED_MOMENTS, STEP_SECONDS, LONGEST_SAMPLING_SECONDS)
        return float(2 ** np.rint(np.log2(hop_seconds)))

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
        facts = state.settings["tracker"]
        trial = Trial.restore(facts["trial"])
        syllabus = state.within("syllabus") if "syllabus" in state.settings else None
        return cls(windows, moments, facts["weight"], facts["rest_seconds"], trial, syllabus)


def _scatter(takes: Sequence[HeldOutTake]) -> float:
    """The deviation of the log-odds within a take, or of them all where a take is one window."""
    odds = [take.logits - take.logits.mean(axis=1, keepdims=True) for take in takes]
    long = [one for one in odds if len(one) > 1] or [np.concatenate(odds)]
    return float(np.sqrt(np.mean([one.var(axis=0) for one in long])))


def _longest_rest(of_takes: Sequence[float], labels: Labels) -> float:
    by_style = (np.compress(rated == rated.max(), of_takes) for rated in labels.ratings.T)
    usual = max(float(np.quantile(rests, REST_QUANTILE)) for rests in by_style)
    return max(round(REST_MARGIN * usual, 2), LEAST_REST_SECONDS)
