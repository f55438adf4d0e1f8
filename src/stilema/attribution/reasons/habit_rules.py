"""The named habits in which a piece sides with one style against another, as rules."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import numpy as np

from stilema.attribution.usage import Usage, beyond_chance
from stilema.evidence import Rule, shown_name
from stilema.habits.survey import Survey
from stilema.habits.voicing import Habit, Voicing
from stilema.patterns.rates import LEAST_QUOTED, figure, in_unit, rate_words, unit_words
from stilema.results import Table, counted

LEAST_RATIO = 1.3
# Successive beats are no independent witnesses: about so many count as one.
BEATS_PER_WITNESS = 8
PROFILED = ("cadences", "suspensions", "dissonance", "harmony", "imitation", "texture")
PROFILED_STYLES = 4


class HabitRules:
    """`chosen` are the model's indices of the styles `names`."""

    def __init__(
        self, survey: Survey, usage: Usage, chosen: np.ndarray, names: Sequence[str]
    ) -> None:
        self._voicing, self._usage, self._chosen, self._names = survey.voicing, usage, chosen, names
        self._habits = [h for h in survey.spoken_of() if h.name in usage.habits and h.chances]
        self._columns = [usage.habits.index(habit.name) for habit in self._habits]
        self._shares = usage.shares[chosen][:, self._columns]
        self._totals = usage.summed(usage.deeds)[chosen][:, self._columns]

    def rules(self, style: int, rival: int) -> Iterator[Rule]:
        """The most telling first, by the likelihood ratio of the piece's count."""
        p_values = self._usage.habit_p_values(self._chosen[style], [self._chosen[rival]])
        p_values = p_values[self._columns]
        counts, chances = np.array([(len(h.notes), h.chances) for h in self._habits]).T
        own, other = self._shares[[style, rival]]
        floor = own / 20 + 1e-9
        lead = counts * np.log((own + floor) / (other + floor)) - chances * (own - other)
        lead /= [BEATS_PER_WITNESS if habit.among == "beats" else 1 for habit in self._habits]
        stands = beyond_chance(p_values) & (own > LEAST_RATIO * other) & (counts >= LEAST_QUOTED)
        for row in np.argsort(-lead):
            if stands[row] and lead[row] > 0:
                yield self._rule(row, style, rival, float(p_values[row]))

    def _rule(self, row: int, style: int, rival: int, p_value: float) -> Rule:
        habit, v = self._habits[row], self._voicing
        count, among = len(habit.notes), habit.among
        here = f"{count:,}, or {rate_words(count / habit.chances, count, among)}"
        if among != "notes":
            here = f"them in {count:,} of its {habit.chances:,} {among}"
            here += f" ({figure(count / habit.chances, count, among)})"
        own, other = (
            f"{shown_name(self._names[s])} "
            + "has " * (s == style)
            + figure(self._shares[s, row], self._totals[s, row], among)
            for s in (style, rival)
        )
        notes, this = occurrences(habit, v), ". This" if habit.meaning else ": this"
        values = in_unit(self._shares[:, row], among).tolist()
        details = {
            "rule": habit.name,
            "family": habit.family,
            "count": count,
            "per_1000_notes" if among == "notes" else f"percent_of_{among}": dict(
                zip(self._names, values, strict=True)
            ),
            "p_value": p_value,
            "beyond_chance": True,
        }
        return Rule(
            style,
            f"{habit_words(habit)}{this} piece has {here}; {own} and {other}.",
            v.harmony.beats.index_at(v.onset[[rows[0] for rows in notes]]).tolist(),
            notes,
            details=details,
            example=clearest(habit, notes),
        )

    def glossary(self) -> dict[str, str]:
        return {self._habits[row].name: self._habits[row].meaning for row in self._profiled()}

    def _profiled(self) -> list[int]:
        """The habits that the piece has, or that some style would lead one to expect in it."""
        return [
            row
            for row, habit in enumerate(self._habits)
            if habit.family in PROFILED
            and (len(habit.notes) or self._shares[:, row].max() * habit.chances >= LEAST_QUOTED)
        ]

    def profile(self, ranking: Sequence[int]) -> Table:
        styles, rows = list(ranking[:PROFILED_STYLES]), []
        for row in self._profiled():
            habit = self._habits[row]
            count, among = len(habit.notes), habit.among
            here = figure(count / habit.chances, count, among)
            theirs = (figure(self._shares[s, row], self._totals[s, row], among) for s in styles)
            rows.append((habit.name, unit_words(among), count, here, *theirs))
        names = [shown_name(self._names[style]) for style in styles]
        works = self._usage.works[self._chosen[styles]].tolist()
        sizes = ", ".join(f"{n} {counted(w, 'work')}" for n, w in zip(names, works, strict=True))
        note = (
            f"Means over the training works ({sizes}). These are counted beside the model, and are "
            "no part of its verdict."
        )
        return Table("Profile", ("habit", "unit", "count", "this piece", *names), rows, note)


def habit_words(habit: Habit) -> str:
    return f"{habit.name[0].upper()}{habit.name[1:]}" + f": {habit.meaning}" * bool(habit.meaning)


def occurrences(habit: Habit, v: Voicing) -> list[np.ndarray]:
    """The rows of each, in the order of the piece. Beats that follow each other make one."""
    notes = habit.notes[np.argsort(v.onset[habit.notes[:, 0]], kind="stable")]
    groups = list(notes)
    if habit.among == "beats":
        end = (v.onset + v.length)[notes[:-1, 0]]
        apart = v.onset[notes[1:, 0]] > end + v.pulse[notes[:-1, 0]]
        groups = np.split(notes, np.flatnonzero(apart) + 1)
    rows = (np.array(list(dict.fromkeys(group.ravel().tolist()))) for group in groups)
    return [group[group >= 0] for group in rows]


def clearest(habit: Habit, notes: Sequence[np.ndarray]) -> int:
    """The longest stretch of a texture, or else an occurrence from the middle of the piece."""
    return int(np.argmax(list(map(len, notes)))) if habit.among == "beats" else len(notes) // 2
