"""The patterns that carry most of a piece's evidence, as rules."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from stilema.attribution.committee import CommitteeClassifier
from stilema.attribution.patterns.bags import Bag
from stilema.attribution.patterns.viewpoints import Occurrences, viewpoint_of
from stilema.attribution.patterns.words import pattern_name, pattern_words
from stilema.evidence import Passage, Rule
from stilema.theory.harmony import Harmony

RULES_BY_RANK = (5, 3)
# A rule must be a habit of its style: this much commoner there than in the rival style.
LEAST_RATIO = 2.0
# Viewpoints overlap, so a pattern is passed over if it mostly marks the notes of an earlier rule.
MOST_OVERLAP = 0.6
CANDIDATES = 40


def pattern_rules(
    classifier: CommitteeClassifier,
    harmony: Harmony,
    found: Occurrences,
    bag: Bag,
    chosen: np.ndarray,
    names: Sequence[str],
    passages: Sequence[Passage],
    ranking: list[int],
) -> list[Rule]:
    """The strongest patterns for the two leading styles, and one for any passage without."""
    viewpoints = classifier.viewpoints
    evidence = classifier.pattern_evidence(bag)[:, chosen]
    columns = classifier.learners.columns_of(bag.keys)
    rates = classifier.learners.rates[columns][:, chosen].astype(float) * (columns >= 0)[:, None]
    beat = harmony.beats.index_at(harmony.score.onset_quarters)
    rules: list[Rule] = []

    def add(style: int, share: np.ndarray | float, count: int) -> None:
        rival = next(other for other in ranking if other != style)
        lead = evidence[:, style] - evidence[:, rival]
        strength = lead * share * (rates[:, style] > LEAST_RATIO * rates[:, rival])
        wanted = len(rules) + count
        for row in np.argsort(-strength)[:CANDIDATES]:
            if len(rules) == wanted or strength[row] <= 0:
                return
            key, viewpoint = int(bag.keys[row]), viewpoints[viewpoint_of(bag.keys[row])]
            hits = np.flatnonzero(found.key == key)
            hits = hits[np.argsort(found.note[hits], kind="stable")]
            places = [found.notes_of(hit) for hit in hits.tolist()]
            if any(_overlap(places, rule.notes) > MOST_OVERLAP for rule in rules):
                continue
            sentence = (
                f"{pattern_words(key, viewpoints)}. In 1,000 notes, {names[style]} has this "
                f"{rate_words(rates[row, style])}; {names[rival]}, {rate_words(rates[row, rival])}."
            )
            details = {
                "rule": pattern_name(key, viewpoints),
                "per_1000_notes": dict(zip(names, rates[row].tolist(), strict=True)),
                "family": viewpoint.family,
                "evidence": float(lead[row]),
            }
            beats = beat[found.note[hits]].tolist()
            rules.append(Rule(style, sentence, beats, places, {"about": viewpoint.family}, details))

    for style, count in zip(ranking, RULES_BY_RANK, strict=False):
        add(style, 1.0, count)
    for passage in passages:
        if not any(rule.explains(passage) for rule in rules):
            inside = (beat[found.note] >= passage.first) & (beat[found.note] <= passage.last)
            here = np.bincount(np.searchsorted(bag.keys, found.key[inside]), None, len(bag.keys))
            add(passage.style, here / bag.counts, 1)
    return sorted(rules, key=lambda rule: (ranking.index(rule.style), -rule.details["evidence"]))


def rate_words(rate: float) -> str:
    return f"{rate:.{0 if rate >= 10 else 1 if rate >= 0.5 else 2}f} times" if rate else "never"


def _overlap(places: list[np.ndarray], others: Sequence[np.ndarray]) -> float:
    own, other = np.unique(np.concatenate(places)), np.unique(np.concatenate(others))
    return len(np.intersect1d(own, other, assume_unique=True)) / max(len(own), len(other))
