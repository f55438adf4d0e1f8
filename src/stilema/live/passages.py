"""Where in a performance each style shows, and which features speak for it there."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from stilema.learn.calibration import softmax
from stilema.learn.method import Judgement
from stilema.learn.paths import best_path
from stilema.learn.verdict import Verdict, verdict_of
from stilema.live.classifier import FAMILIAR_SHARE, WindowClassifier, WindowJudgements

# What a change of style costs, in log-odds per window that shares a note.
CHANGE_COST = 0.8


class Passage(NamedTuple):
    """A run of windows that lean one way. `style` counts among the chosen styles."""

    start_seconds: float
    end_seconds: float
    style: int
    probability: float
    verdict: Verdict
    rows: slice


class Reason(NamedTuple):
    """`evidence` is the log-odds that the style would lose if this feature alone were average."""

    words: str
    evidence: float


def window_spans(start_seconds: np.ndarray, window_seconds: float) -> tuple[np.ndarray, np.ndarray]:
    """The time that each window speaks for: up to halfway to a neighbour that it overlaps."""
    begin, end = start_seconds.copy(), start_seconds + window_seconds
    halfway = (end[:-1] + begin[1:]) / 2
    touching = end[:-1] + 1e-6 > begin[1:]
    end[:-1][touching] = begin[1:][touching] = halfway[touching]
    return begin, end


def find_passages(
    windows: WindowJudgements,
    chosen: np.ndarray,
    spans: tuple[np.ndarray, np.ndarray],
    *,
    overlap: float,
    threshold: float,
) -> list[Passage]:
    """Split at silences and where the best path through the windows changes style."""
    begin, end = spans
    logits, familiar = windows.logits[:, chosen], windows.familiar[:, chosen]
    path = best_path(logits, CHANGE_COST * overlap)
    breaks = np.flatnonzero((path[1:] != path[:-1]) | (begin[1:] > end[:-1])) + 1
    passages = []
    for first, last in pairwise([0, *breaks.tolist(), len(path)]):
        rows = slice(first, last)
        probabilities = softmax(logits[rows].mean(axis=0))
        judgement = Judgement(probabilities, familiar[rows].mean(axis=0) >= FAMILIAR_SHARE)
        verdict, style = verdict_of(judgement, threshold=threshold), int(probabilities.argmax())
        times = round(float(begin[first]), 3), round(float(end[last - 1]), 3)
        passages.append(Passage(*times, style, float(probabilities[style]), verdict, rows))
    return passages


def reasons(
    classifier: WindowClassifier,
    features: np.ndarray,
    style: int,
    chosen: np.ndarray,
    topics: Sequence[Sequence[tuple[int, str]]],
    *,
    most: int,
) -> list[Reason]:
    """The strongest feature of each topic that is off the average the way `chosen[style]` is.

    `features` are those of a passage's windows, and a topic lists columns with their words.
    """
    mean = features.mean(axis=0)
    average = classifier.style_means[chosen].mean(axis=0)
    typical = (mean - average) * (classifier.style_means[chosen[style]] - average) > 0
    found = []
    for topic in topics:
        columns = [(column, words) for column, words in topic if typical[column]]
        if not columns:
            continue
        changed = [column for column, _ in columns]
        trials = np.tile(mean, (len(changed) + 1, 1))
        trials[np.arange(len(changed)), changed] = average[changed]
        logits = classifier.judge_windows(trials).logits[:, chosen]
        lead = logits[:, style] - np.delete(logits, style, axis=1).mean(axis=1)
        evidence = lead[-1] - lead[:-1]
        column, words = columns[evidence.argmax()]
        if evidence.max() > 0:
            found.append(
                Reason(_phrase(words, mean[column] > average[column]), float(evidence.max()))
            )
    return sorted(found, key=lambda reason: -reason.evidence)[:most]


def _phrase(words: str, is_high: bool) -> str:
    comparatives, subject = words.split(" ", 1) if "|" in words else ("more|less", words)
    high, low = comparatives.split("|")
    return f"{high if is_high else low} {subject}"
