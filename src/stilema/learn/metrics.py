"""Figures of merit. `truth` holds style indices; `probabilities` is cases × styles."""

import numpy as np

CALIBRATION_BINS = 10


def confusion_matrix(truth: np.ndarray, probabilities: np.ndarray) -> np.ndarray:
    """Counts of true style (rows) against the likeliest style (columns)."""
    styles = probabilities.shape[1]
    cells = truth * styles + probabilities.argmax(axis=1)
    return np.bincount(cells, minlength=styles * styles).reshape(styles, styles)


def balanced_accuracy(truth: np.ndarray, probabilities: np.ndarray) -> float:
    """The mean, over the styles that occur, of the share of their cases named rightly."""
    confusion = confusion_matrix(truth, probabilities)
    cases = confusion.sum(axis=1)
    return float((confusion.diagonal()[cases > 0] / cases[cases > 0]).mean())


def calibration_error(truth: np.ndarray, probabilities: np.ndarray) -> float:
    """The expected calibration error of the top probability, in ten equal bins."""
    top = probabilities.max(axis=1)
    right = probabilities.argmax(axis=1) == truth
    bins = np.minimum((top * CALIBRATION_BINS).astype(int), CALIBRATION_BINS - 1)
    return float(np.abs(np.bincount(bins, weights=right - top)).sum() / len(truth))


def balanced_accuracy_interval(
    truth: np.ndarray, probabilities: np.ndarray, groups: np.ndarray, *, seed: int = 0
) -> tuple[float, float]:
    """A 95% interval by Bayesian bootstrap over groups, as one work's pieces err together.

    Each style gets half a right and half a wrong group as its prior, so that a perfect score on
    a few works is not reported as certain.
    """
    rng = np.random.default_rng(seed)
    right = probabilities.argmax(axis=1) == truth
    recalls = []
    for style in np.unique(truth):
        _, group = np.unique(groups[truth == style], return_inverse=True)
        cases = np.bincount(group)
        hits = np.bincount(group, weights=right[truth == style])
        weights = rng.standard_exponential((1000, len(cases)))
        prior = rng.gamma(0.5, size=(2, 1000)) * cases.mean()
        recalls.append((weights @ hits + prior[0]) / (weights @ cases + prior.sum(axis=0)))
    low, high = np.quantile(np.mean(recalls, axis=0), [0.025, 0.975])
    point = balanced_accuracy(truth, probabilities)
    return min(float(low), point), max(float(high), point)
