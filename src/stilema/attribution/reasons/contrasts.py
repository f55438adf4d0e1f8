"""What sets each style of scores apart: the habits and patterns that it favours and avoids."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple, cast

import numpy as np

from stilema.attribution.committee import Committee
from stilema.attribution.reasons.harmonic_habits import habit_records, habits_table
from stilema.attribution.reasons.pattern_rules import worded
from stilema.attribution.usage import PatternCounts, Usage
from stilema.corpus.corpus import Corpus
from stilema.evidence import EFFECT_LEGEND, Contrast, Contrasts, shown_name
from stilema.habits.survey import HabitCounts, Survey
from stilema.habits.voicing import MODAL, TONAL
from stilema.learn.contrasts import RankTest, Search, is_commoner, strongest
from stilema.music.score import Score
from stilema.patterns.bags import PER_NOTES, Bag
from stilema.patterns.rates import figure, in_unit, rate_words, shares_of, unit_key, unit_words
from stilema.patterns.viewpoints import Occurrences, default_viewpoints, viewpoint_of
from stilema.patterns.words import pattern_name
from stilema.theory.harmony import analyse

# Whether favoured, how many named habits, and how many contrasts in all.
WANTED = ((True, 6, 8), (False, 3, 3))
_LEGEND = (
    "Each style's works are set against the others', in {} named habits and {:,} patterns. A "
    "rhythm counts in any note values, and an interval between voices in any octave. "
) + EFFECT_LEGEND


class _Illustration(NamedTuple):
    """A habit or a pattern in words, and the `notes` of a `piece` that show it."""

    name: str
    family: str
    words: str
    among: str
    piece: int
    notes: np.ndarray


def compare(corpus: Corpus, method: Committee) -> tuple[Corpus, Contrasts]:
    """The usable pieces, and their contrasts."""
    corpus, prepared = corpus.prepared(method)
    search = _Comparing(corpus, [one.bag for one in prepared])
    found = [contrast for style in range(len(corpus.styles)) for contrast in search.of(style)]
    papers = habit_records([one.contexts for one in prepared], corpus.labels, corpus.styles)
    tested = len(search.habits.kinds), len(search.patterns.keys)
    tables = [habits_table(papers)] if TONAL in search.idioms else []
    works, legend = search.works.tolist(), _LEGEND.format(*tested)
    return corpus, Contrasts(found, sum(tested), works, legend, tables, {"habits": papers})


class _Comparing:
    """The counts and tests of a corpus's habits and patterns, and each style's idiom."""

    def __init__(self, corpus: Corpus, bags: list[Bag]) -> None:
        self.styles, labels = corpus.styles, corpus.labels
        self.style = labels.style
        self.scores = [cast(Score, piece.music) for piece in corpus.pieces]
        self.habits = HabitCounts.of(self.scores)
        self.patterns = PatternCounts.of(bags, labels, default_viewpoints())
        usage = Usage.of(self.patterns, self.habits, labels)
        self.works, self.style_of = usage.works, usage.style_of
        modal = np.bincount(labels.style, self.habits.idioms == MODAL) / np.bincount(labels.style)
        self.idioms = np.where(modal > 0.5, MODAL, TONAL).tolist()
        self.habit_test = RankTest(shares_of(usage.counts, usage.chances), usage.style_of)
        self.pattern_test = RankTest((self.patterns.rates / PER_NOTES).toarray(), usage.style_of)

    def of(self, style: int) -> Iterator[Contrast]:
        # What one of two styles avoids, the other favours.
        for favours, *most in WANTED[: len(self.styles) - 1]:
            searches = []
            for test, count in zip((self.habit_test, self.pattern_test), most, strict=True):
                own, others = test.means[style], test.rival_means(style)
                is_clear = is_commoner(own, others) if favours else is_commoner(others, own)
                describe = partial(self._contrast, test, style, favours)
                searches.append(Search(test, is_clear, count, describe))
            yield from strongest(style, searches)

    def _habit(self, column: int, piece: int, idiom: str) -> _Illustration | None:
        if self.habits.kinds[column].idiom not in (None, idiom):
            return None
        survey = Survey(analyse(self.scores[piece]))
        habit = survey.habits[column]
        notes, shown = survey.occurrences(habit)
        return _Illustration(
            habit.name, habit.family, habit.words, habit.among, piece, notes[shown]
        )

    def _pattern(self, column: int, piece: int, idiom: str) -> _Illustration | None:
        key, score = int(self.patterns.keys[column]), self.scores[piece]
        found = Occurrences.of(analyse(score), default_viewpoints())
        _, notes, shown, words = worded(found, key, score, modal=idiom == MODAL)
        name = pattern_name(key, found.viewpoints)
        family = found.viewpoints[viewpoint_of(key)].family
        return _Illustration(name, family, words, "notes", piece, notes[shown]) if words else None

    def _contrast(
        self, test: RankTest, style: int, favours: bool, column: int
    ) -> tuple[str, Contrast] | None:
        """With its family; or nothing, if it cannot be said in the style's idiom."""
        if test is self.habit_test:
            counts, illustrate = self.habits.counts[:, column], self._habit
        else:
            counts, illustrate = self.patterns.counts[:, [column]].toarray()[:, 0], self._pattern
        density = counts / np.sqrt(list(map(len, self.scores))) * ((self.style == style) == favours)
        totals, shares = np.bincount(self.style, counts), test.means[:, column]
        if not (shown := illustrate(column, int(density.argmax()), self.idioms[style])):
            return None
        styles, among = self.styles, shown.among
        using = np.bincount(self.style_of, test.values[:, column] > 0).astype(int).tolist()
        others = shown_name(styles[1 - style]) if len(styles) == 2 else "the others"
        sentence = (
            f"{shown.words}. {shown_name(styles[style])} has "
            f"{rate_words(shares[style], totals[style], among)} and {others} "
            f"{figure(test.rival_means(style)[column], totals.sum() - totals[style], among)}."
        )
        values = in_unit(shares, among).tolist()
        by_style = {unit_key(among): values, "works": using}
        figures = [
            figure(share, total, among) + (f", in {some} of {count} works" if some else "")
            for share, total, some, count in zip(shares, totals, using, self.works, strict=True)
        ]
        return shown.family, Contrast(
            style,
            favours,
            shown.name,
            shown.words,
            sentence,
            values,
            figures,
            unit_words(among),
            test.effect(style, column, higher=favours),
            shown.piece,
            shown.notes,
            {key: dict(zip(styles, each, strict=True)) for key, each in by_style.items()}
            | {"family": shown.family},
        )
