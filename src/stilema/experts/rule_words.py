"""A harmonic rule in the paper's notation, and as a sentence."""

from collections.abc import Sequence

import numpy as np

from stilema.evidence import shown_name
from stilema.experts.contexts import (
    FEATURES,
    HARMONIES,
    MELODY,
    NO_HARMONY,
    NO_NOTE,
    PHRASE,
    PHRASE_POSITIONS,
    STRESS,
)
from stilema.experts.rule_search import HarmonicRule
from stilema.patterns.rates import LEAST_QUOTED
from stilema.results import counted
from stilema.theory.functions import class_name, class_words, degree_name, degree_words

_PHRASE_WORDS = (
    "a phrase begins",
    "a phrase is at its second beat",
    "a phrase is at its third beat",
    "a phrase is in mid-course",
    "the phrase ends three beats later",
    "the phrase ends two beats later",
    "the phrase ends on the next beat",
    "the phrase ends",
    "a phrase's last note is held",
    "the piece ends",
)
_NOTE_WORDS = (
    ("the melody comes from {}", "no melody note came before"),
    ("the melody is on {}", "the melody rests"),
    ("the melody goes on to {}", "no melody note follows"),
)
_CHORD_TIMES = ("three beats earlier", "two beats earlier", "a beat earlier")


def rule_notation(rule: HarmonicRule, *, minor: bool) -> str:
    """Such as ``s(t-1)=IV, s(t)=III, H(t-1)=Sp → H(t)=TP``."""
    terms = [f"{FEATURES[f]}={_value(f, value, minor)}" for f, value in rule.condition.items()]
    return f"{', '.join(terms)} → H(t)={class_name(rule.harmony, minor=minor)}"


def rival_of(rule: HarmonicRule, counts: np.ndarray) -> int:
    """The other style that most often does the same, of those that had the chance."""
    met = rule.occurrences
    others = set(range(len(met))) - {rule.style}
    return max(others, key=lambda s: (met[s] >= LEAST_QUOTED, counts[s] / max(met[s], 1)))


def rule_sentence(
    rule: HarmonicRule, counts: np.ndarray, styles: Sequence[str], *, minor: bool
) -> str:
    """`counts` counts how often each style wrote the rule's harmony under its condition."""
    melody = [_clause(f, v, minor) for f, v in rule.condition.items() if f < MELODY.stop]
    # The melody is named once, for all that it does.
    clauses = melody[:1] + [clause.removeprefix("the melody ") for clause in melody[1:]]
    clauses = [_listed(clauses)] if clauses else []
    clauses += [_clause(f, v, minor) for f, v in rule.condition.items() if f >= MELODY.stop]
    chord = class_words(rule.harmony, minor=minor)

    def habit(style: int, verb: str) -> str:
        name, met, count = shown_name(styles[style]), rule.occurrences[style], counts[style]
        if not met:
            return f"{name} never has that context"
        if count < LEAST_QUOTED:
            return f"{name} {verb} in {'one' if count else 'none'} of {counted(met, 'case')}"
        return f"{name} {verb} in {count:,} of {met:,} cases ({count / met:.0%})"

    own = habit(rule.style, f"writes {chord}")
    if not rule.occurrences[rule.style]:
        own += f", but its expert expects {chord}"
    return f"When {_listed(clauses)}, {own}; {habit(rival_of(rule, counts), 'does so')}."


def _listed(clauses: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(clauses[:-1]), *clauses[-1:]]))


def _value(feature: int, value: int, minor: bool) -> str:
    if feature == STRESS:
        return "yes" if value else "no"
    if feature == PHRASE:
        return PHRASE_POSITIONS[value]
    if feature >= HARMONIES.start:
        return "none" if value == NO_HARMONY else class_name(value, minor=minor)
    return "none" if value == NO_NOTE else degree_name(value, minor=minor)


def _clause(feature: int, value: int, minor: bool) -> str:
    if feature == STRESS:
        return f"the beat is {'stressed' if value else 'unstressed'}"
    if feature == PHRASE:
        return _PHRASE_WORDS[value]
    if feature >= HARMONIES.start:
        when = _CHORD_TIMES[feature - HARMONIES.start]
        if value == NO_HARMONY:
            return f"the piece had not begun {when}"
        return f"the chord {when} was {class_words(value, minor=minor)}"
    return _NOTE_WORDS[feature][value == NO_NOTE].format(degree_words(value % NO_NOTE, minor=minor))
