"""All that a model finds in one score, among some of its styles."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from math import comb
from typing import Any

import numpy as np

from stilema.attribution import rolling, transitions
from stilema.attribution.committee import CommitteeClassifier, Example
from stilema.attribution.contexts import HARMONIES, MELODY, Contexts, contexts_of
from stilema.attribution.evidence import Evidence, Passage, Rule
from stilema.attribution.experts import Experts, Hearing
from stilema.attribution.harmonet import HarmonetClassifier
from stilema.attribution.patterns.bags import Bag
from stilema.attribution.patterns.pattern_rules import pattern_rules
from stilema.attribution.patterns.viewpoints import Occurrences
from stilema.attribution.rule_search import HarmonicRule, find_rules
from stilema.attribution.rule_words import rule_notation, rule_sentence
from stilema.learn.method import Judgement
from stilema.music.score import TOLERANCE_QUARTERS
from stilema.theory.functions import class_name
from stilema.theory.harmony import Harmony

# Each rule costs dozens of retrainings, so a long work has only its clearest transitions searched.
MOST_SEARCHED = 60


@dataclass(frozen=True, eq=False)
class Findings:
    """Styles are counted within `styles`; `chosen` gives their indices in the model.

    `by_paper` says whether passages and rules are the paper's, or those of the patterns.
    `judgement` alone is among all the model's styles.
    """

    harmony: Harmony
    styles: list[str]
    chosen: np.ndarray
    by_paper: bool
    theta: float
    judgement: Judgement
    evidence: Evidence
    contexts: Contexts
    hearing: Hearing
    passages: Sequence[Passage] = ()
    rules: Sequence[Rule] = ()

    @cached_property
    def sections(self) -> list[Passage]:
        return rolling.sections(self.evidence.by_beat)

    @property
    def strongest_change(self) -> dict[str, Any] | None:
        """Where a second hand most likely takes over, if the lead changes at all."""
        changes = len(self.sections) > 1
        return self.place(rolling.strongest_change(self.evidence.by_beat)) if changes else None

    @cached_property
    def dependent(self) -> np.ndarray:
        return transitions.dependent_styles(self.hearing.correct)

    @cached_property
    def typical(self) -> np.ndarray:
        return transitions.typical_styles(
            self.hearing.expectation, self.hearing.correct, self.theta
        )

    def experts(self) -> dict[str, dict[str, Any]]:
        """Each harmonic expert's figures for the piece."""
        return {
            name: {
                "classification_rate": float(self.hearing.correct[:, style].mean()),
                "log_likelihood": float(self.hearing.log_likelihood[:, style].sum()),
                "dependent_transitions": int((self.dependent == style).sum()),
                "typical_transitions": int((self.typical == style).sum()),
            }
            for style, name in enumerate(self.styles)
        }

    def sign_test(self) -> dict[str, Any]:
        """Could the gap between the two best classification rates be chance? Two-sided."""
        one, other = np.argsort(-self.hearing.correct.sum(axis=0), kind="stable")[:2]
        first, second = self.hearing.correct[:, one], self.hearing.correct[:, other]
        wins, losses = int((first & ~second).sum()), int((second & ~first).sum())
        tail = sum(comb(wins + losses, count) for count in range(losses + 1))
        return {
            "styles": [self.styles[one], self.styles[other]],
            "beats": [wins, losses],
            "p_value": min(2 * tail / 2 ** (wins + losses), 1.0),
        }

    def place(self, beat: int) -> dict[str, Any]:
        bar, within = self.harmony.score.bars.locate(self.harmony.beats.onset_quarters[[beat]])
        return {"bar": int(bar[0]), "beat": float(within[0])}

    def span(self, passage: Passage) -> dict[str, Any]:
        """A passage's style and place, and its lead over the best rival as a log-ratio."""
        evidence = self.evidence.by_beat[passage.first : passage.last + 1].sum(axis=0)
        return {
            "style": self.styles[passage.style],
            **{f"start_{name}": value for name, value in self.place(passage.first).items()},
            **{f"end_{name}": value for name, value in self.place(passage.last).items()},
            "evidence": float(evidence[passage.style] - np.delete(evidence, passage.style).max()),
        }

    def passage_record(self, passage: Passage) -> dict[str, Any]:
        beat, minor = self.contexts.beat, self.contexts.minor
        rows = np.flatnonzero((beat >= passage.first) & (beat <= passage.last))

        def names(classes: np.ndarray) -> list[str]:
            return [class_name(harmony, minor=minor) for harmony in classes[rows].tolist()]

        return self.span(passage) | {
            "functions": names(self.contexts.outputs[:, 0]),
            "expected": dict(zip(self.styles, map(names, self.hearing.favourite.T), strict=True)),
            "rules": [index for index, rule in enumerate(self.rules) if rule.explains(passage)],
        }

    def rule_record(self, rule: Rule) -> dict[str, Any]:
        figures = dict(zip(self.styles, rule.figures.tolist(), strict=True))
        return {
            "style": self.styles[rule.style],
            "rule": rule.notation,
            "sentence": rule.sentence,
            "probabilities" if self.by_paper else "per_1000_notes": figures,
            "places": [self.place(beat) for beat in dict.fromkeys(rule.beats)],
        } | rule.details

    def notes_in(self, first: int, last: int) -> np.ndarray:
        """The rows of the notes that sound during these beats."""
        score, beats = self.harmony.score, self.harmony.beats
        start = beats.onset_quarters[first] + TOLERANCE_QUARTERS
        stop = beats.onset_quarters[last] + beats.length_quarters[last] - TOLERANCE_QUARTERS
        return np.flatnonzero((score.onset_quarters < stop) & (score.release_quarters > start))


def find(
    classifier: CommitteeClassifier | HarmonetClassifier,
    harmony: Harmony,
    chosen: np.ndarray,
    styles: Sequence[str],
    *,
    by_paper: bool,
    theta: float,
) -> Findings:
    contexts, names = contexts_of(harmony), [styles[index] for index in chosen]
    hearing = Hearing(*(column[:, chosen] for column in classifier.experts.hear(contexts)))
    if isinstance(classifier, CommitteeClassifier):
        patterns = Occurrences.of(harmony, classifier.viewpoints)
        example = Example(Bag.of(patterns, len(harmony.score)), contexts)
        judgement = classifier.judge(example)
        evidence = classifier.evidence(harmony, patterns, example).among(chosen)
    else:
        judgement = classifier.judge(contexts)
        evidence = classifier.evidence(harmony, contexts).among(chosen)
    found = Findings(harmony, names, chosen, True, theta, judgement, evidence, contexts, hearing)
    if by_paper or isinstance(classifier, HarmonetClassifier):
        return _by_paper(found, classifier.experts)
    passages = rolling.telling_passages(evidence.by_beat)
    ranking = np.argsort(-evidence.by_beat.sum(axis=0) - evidence.unplaced).tolist()
    rules = pattern_rules(
        classifier, harmony, patterns, example.bag, chosen, names, passages, ranking
    )
    return replace(found, by_paper=False, passages=passages, rules=rules)


def _by_paper(found: Findings, experts: Experts) -> Findings:
    contexts = found.contexts
    lead = np.ptp(found.hearing.expectation, axis=1) * (found.dependent >= 0)
    searched = found.dependent.copy()
    searched[np.argsort(-lead, kind="stable")[MOST_SEARCHED:]] = transitions.NO_STYLE
    tallies = [experts.tallies[style][contexts.minor] for style in found.chosen]
    return replace(
        found,
        passages=transitions.typical_passages(contexts.beat, found.dependent, found.typical),
        rules=[_placed(rule, found) for rule in find_rules(tallies, contexts, searched)],
    )


def _placed(rule: HarmonicRule, found: Findings) -> Rule:
    """A harmonic rule in words, with the notes from its condition's first beat to its last."""
    beat, minor = found.contexts.beat, found.contexts.minor
    offsets = [0]
    offsets += [feature - 1 for feature in rule.condition if feature < MELODY.stop]
    offsets += [f - HARMONIES.stop for f in rule.condition if MELODY.stop <= f < HARMONIES.stop]
    reach = np.array([min(offsets), max(offsets)])
    places = [found.notes_in(*beat.take(row + reach, mode="clip")) for row in rule.transitions]
    details = {
        "j_measure": rule.j_measure,
        "rejected": rule.rejected,
        "condition_counts": dict(zip(found.styles, rule.occurrences.tolist(), strict=True)),
    }
    return Rule(
        rule.style,
        rule_notation(rule, minor=minor),
        rule_sentence(rule, found.styles, minor=minor),
        rule.probabilities,
        beat[rule.transitions].tolist(),
        places,
        details,
    )
