"""Made-up windows: a take as it might go another day, and streams in no style."""

from __future__ import annotations

import numpy as np

from stilema.streams.cells import CELL_RATE, Cells
from stilema.streams.features import Motion

TEMPO_OCTAVES, SIZE_OCTAVES = 0.3, 0.4
# In usual deviations: the most that a held level strays in a copy, and the most noise.
OFFSET, NOISE = 0.25, 0.08
# Movement lasts longer than so many cells, and noise does not.
MOVEMENT_CELLS, MOVEMENT_OFFSET = 4, 3


def varied(cells: Cells, rng: np.random.Generator) -> Cells:
    """The same a little to one side, larger or smaller, and from a noisier sensor."""
    motion, shared = Motion(cells), (len(cells.level), 1, 1)
    level, swing = motion.level[:, None], motion.swing
    # Where a moving sensor happens to be says less than where one is held.
    lasting = np.abs(motion.mean(swing * np.roll(swing, MOVEMENT_CELLS, axis=1)).mean(axis=1))
    stray = OFFSET + np.sqrt(motion.power) + MOVEMENT_OFFSET * lasting[:, None]
    level = rng.normal(level, stray[:, None] * rng.random(shared))
    size = 2 ** rng.normal(rng.normal(0, SIZE_OCTAVES, shared), SIZE_OCTAVES / 2, level.shape)
    noise = NOISE * rng.random(shared) ** 2
    level = level + size * swing + noise * rng.standard_normal(swing.shape, np.float32)
    variance = size**2 * cells.variance + noise**2 * rng.random(shared)
    return Cells(level.astype(np.float32), variance.astype(np.float32), cells.heard)


def random_cells(count: int, seconds: float, channels: int, rng: np.random.Generator) -> Cells:
    """Postures anywhere, about which the channels sway, tremble or wander."""
    length, shared, each = round(seconds * CELL_RATE), (count, 1, 1), (count, 1, channels)
    turns = 2 ** rng.uniform(-2, 4, shared) * np.arange(length)[:, None] / CELL_RATE
    swaying = np.sin(2 * np.pi * (turns + rng.random(each)))
    trembling = rng.standard_normal((count, length, channels))
    wandering = trembling.cumsum(axis=1) / np.sqrt(CELL_RATE)
    mix = rng.dirichlet([0.3] * 3, count).T.reshape(3, *shared)
    size = 2 ** rng.uniform(-2, 1.5, shared) * rng.lognormal(0, 0.5, each)
    swing = size * (mix * [swaying, trembling, wandering]).sum(axis=0)
    level = (rng.normal(0, 2, each) + swing).astype(np.float32)
    return Cells(level, np.zeros_like(level), np.ones_like(level[..., :1]))
