"""A harmonic rule in the paper's notation, and as a sentence."""

from collections.abc import Sequence

from stilema.attribution.contexts import (
    FEATURES,
    HARMONIES,
    NO_HARMONY,
    NO_NOTE,
    PHRASE,
    PHRASE_POSITIONS,
    STRESS,
)
from stilema.attribution.rule_search import HarmonicRule
from stilema.theory.functions import class_name, class_words, degree_name, degree_words

_PHRASE_WORDS = (
    "a phrase begins",
    "it is the second beat of a phrase",
    "it is the third beat of a phrase",
    "it is the middle of a phrase",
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
_CHORD_TIMES = ("three beats ago", "two beats ago", "on the last beat")


def rule_notation(rule: HarmonicRule, *, minor: bool) -> str:
    """Such as ``s(t-1)=IV, s(t)=III, H(t-1)=Sp → H(t)=TP``."""
    terms = [f"{FEATURES[f]}={_value(f, value, minor)}" for f, value in rule.condition.items()]
    return f"{', '.join(terms)} → H(t)={class_name(rule.harmony, minor=minor)}"


def rule_sentence(rule: HarmonicRule, styles: Sequence[str], *, minor: bool) -> str:
    *clauses, last = (_clause(f, value, minor) for f, value in rule.condition.items())
    condition = f"{', '.join(clauses)} and {last}" if clauses else last
    rival = max(set(range(len(styles))) - {rule.style}, key=lambda s: rule.probabilities[s])
    others = styles[rival] if len(styles) == 2 else f"the nearest other style, {styles[rival]},"
    return (
        f"When {condition}, {styles[rule.style]} writes {class_words(rule.harmony, minor=minor)} "
        f"{rule.probabilities[rule.style]:.0%} of the time; {others} "
        f"{rule.probabilities[rival]:.0%}."
    )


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
