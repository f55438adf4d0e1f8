"""The words for what happens in a score: functions if it is tonal, counterpoint if it is modal."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable
from itertools import groupby
from typing import Any

from stilema.evidence import Passage
from stilema.habits.survey import Survey

MOST_FUNCTIONS = 16
USUAL_TEXTURE = 0.4
Described = tuple[dict[str, str], dict[str, Any]]


class TonalTerms:
    """A tonal score's labels and glossary: its harmonic functions."""

    def __init__(self, survey: Survey) -> None:
        self.survey, harmony = survey, survey.voicing.harmony
        self._beats, self._chords, key = harmony.beats, harmony.named, harmony.key
        self.legend = f"Under the bass are the harmonic functions in {key}, each where it changes."

    def labels(self) -> list[tuple[float, str]]:
        runs = groupby(range(len(self._chords)), lambda beat: self._chords[beat].function)
        return [(max(self._beats.onset_quarters[next(run)], 0.0), name) for name, run in runs]

    def described(self, passage: Passage) -> Described:
        """A passage's `remarks` and `details`."""
        functions = [chord.function for chord in self._chords[passage.first : passage.last + 1]]
        return {"harmony": listed(name for name, _ in groupby(functions))}, {"functions": functions}

    def glossary(self) -> dict[str, str]:
        """The commonest function first, with every chord that stands for it here."""
        meanings: dict[str, dict[str, None]] = {}
        for chord, _ in Counter(self._chords).most_common():
            meanings.setdefault(chord.function, {})[chord.words] = None
        return {function: "; or ".join(words) for function, words in meanings.items()}


class ModalTerms:
    """A modal score's labels and glossary: its cadences and counterpoint."""

    legend = "Under the lowest voice are the cadences, each with its type and its goal."

    def __init__(self, survey: Survey) -> None:
        self.survey, self._voicing = survey, survey.voicing

    def labels(self) -> list[tuple[float, str]]:
        return [(self._voicing.onset[goal], words) for goal, words in self.survey.cadence_labels()]

    def described(self, passage: Passage) -> Described:
        """Its cadences, its suspensions and imitations, and a texture that fills half of it."""
        beats, onset = self._voicing.harmony.beats, self._voicing.onset

        def inside(quarters: Any) -> Any:
            beat = beats.index_at(quarters)
            return (beat >= passage.first) & (beat <= passage.last)

        found = [words.replace(" on ", " cadence on ") for at, words in self.labels() if inside(at)]
        least = {"suspensions": 1, "imitation": 1, "texture": (passage.last - passage.first) / 2}
        for habit in self.survey.spoken_of():
            count = inside(onset[habit.notes[:, 0]]).sum()
            # A texture says nothing of a passage if it is the norm.
            is_norm = habit.among == "beats" and len(habit.notes) > USUAL_TEXTURE * habit.chances
            if habit.family in least and count >= max(least[habit.family], 1) and not is_norm:
                is_plural = count > 1 and habit.among != "beats"
                found.append(habit.name if is_plural else _one(habit.name))
        return {"it has": "; ".join(dict.fromkeys(found))}, {"habits": found}

    def glossary(self) -> dict[str, str]:
        habits = self.survey.habits
        return {h.name: h.meaning for h in habits if h.family == "cadences" and len(h.notes)}


def listed(functions: Iterable[str]) -> str:
    names = list(functions)
    return " ".join(names[:MOST_FUNCTIONS]) + (" …" if names[MOST_FUNCTIONS:] else "")


def _one(plural: str) -> str:
    """The singular of a habit's name, in which the first plural is the noun."""
    return re.sub(r"s\b", "", plural.replace("entries", "entrys"), count=1)
