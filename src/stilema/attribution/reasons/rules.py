"""The passages and rules of one score: by its habits and patterns, or by the paper's experts."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice, takewhile
from typing import Any, NamedTuple

import numpy as np

from stilema.attribution.committee import CommitteeClassifier
from stilema.attribution.reasons import rolling
from stilema.attribution.reasons.expert_findings import ExpertFindings
from stilema.attribution.reasons.habit_rules import HabitRules
from stilema.attribution.reasons.pattern_rules import PatternRules
from stilema.attribution.reasons.terms import ModalTerms, TonalTerms
from stilema.errors import InputError
from stilema.evidence import (
    EFFECT_LEGEND,
    Evidence,
    Findings,
    Inquiry,
    Passage,
    Rule,
    shown_name,
)
from stilema.experts.contexts import contexts_of
from stilema.experts.harmonet import HarmonetClassifier
from stilema.habits.survey import Survey
from stilema.habits.voicing import MODAL
from stilema.learn.calibration import softmax
from stilema.learn.contrasts import LEAST_SHOWN, MOST_OF_A_TOPIC
from stilema.learn.method import Judgement
from stilema.music.score import Score
from stilema.theory.harmony import Harmony, analyse

# For the likeliest style and the next: how many named habits, and how many rules in all.
RULES_BY_RANK = ((4, 6), (2, 3))
PASSAGE_CANDIDATES = 5
PROFILED_STYLES = 4
# Viewpoints overlap, so a rule is passed over if it mostly marks the notes of an earlier one.
MOST_OVERLAP = 0.5
# The strongest stretches of any noise look like passages, so each is judged again by itself.
LEAST_PASSAGE_PROBABILITY = 0.75
_LEGENDS = (
    "Where one style leads the others most clearly, with its log-odds over the nearest rival. "
    f"Judged by itself, each passage gives its style {LEAST_PASSAGE_PROBABILITY:.0%} or more.",
    "Any named habits come first, then the patterns that the model weighs most. Rates are those "
    "of the training music. A rhythm counts in any note values, and an interval between voices in "
    "any octave. " + EFFECT_LEGEND,
)


class LabelledScore(NamedTuple):
    """A score to engrave, with `labels` (quarters, text) under the bass, and their `legend`."""

    harmony: Harmony
    labels: list[tuple[float, str]]
    legend: str


def find(
    _method: object,
    classifier: CommitteeClassifier | HarmonetClassifier,
    score: Score,
    inquiry: Inquiry,
) -> Findings:
    chosen, names, by = inquiry.chosen, inquiry.names, inquiry.by
    if by not in (None, "harmonet"):
        raise InputError(f"this model explains by its own method or by harmonet, not by {by!r}")
    survey = Survey(harmony := analyse(score))
    experts: ExpertFindings | None
    if isinstance(classifier, HarmonetClassifier):
        judged = classifier.judge(contexts_of(harmony)), classifier.evidence(harmony)
        experts = ExpertFindings(classifier.experts, harmony, inquiry)
        return experts.completed(_outline(*judged, TonalTerms(survey), experts, inquiry))
    weighed, usage, is_alone = classifier.weigh(harmony), classifier.usage, classifier.verifies
    # The paper's method speaks of functions, whatever the music.
    is_modal = survey.idiom == MODAL and not by
    terms = ModalTerms(survey) if is_modal else TonalTerms(survey)
    experts = None if is_alone else ExpertFindings(classifier.experts, harmony, inquiry)
    findings = _outline(weighed.judgement, weighed.evidence, terms, experts, inquiry)
    if by and not experts:
        raise InputError("harmonet needs a model of two or more styles; leave out --method")
    if by and experts:
        return experts.completed(findings)
    found = _passages(findings.evidence, names, terms)
    passages = [p for p in found if _stands_alone(p, harmony, classifier, chosen)]
    ranking = np.argsort(-findings.evidence.log_scores.sum(axis=0)).tolist()
    # A model of one style knows how that style's works use habits, but not how others' do.
    patterns = PatternRules(weighed, None if is_alone else usage, inquiry, modal=is_modal)
    own = inquiry._replace(chosen=chosen[:1]) if is_alone else inquiry
    habits = usage and HabitRules(survey, usage, own)
    profile = habits.profile([0] if is_alone else ranking[:PROFILED_STYLES]) if habits else []
    sources = (habits, patterns) if habits and not is_alone else (patterns,)
    return replace(
        findings,
        passages=passages,
        rules=_rules(sources, passages, ranking),
        glossary=findings.glossary | {habit.name: habit.meaning for habit in profile},
        profile=profile,
    )


def _outline(
    judgement: Judgement,
    evidence: Evidence,
    terms: ModalTerms | TonalTerms,
    experts: ExpertFindings | None,
    inquiry: Inquiry,
) -> Findings:
    """All but the passages and the rules."""
    evidence, harmony = evidence.among(inquiry.chosen), terms.survey.voicing.harmony
    sections = rolling.sections(evidence.log_scores)
    change = rolling.strongest_change(evidence.log_scores) if len(sections) > 1 else None
    return Findings(
        list(inquiry.names),
        judgement,
        evidence,
        LabelledScore(harmony, terms.labels(), terms.legend),
        sections,
        passages=(),
        rules=(),
        legends=_LEGENDS,
        tables=[experts.table()] if experts and isinstance(terms, TonalTerms) else [],
        details={
            "key": str(harmony.key),
            "idiom": terms.survey.idiom,
            "strongest_change": change and evidence.places.at(change),
            "experts": experts and experts.figures(),
            "sign_test": experts and experts.sign_test(),
        },
        glossary=terms.glossary(),
        noun=inquiry.noun,
    )


def _passages(
    evidence: Evidence, names: Sequence[str], terms: ModalTerms | TonalTerms
) -> list[Passage]:
    passages = []
    for passage in rolling.telling_passages(evidence.log_scores):
        # Passages are found in smoothed evidence, so a short one may owe its lead to a neighbour.
        if (lead := evidence.lead(passage)) > 0:
            totals = evidence.log_scores[passage.first : passage.last + 1].sum(axis=0)
            over = f"{lead:.2g} over {shown_name(names[np.argsort(-totals)[1]])}"
            remarks, details = terms.described(passage)
            passages.append(replace(passage, remarks={"lead": over} | remarks, details=details))
    return passages


def _stands_alone(
    passage: Passage, harmony: Harmony, classifier: CommitteeClassifier, chosen: np.ndarray
) -> bool:
    try:
        alone = analyse(harmony.score.select(harmony.notes_in(passage.first, passage.last)))
        totals = classifier.weigh(alone).evidence.log_scores.sum(axis=0)
    except InputError:  # It has no pattern by itself.
        return False
    return softmax(totals[chosen])[passage.style] >= LEAST_PASSAGE_PROBABILITY


def _rules(
    sources: Sequence[HabitRules | PatternRules], passages: list[Passage], ranking: list[int]
) -> list[Rule]:
    """The strongest for the two leading styles, and one for any passage that is left without."""
    rules: list[Rule] = []

    def add(candidates: Iterable[Rule], count: int) -> None:
        wanted = len(rules) + count
        for rule in takewhile(lambda _: len(rules) < wanted, candidates):
            if _is_new(rule, rules):
                rules.append(rule)

    def found(style: int, **options: Any) -> list[Iterator[Rule]]:
        rival = next(other for other in ranking if other != style)
        return [source.rules(style, rival, **options) for source in sources]

    def count(style: int) -> int:
        return sum(rule.style == style for rule in rules)

    for style, (named, in_all) in zip(ranking, RULES_BY_RANK, strict=False):
        *habits, patterns = found(style, beyond_chance=True)
        add(chain(*habits), named)
        add(patterns, in_all - count(style))
    for passage in passages:
        if not any(rule.explains(passage) for rule in rules):
            each = found(passage.style, beyond_chance=True, within=passage)
            add(chain(*(islice(candidates, PASSAGE_CANDIDATES) for candidates in each)), 1)
    add(chain(*found(ranking[0], beyond_chance=False)), LEAST_SHOWN - count(ranking[0]))

    def place(rule: Rule) -> tuple[int, bool, bool]:
        is_pattern = "evidence" in rule.details
        return ranking.index(rule.style), not rule.details["beyond_chance"], is_pattern

    return sorted(rules, key=place)


def _is_new(rule: Rule, earlier: Sequence[Rule]) -> bool:
    families = Counter(other.details["family"] for other in earlier if other.style == rule.style)
    if families[rule.details["family"]] >= MOST_OF_A_TOPIC:
        return False
    own = np.unique(np.concatenate(rule.notes))
    for other in earlier:
        theirs = np.unique(np.concatenate(other.notes))
        if np.isin(own, theirs).sum() > MOST_OVERLAP * np.sqrt(len(own) * len(theirs)):
            return False
    return True
