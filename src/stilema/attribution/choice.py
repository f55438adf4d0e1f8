"""Which of the candidates wrote a piece, supposing that one of them did.

The discriminant can learn from one work a style, and the regression is the better judge of short
excerpts and of large corpora. Their weights are fitted on held-out works, under a prior that gives
the regression none until those have shown its worth.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from stilema.attribution.background import Background
from stilema.attribution.discriminant import Discriminant
from stilema.attribution.prepared import PreparedScore, Weighing, centred
from stilema.attribution.stretch_regression import StretchRegression
from stilema.learn.calibration import (
    ByLength,
    Calibration,
    balancing_weights,
    moderation,
    scale_information,
)
from stilema.learn.method import Labels, State
from stilema.learn.metrics import confusion_matrix
from stilema.patterns.bags import columns_in, rows_for

# The prior mean and deviation of the discriminant's weight, as found on many small corpora.
DISCRIMINANT_PRIOR = (28.0, 11.0)
# The prior deviations of the regression's weight and of a style's bias, for one work a style. They
# grow with the root of that number: with few, held-out scores mostly tell which style lost a work.
REGRESSION_DEVIATION, BIAS_DEVIATION = 0.05, 0.22
# The discriminant knows whole works only, and keeps this share of its weight on a stretch.
STRETCH_SHARE = 0.4
# The stretches of one work are no independent cases: together they count as so many.
CASES_PER_WORK = 3


@dataclass(frozen=True, eq=False)
class Choice:
    """A calibrated vote of a discriminant and a regression.

    `confusion` counts held-out pieces, as true × likeliest styles.

    `precision` is one over the squared relative error of the calibration's scale.
    """

    discriminant: Discriminant
    regression: StretchRegression
    calibration: ByLength
    precision: float
    confusion: np.ndarray

    @classmethod
    def fit(
        cls,
        examples: Sequence[PreparedScore],
        labels: Labels,
        fold: np.ndarray,
        background: Background,
    ) -> Choice:
        """`fold` is each piece's inner fold, counted from 0, or -1 if it is never held out."""
        bags = [one.bag for one in examples]
        profiles = [one.against(background) for one in examples]
        members = fold != np.r_[-2, np.arange(fold.max() + 1)][:, None]
        discriminant = Discriminant.fit(background, profiles, labels, members)
        regression, pieces, stretches = StretchRegression.fit(bags, labels, fold)
        held_out = [discriminant.scores(profiles[row])[1 + fold[row]] for row in pieces.piece]
        scores = np.stack([np.reshape(held_out, pieces.scores.shape), pieces.scores], axis=1)

        (mean, deviation), truth = DISCRIMINANT_PRIOR, labels.style[pieces.piece]
        root = np.sqrt(np.median(np.bincount(labels.style)))
        regression_deviation, bias = REGRESSION_DEVIATION * root, BIAS_DEVIATION * root
        weights, deviations = balancing_weights(truth), [deviation, regression_deviation]
        long = Calibration.under_prior(scores, truth, weights, [mean, 0], deviations, bias)
        own = labels.style[stretches.piece]
        weights = balancing_weights(own) * min(CASES_PER_WORK * len(bags) / max(len(own), 1), 1)
        short = Calibration.under_prior(
            stretches.scores[:, None], own, weights, [0], [regression_deviation], bias
        )
        short = Calibration(np.r_[STRETCH_SHARE * long.scale[0], short.scale], short.bias)
        notes = np.array([bag.notes for bag in bags])
        stretch = float(notes.sum() / sum(len(bag.stretch_sizes) for bag in bags))
        by_length = ByLength(short, long, [stretch, max(np.quantile(notes, 0.25), stretch + 1)])
        logits = long.logits(scores)
        precision = (mean / deviation) ** 2 + scale_information(logits)
        return cls(discriminant, regression, by_length, precision, confusion_matrix(truth, logits))

    def logits(self, example: PreparedScore) -> np.ndarray:
        """Samples × candidates: from all the works, and then from all but each inner fold."""
        logits = self._calibrated(example)
        return logits * moderation(logits, self.precision)

    def weigh(self, example: PreparedScore) -> Weighing:
        bag, background, regression = example.bag, self.discriminant.background, self.regression
        logits = self._calibrated(example)[0]
        moderated = moderation(logits, self.precision)
        discriminant_weight, regression_weight = self.calibration.at(bag.notes).scale * moderated
        by_pattern = regression_weight * regression.by_pattern(bag)
        known = columns_in(background.vocabulary, bag.keys) >= 0
        profile = example.against(background)
        by_pattern[known] += discriminant_weight * self.discriminant.by_pattern(profile)
        return Weighing(
            centred(by_pattern, logits * moderated, bag),
            rows_for(bag.keys, regression.vocabulary, regression.rates),
            regression.notes,
        )

    def _calibrated(self, example: PreparedScore) -> np.ndarray:
        bag, profile = example.bag, example.against(self.discriminant.background)
        scores = np.stack([self.discriminant.scores(profile), self.regression.scores(bag)], axis=1)
        return self.calibration.at(bag.notes).logits(scores)

    def state(self) -> State:
        """All but the background."""
        return State.nest(
            discriminant=self.discriminant.state(),
            regression=self.regression.state(),
            calibration=self.calibration.state(),
            folds=State({"confusion": self.confusion}, {"precision": self.precision}),
        )

    @classmethod
    def restore(cls, state: State, background: Background) -> Choice:
        return cls(
            Discriminant.restore(state.within("discriminant"), background),
            StretchRegression.restore(state.within("regression")),
            ByLength.restore(state.within("calibration")),
            state.settings["folds"]["precision"],
            state.arrays["folds/confusion"],
        )
