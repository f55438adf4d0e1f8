"""When notes come, whichever they are: in seconds, against each other and against the beat."""

from collections.abc import Sequence

import numpy as np

from stilema.playing.features.columns import PACES, Playing
from stilema.playing.features.histograms import Binned, Means, Part, Scale
from stilema.playing.features.pulse import LAG_SECONDS, LAGS_PER_SECOND, near
from stilema.windows.families import Families, phrases

FAMILIES = Families(is_histogram=True)

_LOG_GAP = Scale(-4.8, 1.5, 32)
_LOG_RATIO = Scale(-2.5, 2.5, 31)
_RATES = 2 ** np.linspace(-0.5, 3.8, 72)
_TAPER = np.hanning(2 * len(LAG_SECONDS))[len(LAG_SECONDS) :, None]
_WAVES = np.cos(2 * np.pi * LAG_SECONDS[:, None] * _RATES) * _TAPER
_BEAT_LAGS = (
    np.array([4, 6, 8, 9, 10, 12, 14, 15, 16, 18, 20, 24, 30, 32, 36, 40, 42, 48, 60, 72, 84, 96])
    / 24
)
_NEARBY = np.arange(-3, 4)
_BLUR = near(LAG_SECONDS[3:4], 0.012)[: len(_NEARBY), 0]


@FAMILIES.add(phrases("more|fewer onsets about {:.2f} s apart", 2**_LOG_GAP.centres))
def gaps(playing: Playing) -> Sequence[Part]:
    return [Binned(playing.step_window, playing.log_gap, _LOG_GAP)]


@FAMILIES.add(phrases("more|fewer notes {:.2f} times as long as the last", 2**_LOG_RATIO.centres))
def gap_ratios(playing: Playing) -> Sequence[Part]:
    return [Binned(playing.pair_window, playing.gap_ratio, _LOG_RATIO)]


@FAMILIES.add(
    phrases("unevenness in {} notes", PACES)
    + phrases("drift from pair to pair of {} notes", PACES),
)
def swing(playing: Playing) -> Sequence[Part]:
    uneven = np.abs(playing.gap_ratio)
    triple = playing.triple
    drift = np.minimum(np.abs(playing.log_gap[triple + 2] - playing.log_gap[triple]), 0.5)
    pace = playing.pace[playing.pair]
    return (
        Means(playing.pair_window, pace, len(PACES), uneven * (uneven < 1.3)),
        Means(playing.triple_window, playing.pace[triple], len(PACES), drift),
    )


@FAMILIES.add(phrases("stronger|weaker pulse at {:.0f} a minute", 60 * _RATES))
def pulses(playing: Playing) -> Sequence[Part]:
    return [np.sqrt(np.maximum(1 + 2 * playing.pulse.lags @ _WAVES, 0))]


@FAMILIES.add(phrases("more|fewer onsets {:.2f} beats apart", _BEAT_LAGS))
def beat_lags(playing: Playing) -> Sequence[Part]:
    pulse = playing.pulse
    lag = np.rint(pulse.beat_seconds[:, None] * _BEAT_LAGS * LAGS_PER_SECOND).astype(np.intp)
    around = pulse.lags[np.arange(playing.size)[:, None, None], lag[:, :, None] + _NEARBY]
    return [np.sqrt(around @ _BLUR)]
