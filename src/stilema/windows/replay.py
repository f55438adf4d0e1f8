"""Held-out takes played to the tracker: how often each cue will be right, and how soon."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from stilema.windows.tracker import STEP_SECONDS, USUAL_THRESHOLD, StyleTracker

# From bold to cautious.
THRESHOLDS = (0.3, 0.5, 0.6, 0.7, 0.8, USUAL_THRESHOLD, 0.95, 0.98, 0.99)
STRETCH_SECONDS = 20
MOST_STRETCHES_A_STYLE = 60


class HeldOutTake(NamedTuple):
    """The calibrated `logits` (windows × styles) of a take, by learners that never saw it.

    `busy_share` is the part of its time in which a window had something to judge.
    """

    number: int
    style: int
    logits: np.ndarray
    busy_share: float


class Cues(NamedTuple):
    """How the cues fared at one threshold. All else has an entry for each style that was played.

    `shares` says for how much of the time each style was the cue, the right one included.
    """

    threshold: float
    shares: list[list[float]]
    following_seconds: list[float]
    false_cues_a_minute: list[float]


def replay(
    takes: Sequence[HeldOutTake], weight: float, *, window_seconds: float, hop_seconds: float
) -> list[Cues]:
    """Each take follows each other style, and is looped or cut to a stretch."""
    count = takes[0].logits.shape[1]
    # A window speaks for the new style only once it is half full of it.
    lag = int(min(window_seconds, STRETCH_SECONDS) / 2 / STEP_SECONDS)
    steps = np.arange(round(STRETCH_SECONDS / STEP_SECONDS) - lag + 1)
    styles, before, evidence = [], [], []
    for style in range(count):
        pairs = [(t, n) for t in takes if t.style == style for n in range(1, count)]
        for take, turn in pairs[:: len(pairs) // MOST_STRETCHES_A_STYLE + 1]:
            heard = (steps * take.busy_share).astype(int)
            rows = (heard[:-1] * STEP_SECONDS / hop_seconds).astype(int)
            rows += len(take.logits) * (turn - 1) // (count - 1)
            evidence.append(take.logits.take(rows, 0, mode="wrap") * np.diff(heard)[:, None])
            styles.append(style)
            before.append((style + turn) % count)
    thresholds, played = np.array(THRESHOLDS)[:, None], np.array(styles)
    tracker = StyleTracker(count, standing=np.tile(before, (len(THRESHOLDS), 1)))
    cues = [tracker.cue] * (lag + 1)
    for step in weight * np.array(evidence).swapaxes(0, 1):
        tracker.hear(step, -np.log(100), thresholds)
        cues.append(tracker.cue)
    by_threshold = zip(THRESHOLDS, np.array(cues).transpose(1, 2, 0), strict=True)
    return [_figures(threshold, cue, played, count) for threshold, cue in by_threshold]


def _figures(threshold: float, cue: np.ndarray, played: np.ndarray, count: int) -> Cues:
    """`cue` is stretches × steps, from the instant of the change."""
    is_right = cue == played[:, None]
    following = np.where(is_right.any(axis=1), is_right.argmax(axis=1) * STEP_SECONDS, np.inf)
    false_cues = ((np.diff(cue) != 0) & ~is_right[:, 1:]).sum(axis=1) * 60 / STRETCH_SECONDS
    shares = (cue[:, :-1, None] == np.arange(count)).mean(axis=1)
    # A style that is nowhere the best rated has no stretch, and so no right cue.
    groups = [played == style for style in range(count)]
    return Cues(
        threshold,
        [(shares[rows].sum(axis=0) / max(rows.sum(), 1)).round(3).tolist() for rows in groups],
        [
            min(float(np.median(following[rows])) if rows.any() else np.inf, STRETCH_SECONDS)
            for rows in groups
        ],
        [round(float(false_cues[rows].sum() / max(rows.sum(), 1)), 2) for rows in groups],
    )
