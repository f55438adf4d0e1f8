"""HARMONET's last step: suspensions, passing notes and other figures, at the style's own rates.

A lower voice has an early and a late note in each step, which are the same until it is ornamented.
"""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from stilema.harmonizer import chords
from stilema.harmonizer.chords import FIFTH, FOURTH, QUALITY, ROOT, SEVENTH, THIRD
from stilema.harmonizer.preferences import Preferences
from stilema.harmonizer.rules import (
    BASS,
    CHROMATIC,
    LOWER_VOICES,
    RANGES,
    SOPRANO,
    is_singable,
    parallels,
)
from stilema.harmonizer.steps import Step, Tune
from stilema.harmonizer.voicings import PLAIN, SUSPENDED, Voicings
from stilema.music.score import TOLERANCE_QUARTERS
from stilema.theory.functions import MAJOR
from stilema.theory.part_writing import WIDEST_FIGURE, cells

EARLY, LATE = range(2)
CONSONANCES = (0, 3, 4, 5, 7, 8, 9)
# Fewer figures are open to us than to a composer, who also changes chord within the beat. To reach
# the style's rate a figure may be so many times likelier than it is there, but no more.
MOST_FAVOUR = 6.0
# How welcome a suspension is, by its interval over the bass: 4–3, 7–6 and 9–8.
SUSPENSION_WEIGHTS = {5: 0.5, 10: 0.4, 11: 0.3, 2: 0.15}
CADENCE_FAVOUR = 6


class Ornament(NamedTuple):
    """A note that may replace a voice's early or late `half`, and its likelihood."""

    step: int
    voice: int
    half: int
    pitch: int
    fifths: int
    weight: float


class Parts:
    """The four voices while they are being ornamented.

    `pitch` and `fifths` are steps × voices × halves; `tied` marks each step's suspensions.
    """

    def __init__(self, tune: Tune, chosen: Voicings) -> None:
        self.tune, self.chosen = tune, chosen
        self.pitch = np.stack([chosen.pitch] * 2, axis=2)
        self.fifths = np.stack([chosen.fifths] * 2, axis=2)
        self.tied = chosen.role == FOURTH

    def ornament(self, preferences: Preferences, rng: np.random.Generator) -> None:
        steps = self.tune.steps
        free = [index for index, step in enumerate(steps) if _is_divisible(step)]
        beats = sum(1 + step.pause_beats for step in steps)
        suspensions = [found for index in free for found in self._suspensions(index)]
        self._add_some(suspensions, beats * preferences.suspension_rates, rng)
        figures = [found for index in free for found in self._figures(index, preferences)]
        self._add_some(figures, beats * preferences.figure_rates, rng)

    def _add_some(self, found: list[Ornament], quota: np.ndarray, rng: np.random.Generator) -> None:
        quota = np.floor(quota + rng.random(len(quota)))
        favour = rng.random(len(found)) / [ornament.weight for ornament in found]
        for row in np.argsort(favour)[: np.count_nonzero(favour < MOST_FAVOUR)]:
            if quota[found[row].voice] > 0 and self._add(found[row]):
                quota[found[row].voice] -= 1

    def _add(self, ornament: Ornament) -> bool:
        """Write the ornament if its place is still free and it sounds well there."""
        place = index, voice, half = ornament[:3]
        early, late = self.pitch[index, voice]
        if early != late or (half == LATE and self.tied[index + 1, voice]):
            return False
        if half == EARLY and self.tied[index].any():
            return False
        faults, was = self._parallels(index), (self.pitch[place], self.fifths[place])
        self.pitch[place], self.fifths[place] = ornament.pitch, ornament.fifths
        if self._parallels(index) > faults or self._clashes(ornament):
            self.pitch[place], self.fifths[place] = was
            return False
        self.tied[index, voice] |= half == EARLY
        return True

    def _suspensions(self, index: int) -> Iterator[Ornament]:
        steps, chosen = self.tune.steps, self.chosen
        if not index or steps[index - 1].closing or chosen.dissonance[index] == SUSPENDED:
            return
        rested = steps[index].onset_quarters - steps[index - 1].release_quarters
        if rested > TOLERANCE_QUARTERS or chosen.six_four[index]:
            return
        now = chosen.pitch[index]
        upper = np.r_[self.tune.melody.pitch[steps[index].notes], now[1:BASS]]
        for voice in LOWER_VOICES[:-1]:
            held, fifths = chosen.pitch[index - 1, voice], chosen.fifths[index - 1, voice]
            weight = SUSPENSION_WEIGHTS.get((held - now[BASS]) % 12, 0)
            resolves = fifths - chosen.fifths[index, voice] in (2, -5) and 0 < held - now[voice] < 3
            anticipated = np.count_nonzero((upper - now[voice]) % 12 == 0) > 1
            foreign = fifths not in chosen.fifths[index] and chosen.role[index, voice] <= THIRD
            if weight and resolves and foreign and not anticipated:
                cadence = steps[index + 1].closing and chosen.role[index, voice] == THIRD
                weight *= CADENCE_FAVOUR if cadence else 1.5 if steps[index].stressed else 0.5
                yield Ornament(index, voice, EARLY, held, fifths, weight)

    def _figures(self, index: int, preferences: Preferences) -> Iterator[Ornament]:
        """Passing and neighbouring notes, and leaps to another note of the chord or its seventh."""
        chosen, scale = self.chosen, self._scale(index)
        bound = chosen.falling[index] | chosen.leading[index] | chosen.six_four[index]
        seventh = chords.FIFTHS[chosen.function[index], SEVENTH]
        for voice in LOWER_VOICES:
            if bound[voice]:
                continue
            start, goal = chosen.pitch[index : index + 2, voice]
            pitch = np.arange(RANGES[voice, 0], RANGES[voice, 1] + 1)
            fifths = scale[(pitch - self.tune.key.tonic) % 12]
            away, onward = pitch - start, goal - pitch
            good = is_singable(away, fifths - chosen.fifths[index, voice]) & (away * onward != 0)
            good &= is_singable(onward, chosen.fifths[index + 1, voice] - fifths)

            allowed = (np.abs(away) <= 2) & (np.abs(onward) <= 2)
            if self._may_leap(index, voice):
                # The bass must not make a six-four of the chord.
                goals = chosen.role[index] <= (THIRD if voice == BASS else FIFTH)
                members = chosen.fifths[index, goals & ~chosen.leading[index]]
                near = (np.abs(onward) <= 2) | (np.abs(away) + np.abs(onward) <= 7)
                allowed |= (fifths[:, None] == members).any(axis=1) & (near | (np.abs(away) == 12))
                if voice != BASS and QUALITY[chosen.function[index]] == MAJOR:
                    allowed |= (fifths == seventh) & (onward < 0) & (onward >= -2)
            halfway = preferences.figures[voice, cells(goal - start, WIDEST_FIGURE)]
            weight = halfway[cells(away, WIDEST_FIGURE)]
            for row in np.flatnonzero(good & allowed & (weight > 0)):
                yield Ornament(index, voice, LATE, pitch[row], fifths[row], weight[row])

    def _may_leap(self, index: int, voice: int) -> bool:
        """Whether the chord can spare this voice's note for half a beat."""
        roles = self.chosen.role[index]
        doubled = np.count_nonzero(roles == roles[voice]) > 1
        spare = doubled or (roles[voice] == FIFTH and roles[BASS] == ROOT)
        return spare and self.chosen.dissonance[index] == PLAIN

    def _scale(self, index: int) -> np.ndarray:
        """Each degree's spelling in the scale that the nearest notes imply, or 99 outside it."""
        tune, minor = self.tune, self.tune.key.minor
        by_letter = {fifths % 7: fifths for fifths in chords.scale_fifths(minor).tolist()}
        for near in (index - 2, index + 2, index - 1, index + 1, index):
            if 0 <= near < len(tune.steps):
                heard = np.r_[self.chosen.fifths[near], tune.fifths[tune.steps[near].notes]]
                by_letter |= {fifths % 7: fifths for fifths in heard.tolist()}
        # A raised note draws up the one below it, which would lie an augmented second away.
        for fifths in list(by_letter.values()):
            below = fifths - 9
            if by_letter[below % 7] == below and below not in self.chosen.fifths[index]:
                by_letter[below % 7] += CHROMATIC
        scale, notes = np.full(12, 99), np.array(list(by_letter.values()))
        scale[notes * 7 % 12] = notes
        return scale

    def _moments(self, index: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Whenever a voice may move within a step: the four keys, the melody's row and the half."""
        step, melody = self.tune.steps[index], self.tune.melody
        division = division_quarters(step)
        onsets = np.maximum(melody.onset_quarters[step.notes], step.onset_quarters)
        times = np.sort(np.append(onsets, division)) + TOLERANCE_QUARTERS
        note, half = step.notes.start + onsets.searchsorted(times) - 1, (times > division) * 1
        pitch = self.pitch[index].T[half]
        pitch[:, SOPRANO] = melody.pitch[note]
        return pitch, note, half

    def _parallels(self, index: int) -> int:
        """Those from moment to moment, and those that a resolution only delays."""
        before, after = self._moments(max(index - 1, 0))[0], self._moments(index + 1)[0]
        own = self._moments(index)[0]
        return parallels(np.r_[before[-1:], own, after[:1]]) + parallels(np.r_[own[:1], after[:1]])

    def _clashes(self, ornament: Ornament) -> bool:
        index, voice = ornament.step, ornament.voice
        pitch, note, half = self._moments(index)
        for moment in np.flatnonzero(half == ornament.half):
            fifths = self.fifths[index, :, ornament.half].copy()
            fifths[SOPRANO] = self.tune.fifths[note[moment]]
            above = pitch[moment] - ornament.pitch
            others = np.arange(len(RANGES)) != voice
            crosses = (above[:voice] <= 0).any() or (above[voice + 1 :] >= 0).any()
            gaps = -np.diff(pitch[moment, :BASS])
            if crosses or (voice != BASS and gaps[voice - 1 : voice + 1].max() > 12):
                return True
            if (np.abs(above) == 1).any() or (np.abs(fifths - ornament.fifths) == CHROMATIC).any():
                return True
            # Notes outside the chord, or struck together, must agree with one another.
            strangers = ~np.isin(fifths, chords.FIFTHS[self.chosen.function[index], :SEVENTH])
            moving = pitch[moment] != pitch[0]
            dissonant = ~np.isin(np.abs(above) % 12, CONSONANCES)
            if ornament.half == EARLY:
                moving[:] = False
            if (others & dissonant & (moving | strangers)).any():
                return True
        return False


def division_quarters(step: Step) -> float:
    """When the late note begins: halfway through a beat, or on the last third of a dotted one."""
    dotted = math.log2(step.beat_quarters / 3) % 1 < 1e-8
    return step.onset_quarters + step.beat_quarters * (2 / 3 if dotted else 1 / 2)


def _is_divisible(step: Step) -> bool:
    whole = abs(step.release_quarters - step.onset_quarters - step.beat_quarters)
    return whole < TOLERANCE_QUARTERS and not step.closing
