"""The passages and rules of one score: by its habits and patterns, or by the paper's experts."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import islice, takewhile
from typing import Any, NamedTuple

import numpy as np

from stilema.attribution.committee import CommitteeClassifier
from stilema.attribution.reasons import rolling
from stilema.attribution.reasons.expert_findings import ExpertFindings
from stilema.attribution.reasons.habit_rules import HabitRules
from stilema.attribution.reasons.pattern_rules import PatternRules
from stilema.attribution.reasons.terms import ModalTerms, TonalTerms
from stilema.errors import InputError
from stilema.evidence import Evidence, Findings, Passage, Rule, shown_name
from stilema.experts.contexts import contexts_of
from stilema.experts.harmonet import HarmonetClassifier
from stilema.habits.survey import Survey
from stilema.habits.voicing import MODAL
from stilema.learn.calibration import softmax
from stilema.music.score import Score
from stilema.theory.harmony import Harmony, analyse

# For the likeliest style and the next: how many named habits, and how many rules in all.
RULES_BY_RANK = ((4, 6), (2, 3))
# With fewer rules than this for the likeliest style, its strongest tendencies make up the number.
LEAST_RULES = 4
MOST_OF_A_FAMILY = 2
# Viewpoints overlap, so a rule is passed over if it mostly marks the notes of an earlier one.
MOST_OVERLAP = 0.5
# The strongest stretches of any noise look like passages, so each is judged again by itself.
LEAST_PASSAGE_PROBABILITY = 0.75
_LEGENDS = (
    "Where one style leads the others most clearly, with its log-odds over the nearest rival. "
    f"Judged by itself, each passage gives its style {LEAST_PASSAGE_PROBABILITY:.0%} or more.",
    "Any named habits come first, then the patterns that the model weighs most. Each sets its "
    "style apart from the rival by more than chance, unless it says otherwise, and rates are those "
    "of the training music. A rhythm counts in any note values, and an interval between voices in "
    "any octave.",
)


class LabelledScore(NamedTuple):
    """`labels` (time in quarters, text) go under the bass, and `legend` says what they are."""

    harmony: Harmony
    labels: list[tuple[float, str]]
    legend: str


def find(
    _method: object,
    classifier: CommitteeClassifier | HarmonetClassifier,
    score: Score,
    chosen: np.ndarray,
    names: Sequence[str],
    *,
    by: str | None,
    theta: float,
) -> Findings:
    """`chosen` are the indices of the styles `names`. `by` may ask for the paper's method."""
    if by not in (None, "harmonet"):
        raise InputError(f"this model explains by its own method or by harmonet, not by {by!r}")
    harmony = analyse(score)
    contexts, survey = contexts_of(harmony), Survey(harmony)
    if isinstance(classifier, CommitteeClassifier):
        weighed = classifier.weigh(harmony)
        judgement, evidence = weighed.judgement, weighed.evidence.among(chosen)
    else:
        judgement = classifier.judge(contexts)
        evidence = classifier.evidence(harmony, contexts).among(chosen)
    experts = None
    if classifier.experts and not getattr(classifier, "verifies", False):
        experts = ExpertFindings(classifier.experts, harmony, contexts, chosen, names, theta)
    sections = rolling.sections(evidence.log_scores)
    change = rolling.strongest_change(evidence.log_scores) if len(sections) > 1 else None
    details: dict[str, Any] = {
        "key": str(harmony.key),
        "idiom": survey.idiom,
        "strongest_change": change and evidence.places.at(change),
        "experts": experts and experts.figures(),
        "sign_test": experts and experts.sign_test(),
    }
    # The paper's method speaks of functions, whatever the music.
    is_modal = survey.idiom == MODAL and isinstance(classifier, CommitteeClassifier) and not by
    terms = ModalTerms(survey) if is_modal else TonalTerms(harmony)
    tables, glossary = [experts.table()] if experts and not is_modal else [], terms.glossary()
    if isinstance(classifier, CommitteeClassifier) and not by:
        found, legends = _passages(evidence, names, terms), _LEGENDS
        passages = [p for p in found if _stands_alone(p, harmony, classifier, chosen)]
        ranking = np.argsort(-evidence.log_scores.sum(axis=0)).tolist()
        usage = classifier.usage
        # A model of one style knows how that style uses habits, but not how its background does.
        own = slice(1 if classifier.verifies else None)
        habits = HabitRules(survey, usage, chosen[own], names[own]) if usage else None
        usage = None if classifier.verifies else usage
        patterns = PatternRules(weighed, usage, harmony, chosen, names, modal=is_modal)
        rules = _rules(habits if usage else None, patterns, passages, ranking)
        if habits:
            tables.insert(0, habits.profile(ranking if usage else [0]))
            glossary |= habits.glossary()
    elif experts:
        passages, (rules, by_chance) = experts.passages(), experts.rules()
        legends = experts.legends(left_out=len(by_chance))
        details["rules_left_out"] = [rule.details for rule in by_chance]
        glossary = experts.glossary(passages, rules) | glossary
    else:
        raise InputError("harmonet needs a model of two or more styles; leave out --method")
    return Findings(
        list(names),
        judgement,
        evidence,
        LabelledScore(harmony, terms.labels(), terms.legend),
        sections,
        passages,
        rules,
        legends,
        tables,
        details,
        glossary,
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
    habits: HabitRules | None, patterns: PatternRules, passages: list[Passage], ranking: list[int]
) -> list[Rule]:
    """The strongest for the two leading styles, and one for any passage that is left without."""
    rules: list[Rule] = []

    def add(candidates: Iterable[Rule], count: int) -> None:
        wanted = len(rules) + count
        for rule in takewhile(lambda _: len(rules) < wanted, candidates):
            if _is_new(rule, rules):
                rules.append(rule)

    def rival(style: int) -> int:
        return next(other for other in ranking if other != style)

    for style, (named, in_all) in zip(ranking, RULES_BY_RANK, strict=False):
        wanted = len(rules) + in_all
        add(habits.rules(style, rival(style)) if habits else (), named)
        add(patterns.rules(style, rival(style)), wanted - len(rules))
    for passage in passages:
        if not any(rule.explains(passage) for rule in rules):
            style = passage.style
            named_rules = habits.rules(style, rival(style)) if habits else ()
            candidates = [*named_rules, *islice(patterns.rules(style, rival(style), passage), 5)]
            add((rule for rule in candidates if rule.explains(passage)), 1)
    leader = ranking[0]
    wanting = LEAST_RULES - sum(rule.style == leader for rule in rules)
    add(patterns.tendencies(leader, rival(leader)), wanting)
    return sorted(rules, key=lambda rule: (ranking.index(rule.style), "evidence" in rule.details))


def _is_new(rule: Rule, earlier: Sequence[Rule]) -> bool:
    families = Counter(other.details["family"] for other in earlier if other.style == rule.style)
    if families[rule.details["family"]] >= MOST_OF_A_FAMILY:
        return False
    own = np.unique(np.concatenate(rule.notes))
    for other in earlier:
        theirs = np.unique(np.concatenate(other.notes))
        if np.isin(own, theirs).sum() > MOST_OVERLAP * np.sqrt(len(own) * len(theirs)):
            return False
    return True
