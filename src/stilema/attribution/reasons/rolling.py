"""Attribution along a work: the sections that each style leads, and its most telling passages."""

import numpy as np

from stilema.evidence import Passage
from stilema.learn.paths import best_path

# A change of style must gain this many times a beat's usual scatter of evidence.
CHANGE_COST = 5.0
# And it must at least double the odds, so that faint evidence does not wander from style to style.
LEAST_COST = 0.8
PASSAGE_BEATS = 5
PASSAGE_SHARE = 0.25
MOST_PASSAGES = 10


def smoothed(by_beat: np.ndarray, beats: int) -> np.ndarray:
    """The evidence under a bell-shaped window about this many beats wide."""
    window = np.hanning(beats // 2 * 2 + 3)[1:-1]
    padded = np.pad(by_beat, ((len(window) // 2,) * 2, (0, 0)))
    return np.column_stack([np.convolve(c, window / window.sum(), "valid") for c in padded.T])


def sections(by_beat: np.ndarray) -> list[Passage]:
    """The best cut of the whole piece into styles, where every change has a cost."""
    scatter = np.sqrt(np.mean((by_beat - smoothed(by_beat, 4 * PASSAGE_BEATS)) ** 2))
    # A longer work has more chances to wander, so it needs more evidence for a change.
    cost = max(CHANGE_COST * scatter * np.log(len(by_beat) + 8) / np.log(16), LEAST_COST)
    return _runs(best_path(by_beat, cost))


def strongest_change(by_beat: np.ndarray) -> int:
    """The first beat after the one cut that best divides the piece between two styles."""
    before = np.cumsum(by_beat, axis=0)[:-1]
    return int((before.max(axis=1) + (by_beat.sum(axis=0) - before).max(axis=1)).argmax()) + 1


def telling_passages(by_beat: np.ndarray) -> list[Passage]:
    """The runs of beats on which one style leads most clearly, in the order of the piece."""
    local = smoothed(by_beat, PASSAGE_BEATS)
    second, first = np.sort(local, axis=1)[:, -2:].T
    lead = first - second
    share = min(PASSAGE_SHARE, 3 * MOST_PASSAGES * PASSAGE_BEATS / len(lead))
    strong = lead >= np.quantile(lead, 1 - share)
    # One beat before each run belongs to it, since a pattern's evidence lands on its last note.
    style = np.where(strong & (lead > 0), local.argmax(axis=1), -1)
    style[:-1] = np.where(style[:-1] < 0, style[1:], style[:-1])
    runs = [run for run in _runs(style) if run.style >= 0]
    runs.sort(key=lambda run: -lead[run.first : run.last + 1].sum())
    return sorted(runs[:MOST_PASSAGES], key=lambda run: run.first)


def _runs(style: np.ndarray) -> list[Passage]:
    firsts = np.flatnonzero(np.diff(style, prepend=style[0] - 1))
    lasts = np.r_[firsts[1:], len(style)] - 1
    return [Passage(int(style[a]), int(a), int(b)) for a, b in zip(firsts, lasts, strict=True)]
