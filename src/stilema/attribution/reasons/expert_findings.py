"""What the harmonic experts find in one score: Tables 1 to 3 of Hörnel and Olbrich."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from stilema.attribution.reasons.terms import listed
from stilema.evidence import Findings, Inquiry, Passage, Rule, shown_name
from stilema.experts import transitions
from stilema.experts.contexts import HARMONIES, MELODY, contexts_of
from stilema.experts.networks import Experts, Predictions
from stilema.experts.rule_search import HarmonicRule, find_rules
from stilema.experts.rule_words import rival_of, rule_notation, rule_sentence
from stilema.learn.significance import SIGNIFICANT, fisher_test, sign_test
from stilema.patterns.rates import LEAST_QUOTED
from stilema.results import Table, percent
from stilema.theory.functions import CLASSES, chord_words, class_chord, class_name
from stilema.theory.harmony import Harmony

# Each rule costs dozens of retrainings, so a long work has only its clearest transitions searched.
MOST_SEARCHED = 60
_SIGNS = {
    "s(t)": "the melody's degree on the beat t; t-1 is the beat before, and t+1 the next",
    "H(t)": "the harmonic function on the beat t",
    "phr, str": "the place in the phrase, and whether the beat is stressed",
    "P(y|x)": "how likely a style's network finds the harmony y in the context x",
    "J": "the J-measure: how much the rule tells, in bits",
}


class ExpertFindings:
    """The harmonic experts' predictions for one score, and what follows from them."""

    def __init__(self, experts: Experts, harmony: Harmony, inquiry: Inquiry) -> None:
        chosen, self._styles, self._theta = inquiry.chosen, inquiry.names, inquiry.theta
        self._harmony, self._contexts = harmony, (contexts := contexts_of(harmony))
        self._tallies = [experts.tallies[style][contexts.minor] for style in chosen]
        self._predicted = Predictions(*(column[:, chosen] for column in experts.predict(contexts)))
        expectation, _, correct, _ = self._predicted
        self._dependent = transitions.dependent_styles(correct)
        self._typical = transitions.typical_styles(expectation, correct, self._theta)

    def figures(self) -> dict[str, dict[str, Any]]:
        return {
            name: {
                "classification_rate": float(self._predicted.correct[:, style].mean()),
                "log_likelihood": float(self._predicted.log_likelihood[:, style].sum()),
                "dependent_transitions": int((self._dependent == style).sum()),
                "typical_transitions": int((self._typical == style).sum()),
            }
            for style, name in enumerate(self._styles)
        }

    def sign_test(self) -> dict[str, Any]:
        """Could the gap between the two best classification rates be chance?"""
        correct = self._predicted.correct
        one, other = np.argsort(-correct.sum(axis=0), kind="stable")[:2]
        first, second = correct[:, one], correct[:, other]
        beats = [int((first & ~second).sum()), int((second & ~first).sum())]
        styles = [self._styles[one], self._styles[other]]
        return {"styles": styles, "beats": beats, "p_value": sign_test(*beats)}

    def table(self) -> Table:
        rows = []
        for style, figures in self.figures().items():
            rate, log_likelihood, *counts = figures.values()
            rows.append((shown_name(style), percent(rate), f"{log_likelihood:.1f}", *counts))
        columns = ("expert", "classification rate", "log-likelihood", "dependent", "typical")
        note = (
            "One network per style predicts each beat's function (Hörnel and Olbrich, 1999). A "
            "transition is dependent when one expert alone is right, and typical when it also "
            f"leads by θ = {self._theta:g}. {sign_test_words(self.sign_test())}"
        )
        return Table("By harmony alone", columns, rows, note)

    def completed(self, findings: Findings) -> Findings:
        """With the paper's passages and rules."""
        runs = transitions.typical_passages(self._contexts.beat, self._dependent, self._typical)
        passages = list(map(self._with_expectations, runs))
        rules, left_out = self.rules()
        legends = (
            "Runs of harmonies that one expert alone predicts, at least once with a lead of "
            f"θ = {self._theta:g}.",
            "Each is the least context x in which one style alone predicts a harmony y of this "
            f"{findings.noun}, ranked by the J-measure. Left out: {len(left_out)} that chance "
            "explains, or that repeat another.",
        )
        return replace(
            findings,
            passages=passages,
            rules=rules,
            legends=legends,
            details=findings.details | {"rules_left_out": [rule.details for rule in left_out]},
            glossary=self.glossary(passages, rules) | findings.glossary,
        )

    def glossary(self, passages: Sequence[Passage], rules: Sequence[Rule]) -> dict[str, str]:
        """The signs of the rules, and the functions that they or the experts name."""
        remarks = [each.remarks for each in passages] + [each.remarks for each in rules]
        texts = [text for each in remarks for text in each.values()]
        used, minor = set(re.split(r"[\s,=]+", " ".join(texts))), self._contexts.minor
        functions = {
            name: chord_words(*class_chord(harmony), minor=minor)
            for harmony in range(CLASSES)
            if (name := class_name(harmony, minor=minor)) in used
        }
        return _SIGNS | functions

    def _with_expectations(self, passage: Passage) -> Passage:
        beat, minor = self._contexts.beat, self._contexts.minor
        rows = np.flatnonzero((beat >= passage.first) & (beat <= passage.last))

        def names(classes: np.ndarray) -> list[str]:
            return [class_name(harmony, minor=minor) for harmony in classes[rows].tolist()]

        written = names(self._contexts.outputs[:, 0])
        expected = dict(zip(self._styles, map(names, self._predicted.favourite.T), strict=True))
        remarks = {f"{shown_name(style)} expects": listed(f) for style, f in expected.items()}
        details = {"functions": written, "expected": expected}
        return replace(passage, remarks={"written": listed(written)} | remarks, details=details)

    def rules(self) -> tuple[list[Rule], list[Rule]]:
        """Those to show, which end with one rejected rule as Table 3 does; and those left out."""
        lead = np.ptp(self._predicted.expectation, axis=1) * (self._dependent >= 0)
        searched = self._dependent.copy()
        searched[np.argsort(-lead, kind="stable")[MOST_SEARCHED:]] = transitions.NO_STYLE
        found = find_rules(self._tallies, self._contexts, searched)
        kept: list[HarmonicRule] = []
        for rule in found:
            if self._p_value(rule) < SIGNIFICANT and not any(_narrows(rule, k) for k in kept):
                kept.append(rule)
        kept += sorted((r for r in found if r.rejected), key=lambda r: len(r.condition))[:1]
        return list(map(self._placed, kept)), [self._placed(r) for r in found if r not in kept]

    def _counts(self, rule: HarmonicRule) -> np.ndarray:
        """How often each style wrote the rule's harmony under its condition."""
        return np.array([tally.total(rule.condition, rule.harmony) for tally in self._tallies])

    def _p_value(self, rule: HarmonicRule) -> float:
        """Fisher's test that the rule's style does it more often than its nearest rival."""
        counts = self._counts(rule)
        sides = [rule.style, rival_of(rule, counts)]
        return fisher_test(counts[sides], rule.occurrences[sides])

    def _placed(self, rule: HarmonicRule) -> Rule:
        """A harmonic rule in words, with the notes from its condition's first beat to its last."""
        beat, minor = self._contexts.beat, self._contexts.minor
        offsets = [0]
        offsets += [feature - 1 for feature in rule.condition if feature < MELODY.stop]
        offsets += [f - HARMONIES.stop for f in rule.condition if MELODY.stop <= f < HARMONIES.stop]
        reach = np.array([min(offsets), max(offsets)])
        spans = (beat.take(row + reach, mode="clip") for row in rule.transitions)
        chances = dict(zip(self._styles, rule.probabilities.tolist(), strict=True))
        counts = dict(zip(self._styles, rule.occurrences.tolist(), strict=True))
        notation = rule_notation(rule, minor=minor)
        remarks = {
            "x → y": notation,
            "P(y|x)": "\n".join(
                f"{shown_name(style)} {chance:.2f}"
                if counts[style] >= LEAST_QUOTED
                else f"{shown_name(style)} {'once' if counts[style] else 'never'} met x"
                for style, chance in chances.items()
            ),
            "J": "0, rejected: a style never met x" if rule.rejected else f"{rule.j_measure:.4f}",
        }
        details = {
            "rule": notation,
            "probabilities": chances,
            "j_measure": rule.j_measure,
            "rejected": rule.rejected,
            "condition_counts": counts,
        }
        return Rule(
            rule.style,
            rule_sentence(rule, self._counts(rule), self._styles, minor=minor),
            beat[rule.transitions].tolist(),
            [self._harmony.notes_in(*span) for span in spans],
            remarks,
            details,
        )


def _narrows(rule: HarmonicRule, earlier: HarmonicRule) -> bool:
    same = (rule.style, rule.harmony) == (earlier.style, earlier.harmony)
    return same and rule.condition.items() >= earlier.condition.items()


def sign_test_words(test: dict[str, Any]) -> str:
    (one, other), (wins, losses) = map(shown_name, test["styles"]), test["beats"]
    chance = "could well be chance" if test["p_value"] > SIGNIFICANT else "is unlikely to be chance"
    return (
        f"{one} alone of the two predicts {wins} harmonies and {other} alone {losses}; that gap "
        f"{chance} (sign test, p = {test['p_value']:.2g})."
    )
