"""The cost of going from one chord to the next, by the style's preferences and the craft's rules.

Every function takes the candidates before and after, and gives a matrix of before × after.
"""

from typing import NamedTuple

import numpy as np

from stilema.harmonizer import chords
from stilema.harmonizer.chords import DEGREE, DOMINANT, FOURTH, QUALITY, ROOT, SEVENTH
from stilema.harmonizer.preferences import Preferences
from stilema.harmonizer.rules import (
    BASS,
    CHROMATIC,
    FORBIDDEN,
    LOWER,
    LOWER_VOICES,
    SOPRANO,
    UPPER,
    is_perfect,
    is_singable,
)
from stilema.harmonizer.voicings import PLAIN, SUSPENDED, Voicings
from stilema.theory.functions import MAJOR
from stilema.theory.part_writing import WIDEST_MOVE, cells

INNER_MOVE_WEIGHT = 0.5
BASS_MOVE_WEIGHT = 0.6
REPETITION_WEIGHT = 0.8
SERIOUS, POOR, SLIGHT = 9.0, 3.5, 1.2


class Junction(NamedTuple):
    """The melody's move from one step to the next.

    `first` is its first key in the earlier step, `last` its last key there and `arrival` its first
    in the later one. `breath` is true after the end of a phrase, `cadence` on the way into one and
    `final` on the way into the last.
    """

    first: int
    last: int
    arrival: int
    breath: bool
    stressed: bool
    struck: bool
    cadence: bool
    final: bool


def leading_costs(
    before: Voicings, after: Voicings, junction: Junction, preferences: Preferences
) -> np.ndarray:
    move = _differences(before.pitch, after.pitch)
    fifths = _differences(before.fifths, after.fifths)
    # A new phrase is freer in how it sets out, but parallels are heard across the breath.
    style = _lines(before, after, move, preferences) + _texture(before, after, move, junction)
    if junction.struck:
        style += REPETITION_WEIGHT * preferences.repetition * ~move.any(axis=0)
    style += _false_relations(before, after, fifths)
    cost = style * (0.5 if junction.breath else 1) + _awkward_leaps(move, fifths)
    cost += _parallels(before, after, move, junction)
    cost += _dissonances(before, after, move, junction)
    if not junction.breath:
        cost += _leading_notes(before, after, move)
        if junction.cadence:
            cost += _cadences(before, after, junction)
    return cost


def line_costs(recent: np.ndarray, after: Voicings) -> np.ndarray:
    """How well each line goes on from its `recent` keys, as three chords × before × voices.

    No voice should drone. The bass should not rock to and fro, span a dissonance in two leaps, or
    go on the same way after a wide one.
    """
    third_last, second_last, last = (_by_voice(chord)[:, :, None] for chord in recent)
    pitch = _by_voice(after.pitch)[:, None, :]
    repeats = ((third_last == last) & (second_last == pitch))[1:]
    drones = repeats & (second_last == last)[1:]
    first, second = (last - second_last)[BASS], (pitch - last)[BASS]
    span = np.abs(first + second)
    harsh = (np.abs(first) > 2) & (np.abs(second) > 2) & (span > 9) & (span != 12)
    harsh |= (np.abs(first) > 7) | (np.abs(first) == 6)
    same_way = np.sign(first) * second > 0
    return POOR * (harsh & same_way) + SLIGHT * (repeats[-1] + drones.mean(axis=0))


def _differences(before: np.ndarray, after: np.ndarray) -> np.ndarray:
    """Voices × before × after."""
    return _by_voice(after)[:, None, :] - _by_voice(before)[:, :, None]


def _by_voice(table: np.ndarray) -> np.ndarray:
    """Voices × chords. Laid out so in memory too, asking "in any voice?" is many times quicker."""
    return np.ascontiguousarray(table.T, bool if table.dtype == bool else np.int8)


def _lines(
    before: Voicings, after: Voicings, move: np.ndarray, preferences: Preferences
) -> np.ndarray:
    cell = cells(move, WIDEST_MOVE)
    inner = sum(preferences.moves[voice].take(cell[voice]) for voice in LOWER_VOICES[:-1])
    was_inverted, is_inverted = np.minimum(before.inversion, 1), np.minimum(after.inversion, 1)
    bass = preferences.bass_moves[was_inverted[:, None], is_inverted, cell[BASS]]
    return INNER_MOVE_WEIGHT * inner + BASS_MOVE_WEIGHT * bass


def _awkward_leaps(move: np.ndarray, fifths: np.ndarray) -> np.ndarray:
    move, fifths = move[1:], fifths[1:]
    chromatic = (np.abs(move) == 1) & (np.abs(fifths) == CHROMATIC)
    # Falling a diminished fourth or fifth to a leading note is an idiom of the bass.
    idiom = (move[-1] < 0) & (move[-1] >= -6) & ((fifths[-1] == 6) | (fifths[-1] == 8))
    awkward = ~is_singable(move, fifths) & ~chromatic
    awkward[-1] &= ~idiom
    wide = (np.abs(move[:-1]) > 7).any(axis=0)
    slight = chromatic.any(axis=0) | idiom
    return FORBIDDEN * awkward.any(axis=0) + POOR * wide + SLIGHT * slight


def _texture(before: Voicings, after: Voicings, move: np.ndarray, junction: Junction) -> np.ndarray:
    """Overlapping voices, all voices one way, hidden parallels, and a bass stuck over a stress."""
    overlap = np.zeros(move.shape[1:], bool)
    for voice in LOWER_VOICES:
        overlap |= after.pitch[:, voice] > before.pitch[:, [voice - 1]]
        overlap |= after.pitch[:, voice - 1] < before.pitch[:, [voice]]
    melody = junction.arrival - junction.last
    similar = move * np.sign(melody) > 0
    slight = overlap.astype(np.int8) + similar[1:].all(axis=0)
    if junction.stressed and not junction.breath:
        slight += (move[BASS] == 0) & (after.dissonance == PLAIN)
    hidden = similar[BASS] & is_perfect(junction.arrival - after.pitch[:, BASS]) & (abs(melody) > 2)
    return SLIGHT * slight + POOR * (hidden & (before.function[:, None] != after.function))


def _parallels(
    before: Voicings, after: Voicings, move: np.ndarray, junction: Junction
) -> np.ndarray:
    def pairs(upper_before: np.ndarray, upper_after: np.ndarray, lower: int) -> np.ndarray:
        """1 where a fifth or octave moves to another in parallel, and -1 in contrary motion."""
        was, now = upper_before - before.pitch[:, lower], upper_after - after.pitch[:, lower]
        kept = np.where(is_perfect(was), was % 12, -1)[:, None] == now % 12
        upper_move = np.sign(upper_after - upper_before[:, None]).astype(np.int8)
        return kept * upper_move * np.sign(move[lower])

    first, last, arrival = (np.array([key]) for key in junction[:3])
    heard = [
        pairs(last, arrival, lower)
        if upper == SOPRANO
        else pairs(before.pitch[:, upper], after.pitch[:, upper], lower)
        for upper, lower in zip(UPPER, LOWER, strict=True)
    ]
    cost = 2 * FORBIDDEN * (np.max(heard, axis=0) > 0) + SERIOUS * (np.min(heard, axis=0) < 0)
    if junction.first != junction.last:
        # The melody's quick notes do not hide parallels from beat to beat.
        cost += SERIOUS * np.any([pairs(first, arrival, v) > 0 for v in LOWER_VOICES], axis=0)
    return cost


def _false_relations(before: Voicings, after: Voicings, fifths: np.ndarray) -> np.ndarray:
    """A note followed by its sharp or flat in another voice, rather than in its own."""
    was, now = (np.bitwise_or.reduce(1 << (c.fifths + 24), axis=1) for c in (before, after))
    altered = ((was << CHROMATIC) | (was >> CHROMATIC))[:, None] & now > 0
    return SERIOUS * (altered & ~(np.abs(fifths) == CHROMATIC).any(axis=0))


def _dissonances(
    before: Voicings, after: Voicings, move: np.ndarray, junction: Junction
) -> np.ndarray:
    """Suspensions and sevenths are prepared and resolved, and a six-four leads to its dominant."""
    held, falls = move == 0, (move == -1) | (move == -2)
    same_function = before.function[:, None] == after.function
    was, now = _by_voice(before.role)[:, :, None], _by_voice(after.role)[:, None, :]
    lingers = held & (was != FOURTH) & (now >= SEVENTH)
    wrong = (_by_voice(before.falling)[:, :, None] & ~falls & ~lingers).any(axis=0)
    wrong |= ((now == FOURTH) & ~held).any(axis=0)
    wrong |= (before.dissonance == SUSPENDED)[:, None] & ~same_function
    needs_preparing = (now == SEVENTH) & (QUALITY[after.function] != MAJOR)
    wrong |= (needs_preparing & ~held & ~(falls & same_function)).any(axis=0)
    stays_for_dominant = (move[BASS] % 12 == 0) & (after.inversion == ROOT)
    wrong |= before.six_four[:, None] & ~(stays_for_dominant & (QUALITY[after.function] == MAJOR))
    if junction.breath:
        wrong |= (after.dissonance == SUSPENDED) | after.six_four

    steps = np.abs(move) <= 2
    poor = (_by_voice(after.falling)[:, None, :] & ~steps)[1:].any(axis=0)
    # A fifth in the bass passes by step, and a resolution needs a change of harmony to be heard.
    passing_before, passing = ((c.inversion == chords.FIFTH) & ~c.six_four for c in (before, after))
    poor |= passing_before[:, None] & ~steps[BASS] | passing & (np.abs(move[BASS]) > 5)
    poor |= ((was == SEVENTH) & (now != SEVENTH)).any(axis=0) & same_function
    return FORBIDDEN * wrong + POOR * poor


def _cadences(before: Voicings, after: Voicings, junction: Junction) -> np.ndarray:
    """Roots a third apart make no cadence, and an inverted chord a fifth away makes a weak one."""
    rise = (DEGREE[after.function] - DEGREE[before.function, None]) % 12
    by_third = np.isin(rise, (3, 4, 8, 9))
    weak = np.isin(rise, (5, 7)) & (before.inversion != ROOT)[:, None]
    cost = POOR * by_third + SLIGHT * weak
    if junction.final:
        perfect_or_plagal = (before.function == DOMINANT) | (DEGREE[before.function] == 5)
        proper = (perfect_or_plagal & (before.inversion == ROOT))[:, None]
        cost += SERIOUS * (~proper & (DEGREE[after.function] == 0))
    return cost


def _leading_notes(before: Voicings, after: Voicings, move: np.ndarray) -> np.ndarray:
    """A leading note rises if it can. An inner voice may drop to the fifth, as chorales do."""
    leading = _by_voice(before.leading)[1:, :, None]
    goal = (np.where(before.leading, before.fifths, -99).max(axis=1) - 5)[:, None]
    can_rise = (_by_voice(chords.FIFTHS[after.function, :SEVENTH])[:, None] == goal).any(axis=0)
    strays = leading & (move[1:] != 1) & can_rise
    to_fifth = _by_voice(after.role)[1:-1, None, :] == chords.FIFTH
    drops = strays[:-1] & (move[1:-1] == -4) & to_fifth
    serious = strays[-1] | (strays[:-1] & ~drops).any(axis=0)
    leaps_away = (leading & (np.abs(move[1:]) > 2)).any(axis=0) & ~can_rise
    changes = before.function[:, None] != after.function
    return SERIOUS * serious + 1.5 * SLIGHT * (drops.any(axis=0) | leaps_away & changes)
