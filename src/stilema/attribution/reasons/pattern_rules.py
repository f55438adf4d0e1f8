"""The patterns that carry most of a piece's evidence, as rules."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache

import numpy as np

from stilema.attribution.committee import Weighed
from stilema.attribution.usage import Usage, against_rival
from stilema.evidence import SOMEONE_ELSE, Inquiry, Passage, Rule, shown_name
from stilema.learn.contrasts import (
    CANDIDATES,
    FALSE_DISCOVERY_RATE,
    RankTest,
    RateTest,
    is_commoner,
)
from stilema.music.score import Score
from stilema.patterns.bags import PER_NOTES, columns_in
from stilema.patterns.rates import LEAST_QUOTED, figure, rate_words, times, unit_key
from stilema.patterns.viewpoints import Occurrences, viewpoint_of
from stilema.patterns.words import are_sayable, pattern_name, pattern_words


class PatternRules:
    """A piece's patterns beside those of the styles in an inquiry.

    Without `usage`, only the styles' pooled counts are known.
    """

    def __init__(
        self, weighed: Weighed, usage: Usage | None, inquiry: Inquiry, *, modal: bool
    ) -> None:
        self._found, self._usage, self._score = weighed.found, usage, weighed.harmony.score
        self._chosen = chosen = inquiry.chosen
        self._names, self._noun, self._modal = inquiry.names, inquiry.noun, modal
        rows = are_sayable(weighed.keys, self._found.viewpoints)
        if usage:
            rows &= columns_in(usage.keys, weighed.keys) >= 0
        by_pattern, rates, notes = weighed.weighing
        self._keys, self._evidence = weighed.keys[rows], by_pattern[rows][:, chosen]
        self._rates, self._notes = rates[rows][:, chosen], notes[chosen]
        self._totals = self._rates.astype(float) * self._notes / PER_NOTES
        self._beat = weighed.harmony.note_beat[self._found.note]
        self._counts = self._counted(self._found.key)
        self._test = cache(self._tested)

    def rules(
        self, style: int, rival: int, *, beyond_chance: bool, within: Passage | None = None
    ) -> Iterator[Rule]:
        """The weightiest first: in the whole piece, or `within` a passage."""
        test, is_repeated = self._test(style, rival), self._counts >= LEAST_QUOTED
        weight = self._evidence[:, style] - self._evidence[:, rival]
        if within:
            inside = (self._beat >= within.first) & (self._beat <= within.last)
            weight *= self._counted(self._found.key[inside]) / self._counts
        stands = is_commoner(*self._rates.T[[style, rival]]) & (test.z[0] > 0) & (weight > 0)
        # A single occurrence is only a last resort.
        stands &= (is_repeated & (test.p_values[0] < FALSE_DISCOVERY_RATE)) == beyond_chance
        order = np.lexsort((-weight, ~is_repeated))
        for row in order[stands[order]][:CANDIDATES].tolist():
            if rule := self._rule(row, style, rival):
                yield rule.with_effect(test.effect(0, row))

    def _tested(self, *sides: int) -> RankTest | RateTest:
        if not (usage := self._usage):
            return RateTest(self._totals.T[list(sides)], self._notes[list(sides)])
        columns = columns_in(usage.keys, self._keys)
        return against_rival(*(usage.pattern_grades(self._chosen[s], columns) for s in sides))

    def _counted(self, keys: np.ndarray) -> np.ndarray:
        keys = np.sort(keys)
        return keys.searchsorted(self._keys, "right") - keys.searchsorted(self._keys)

    def _rule(self, row: int, style: int, rival: int) -> Rule | None:
        key, viewpoints = int(self._keys[row]), self._found.viewpoints
        hits, notes, example, words = worded(self._found, key, self._score, modal=self._modal)
        if not words:
            return None
        own, other = (
            (self._rates[row, s] / PER_NOTES, self._totals[row, s], "notes") for s in (style, rival)
        )
        one, another = (
            "the background" if self._names[s] == SOMEONE_ELSE else shown_name(self._names[s])
            for s in (style, rival)
        )
        sentence = (
            f"{words}. This {self._noun} does so {times(len(hits))}; {one} "
            f"has {rate_words(*own)} and {another} {figure(*other)}."
        )
        details = {
            "rule": pattern_name(key, viewpoints),
            "family": viewpoints[viewpoint_of(key)].family,
            "count": len(hits),
            unit_key("notes"): dict(zip(self._names, self._rates[row].tolist(), strict=True)),
            "evidence": float(self._evidence[row, style] - self._evidence[row, rival]),
        }
        return Rule(style, sentence, self._beat[hits].tolist(), notes, {}, details, example)


def worded(
    found: Occurrences, key: int, score: Score, *, modal: bool
) -> tuple[np.ndarray, list[np.ndarray], int, str]:
    """A pattern's rows in `found`, the notes of each, the one of middling length, and its words."""
    hits = np.flatnonzero(found.key == key)
    hits = hits[np.argsort(found.note[hits], kind="stable")]
    notes = [found.notes_of(hit) for hit in hits.tolist()]
    # The model does not see fermatas, but a reader would not take a figure across one.
    onset = score.onset_quarters
    whole = [n for n, r in enumerate(notes) if not score.fermata[r[onset[r] < onset[r[-1]]]].any()]
    shown = sorted(
        whole or range(len(notes)), key=lambda n: score.duration_quarters[notes[n]].sum()
    )
    example = shown[len(shown) // 2]
    quarters = score.duration_quarters[notes[example]].tolist()
    return hits, notes, example, pattern_words(key, found.viewpoints, quarters, modal=modal)
