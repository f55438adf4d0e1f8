"""A score cut wherever a note begins or ends, so that nothing changes within a slice."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from stilema.music.score import TOLERANCE_QUARTERS, Score, row_at

SILENT = -1
_PITCH_CLASS_ROWS = np.eye(13, 12, dtype=np.float32)


@dataclass(frozen=True, eq=False)
class Slices:
    """The stretches of a score in which no note begins or ends.

    One row per slice; the last is the silence after the piece.

    `note_first` and `note_stop` give each note's first slice, and the one after its last.
    `sounding` and `struck` count notes by pitch class. `bass` and `top` are MIDI keys, or `SILENT`.
    """

    start_quarters: np.ndarray
    sounding: np.ndarray
    struck: np.ndarray
    bass: np.ndarray
    top: np.ndarray
    top_struck: np.ndarray
    note_first: np.ndarray
    note_stop: np.ndarray

    @classmethod
    def of(cls, score: Score) -> Slices:
        starts, first, last = _bounds(score)
        lowest = score.pitch.min() // 12 * 12
        keys = int(score.pitch.max() - lowest) // 12 * 12 + 12

        def tally(slice_rows: np.ndarray) -> np.ndarray:
            cells = slice_rows * keys + score.pitch - lowest
            return np.bincount(cells, minlength=len(starts) * keys).reshape(-1, keys)

        struck = tally(first)
        roll = np.cumsum(struck - tally(last), axis=0)
        heard = roll > 0
        silent = ~heard.any(axis=1)
        top = keys - 1 - heard[:, ::-1].argmax(axis=1)
        return cls(
            starts,
            np.einsum("soc->sc", roll.reshape(len(starts), -1, 12)),
            np.einsum("soc->sc", struck.reshape(len(starts), -1, 12)),
            np.where(silent, SILENT, heard.argmax(axis=1) + lowest),
            np.where(silent, SILENT, top + lowest),
            struck[np.arange(len(starts)), top] > 0,
            first,
            last,
        )

    def index_at(self, quarters: np.ndarray) -> np.ndarray:
        """The slice that holds each time; before the piece, the silent last one."""
        return row_at(self.start_quarters, quarters)


def _bounds(score: Score) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    times = np.concatenate([score.onset_quarters, score.release_quarters])
    order = np.argsort(times, kind="stable")
    is_new = np.append(True, np.diff(times[order]) > TOLERANCE_QUARTERS)
    rows = np.empty(len(times), np.intp)
    rows[order] = np.cumsum(is_new) - 1
    return times[order][is_new], rows[: len(score)], rows[len(score) :]


def pitch_class_rows(pitch: np.ndarray) -> np.ndarray:
    """Twelve columns per MIDI key with a one at its pitch class; none for `SILENT`."""
    return _PITCH_CLASS_ROWS[np.where(pitch == SILENT, 12, pitch % 12)]


def from_every_root(channels: np.ndarray) -> np.ndarray:
    """``... × channels × 12`` pitch classes as seen from each root: ``... × 12 × features``."""
    turned = (np.arange(12)[:, None, None] + np.arange(12)) % 12
    cells = (turned + 12 * np.arange(channels.shape[-2])[:, None]).reshape(12, -1)
    return channels.reshape(*channels.shape[:-2], -1).take(cells, axis=-1)
