"""How much likelier a piece is by a candidate than by someone else of its time and kind.

The *similarity* of two works is the cosine of their residuals (see `background`). A candidate's
works share a usual similarity, their *coherence*. A further work of theirs scatters about that
level, and a stranger's about a lower one, which gives the ratio of two normal densities. Where the
background lacks the genre, coherence is only the genre's, and a stranger is as near as the author.

``scripts/train_background.py`` fits the `Constants` by maximum likelihood, on trials that leave
composers and whole genres out of the background. That is the calibration of Brümmer and du Preez,
"Application-Independent Evaluation of Speaker Detection" (2006).
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from stilema.learn.calibration import length_factor

# Beforehand, one candidate in eight writes in a genre that the background lacks.
MISSING_GENRE_PRIOR = 1 / 8
# The shares of the table from which at most one verdict in twenty was wrong in the trials, for a
# single candidate and for several (0.77, rounded up); see ``scripts/sure_shares.py``.
SURE_ALONE, SURE_AMONG = 0.87, 0.8


class Constants(NamedTuple):
    """The fitted parameters of the likelihood ratio."""

    # The coherence that is expected beforehand, beyond the rivalry. It counts as two works.
    prior_coherence: float = 0.00888
    # The chance scatter of the similarity to one work, at one note and wholly on the axes.
    noise: float = 0.145
    # A piece's similarities grow, and their noise falls, by this power of its length.
    length_power: float = 0.217
    # How far an author's works scatter about their coherence, as a share of it.
    scatter: float = 0.225
    # The share of it that a stranger reaches, unless the user's works by others reach more.
    stranger_share: float = 0.393
    # The log-ratio for a manner that is one unit of Fisher's z nearer than the reference music.
    manner_weight: float = 2.37
    # The log-ratio of a piece halfway between, whose manner is as near as the reference music.
    offset: float = 0.269
    # A logistic regression for the genre being missing: its intercept at even odds, and its slopes
    # for the coherence and for the logarithm of the coverage.
    missing_intercept: float = -4.94
    missing_by_coherence: float = 18.1
    missing_by_coverage: float = -4.63


class Measures(NamedTuple):
    """The measurements of a piece beside a candidate's known works. All fields broadcast together.

    Attributes
    ----------
    similarity
        The piece's mean similarity to those works.
    manner, rival_manner
        The cosine of its manner to their mean manner, and to that of the user's nearest works by
        others; 0 if there are none.
    notes, on_axes, cohort_mean
        Its length, the share of its variance that the background's axes explain, and the cosine
        that the manners of its nearest reference works reach.
    works, usual_notes, known_cohort_mean
        The number of independent known works, their usual length, and their own cohort mean.
    coherence
        The mean similarity between two of them; 0 for a single work.
    mean_length
        The length of the mean of their residuals, which is 1 for one work and shrinks with more.
    rivalry
        The mean similarity to them of the user's nearest works by others; 0 if there are none.
    coverage
        Their cohort mean among so many reference works that only a whole genre can fill the places.
    """

    similarity: np.ndarray
    manner: np.ndarray
    rival_manner: np.ndarray
    notes: np.ndarray
    on_axes: np.ndarray
    cohort_mean: np.ndarray
    works: np.ndarray
    usual_notes: np.ndarray
    known_cohort_mean: np.ndarray
    coherence: np.ndarray
    mean_length: np.ndarray
    rivalry: np.ndarray
    coverage: np.ndarray


FITTED = Constants()


def log_ratio_in_genre(x: Measures, c: Constants = FITTED) -> np.ndarray:
    """The natural logarithm of the ratio, supposing that the background has the genre."""
    length = length_factor(x.notes, x.usual_notes, c.length_power)
    rivalry = x.rivalry.clip(0)
    # The level of the candidate's works, if this piece is one more of them, and of a stranger's.
    known = (x.works - 1) * x.coherence.clip(0) + 2 * (rivalry + c.prior_coherence)
    own = (length * known + x.similarity.clip(0)) / (x.works + 2)
    other = np.clip(length * rivalry, c.stranger_share * own, own)
    noise = c.noise * x.mean_length * np.sqrt(x.on_axes) / x.notes**c.length_power
    variance = noise**2 + (c.scatter * own) ** 2
    normal = (own - other) * (x.similarity - (own + other) / 2) / variance
    cohort = length * (_fisher(x.cohort_mean) + _fisher(x.known_cohort_mean)) / 2
    manner = _fisher(x.manner) - np.maximum(cohort, _fisher(x.rival_manner))
    # Real scatter has heavier tails than the normal curve, so a large log-ratio is damped.
    return np.arcsinh(normal) + c.manner_weight * manner + length * c.offset


def missing_genre_terms(x: Measures) -> np.ndarray:
    """Works that share much with each other and little with the reference music may be a genre."""
    # The mean over all pairs among the known works and the piece.
    shared = ((x.works - 1) * x.coherence + 2 * x.similarity) / (x.works + 1)
    terms = (shared - x.rivalry.clip(0)).clip(0), np.log(x.coverage.clip(0.01))
    return np.stack(np.broadcast_arrays(*terms), axis=-1)


def missing_genre(x: Measures, c: Constants = FITTED) -> np.ndarray:
    """The chance that the reference music lacks the candidate's genre."""
    slopes = c.missing_by_coherence, c.missing_by_coverage
    ratio = np.exp(c.missing_intercept + missing_genre_terms(x) @ slopes)
    return 1 / (1 + (1 / MISSING_GENRE_PRIOR - 1) / ratio)


def log_ratios(in_genre: np.ndarray, missing: np.ndarray) -> np.ndarray:
    """The candidates, on the last axis, against someone else of the time and kind of any of them.

    If a candidate's genre is missing, a stranger who shares it explains any likeness just as well.
    """
    someone_else = np.mean(1 + missing * np.expm1(in_genre).clip(0), axis=-1, keepdims=True)
    return in_genre - np.log(someone_else)


def _fisher(cosine: ArrayLike) -> np.ndarray:
    return np.arctanh(np.clip(cosine, -0.99, 0.99))
