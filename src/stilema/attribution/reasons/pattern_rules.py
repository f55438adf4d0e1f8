"""The patterns that carry most of a piece's evidence, as rules."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from stilema.attribution.usage import Usage, beyond_chance
from stilema.evidence import SOMEONE_ELSE, Passage, Rule, shown_name
from stilema.music.score import Score
from stilema.patterns.bags import PER_NOTES
from stilema.patterns.rates import LEAST_QUOTED, figure, rate_words, times
from stilema.patterns.viewpoints import Occurrences, viewpoint_of
from stilema.patterns.words import is_sayable, pattern_name, pattern_words
from stilema.theory.harmony import Harmony

if TYPE_CHECKING:
    from stilema.attribution.committee import Weighed

# A rule must be a habit of its style: this much commoner there than in the rival style.
LEAST_RATIO = 2.0
CANDIDATES = 60
# For a model that kept no counts by work: about so many occurrences are one independent witness.
CLUSTERING = 4
BY_CHANCE = "This is only a tendency: chance could explain it."


class PatternRules:
    """`chosen` are the model's indices of the styles `names`."""

    def __init__(
        self,
        weighed: Weighed,
        usage: Usage | None,
        harmony: Harmony,
        chosen: np.ndarray,
        names: Sequence[str],
        *,
        modal: bool,
    ) -> None:
        self._found, self._usage, self._score = weighed.found, usage, harmony.score
        self._chosen, self._names, self._modal = chosen, names, modal
        sayable = np.array(list(map(is_sayable, self._found.viewpoints)))
        rows = sayable[viewpoint_of(weighed.keys)]
        self._keys, self._evidence = weighed.keys[rows], weighed.by_pattern[rows][:, chosen]
        self._rates, self._notes = weighed.rates[rows][:, chosen], weighed.notes[chosen]
        self._totals = self._rates.astype(float) * self._notes / PER_NOTES
        self._beat = harmony.beats.index_at(harmony.score.onset_quarters)[self._found.note]
        self._counts = self._counted(self._found.key)

    def rules(self, style: int, rival: int, within: Passage | None = None) -> Iterator[Rule]:
        """Those beyond chance, the weightiest first: in the whole piece, or `within` a passage."""
        p_values = self._p_values(style, rival)
        weights = (beyond_chance(p_values) & (self._counts >= LEAST_QUOTED)).astype(float)
        if within:
            inside = (self._beat >= within.first) & (self._beat <= within.last)
            weights *= self._counted(self._found.key[inside]) / self._counts
        return self._ranked(style, rival, weights, p_values)

    def tendencies(self, style: int, rival: int) -> Iterator[Rule]:
        """The weightiest of the rest, which say that chance could explain them."""
        p_values = self._p_values(style, rival)
        is_repeated = self._counts >= LEAST_QUOTED
        for kept in (is_repeated & ~beyond_chance(p_values), ~is_repeated):
            for rule in self._ranked(style, rival, kept, p_values):
                details = rule.details | {"beyond_chance": False}
                yield replace(rule, sentence=f"{rule.sentence} {BY_CHANCE}", details=details)

    def _ranked(
        self, style: int, rival: int, weights: np.ndarray, p_values: np.ndarray
    ) -> Iterator[Rule]:
        strength = (self._evidence[:, style] - self._evidence[:, rival]) * weights
        strength *= self._rates[:, style] > LEAST_RATIO * self._rates[:, rival]
        for row in np.argsort(-strength)[:CANDIDATES]:
            if strength[row] > 0 and (rule := self._rule(row, style, rival, p_values[row])):
                yield rule

    def _counted(self, keys: np.ndarray) -> np.ndarray:
        keys = np.sort(keys)
        return keys.searchsorted(self._keys, "right") - keys.searchsorted(self._keys)

    def _p_values(self, style: int, rival: int) -> np.ndarray:
        if self._usage:
            return self._usage.pattern_p_values(self._keys, *self._chosen[[style, rival]])
        from scipy.special import bdtr

        own, other = np.rint(self._totals[:, [style, rival]] / CLUSTERING).astype(int).T
        expected = self._notes[rival] / self._notes[[style, rival]].sum()
        return np.minimum(2 * bdtr(other, own + other, expected), 1)

    def _rule(self, row: int, style: int, rival: int, p_value: float) -> Rule | None:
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
            f"{words}. This piece does so {times(len(hits))}; {one} "
            f"has {rate_words(*own)} and {another} {figure(*other)}."
        )
        details = {
            "rule": pattern_name(key, viewpoints),
            "family": viewpoints[viewpoint_of(key)].family,
            "count": len(hits),
            "per_1000_notes": dict(zip(self._names, self._rates[row].tolist(), strict=True)),
            "p_value": float(p_value),
            "beyond_chance": True,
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
    example = int(
        np.argsort([score.duration_quarters[rows].sum() for rows in notes])[len(hits) // 2]
    )
    quarters = score.duration_quarters[notes[example]].tolist()
    return hits, notes, example, pattern_words(key, found.viewpoints, quarters, modal=modal)
