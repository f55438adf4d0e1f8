"""Times from a MIDI file to written rhythm, and keys to spelled notes. Times are in quarters."""

from __future__ import annotations

import numpy as np

# Ways to divide a quarter, simplest first, and what each must gain in fit to be chosen.
_DIVISIONS = np.array([1, 2, 4, 3, 6, 8, 12, 16, 5, 10, 24, 32, 7, 48])
_COSTS = np.array([0, 1, 2.5, 3.5, 6, 7, 11, 12, 13, 15, 16, 17, 18, 22])
_PLAYED_SPREAD = 0.035
_SPELLING_REACH = 24


def timing_spread(onsets: np.ndarray, tick: float) -> float:
    """How far onsets stray from the grid: about a tick if a program placed them."""
    distinct = np.unique(onsets)
    error = np.min([np.abs(distinct - np.rint(distinct * n) / n) for n in (24, 16, 10, 7)], axis=0)
    exact = np.mean(error <= min(tick, 0.005) * 1.01) > 0.8
    return min(tick / 2, 0.003) if exact else _PLAYED_SPREAD


def quantize_onsets(onsets: np.ndarray, spread: float) -> np.ndarray:
    """One voice's onsets, each quarter divided in the simplest way that fits its notes."""
    _, quarter = np.unique(np.floor(onsets + spread), return_inverse=True)
    misfits = [
        np.bincount(quarter, ((onsets - np.rint(onsets * n) / n) / spread) ** 2 / 2)
        for n in _DIVISIONS
    ]
    division = _DIVISIONS[np.argmin(np.array(misfits) + _COSTS[:, None], axis=0)][quarter]
    return np.rint(onsets * division) / division


def sounded_share(onsets: np.ndarray, releases: np.ndarray, following: np.ndarray) -> float:
    """How much of its written length a note sounds: notation programs end notes a little early."""
    shares = (releases - onsets) / (following - onsets)
    shares = shares[(shares > 0.7) & (shares < 1.2)]
    return min(float(np.median(shares)), 1.0) if len(shares) else 1.0


def quantize_releases(
    onsets: np.ndarray, releases: np.ndarray, following: np.ndarray, *, share: float, spread: float
) -> np.ndarray:
    """Each note's written end: the `following` onset if that fits, or else the simplest time."""
    latest = onsets + (releases - onsets) / share
    slack = 3 * spread + (share < 0.999) * 0.02 * np.minimum(releases - onsets, 4)
    low, high = np.maximum(releases - slack, onsets + 0.005), latest + slack
    # A player's legato varies from note to note, and a program's does not.
    reach = high + (spread == _PLAYED_SPREAD) * 0.12 * (releases - onsets)
    written = np.where((low <= following) & (following <= reach), following, np.nan)
    for division in _DIVISIONS:
        nearest = np.rint(latest * division) / division
        below = np.floor(latest * division) / division
        for candidate in (nearest, below):
            fits = np.isnan(written) & (low <= candidate) & (candidate <= high)
            written[fits] = candidate[fits]
    nearest = np.maximum(np.rint(latest * 48) / 48, onsets + 1 / 48)
    return np.where(np.isnan(written), nearest, written)


def likely_signature(pitch: np.ndarray) -> int:
    """The key signature that leaves the fewest accidentals."""
    signatures = np.array([0, 1, -1, 2, -2, 3, -3, 4, -4, 5, -5, 6])
    counts = np.bincount(pitch * 7 % 12, minlength=12)
    return int(signatures[counts[(signatures[:, None] + np.arange(-1, 6)) % 12].sum(1).argmax()])


def spell(pitch: np.ndarray, key_fifths: np.ndarray) -> np.ndarray:
    """Each key's place on the line of fifths: the one nearest to the notes around it in time."""
    fifths = pitch * 7 % 12

    def nearest(centre: np.ndarray) -> np.ndarray:
        return fifths + 12 * np.rint((centre - fifths) / 12).astype(int)

    # Raised leading notes are commoner than lowered notes, so the centre leans sharp.
    spelling = nearest(key_fifths + 2.6)
    rows = np.arange(len(pitch))
    first = np.maximum(rows - _SPELLING_REACH, 0)
    last = np.minimum(rows + _SPELLING_REACH + 1, len(pitch))
    for _ in range(2):
        sums = np.concatenate(([0], np.cumsum(spelling)))
        spelling = nearest((sums[last] - sums[first]) / (last - first) + 0.5)
    return spelling
