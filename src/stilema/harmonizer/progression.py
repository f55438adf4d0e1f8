"""HARMONET's first step: the function of each chord, weighed over the whole piece.

An expert predicts a function from the three before it. A beam of such histories is carried forward
through the melody and weighed again backward, so that a chord is judged by where it leads as well.
"""

from typing import NamedTuple

import numpy as np

from stilema.experts.contexts import HARMONIES, NO_HARMONY
from stilema.harmonizer.advice import Adviser
from stilema.harmonizer.chords import DEGREE, QUALITY, Fit
from stilema.harmonizer.steps import Tune
from stilema.theory.functions import CLASSES, DIMINISHED, MAJOR

BEAM = 60
# How much less likely a last chord is made by not being the tonic, where the melody allows both.
OPEN_ENDING = 1e-4
_BASE = CLASSES + 1


class Outlook(NamedTuple):
    """The expert's expectation at one step, given the whole melody.

    `pairs` is the probability of the function before (or `NO_HARMONY`) × the function here.
    `inversion` and `dissonance` are its other outputs, for each function here.
    """

    pairs: np.ndarray
    inversion: np.ndarray
    dissonance: np.ndarray


class _Layer(NamedTuple):
    """The beam's histories at a step, and for each × function the history that it leads to."""

    latest: np.ndarray
    weight: np.ndarray
    function: np.ndarray
    inversion: np.ndarray
    dissonance: np.ndarray
    successor: np.ndarray


def outlooks(tune: Tune, fits: list[Fit], adviser: Adviser) -> list[Outlook]:
    found = []
    onward = np.ones(BEAM)
    for layer in reversed(_forward(tune, fits, adviser)):
        ahead = layer.function * np.r_[onward, 0][layer.successor]
        joint = layer.weight[:, None] * ahead
        joint /= joint.sum()
        onward = ahead.sum(axis=1) / ahead.sum()
        given_function = joint.T / np.maximum(joint.sum(axis=0), 1e-300)[:, None]
        found.append(
            Outlook(
                np.eye(_BASE)[layer.latest].T @ joint,
                given_function @ layer.inversion,
                given_function @ layer.dissonance,
            )
        )
    return found[::-1]


def _forward(tune: Tune, fits: list[Fit], adviser: Adviser) -> list[_Layer]:
    history, weight = np.full((1, 3), NO_HARMONY), np.ones(1)
    layers = []
    for step, following, fit in zip(tune.steps, [*tune.steps[1:], None], fits, strict=True):
        features = np.tile(step.features, (len(history), 1))
        features[:, HARMONIES] = history
        function, inversion, dissonance = adviser.predict(features)
        function = (function + 1e-7) * np.exp(fit.cost.min() - fit.cost)
        if step.closing:
            function[:, QUALITY == DIMINISHED] = 0
        if following and not step.pause_beats:
            function *= adviser.hindsight(following.features)
        if not following:
            function[:, (DEGREE != 0) | ((QUALITY != MAJOR) & (not tune.key.minor))] *= OPEN_ENDING

        codes = (history @ [0, _BASE, 1])[:, None] * _BASE + np.arange(CLASSES)
        for _ in range(step.pause_beats):
            codes = codes % _BASE**2 * _BASE + np.arange(CLASSES)
        distinct, inverse = np.unique(codes.ravel(), return_inverse=True)
        arriving = np.bincount(inverse, (weight[:, None] * function).ravel())
        kept = np.argsort(-arriving, kind="stable")[: min(BEAM, np.count_nonzero(arriving))]
        place = np.full(len(distinct), -1)
        place[kept] = np.arange(len(kept))
        successor = place[inverse].reshape(codes.shape)
        layers.append(_Layer(history[:, -1], weight, function, inversion, dissonance, successor))
        history = np.column_stack(np.unravel_index(distinct[kept], (_BASE,) * 3))
        weight = arriving[kept] / arriving[kept].sum()
    return layers
