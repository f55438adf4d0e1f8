"""Made-up windows: a take as it might go another day, and streams in no style."""

from __future__ import annotations

import numpy as np

from stilema.streams.cells import CELL_RATE, Cells

TEMPO_OCTAVES = 0.3
# The most that a copy's levels stray and its noise has, in deviations, and its size in octaves.
OFFSET, NOISE, SIZE_OCTAVES = 0.4, 0.08, 0.4


def varied(cells: Cells, rng: np.random.Generator) -> Cells:
    """The same a little to one side, larger or smaller, and from a noisier sensor."""
    level, variance, heard = cells
    count = len(level)
    mean = (level * heard).sum(axis=1, keepdims=True) / heard.sum(axis=1, keepdims=True)
    size = 2 ** (
        rng.normal(0, SIZE_OCTAVES, (count, 1, 1)) + rng.normal(0, SIZE_OCTAVES / 2, mean.shape)
    )
    offset = rng.uniform(0, OFFSET, (count, 1, 1)) * rng.standard_normal(mean.shape)
    noise = NOISE * rng.random((count, 1, 1)) ** 2
    level = mean + offset + size * (level - mean) + noise * rng.standard_normal(level.shape, "f4")
    variance = size**2 * variance + noise**2 * rng.random((count, 1, 1))
    return Cells(level.astype(np.float32), variance.astype(np.float32), heard)


def random_cells(count: int, seconds: float, channels: int, rng: np.random.Generator) -> Cells:
    """Postures anywhere, from which channels sway, wander or tremble by any amount."""
    length, each = round(seconds * CELL_RATE), (count, 1, channels)
    time = np.arange(length)[:, None] / CELL_RATE
    swaying = np.sin(2 * np.pi * (2 ** rng.uniform(-2, 4, (count, 1, 1)) * time + rng.random(each)))
    trembling = rng.standard_normal((count, length, channels))
    wandering = trembling.cumsum(axis=1) / np.sqrt(CELL_RATE)
    level = rng.normal(0, 2, each)
    for motion in (swaying, trembling, wandering):
        level = level + motion * 2 ** rng.uniform(-8, 1, (count, 1, 1)) * rng.lognormal(
            0, 0.5, each
        )
    level = level.astype(np.float32)
    return Cells(level, np.zeros_like(level), np.ones_like(level[..., :1]))
