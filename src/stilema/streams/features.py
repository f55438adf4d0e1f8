"""The features of a stream's windows, in which each channel counts in its own usual deviations."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Sequence
from functools import cache, cached_property
from itertools import islice

import numpy as np

from stilema.streams.cells import CELL_RATE, Cells
from stilema.windows.families import Family, phrases

# Movement much smaller than this is taken for the sensor's noise.
STILL = np.float32(0.03)
MOST_PAIRS = 200
WAVES, WAVE_RADIANS = 96, (0.5, 5)
# However many channels there are, a family is as loud as so many plain columns.
FAMILY_COLUMNS, MOST_WEIGHT = 40, 3
_BAND_EDGES = np.array([0.25, 0.7, 1.4, 2.4, 4, 7, 12, 25])
_FINE_EDGES = np.r_[0.25:4:0.25, 4:8:0.5, 8:12, 12:25:4, 25]
_LAGS = np.unique(np.geomspace(1, 75, 24).round().astype(int))
_SHAPES = (
    "higher|lower peaks of {}",
    "deeper|shallower dips of {}",
    "more|less time at the low end of {}",
    "quicker|slower rises than falls of {}",
    "jerkier|smoother movement of {}",
    "more|less swinging between extremes of {}",
)


class Motion:
    """Some windows of a stream, with what the families share. Gaps count for nothing.

    `longer` are the same windows, begun earlier.
    """

    def __init__(self, cells: Cells, longer: Cells | None = None) -> None:
        self.cells, self.longer = cells, longer or cells
        self.weight = cells.heard / cells.heard.sum(axis=1, keepdims=True)
        self.level = self.mean(cells.level)
        self.swing = (cells.level - self.level[:, None]) * cells.heard
        self.power, self.flutter = self.mean(self.swing**2), self.mean(cells.variance)

    def mean(self, values: np.ndarray) -> np.ndarray:
        return (self.weight.mT @ values)[:, 0]

    @cached_property
    def form(self) -> np.ndarray:
        """The swing, at about the same size for any movement."""
        return self.swing / np.sqrt(self.power + STILL**2)[:, None]

    @cached_property
    def velocity(self) -> np.ndarray:
        """The change of the form over three cells."""
        velocity, heard = np.zeros_like(self.form), self.cells.heard
        velocity[:, 3:] = (self.form[:, 3:] - self.form[:, :-3]) * heard[:, 3:] * heard[:, :-3]
        return velocity

    @cached_property
    def pace(self) -> np.ndarray:
        return np.sqrt(self.mean(self.velocity**2) + STILL)

    @cached_property
    def spectrum(self) -> np.ndarray:
        return self.spectrum_of(self.form)

    def spectrum_of(self, values: np.ndarray) -> np.ndarray:
        """Windows × frequencies × channels, which add up to about the values' mean square."""
        size = max(256, 2 * values.shape[1])
        transform = np.fft.rfft(values * np.sqrt(self.weight), size, axis=1, norm="forward")
        return (transform.real**2 + transform.imag**2) * (2 * size)

    @cached_property
    def shapes(self) -> np.ndarray:
        """Windows × `_SHAPES` × channels."""
        form, velocity = self.form, self.velocity / self.pace[:, None]
        measures = (
            form.max(axis=1),
            -form.min(axis=1),
            self.mean(form * form * form),
            self.mean(velocity * velocity * velocity),
            self.mean(np.square(velocity**2)),
            self.mean(np.abs(form)),
        )
        return np.arcsinh(np.stack(measures, axis=1))


def _bands(spectrum: np.ndarray, edges: np.ndarray) -> np.ndarray:
    """Amplitudes between these frequencies."""
    bins = np.rint(edges[:-1] * 2 * (spectrum.shape[1] - 1) / CELL_RATE).astype(int)
    return np.sqrt(np.add.reduceat(spectrum, bins, axis=1))


def _recurrence(spectrum: np.ndarray) -> np.ndarray:
    """The autocorrelation at each of `_LAGS`."""
    return spectrum @ np.cos(np.outer(np.linspace(0, np.pi, spectrum.shape[1]), _LAGS))


def level(motion: Motion) -> np.ndarray:
    return motion.level


def movement(motion: Motion) -> np.ndarray:
    return np.log(motion.power + motion.flutter + STILL**2) / 2


def posture(motion: Motion) -> np.ndarray:
    """Waves across all levels at once, with which a linear learner can prefer what is near."""
    angles = motion.level @ _directions(motion.level.shape[1])
    return np.hstack((np.cos(angles), np.sin(angles)))


def speed(motion: Motion) -> np.ndarray:
    return np.log([motion.pace, np.sqrt(motion.flutter) + STILL]).swapaxes(0, 1)


def shape(motion: Motion) -> np.ndarray:
    return motion.shapes


def course(motion: Motion) -> np.ndarray:
    """The slope, the arch and the next cosine over the part that is heard."""
    time = motion.weight.cumsum(axis=1) - motion.weight / 2
    return (np.cos(np.pi * time * np.float32([1, 2, 3])) * motion.weight).mT @ motion.form


def swaying(motion: Motion) -> np.ndarray:
    return _bands(motion.spectrum, _BAND_EDGES)


def coupling(motion: Motion) -> np.ndarray:
    """How far two channels move together, and which leads, as in a circle drawn either way."""
    one, other = _pairs(motion.level.shape[1]).T
    form, velocity = motion.form, motion.velocity / motion.pace[:, None]
    first, second = form[..., one], form[..., other]
    turning = first * velocity[..., other] - second * velocity[..., one]
    return np.hstack((motion.mean(first * second), motion.mean(turning)))


def rhythm(motion: Motion) -> np.ndarray:
    """Of all channels as one, which is the same however a sensor is worn."""
    motion = Motion(motion.longer)
    effort = np.sqrt(np.mean(motion.velocity**2, axis=2, keepdims=True)) * motion.cells.heard
    usual = motion.mean(effort)[:, None]
    effort = (effort - usual) / (usual + STILL) * motion.cells.heard
    spectra = motion.spectrum.mean(axis=2), motion.spectrum_of(effort)[..., 0]
    return np.hstack(
        [
            *(_bands(spectrum, _FINE_EDGES) for spectrum in spectra),
            *(_recurrence(spectrum) for spectrum in spectra),
            motion.shapes[:, [4, 5]].mean(axis=2),
            np.abs(motion.shapes[:, [2, 3]]).mean(axis=2),
            np.log(motion.pace).mean(axis=1, keepdims=True),
        ]
    )


@cache
def families_of(channels: tuple[str, ...]) -> Sequence[Family]:
    """The broad ones come first, and have a column named after each channel."""

    def family(
        compute: Callable[[Motion], np.ndarray], *parts: Iterable[str], emphasis: float = 1
    ) -> Family:
        words = [phrase for part in parts for phrase in part]
        names = [f"{compute.__name__}_{number}" for number in range(len(words))]
        weight = min(emphasis * math.sqrt(FAMILY_COLUMNS / max(len(words), 1)), MOST_WEIGHT)
        return Family(compute.__name__, names, words, compute, weight)

    def each(*templates: str) -> list[str]:
        return [template.format(channel) for template in templates for channel in channels]

    def rates(edges: np.ndarray) -> list[str]:
        return [f"about {hertz:.1f} times a second" for hertz in (edges[1:] + edges[:-1]) / 2]

    pairs = [(channels[one], channels[other]) for one, other in _pairs(len(channels))]
    broad = (
        family(level, each("higher|lower {}")),
        family(movement, each("more|less movement of {}")),
    )
    return (
        *(f._replace(names=each(f.name + "_{}"), is_broad=True) for f in broad),
        family(posture, [""] * 2 * WAVES, emphasis=1.5),
        family(speed, each("quicker|slower movement of {}", "more|less flutter of {}")),
        family(shape, each(*_SHAPES)),
        family(course, each("more|less falling of {}", "", "")),
        family(swaying, phrases("more|less swaying {} of {}", rates(_BAND_EDGES), channels)),
        family(
            coupling,
            (f"more|less movement of {one} together with {other}" for one, other in pairs),
            (f"more|less movement of {one} ahead of {other}" for one, other in pairs),
        ),
        family(
            rhythm,
            phrases("more|less {} {}", ("swaying", "pulsing of effort"), rates(_FINE_EDGES)),
            [""] * (2 * len(_LAGS) + 4),
            ["quicker|slower movement"],
            emphasis=2,
        ),
    )


@cache
def _pairs(count: int) -> np.ndarray:
    """Neighbours first, since a sensor's axes lie side by side."""
    pairs = ((one, one + step) for step in range(1, count) for one in range(count - step))
    return np.array(list(islice(pairs, MOST_PAIRS)), int).reshape(-1, 2)


@cache
def _directions(count: int) -> np.ndarray:
    """Channels × waves, long to short. They only look random, as stored models rest on them."""
    scattered = np.sin(np.arange(1, count * WAVES + 1, dtype=float) ** 2).reshape(WAVES, count).T
    return (
        scattered / np.linalg.norm(scattered, axis=0) * np.geomspace(*WAVE_RADIANS, WAVES)
    ).astype("f4")
