"""HARMONET's second and third steps: inversion, dissonance and inner voices.

They are chosen together, by dynamic programming over the voicings of each step's likeliest
functions. So a function that cannot be reached by good part-writing gives way to the next best.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import cache, partial

import numpy as np

from stilema.experts.contexts import NO_HARMONY
from stilema.harmonizer.chords import FIFTHS, ROOT, THIRD, Fit
from stilema.harmonizer.preferences import Preferences
from stilema.harmonizer.progression import Outlook
from stilema.harmonizer.rules import ALTO, BASS, FORBIDDEN, SOPRANO
from stilema.harmonizer.steps import Tune
from stilema.harmonizer.voice_leading import (
    POOR,
    SERIOUS,
    Junction,
    leading_costs,
    line_costs,
)
from stilema.harmonizer.voicings import PLAIN, SUSPENDED, Voicings, voicings_of
from stilema.parallel.progress import track

# The fewest are tried however unlikely they are, so that a breach of the rules has a way round.
FEWEST_FUNCTIONS, MOST_FUNCTIONS = 3, 5
LEAST_PROBABILITY = 0.003
BEAM = 50
# Of a function's surprise after the one before, and of its probability whatever came before.
PROGRESSION_WEIGHT = 0.8
AGREEMENT_WEIGHT = 6.0
POSITION_WEIGHT = 0.7
EXPERT_POSITION_WEIGHT = 0.4
# The likeliest choice everywhere would have fewer inversions and dissonances than the style has.
RARITY_WEIGHT = 0.4


def best_chords(
    tune: Tune,
    fits: list[Fit],
    outlooks: list[Outlook],
    preferences: Preferences,
    whims: np.ndarray,
) -> Voicings:
    """One chord per step. `whims`, as steps × functions × inversions, are added to the costs."""
    vocabulary = cache(partial(voicings_of, key=tune.key, preferences=preferences))
    layers: list[Voicings] = []
    sources: list[np.ndarray] = []
    for index in track(range(len(tune.steps)), "Harmonizing", len(tune.steps)):
        after = _candidates(tune, index, fits[index], outlooks[index], preferences, vocabulary)
        progression = _progression_costs(outlooks[index])
        if not layers:
            cost = progression[[NO_HARMONY]][:, after.function]
            total = np.zeros(1)
        else:
            before = layers[-1]
            cost = progression[before.function][:, after.function]
            cost += leading_costs(before, after, _junction(tune, index), preferences)
            if index > 2:
                earlier = layers[-3].pitch[sources[-2][sources[-1]]], layers[-2].pitch[sources[-1]]
                cost += line_costs(np.array([*earlier, before.pitch]), after)
        cost += total[:, None]
        total = cost.min(axis=0) + after.cost + whims[index, after.function, after.inversion]
        kept = _beam(total, after)
        layers.append(after.select(kept))
        sources.append(cost.argmin(axis=0)[kept])
        total = total[kept]
    row, chosen = int(total.argmin()), []
    for layer, source in zip(layers[::-1], sources[::-1], strict=True):
        chosen.append(layer.select([row]))
        row = source[row]
    return Voicings.join(chosen[::-1])


def _candidates(
    tune: Tune,
    index: int,
    fit: Fit,
    outlook: Outlook,
    preferences: Preferences,
    vocabulary: Callable[[int, int], Voicings],
) -> Voicings:
    """The voicings of the step's likeliest functions, with all costs that need no other chord."""
    step, pitch = tune.steps[index], tune.melody.pitch
    # A function that fell out of the beam is still a last resort, if it suits the melody.
    probability = outlook.pairs.sum(axis=0) + 1e-12 * np.exp(-fit.cost)
    shortlist: list[Voicings] = []
    for likeliest in np.argsort(-probability, kind="stable").tolist():
        least = LEAST_PROBABILITY if len(shortlist) >= FEWEST_FUNCTIONS else 0
        if len(shortlist) == MOST_FUNCTIONS or probability[likeliest] <= least:
            break
        # There is none with a seventh outside the key, or with no room under a low note.
        if voicings := vocabulary(likeliest, int(pitch[fit.note[likeliest]])):
            shortlist.append(voicings)
    found = Voicings.join(shortlist)
    function, inversion, dissonance = found.function, found.inversion, found.dissonance

    degree = (found.pitch[:, SOPRANO] - tune.key.tonic) % 12
    usual = preferences.usual_positions
    expected = outlook.inversion[function, inversion] / usual.sum(axis=1)[inversion]
    expected *= outlook.dissonance[function, dissonance] / usual.sum(axis=0)[dissonance]
    cost = found.cost - AGREEMENT_WEIGHT * probability[function]
    cost -= POSITION_WEIGHT * np.log(preferences.positions[function, degree, inversion, dissonance])
    cost -= EXPERT_POSITION_WEIGHT * np.log(expected.clip(0.02, 10))
    cost += RARITY_WEIGHT * np.log(usual[inversion, dissonance].clip(0.02))

    cost += SERIOUS * (found.pitch[:, ALTO] > pitch[step.notes].min())
    accented = fit.note[function] != step.notes.start
    # A note on its way to the chord should not meet its own resolution in another voice.
    cost += POOR * accented * (found.role[:, 1:BASS] == found.role[:, [SOPRANO]]).any(axis=1)
    third_sung = np.isin(FIFTHS[function, THIRD], tune.fifths[step.notes])
    cost += SERIOUS * (third_sung & (dissonance == SUSPENDED))
    delayed = found.six_four | (dissonance == SUSPENDED)
    following = tune.steps[index + 1 : index + 2]
    if step.closing:
        cost += FORBIDDEN * (dissonance != PLAIN) + FORBIDDEN * delayed
        cost += (SERIOUS if following else FORBIDDEN) * (inversion != ROOT)
    elif index == 0:
        cost += FORBIDDEN * delayed + POOR * ((dissonance != PLAIN) | (inversion != ROOT))
    elif (following[0].stressed and not step.stressed) or following[0].closing:
        cost += FORBIDDEN * delayed
    return replace(found, cost=cost)


def _progression_costs(outlook: Outlook) -> np.ndarray:
    """The function before × the function here."""
    pairs = outlook.pairs + 1e-6 * outlook.pairs.sum(axis=0) + 1e-30
    pairs = pairs / pairs.sum(axis=1, keepdims=True)
    return -PROGRESSION_WEIGHT * np.log(pairs)


def _junction(tune: Tune, index: int) -> Junction:
    earlier, step = tune.steps[index - 1 : index + 1]
    rows = [earlier.notes.start, earlier.notes.stop - 1, step.notes.start]
    first, last, arrival = tune.melody.pitch[rows].tolist()
    final = step is tune.steps[-1]
    return Junction(
        first, last, arrival, earlier.closing, step.stressed, step.struck, step.closing, final
    )


def _beam(total: np.ndarray, chords: Voicings) -> np.ndarray:
    """The cheapest rows, and the cheapest of each kind of chord, which the next step may need."""
    order = np.argsort(total, kind="stable")
    kind = (chords.function * 4 + chords.inversion) * 3 + chords.dissonance
    return np.union1d(order[:BEAM], order[np.unique(kind[order], return_index=True)[1]])
