"""What experts make of the training pieces that they never saw, which calibration needs."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from stilema.experts.contexts import Contexts
from stilema.experts.networks import Experts, Training
from stilema.learn.folds import inner_folds, splits
from stilema.learn.method import Labels

FOLDS = 2
BATCH_BEATS = 1024


class HeldOutLikelihoods(NamedTuple):
    """`running` sums the log-likelihoods (beats × styles) of all pieces, end to end, from zero.

    A piece that could not be held out is not `tested`, and adds nothing.
    """

    running: np.ndarray
    beats: np.ndarray
    tested: np.ndarray

    def means(self, pieces: np.ndarray) -> np.ndarray:
        """Pieces × styles: the mean over the beats of each."""
        stop, beats = np.cumsum(self.beats)[pieces], self.beats[pieces]
        return (self.running[stop] - self.running[stop - beats]) / beats[:, None]


def held_out_likelihoods(
    pieces: Sequence[Contexts], labels: Labels, training: Training, *, seed: int
) -> HeldOutLikelihoods:
    fold = inner_folds(labels, count=FOLDS, seed=seed)
    beats = np.array([len(piece) for piece in pieces])
    features = np.concatenate([piece.features for piece in pieces])
    outputs = np.concatenate([piece.outputs for piece in pieces])
    mode = np.array([piece.minor for piece in pieces])
    running = np.zeros((len(features) + 1, labels.style_count))
    for number, (seen, _) in enumerate(splits(fold)):
        experts = Experts.fit(
            [pieces[row] for row in seen], labels.select(seen), training, seed=seed
        )
        for minor in (False, True):
            rows = np.flatnonzero(((fold == number) & (mode == minor)).repeat(beats))
            for first in range(0, len(rows), BATCH_BEATS):
                batch = rows[first : first + BATCH_BEATS]
                predicted = experts.predict_beats(minor, features[batch], outputs[batch])
                running[batch + 1] = predicted.log_likelihood
    return HeldOutLikelihoods(np.cumsum(running, axis=0, out=running), beats, fold >= 0)
