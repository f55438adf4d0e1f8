"""Counts and rates in words. A rate is never quoted for fewer than two occurrences."""

from __future__ import annotations

from typing import Any

import numpy as np

from stilema.patterns.bags import PER_NOTES

LEAST_QUOTED = 2


def shares_of(counts: np.ndarray, chances: np.ndarray) -> np.ndarray:
    """NaN where there was no chance."""
    return counts / np.where(chances > 0, chances, np.nan)


def times(count: float) -> str:
    return {0: "never", 1: "once", 2: "twice"}.get(round(count), f"{round(count):,} times")


def unit_words(among: str) -> str:
    return f"per {PER_NOTES:,} notes" if among == "notes" else f"% of {among}"


def unit_key(among: str) -> str:
    """The same for JSON."""
    return f"per_{PER_NOTES}_notes" if among == "notes" else f"percent_of_{among}"


def in_unit(share: Any, among: str) -> Any:
    return share * (PER_NOTES if among == "notes" else 100)


def figure(share: float, count: float, among: str) -> str:
    """A share of so many occurrences, as a bare figure."""
    if round(count) < LEAST_QUOTED:
        return "only one" if round(count) else "none"
    rate = in_unit(share, among)
    digits = f"{rate:.0f}" if rate >= 9.95 else f"{rate:.1f}" if rate >= 0.095 else "under 0.1"
    return digits if among == "notes" else f"{digits}%"


def rate_words(share: float, count: float, among: str) -> str:
    """Such as "4.1 per 1,000 notes" or "them in 12% of cadences"."""
    words = figure(share, count, among)
    if round(count) < LEAST_QUOTED:
        return words
    return f"{words} {unit_words(among)}" if among == "notes" else f"them in {words} of {among}"
