"""Where in a take each style shows, and which features speak for it there."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np

from stilema.errors import InputError
from stilema.evidence import EFFECT_LEGEND, Evidence, Findings, Inquiry, Passage, Rule, TimePlaces
from stilema.learn.calibration import softmax
from stilema.results import clock, probability
from stilema.windows.classifier import WindowClassifier
from stilema.windows.contrasts import with_effects
from stilema.windows.families import Topic, phrase
from stilema.windows.follower import Follower, Tracked
from stilema.windows.method import WindowMethod
from stilema.windows.tracker import USUAL_THRESHOLD

TRACKED_HOP_SECONDS = 0.5
REASONS_PER_PASSAGE = 4
DESCRIBED_PASSAGES = 100
RULES = 10
_LEGENDS = (
    "Listed are the features that count most, each alone, against the average of these styles; "
    f"the model weighs many more. At most the {DESCRIBED_PASSAGES} longest passages are described.",
    "The features that speak longest for a style, over the whole take. " + EFFECT_LEGEND,
)


def find(method: WindowMethod, follower: Follower, music: Any, inquiry: Inquiry) -> Findings:
    chosen, names, by = inquiry.chosen, inquiry.names, inquiry.by
    if by:
        raise InputError(f"this model explains by its own method, not by {by!r}")
    example, classifier = method.prepare(music), follower.windows.classifier
    topics, picture = method.topics(example), method.picture(example)
    moments = follower.moments_of(example, TRACKED_HOP_SECONDS)
    judgement = follower.judge(example, moments)
    windows = judgement.details["windows"]
    places = TimePlaces.of_windows(example.start_seconds, method.window_seconds)
    contributions = classifier.contributions(windows)
    evidence = Evidence(places, contributions).among(chosen)
    shares, foreign = _by_place(follower.track(moments, chosen), places)
    # Moments show where a style changes, but windows judge it better, and give the verdict.
    least_windows = min(method.window_seconds / method.hop_seconds, len(shares))
    for rows in _stretches(shares, foreign, places):
        judged = softmax(contributions[rows, chosen].mean(axis=0) * len(shares))
        overrules = judged.max() >= method.sure_threshold and len(shares[rows]) >= least_windows
        if overrules and judged.argmax() != shares[rows.start].argmax():
            shares[rows] = judged
    judgement = replace(judgement, details=judgement.details | {"tracked": shares})
    passages = list(_passages(shares, foreign, names, places, at_chance=follower.trial.at_chance))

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
    rules = with_effects(rules[:RULES], follower, names, topics)
    return Findings(list(names), judgement, evidence, picture, passages, passages, rules, _LEGENDS)


def _by_place(tracked: Tracked, places: TimePlaces) -> tuple[np.ndarray, np.ndarray]:
    """What the tracker believes at each place: the styles' shares, and the chance of none."""
    middles, beliefs = tracked.time_seconds, np.c_[tracked.probabilities, tracked.foreign]
    first = middles.searchsorted(places.start_seconds).clip(max=len(middles) - 1)
    stop = np.maximum(middles.searchsorted(places.end_seconds), first + 1)
    running = np.cumsum(np.r_[0 * beliefs[:1], beliefs], axis=0)
    means = (running[stop] - running[first]) / (stop - first)[:, None]
    return means[:, :-1], means[:, -1]


def _stretches(shares: np.ndarray, foreign: np.ndarray, places: TimePlaces) -> list[slice]:
    """Split at silences, and where the tracker changes its mind."""
    path = np.where(foreign > 0.5, -1, shares.argmax(axis=1))
    silent = places.start_seconds[1:] > places.end_seconds[:-1]
    breaks = np.flatnonzero((path[1:] != path[:-1]) | silent) + 1
    return [slice(*ends) for ends in pairwise([0, *breaks.tolist(), len(path)])]


def _passages(
    shares: np.ndarray,
    foreign: np.ndarray,
    names: Sequence[str],
    places: TimePlaces,
    *,
    at_chance: bool,
) -> Iterator[Passage]:
    for rows in _stretches(shares, foreign, places):
        probabilities = shares[rows].mean(axis=0)
        style, chance = int(probabilities.argmax()), float(probabilities.max())
        verdict = "unsure"
        if foreign[rows.start] > 0.5:
            verdict = "unlike_any"
        elif chance * (1 - foreign[rows].mean()) >= USUAL_THRESHOLD and not at_chance:
            verdict = "sure"
        details = {"likeliest": names[style], "verdict": verdict, "probability": chance}
        remarks = {"probability": probability(chance)}
        yield Passage(
            style, rows.start, rows.stop - 1, verdict, remarks, details | {"features": []}
        )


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
