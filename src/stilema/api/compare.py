"""What sets these styles apart?"""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, cast

import numpy as np

from stilema.attribution.committee import Committee
from stilema.attribution.contrasts import (
    SIGNIFICANT,
    Contrast,
    habit_contrasts,
    pattern_contrasts,
    works_of,
)
from stilema.attribution.harmonic_habits import HABITS
from stilema.attribution.pattern_rules import rate_words
from stilema.attribution.patterns.words import pattern_name, pattern_words
from stilema.corpus.corpus import Corpus
from stilema.errors import blaming
from stilema.models.inputs import as_corpus
from stilema.models.kinds import KINDS
from stilema.music.score import Score
from stilema.report.page import Report
from stilema.results import Table, percent

MOST_ENGRAVED = 120


@dataclass(frozen=True, eq=False, repr=False)
class Comparison(Report):
    """The patterns that each style favours and avoids, and the paper's four harmonic habits."""

    corpus: Corpus
    contrasts: list[Contrast]
    patterns_tested: int
    habit_shares: np.ndarray
    habit_p_values: np.ndarray

    def __repr__(self) -> str:
        return f"<Comparison of {', '.join(self.corpus.styles)}: {len(self.contrasts)} rules>"

    @cached_property
    def works(self) -> dict[str, int]:
        return self._by_style(np.bincount(works_of(self.corpus.labels)[1]))

    @cached_property
    def rules(self) -> list[dict[str, Any]]:
        return [self._rule(contrast) for contrast in self.contrasts]

    @property
    def habits(self) -> list[dict[str, Any]]:
        shares = np.where(np.isnan(self.habit_shares), cast(Any, None), self.habit_shares)
        return [
            {"habit": habit, "share": self._by_style(share), "p_value": self._by_style(p_value)}
            for habit, share, p_value in zip(HABITS, shares, self.habit_p_values, strict=True)
        ]

    def to_json(self) -> dict[str, Any]:
        names = ("works", "patterns_tested", "rules", "habits")
        return {name: getattr(self, name) for name in names} | {"skipped": self.corpus.skipped}

    def tables(self) -> list[Table]:
        return [
            *(
                Table(
                    f"{style} ({works} works)",
                    ("pattern", "corrected p"),
                    [
                        (r["sentence"], p_words(r["p_value"]))
                        for r in self.rules
                        if r["style"] == style
                    ],
                )
                for style, works in self.works.items()
            ),
            self.habits_table(),
        ]

    def habits_table(self) -> Table:
        def cell(share: float | None, p_value: float) -> str:
            return (
                "–"
                if share is None
                else f"{percent(share, digits=0)}{' *' * (p_value < SIGNIFICANT)}"
            )

        rows = [
            (habit["habit"], *map(cell, habit["share"].values(), habit["p_value"].values()))
            for habit in self.habits
        ]
        note = (
            "* differs from the other styles (Mann-Whitney test by work, Holm-corrected p < 0.05)."
        )
        return Table("Harmonic habits", ("how often a style…", *self.works), rows, note)

    def html(self) -> str:
        from stilema.report.page import render, style_colour
        from stilema.report.pattern_examples import engraved_examples

        pieces, style_of = self.corpus.pieces, self.corpus.labels.style
        wanted = [
            (cast(Score, pieces[c.piece].music), c.key, style_colour(style_of[c.piece]))
            for c in self.contrasts[:MOST_ENGRAVED]
        ]
        return render(
            "comparison.html",
            title=" against ".join(self.works) if len(self.works) == 2 else ", ".join(self.works),
            comparison=self,
            styles=self.corpus.styles,
            examples=engraved_examples(wanted, Committee().viewpoints),
            p_words=p_words,
        )

    def _by_style(self, values: np.ndarray) -> dict[str, Any]:
        return dict(zip(self.corpus.styles, values.tolist(), strict=True))

    def _rule(self, contrast: Contrast) -> dict[str, Any]:
        styles, viewpoints = self.corpus.styles, Committee().viewpoints
        style, words = styles[contrast.style], pattern_words(contrast.key, viewpoints)
        others = styles[1 - contrast.style] if len(styles) == 2 else "the others"
        piece = self.corpus.pieces[contrast.piece]
        return {
            "style": style,
            "favours": contrast.favours,
            "rule": pattern_name(contrast.key, viewpoints),
            "pattern": words,
            "sentence": (
                f"{style} {'favours' if contrast.favours else 'avoids'} this: {words}. "
                f"Per 1,000 notes: {rate_words(contrast.rates[contrast.style])}, in "
                f"{contrast.works[contrast.style]} of {self.works[style]} works; "
                f"{others}, {rate_words(contrast.other_rate)}."
            ),
            "per_1000_notes": self._by_style(contrast.rates),
            "works": self._by_style(contrast.works),
            "p_value": contrast.p_value,
            "significant": contrast.p_value < SIGNIFICANT,
            "example": piece.name,
            "example_style": piece.entry.style,
        }


def p_words(p_value: float) -> str:
    if p_value >= SIGNIFICANT:
        return f"{p_value:.2g}, may be chance"
    return "< 0.001" if p_value < 0.001 else f"{p_value:.2g}"


def compare(corpus: Corpus | str | Path) -> Comparison:
    """The patterns that each style of a corpus of scores favours and avoids.

    Each is tested by work, with Holm's correction for all patterns and styles.

    >>> stilema.compare("bach-praetorius.csv").save("comparison.html")
    """
    corpus = as_corpus(corpus)
    with blaming(corpus.name):
        method = KINDS[corpus.kind].part("compare")()
    corpus, examples = corpus.prepared(method)
    return Comparison(
        corpus,
        *pattern_contrasts(examples, corpus.labels, method.viewpoints),
        *habit_contrasts(examples, corpus.labels),
    )
