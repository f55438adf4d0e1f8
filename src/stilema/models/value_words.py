"""Values, their intervals and their errors, for people to read."""

import math
from collections.abc import Mapping
from typing import Any

from stilema.learn.regression import LEAST_GROUPS, Estimate
from stilema.results import Table


def rounded(value: float, spread: float) -> str:
    """With the decimals that show a twentieth of the `spread`."""
    decimals = min(max(-math.floor(math.log10(spread / 20 or 1e-3)), 0), 12)
    return f"{value:z.{decimals}f}"


def estimate_words(estimate: Estimate) -> str:
    value, low, high = (rounded(number, estimate.high - estimate.low) for number in estimate)
    return f"{value} ({low} to {high})"


def estimate_table(verdict: Any) -> Table:
    """Of a `Classification`."""
    estimates, notes = verdict.estimates, []
    if verdict.in_training:
        notes.append("This piece, or one that holds it or nearly copies it, was in training.")
    if len(verdict.untested) < len(estimates):
        notes.append("Such intervals held the truth for 80% of the training pieces, each held out.")
        notes += ["Those were whole; a few bars say less."] if verdict.extent.bars else []
    if verdict.untested:
        names = ", ".join(verdict.untested)
        notes.append(
            f"Too few groups taught {names} for a test, so the interval is the taught range."
        )
    rows = [(name, estimate_words(estimate)) for name, estimate in estimates.items()]
    return Table("", ("value", "estimate (80% interval)"), rows, " ".join(notes))


def taught_table(values: Mapping[str, Mapping[str, Any]]) -> Table:
    rows = [
        (name, facts["pieces"], "{:g} to {:g}".format(*facts["range"]), *error_cells(facts))
        for name, facts in values.items()
    ]
    is_untested = any(facts["mean_absolute_error"] is None for facts in values.values())
    note = f"A test needs {LEAST_GROUPS} groups; see 'stilema groups'." if is_untested else ""
    return Table("", ("value", "pieces", "taught", "held-out error", "constant guess"), rows, note)


def error_cells(facts: Mapping[str, Any]) -> tuple[str, str]:
    error, guess = facts["mean_absolute_error"], facts["constant_guess_error"]
    return "untested" if error is None else rounded(error, guess / 4), rounded(guess, guess / 4)
