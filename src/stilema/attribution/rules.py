"""The passages and rules of one score: by its patterns, or by the paper's experts."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from stilema.attribution import rolling
from stilema.attribution.committee import CommitteeClassifier, Example
from stilema.attribution.contexts import contexts_of
from stilema.attribution.expert_findings import ExpertFindings
from stilema.attribution.harmonet import HarmonetClassifier
from stilema.attribution.pattern_rules import pattern_rules
from stilema.attribution.patterns.bags import Bag
from stilema.attribution.patterns.viewpoints import Occurrences
from stilema.errors import InputError
from stilema.evidence import Findings
from stilema.music.score import Score
from stilema.theory.harmony import analyse

_LEGENDS = (
    "Where one style leads the others most clearly.",
    "The patterns of this piece that weigh most, with their rates in the training music.",
)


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
    contexts = contexts_of(harmony)
    experts = ExpertFindings(classifier.experts, harmony, contexts, chosen, names, theta)
    if isinstance(classifier, CommitteeClassifier):
        patterns = Occurrences.of(harmony, classifier.viewpoints)
        example = Example(Bag.of(patterns, len(score)), contexts)
        judgement = classifier.judge(example)
        evidence = classifier.evidence(harmony, patterns, example).among(chosen)
    else:
        judgement = classifier.judge(contexts)
        evidence = classifier.evidence(harmony, contexts).among(chosen)
    by_paper = bool(by) or isinstance(classifier, HarmonetClassifier)
    if isinstance(classifier, CommitteeClassifier) and not by:
        passages, legends = rolling.telling_passages(evidence.log_scores), _LEGENDS
        ranking = np.argsort(-evidence.log_scores.sum(axis=0) - evidence.unplaced).tolist()
        rules = pattern_rules(
            classifier, harmony, patterns, example.bag, chosen, names, passages, ranking
        )
    else:
        passages, rules, legends = experts.passages(), experts.rules(), experts.legends()
    sections = rolling.sections(evidence.log_scores)
    change = rolling.strongest_change(evidence.log_scores) if len(sections) > 1 else None
    details = {
        "key": str(harmony.key),
        "strongest_change": change and evidence.places.at(change),
        "experts": experts.figures(),
        "sign_test": experts.sign_test(),
    }
    described = [replace(p, **experts.expectations(p, of_all=by_paper)) for p in passages]
    return Findings(
        list(names),
        judgement,
        evidence,
        harmony,
        sections,
        described,
        rules,
        legends,
        [experts.table()],
        details,
    )
