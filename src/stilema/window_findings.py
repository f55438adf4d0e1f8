"""Where in a take each style shows, and which features speak for it there."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np

from stilema.errors import InputError
from stilema.evidence import Evidence, Findings, Passage, Rule, TimePlaces
from stilema.learn.calibration import softmax
from stilema.learn.method import Judgement
from stilema.learn.paths import best_path
from stilema.learn.verdict import verdict_of
from stilema.learn.windows.classifier import FAMILIAR_SHARE, WindowClassifier, WindowJudgements
from stilema.learn.windows.method import WindowMethod
from stilema.learn.windows.training_set import Example
from stilema.results import clock, probability

# Columns that speak of one thing, each with a phrase to follow "more" or "less" or to begin as
# "longer|shorter". A passage is given at most one reason from each topic.
Topic = Sequence[tuple[int, str]]

# What a change of style costs, in log-odds per window that shares a note.
CHANGE_COST = 0.8
REASONS_PER_PASSAGE = 4
DESCRIBED_PASSAGES = 100
RULES = 10
_LEGENDS = (
    "Listed are the features that count most, each alone, against the average of these styles; "
    f"the model weighs many more. At most the {DESCRIBED_PASSAGES} longest passages are described.",
    "The features that speak longest for a style, over the whole take.",
)


def window_findings(
    method: WindowMethod,
    classifier: WindowClassifier,
    example: Example,
    chosen: np.ndarray,
    names: Sequence[str],
    *,
    by: str | None,
    picture: Any,
    topics: Sequence[Topic],
) -> Findings:
    """`chosen` are the indices of the styles `names`, and `picture` is that of `Findings`."""
    if by:
        raise InputError(f"this model explains by its own method, not by {by!r}")
    judgement = classifier.judge(example)
    windows = judgement.details["windows"]
    places = TimePlaces.of_windows(example.start_seconds, method.window_seconds)
    evidence = Evidence(places, *classifier.contributions(windows)).among(chosen)
    passages = list(_passages(method, classifier, windows, chosen, names, places))

    def seconds(passage: Passage) -> float:
        return places.end_seconds[passage.last] - places.start_seconds[passage.first]

    shown_in = defaultdict(list)
    for row in np.argsort([-seconds(p) for p in passages], kind="stable")[:DESCRIBED_PASSAGES]:
        passage = passages[row]
        if passage.verdict != "unlike_any":
            features = example.features[passage.first : passage.last + 1]
            found = _reasons(classifier, features, passage.style, chosen, topics)
            listed = [{"feature": words, "evidence": weight} for words, weight in found.items()]
            passages[row] = replace(
                passage,
                remarks=passage.remarks | {"it has": "; ".join(found)},
                details=passage.details | {"features": listed},
            )
            for words in found:
                shown_in[passage.style, words].append(passage)
    rules = []
    for (style, words), shown in shown_in.items():
        total = sum(round(seconds(passage)) for passage in shown)
        details = {"feature": words, "seconds": total}
        firsts = sorted(passage.first for passage in shown)
        rules.append(Rule(style, words, firsts, (), {"time": clock(total)}, details))
    rules.sort(key=lambda rule: -rule.details["seconds"])
    return Findings(
        list(names), judgement, evidence, picture, passages, passages, rules[:RULES], _LEGENDS
    )


def _passages(
    method: WindowMethod,
    classifier: WindowClassifier,
    windows: WindowJudgements,
    chosen: np.ndarray,
    names: Sequence[str],
    places: TimePlaces,
) -> Iterator[Passage]:
    """Split at silences and where the best path through the windows changes style."""
    logits, familiar = windows.logits[:, chosen], windows.familiar[:, chosen]
    path = best_path(logits, CHANGE_COST * method.overlap)
    silent = places.start_seconds[1:] > places.end_seconds[:-1]
    breaks = np.flatnonzero((path[1:] != path[:-1]) | silent) + 1
    for first, stop in pairwise([0, *breaks.tolist(), len(path)]):
        probabilities = softmax(logits[first:stop].mean(axis=0))
        judgement = Judgement(probabilities, familiar[first:stop].mean(axis=0) >= FAMILIAR_SHARE)
        verdict = verdict_of(judgement, threshold=classifier.window_threshold)
        style, chance = int(probabilities.argmax()), float(probabilities.max())
        details = {"likeliest": names[style], "verdict": verdict, "probability": chance}
        remarks = {"probability": probability(chance)}
        yield Passage(style, first, stop - 1, verdict, remarks, details | {"features": []})


def _reasons(
    classifier: WindowClassifier,
    features: np.ndarray,
    style: int,
    chosen: np.ndarray,
    topics: Sequence[Topic],
) -> dict[str, float]:
    """The strongest feature of each topic that is off the average the way `chosen[style]` is.

    Each comes with the log-odds that the style would lose if that feature alone were average.
    """
    mean = features.mean(axis=0)
    average = classifier.style_means[chosen].mean(axis=0)
    typical = (mean - average) * (classifier.style_means[chosen[style]] - average) > 0
    found = {}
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
            found[phrase(words, mean[column] > average[column])] = float(evidence.max())
    return dict(sorted(found.items(), key=lambda reason: -reason[1])[:REASONS_PER_PASSAGE])


def phrase(words: str, is_high: bool) -> str:
    """A column's words, said of a high or of a low value."""
    comparatives, subject = words.split(" ", 1) if "|" in words else ("more|less", words)
    high, low = comparatives.split("|")
    return f"{high if is_high else low} {subject}"
