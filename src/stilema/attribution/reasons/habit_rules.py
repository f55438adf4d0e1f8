"""The named habits in which a piece sides with one style against another, as rules."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cache

import numpy as np

from stilema.attribution.usage import Usage, against_rival
from stilema.evidence import HabitSpread, Inquiry, Passage, Rule, shown_name
from stilema.habits.survey import Survey
from stilema.habits.voicing import Habit
from stilema.learn.contrasts import FALSE_DISCOVERY_RATE, Effect, is_commoner
from stilema.patterns.rates import LEAST_QUOTED, figure, in_unit, rate_words, unit_key, unit_words

# Successive beats are no independent witnesses: about so many count as one.
BEATS_PER_WITNESS = 8


class HabitRules:
    """A piece's habits beside those of the styles in an inquiry."""

    def __init__(self, survey: Survey, usage: Usage, inquiry: Inquiry) -> None:
        self._survey, self._names, self._noun = survey, inquiry.names, inquiry.noun
        chosen = inquiry.chosen
        self._habits = [h for h in survey.spoken_of() if h.name in usage.habits and h.chances]
        columns = [usage.habits.index(habit.name) for habit in self._habits]
        self._works = works = [usage.habit_shares(style)[:, columns] for style in chosen]
        self._shares = np.array([np.ma.masked_invalid(own).mean(axis=0).filled(0) for own in works])
        self._totals = (usage.style_of == chosen[:, None]) @ usage.counts[:, columns].astype(int)
        self._test = cache(lambda style, rival: against_rival(works[style], works[rival]))

    def rules(
        self, style: int, rival: int, *, beyond_chance: bool, within: Passage | None = None
    ) -> Iterator[Rule]:
        """The most telling first, by the likelihood ratio of the piece's count."""
        test, (own, other) = self._test(style, rival), self._shares[[style, rival]]
        counts, chances = np.array([(len(h.notes), h.chances) for h in self._habits]).T
        floor = own / 20 + 1e-9
        lead = counts * np.log((own + floor) / (other + floor)) - chances * (own - other)
        lead /= [BEATS_PER_WITNESS if habit.among == "beats" else 1 for habit in self._habits]
        stands = is_commoner(own, other) & (test.z[0] > 0) & (counts >= LEAST_QUOTED) & (lead > 0)
        stands &= (test.p_values[0] < FALSE_DISCOVERY_RATE) == beyond_chance
        for row in np.flatnonzero(stands)[np.argsort(-lead[stands])].tolist():
            rule = self._rule(row, style, rival, test.effect(0, row))
            if not within or rule.explains(within):
                yield rule

    def _rule(self, row: int, style: int, rival: int, effect: Effect) -> Rule:
        habit = self._habits[row]
        count, among = len(habit.notes), habit.among
        here = f"{count:,}, or {rate_words(count / habit.chances, count, among)}"
        if among != "notes":
            here = f"them in {count:,} of its {habit.chances:,} {among}"
            here += f" ({figure(count / habit.chances, count, among)})"
        own, other = (
            figure(self._shares[s, row], self._totals[s, row], among) for s in (style, rival)
        )
        name, rival_name = (shown_name(self._names[s]) for s in (style, rival))
        others = f"{name} has {own} and {rival_name} {other}"
        sentence = f"{habit.words}. This {self._noun} has {here}; {others}."
        rates = dict(zip(self._names, in_unit(self._shares[:, row], among).tolist(), strict=True))
        details = {
            "rule": habit.name,
            "family": habit.family,
            "count": count,
            unit_key(among): rates,
        }
        notes, example = self._survey.occurrences(habit)
        places = self._survey.voicing.harmony.note_beat[[rows[0] for rows in notes]].tolist()
        return Rule(style, sentence, places, notes, {}, details, example).with_effect(effect)

    def profile(self, ranking: Sequence[int]) -> list[HabitSpread]:
        """The habits that the piece has, or that some style would lead one to expect in it."""
        return [
            self._spread(row, habit, ranking)
            for row, habit in enumerate(self._habits)
            if len(habit.notes) or self._shares[:, row].max() * habit.chances >= LEAST_QUOTED
        ]

    def _spread(self, row: int, habit: Habit, styles: Sequence[int]) -> HabitSpread:
        rates = {style: in_unit(self._works[style][:, row], habit.among) for style in styles}
        return HabitSpread(
            habit.name,
            habit.meaning,
            unit_words(habit.among),
            len(habit.notes),
            in_unit(len(habit.notes) / habit.chances, habit.among),
            {style: np.sort(own[~np.isnan(own)]) for style, own in rates.items()},
        )
