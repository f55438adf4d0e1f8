"""Sound as a stream of samples. Full scale is 1, and time is in seconds from the first sample."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, ClassVar

import numpy as np

from stilema.errors import InputError, blaming

LOWEST_RATE, HIGHEST_RATE = 1_000, 768_000
BLOCK_SECONDS = 3
# Far beyond full scale, and still far from overflowing when squared.
_LARGEST_SAMPLE = 1e10
# Below this correlation, the mean of two equal channels has under a quarter of their power.
_OPPOSED = -0.5
# Copies are told by their first two minutes, in twentieths of a second and up to 4 kHz.
_COMPARED_SECONDS, _SLICES_A_SECOND, _COMPARED_BINS = 120, 20, 200


@dataclass(frozen=True, eq=False)
class Recording:
    """One channel of `rate` samples a second, which is never all in memory.

    Each call of `blocks` starts again from the beginning. `length` counts the samples, as nearly
    as a file's header tells. One that `is_example` is there to be learned from, in the span
    `kept_seconds` if it has one.
    """

    kind: ClassVar[str] = "recording"
    has_movements: ClassVar[bool] = False
    stays_on_disk: ClassVar[bool] = True

    blocks: Callable[[], Iterator[np.ndarray]]
    rate: int
    length: int
    kept_seconds: tuple[float, float] | None = None
    is_example: bool = False

    def __post_init__(self) -> None:
        if not LOWEST_RATE <= self.rate <= HIGHEST_RATE:
            span = f"{LOWEST_RATE:,} to {HIGHEST_RATE:,}"
            raise InputError(f"the sample rate is {self.rate}; give one from {span}")

    @classmethod
    def from_samples(cls, samples: Any, rate: int) -> Recording:
        """A recording of an array.

        Parameters
        ----------
        samples
            A row per instant and, if there are several channels, a column for each.
        rate
            Samples a second.

        Examples
        --------
        >>> import numpy as np
        >>> recording = stilema.Recording.from_samples(np.zeros((44_100, 2)), 44_100)
        >>> [block.shape for block in recording.blocks()]
        [(44100,)]
        """
        with blaming("Recording"):
            samples = np.asarray(samples)
            if samples.ndim == 2 and samples.shape[1] > len(samples):
                raise InputError("there are more channels than instants; transpose the samples")
            blocks = partial(_in_blocks, Downmix()(samples), int(rate) * BLOCK_SECONDS)
            return cls(blocks, int(rate), len(samples))

    def __len__(self) -> int:
        return self.length

    def kept(self, span_seconds: tuple[float, float] | None) -> Recording:
        """The take, to be learned from in this span alone."""
        return replace(self, kept_seconds=span_seconds, is_example=True)

    def steps(self) -> np.ndarray:
        """Each strongest frequency and how long it lasts, as one positive number.

        A copy at another gain or rate, or in another format, has nearly the same steps.
        """
        samples, slices, done = np.zeros(0, np.float32), [np.zeros((2, 0))], 0
        size = self.rate // _SLICES_A_SECOND
        # A damaged file is reported when it is analysed.
        with suppress(InputError):
            for block in self.blocks():
                samples = np.concatenate((samples, block))
                while len(samples) >= self.rate:
                    slices.append(_strongest(samples, size, self.rate))
                    samples, done = samples[self.rate :], done + 1
                if done >= _COMPARED_SECONDS:
                    break
        strongest, height = np.hstack([*slices, _strongest(samples, size, self.rate)])
        strongest = strongest[height > height.max(initial=0) / 10]
        changes = np.flatnonzero(np.diff(strongest, prepend=-1, append=-1))
        return strongest[changes[:-1]] + _COMPARED_BINS * np.diff(changes)

    def tune_steps(self) -> np.ndarray:
        """Sound has no voices, and so no tune to compare."""
        return np.zeros(0, np.int64)


class Downmix:
    """The mean of a stream's channels, in which one that is wired in reverse is turned back."""

    def __init__(self) -> None:
        self._covariance = np.zeros((0, 0))

    def __call__(self, samples: np.ndarray) -> np.ndarray:
        """The next block, with a column a channel, as float32. Integers are scaled to ±1."""
        if samples.ndim not in (1, 2) or samples.dtype.kind not in "fi":
            raise InputError(
                "the samples are not a table of numbers; give a column for each channel"
            )
        scale = np.iinfo(samples.dtype).max + 1 if samples.dtype.kind == "i" else 1
        if (
            not max(samples.max(initial=0), -float(samples.min(initial=0)))
            <= _LARGEST_SAMPLE * scale
        ):
            raise InputError("a sample is not a finite number; export the sound again")
        channels = np.atleast_2d(samples.T).astype(np.float32, order="C")
        channels /= scale * len(channels)
        if len(channels) > 1 and len(samples):
            channels *= self._polarities(channels)[:, None]
        return sum(channels[1:], channels[0])

    def _polarities(self, channels: np.ndarray) -> np.ndarray:
        """-1 for a channel that has so far opposed the sum of those before it, and else 1."""
        if len(self._covariance) != len(channels):
            self._covariance = np.zeros((len(channels), len(channels)))
        centred = channels - channels.mean(axis=1, keepdims=True)
        self._covariance += np.einsum("it,jt->ij", centred, centred)
        covariance, signs = self._covariance, np.zeros(len(channels), np.float32)
        for index, row in enumerate(covariance):
            spread = np.sqrt(abs(signs @ covariance @ signs) * row[index])
            signs[index] = -1 if signs @ row < _OPPOSED * spread else 1
        return signs


def _strongest(samples: np.ndarray, size: int, rate: int) -> np.ndarray:
    """In two rows, the highest bin and its height for each slice of the first second."""
    starts = np.arange(_SLICES_A_SECOND) * rate // _SLICES_A_SECOND
    slices = samples[starts[starts + size <= len(samples), None] + np.arange(size)]
    spectra = np.abs(np.fft.rfft(slices * np.hanning(size))[:, 2:_COMPARED_BINS])
    return np.array([spectra.argmax(axis=1), spectra.max(axis=1)])


def _in_blocks(samples: np.ndarray, size: int) -> Iterator[np.ndarray]:
    return (samples[at : at + size] for at in range(0, len(samples), size))
