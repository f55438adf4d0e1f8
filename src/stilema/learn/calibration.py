"""Raw log-scores to probabilities that mean what they say.

Fit on scores of examples that the scoring model never saw (inner folds). Every style weighs the
same, so a probability assumes that the candidates were equally likely beforehand.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from stilema.learn.method import ArrayLearner, State


def softmax(log_scores: np.ndarray) -> np.ndarray:
    """Probabilities along the last axis."""
    odds = np.exp(log_scores - log_scores.max(axis=-1, keepdims=True))
    return odds / odds.sum(axis=-1, keepdims=True)


def balancing_weights(truth: np.ndarray) -> np.ndarray:
    """Case weights, with mean 1, under which every style that occurs weighs the same."""
    counts = np.bincount(truth)
    return len(truth) / (np.count_nonzero(counts) * counts[truth])


def scale_information(logits: np.ndarray) -> float:
    """Fisher's information, in these held-out cases, about a factor on all their logits."""
    shares = softmax(logits)
    deviations = logits - (shares * logits).sum(axis=1, keepdims=True)
    return float((shares * deviations**2).sum())


def moderation(logits: np.ndarray, precision: float) -> np.ndarray:
    """The factor on logits that allows for doubt about their scale, so few cases give no certainty.

    See MacKay, "The Evidence Framework Applied to Classification Networks" (1992).
    """
    lead = np.ptp(np.sort(logits)[..., -2:], axis=-1, keepdims=True)
    return (1 + np.pi / 8 * lead**2 / precision) ** -0.5


def length_factor(length: Any, full_length: Any, power: float = 0.5, *, most: float = 1) -> Any:
    """The weight of a piece's mean evidence beside that of a piece of `full_length`.

    Neighbouring notes are no independent witnesses, so it grows only with a `power` of the length.
    """
    return np.minimum((length / full_length) ** power, most)


@dataclass(frozen=True, eq=False)
class Calibration(ArrayLearner):
    """A multinomial logistic regression from several learners' raw scores to one logit a style.

    ``logit[style] = sum over sources of scale[source] * score[source, style] + bias[style]``.
    Where cases differ in length, each logit is multiplied by a `strength`, its `length_factor`.
    """

    scale: np.ndarray
    bias: np.ndarray

    @classmethod
    def fit(
        cls,
        scores: np.ndarray,
        truth: np.ndarray,
        *,
        weights: np.ndarray | None = None,
        strength: np.ndarray | None = None,
        scale_shrinkage: float = 1.0,
        bias_penalty: float = 0.1,
    ) -> Calibration:
        """Penalized maximum likelihood by Newton's method; `scores` is cases × sources × styles.

        Sources are standardized, and `scale_shrinkage` draws their scales together.
        Targets are softened by Platt's rule, so that a few cases cannot give certainty.
        """
        cases, sources, styles = scores.shape
        if len(np.unique(truth)) < 2:
            # With nothing held out to compare, rank by the raw scores and claim no confidence.
            return cls(np.full(sources, 1e-3), np.zeros(styles))
        weights = balancing_weights(truth) if weights is None else weights
        gain = (np.ones(cases) if strength is None else strength)[:, None]
        centred = scores - scores.mean(axis=2, keepdims=True)
        spread = np.maximum(np.sqrt((centred**2).mean(axis=(0, 2))), 1e-12)
        design = centred / spread[:, None]
        smoothing = 1 / (weights.sum() + 2)
        target = np.eye(styles)[truth] * (1 - smoothing) + smoothing / styles

        # A style that was never held out is absent here, not unlikely: its bias stays at zero.
        is_whole = len(np.unique(truth)) == styles
        penalty = np.eye(sources + styles) * (bias_penalty if is_whole else 1e6)
        penalty[:sources, :sources] = scale_shrinkage * (np.eye(sources) - 1 / sources)
        penalty[:sources, :sources] += 1e-3 * np.eye(sources)

        parameters = _posterior_mode(design, target, weights, gain, np.zeros(len(penalty)), penalty)
        if parameters[:sources].sum() <= 0:
            # Held-out scores that point the wrong way are noise, not a reason to invert them.
            return cls(1e-6 / spread, np.zeros(styles))
        return cls(parameters[:sources] / spread, parameters[sources:])

    @classmethod
    def under_prior(
        cls,
        scores: np.ndarray,
        truth: np.ndarray,
        weights: np.ndarray,
        means: Sequence[float],
        deviations: Sequence[float],
        bias_deviation: float,
    ) -> Calibration:
        """The posterior mode, for sources whose scales have normal priors. It needs no cases."""
        cases, sources, styles = scores.shape
        prior, tested = np.r_[means, np.zeros(styles)], len(np.unique(truth))
        if tested > 1:
            # A style that was never held out is absent here, not unlikely: the biases stay at zero.
            biases = [bias_deviation if tested == styles else 1e-3] * styles
            precision = np.diag(np.r_[deviations, biases] ** -2.0)
            design, target = scores - scores.mean(axis=2, keepdims=True), np.eye(styles)[truth]
            prior = _posterior_mode(design, target, weights, np.ones((cases, 1)), prior, precision)
        # Held-out scores that point the wrong way are noise, not a reason to invert them.
        return cls(np.maximum(prior[:sources], 0), prior[sources:])

    def logits(self, scores: np.ndarray) -> np.ndarray:
        """Calibrated log-scores of ``... × sources × styles`` raw ones."""
        return self.scale @ scores + self.bias


@dataclass(frozen=True, eq=False)
class ByLength:
    """A calibration for any length, interpolated between two.

    `short` was fitted on stretches and `long` on whole pieces, which have so many `notes`.
    """

    short: Calibration
    long: Calibration
    notes: Sequence[float]

    def at(self, notes: int) -> Calibration:
        share = np.interp(np.log(notes), np.log(self.notes), [0, 1])
        # Below a stretch, nothing was measured: claim less.
        shrinkage = length_factor(notes, self.notes[0], 0.25)
        return Calibration(
            shrinkage * ((1 - share) * self.short.scale + share * self.long.scale),
            shrinkage * ((1 - share) * self.short.bias + share * self.long.bias),
        )

    def state(self) -> State:
        lengths = State({}, {"notes": list(map(float, self.notes))})
        return State.nest(short=self.short.state(), long=self.long.state(), lengths=lengths)

    @classmethod
    def restore(cls, state: State) -> ByLength:
        short, long = (Calibration.restore(state.within(name)) for name in ("short", "long"))
        return cls(short, long, state.settings["lengths"]["notes"])


def _posterior_mode(
    design: np.ndarray,
    target: np.ndarray,
    weights: np.ndarray,
    gain: np.ndarray,
    prior: np.ndarray,
    penalty: np.ndarray,
) -> np.ndarray:
    """The scales and then the biases, by Newton's method. `penalty` is the prior's precision."""
    cases, sources, _ = design.shape

    def predict(parameters: np.ndarray) -> np.ndarray:
        return softmax(gain * (parameters[:sources] @ design + parameters[sources:]))

    def loss(parameters: np.ndarray) -> float:
        cross_entropy = -(target * np.log(predict(parameters) + 1e-300)).sum(axis=1)
        shift = parameters - prior
        return float(weights @ cross_entropy + shift @ penalty @ shift / 2)

    parameters = prior.copy()
    for _ in range(50):
        predicted = predict(parameters)
        residual = (predicted - target) * weights[:, None] * gain
        gradient = np.r_[np.einsum("nvs,ns->v", design, residual), residual.sum(axis=0)]
        gradient += penalty @ (parameters - prior)
        hessian = _hessian(design, predicted, weights * gain[:, 0] ** 2)
        step = np.linalg.solve(hessian + penalty, gradient)
        before = loss(parameters)
        while loss(parameters - step) > before and np.abs(step).max() > 1e-9:
            step /= 2
        parameters -= step
        if gradient @ step < 1e-6 * cases:
            break
    return parameters


def _hessian(design: np.ndarray, predicted: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The Hessian of the weighted cross-entropy in the scales, then the biases."""
    weighted = predicted * weights[:, None]
    deviation = design - np.einsum("nvs,ns->nv", design, predicted)[:, :, None]
    weighted_deviation = deviation * weighted[:, None, :]
    scales = np.tensordot(weighted_deviation, deviation, axes=([0, 2], [0, 2]))
    mixed = weighted_deviation.sum(axis=0)
    biases = np.diag(weighted.sum(axis=0)) - weighted.T @ predicted
    return np.block([[scales, mixed], [mixed.T, biases]])
