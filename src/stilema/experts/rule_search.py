"""The paper's rule extraction (its section 5): shrink a transition's context to a minimal rule."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from stilema.experts.contexts import FEATURES, Contexts
from stilema.experts.networks import Tally, distinct_rows
from stilema.learn.calibration import softmax
from stilema.learn.network import Hyperparameters, Network
from stilema.parallel.progress import track
from stilema.theory.functions import CLASSES

RETRAINING = Hyperparameters(hidden=0, epochs=18, decay=0.5, first_step=0.25)
Kept = tuple[int, ...]


@dataclass(frozen=True, eq=False)
class HarmonicRule:
    """A minimal context in which one style alone predicts a harmony.

    If the `condition` (feature index to value) holds, then `harmony`.

    `probabilities` is P(y|x) and `occurrences` the count of x in training, for each style.
    """

    style: int
    condition: dict[int, int]
    harmony: int
    probabilities: np.ndarray
    occurrences: np.ndarray
    j_measure: float
    transitions: list[int]

    @property
    def rejected(self) -> bool:
        """A rule compares nothing if its style, or all the others, never met its condition."""
        others = np.delete(self.occurrences, self.style)
        return not (self.occurrences[self.style] and others.any())


def find_rules(
    tallies: Sequence[Tally], piece: Contexts, dependent: np.ndarray
) -> list[HarmonicRule]:
    """A minimal rule for each style-dependent transition, the highest J-measure first.

    `tallies` has each style's training rows in the piece's mode. A transition on which the
    retrained two-layer networks no longer disagree gives no rule.
    """
    transitions = np.flatnonzero(dependent >= 0)
    harmonies = piece.outputs[transitions, 0]

    @cache
    def expectations(style: int, kept: Kept) -> np.ndarray:
        return _retrained(tallies[style], kept, piece.features[transitions])

    def margin(case: int, style: int, kept: Kept) -> float | None:
        """The lead of this style's expectation, if the transition depends on it."""
        expected = []
        for other in sorted(range(len(tallies)), key=lambda other: other != style):
            distribution = expectations(other, kept)[case]
            if (distribution.argmax() == harmonies[case]) != (other == style):
                return None
            expected.append(distribution[harmonies[case]])
        return expected[0] - max(expected[1:])

    rules: dict[object, HarmonicRule] = {}
    for case, transition in enumerate(track(transitions, "Finding rules", len(transitions))):
        style, harmony = int(dependent[transition]), int(harmonies[case])
        kept = tuple(range(len(FEATURES)))
        while len(kept) > 1:
            fewer = [tuple(other for other in kept if other != dropped) for dropped in kept]
            leads = {k: lead for k in fewer if (lead := margin(case, style, k)) is not None}
            if not leads:
                break
            kept = max(leads, key=leads.__getitem__)
        if margin(case, style, kept) is None:
            continue
        condition = {feature: int(piece.features[transition, feature]) for feature in kept}
        probabilities = [expectations(s, kept)[case, harmony] for s in range(len(tallies))]
        rule = _measured(tallies, style, condition, harmony, np.array(probabilities))
        identity = (style, harmony, *condition.items())
        rules.setdefault(identity, rule).transitions.append(int(transition))
    return sorted(rules.values(), key=lambda rule: -rule.j_measure)


def j_measure(p_x: np.ndarray, p_y: np.ndarray, p_y_given_x: np.ndarray) -> np.ndarray:
    """Equation 5, in bits."""
    p = np.clip(p_y_given_x, 1e-9, 1 - 1e-9)
    return p_x * (p * np.log2(p / p_y) + (1 - p) * np.log2((1 - p) / (1 - p_y)))


def _measured(
    tallies: Sequence[Tally],
    style: int,
    condition: dict[int, int],
    harmony: int,
    probabilities: np.ndarray,
) -> HarmonicRule:
    beats, with_x, with_y = np.array(
        [(tally.total({}), tally.total(condition), tally.total({}, harmony)) for tally in tallies]
    ).T
    each = j_measure(with_x / beats, np.clip(with_y, 0.5, beats - 0.5) / beats, probabilities)
    combined = np.sqrt(np.maximum(each[style] * np.delete(each, style), 0)).mean()  # Equation 6.
    return HarmonicRule(style, condition, harmony, probabilities, with_x, float(combined), [])


def _retrained(tally: Tally, kept: Kept, queries: np.ndarray) -> np.ndarray:
    """Queries × classes, from a new network without a hidden layer that sees only `kept`."""
    contexts, inverse = distinct_rows(tally.features[:, kept])
    classes, harmony = np.unique(tally.outputs[:, 0], return_inverse=True)
    cells = np.bincount(
        inverse * len(classes) + harmony, tally.counts, len(contexts) * len(classes)
    )
    # One input unit for each value that a kept feature takes.
    units = [np.unique(column) for column in contexts.T]

    def encoded(rows: np.ndarray) -> np.ndarray:
        return np.vstack([u[:, None] == column for u, column in zip(units, rows.T, strict=True)]).T

    network = Network.fit(encoded(contexts), [cells.reshape(len(contexts), -1)], RETRAINING)
    expectations = np.zeros((len(queries), CLASSES))
    expectations[:, classes] = softmax(network.logits(encoded(queries[:, kept])))
    return expectations
