"""What sets each style of scores apart: the habits and patterns that it favours and avoids."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple, cast

import numpy as np

from stilema.attribution.committee import Committee
from stilema.attribution.reasons.habit_rules import clearest, habit_words, occurrences
from stilema.attribution.reasons.harmonic_habits import habit_records, habits_table
from stilema.attribution.reasons.pattern_rules import worded
from stilema.attribution.usage import SIGNIFICANT, HabitCounts, PatternCounts, Usage
from stilema.corpus.corpus import Corpus
from stilema.evidence import Contrast, Contrasts, shown_name
from stilema.habits.survey import Survey
from stilema.habits.voicing import MODAL, TONAL
from stilema.learn.significance import fisher_by_style, holm
from stilema.music.score import Score
from stilema.patterns.bags import PER_NOTES, Bag
from stilema.patterns.rates import figure, in_unit, rate_words, unit_words
from stilema.patterns.viewpoints import Occurrences, viewpoint_of
from stilema.patterns.words import pattern_name
from stilema.theory.harmony import analyse

# Whether favoured, how many named habits, and how many contrasts in all.
WANTED = ((True, 6, 8), (False, 3, 3))
LEAST_RATIO = 1.4
CANDIDATES = 60
# Things whose rates rise and fall together within the styles say the same.
MOST_CORRELATION = 0.6
MOST_OF_A_FAMILY = 2
_LEGEND = (
    "Of {} named habits and {:,} patterns, only those are shown that chance does not explain. A "
    "style's works are set against the other styles' works: by Mann and Whitney's test for a habit "
    "and by Fisher's for a pattern, with Holm's correction for all that was tested. A rhythm "
    "counts in any note values, and an interval between voices in any octave."
)


class _Example(NamedTuple):
    name: str
    family: str
    words: str
    among: str
    notes: np.ndarray


def compare(corpus: Corpus) -> tuple[Corpus, Contrasts]:
    """The usable pieces, and their contrasts."""
    method = Committee()
    corpus, examples = corpus.prepared(method)
    search = _Search(corpus, [example.bag for example in examples], method)
    found = [contrast for style in range(len(corpus.styles)) for contrast in search.of(style)]
    papers = habit_records([example.contexts for example in examples], corpus.labels, corpus.styles)
    return corpus, Contrasts(
        found,
        search.p_values.shape[1],
        search.usage.works.tolist(),
        _LEGEND.format(search.named, len(search.patterns.keys)),
        [] if search.is_modal.all() else [habits_table(papers)],
        {"habits": papers},
    )


class _Search:
    """Its columns are the named habits, and then the patterns."""

    def __init__(self, corpus: Corpus, bags: list[Bag], method: Committee) -> None:
        self.corpus, self.viewpoints, labels = corpus, method.viewpoints, corpus.labels
        self.scores = [cast(Score, piece.music) for piece in corpus.pieces]
        self.habits = habits = HabitCounts.of(self.scores)
        self.patterns = patterns = PatternCounts.of(bags, labels, self.viewpoints)
        self.usage = usage = Usage.of(patterns, habits, labels)
        self.named, styles = len(habits.names), np.arange(labels.style_count)
        self.is_modal = np.bincount(labels.style, habits.is_modal) > np.bincount(labels.style) / 2
        self.shares = np.c_[usage.shares, patterns.means() / PER_NOTES]
        self.using = np.c_[usage.summed(usage.deeds > 0), usage.using].astype(int)
        by_style = (labels.style == styles[:, None]).astype(np.float32)
        self.totals = np.c_[by_style @ habits.deeds, by_style @ patterns.counts]
        named = np.array(
            [usage.habit_p_values(int(s), np.delete(styles, s).tolist()) for s in styles]
        )
        # The few habits and the many patterns each get half of the risk. Two styles are one test.
        tested = 1 if len(styles) == 2 else len(styles)
        both = named, fisher_by_style(usage.above.astype(int), usage.works)
        corrected = np.minimum(2 * np.hstack([holm(p[:tested]) for p in both]), 1)
        self.p_values = np.broadcast_to(corrected, self.shares.shape)

    def of(self, style: int) -> Iterator[Contrast]:
        own, others = self.shares[style], np.delete(self.shares, style, axis=0).mean(axis=0)
        ratio = (own + 5e-5) / (others + 5e-5)
        p_values = self.p_values[style]
        # Among habits the surest come first; among patterns, those that carry most information.
        merit = np.abs((own - others) * np.log(ratio))
        merit[: self.named] = -np.log(p_values[: self.named] + 1e-300)
        order = np.argsort(-merit, kind="stable")
        # What one of two styles avoids, the other favours.
        for favours, named, in_all in WANTED[: len(self.shares) - 1]:
            clear = (ratio if favours else 1 / ratio) > LEAST_RATIO
            columns = order[(clear & (p_values < SIGNIFICANT))[order]]
            habits, patterns = columns[columns < self.named], columns[columns >= self.named]
            kept: list[tuple[str, np.ndarray]] = []
            for column in [*habits, *patterns[:CANDIDATES]]:
                if len(kept) >= (named if column < self.named else in_all):
                    continue
                residuals = self._residuals(column)
                if any(residuals @ earlier > MOST_CORRELATION for _, earlier in kept):
                    continue
                piece = self._densest(column, style, favours)
                example = self._example(column, piece, MODAL if self.is_modal[style] else TONAL)
                if example and [f for f, _ in kept].count(example.family) < MOST_OF_A_FAMILY:
                    kept.append((example.family, residuals))
                    yield self._contrast(column, style, favours, piece, example)

    def _residuals(self, column: int) -> np.ndarray:
        """Each work's distance from its style's mean, as a vector of length one."""
        if column < self.named:
            shares = self.usage.work_shares[:, column]
        else:
            shares = self.patterns.rates[:, [column - self.named]].toarray()[:, 0] / PER_NOTES
        residuals = shares - self.shares[self.usage.style_of, column]
        return residuals / max(np.linalg.norm(residuals), 1e-12)

    def _densest(self, column: int, style: int, favours: bool) -> int:
        if column < self.named:
            counts = self.habits.deeds[:, column]
        else:
            counts = self.patterns.counts[:, [column - self.named]].toarray()[:, 0]
        eligible = (self.corpus.labels.style == style) == favours
        return int((counts / np.sqrt(list(map(len, self.scores))) * eligible).argmax())

    def _example(self, column: int, piece: int, idiom: str) -> _Example | None:
        """Nothing, if it cannot be said in this idiom."""
        score = self.scores[piece]
        harmony = analyse(score)
        if column < self.named:
            survey = Survey(harmony)
            habit = survey.habits[column]
            if habit.idiom not in (None, idiom):
                return None
            notes = occurrences(habit, survey.voicing)
            shown = notes[clearest(habit, notes)]
            return _Example(habit.name, habit.family, habit_words(habit), habit.among, shown)
        key, viewpoints = int(self.patterns.keys[column - self.named]), self.viewpoints
        found = Occurrences.of(harmony, viewpoints)
        _, notes, example, words = worded(found, key, score, modal=idiom == MODAL)
        name, family = pattern_name(key, viewpoints), viewpoints[viewpoint_of(key)].family
        return _Example(name, family, words, "notes", notes[example]) if words else None

    def _contrast(
        self, column: int, style: int, favours: bool, piece: int, example: _Example
    ) -> Contrast:
        styles, works, among = self.corpus.styles, self.usage.works, example.among
        shares, totals, using = (
            self.shares[:, column],
            self.totals[:, column],
            self.using[:, column],
        )
        rest = np.arange(len(styles)) != style
        others = shown_name(styles[1 - style]) if len(styles) == 2 else "the others"
        sentence = (
            f"{example.words}. {shown_name(styles[style])} has "
            f"{rate_words(shares[style], totals[style], among)} and {others} "
            f"{figure(shares[rest].mean(), totals[rest].sum(), among)}."
        )
        values = in_unit(shares, among).tolist()
        by_style = {
            "per_1000_notes" if among == "notes" else f"percent_of_{among}": values,
            "works": using.tolist(),
        }
        details = {key: dict(zip(styles, each, strict=True)) for key, each in by_style.items()}
        figures = [
            figure(share, total, among) + f", in {some} of {count} works" * bool(some)
            for share, total, some, count in zip(shares, totals, using, works, strict=True)
        ]
        return Contrast(
            style,
            favours,
            example.name,
            example.words,
            sentence,
            values,
            figures,
            unit_words(among),
            float(self.p_values[style, column]),
            piece,
            example.notes,
            details | {"family": example.family},
        )
