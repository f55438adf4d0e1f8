"""A few broad measures, which are all that a handful of takes can support."""

from collections.abc import Sequence
from itertools import compress

import numpy as np

from stilema.playing import paper_features
from stilema.playing.features.columns import Playing
from stilema.playing.features.histograms import Part
from stilema.windows.families import Families
from stilema.windows.novelty import by_ratio

FAMILIES = Families(is_broad=True)


@FAMILIES.add(paper_features.WORDS)
def paper(playing: Playing) -> Sequence[Part]:
    return [playing.paper]


@FAMILIES.add(compress(paper_features.WORDS, paper_features.IS_RATIO))
def paper_logarithms(playing: Playing) -> Sequence[Part]:
    return [by_ratio(playing.paper, paper_features.LOG_OFFSET)[:, paper_features.IS_RATIO]]


@FAMILIES.add(
    (
        "higher|lower top notes",
        "higher|lower bottom notes",
        "stronger|weaker peaks of loudness",
        "louder|softer quiet notes",
        "denser|sparser onsets",
        "use of chords",
        "use of the sustain pedal",
        "clearer|vaguer pulse",
        "slower|faster motion",
        "wider|narrower melodic intervals",
        "contrast of loudness between neighbours",
        "legato",
        "more|less uneven rhythm",
        "deeper|shallower bends",
    ),
)
def outline(playing: Playing) -> Sequence[Part]:
    offset, step_window = playing.windows.offset, playing.step_window
    chords = np.bincount(playing.chord_window)
    seconds = np.maximum.reduceat(playing.time, offset) - playing.time[offset] + 0.3
    steps = np.bincount(step_window, None, playing.size) + 0.5
    pairs = np.bincount(playing.pair_window, None, playing.size) + 0.5
    of_steps = (
        playing.log_gap,
        np.abs(playing.interval),
        np.abs(playing.swell),
        np.minimum(playing.held / playing.gap, 1.2),
    )
    rows = (
        np.maximum.reduceat(playing.key, offset),
        np.minimum.reduceat(playing.key, offset),
        np.maximum.reduceat(playing.velocity, offset),
        np.minimum.reduceat(playing.velocity, offset),
        np.log(chords / seconds),
        np.log(playing.windows.note_count / chords),
        playing.note_mean(1.0 * (playing.sounding > playing.duration)),
        playing.pulse.clarity,
        *(np.bincount(step_window, values, playing.size) / steps for values in of_steps),
        np.bincount(playing.pair_window, np.abs(playing.gap_ratio), playing.size) / pairs,
        _bending(playing),
    )
    return [np.array(rows).T]


def _bending(playing: Playing) -> np.ndarray:
    bends = playing.windows.performance.bends
    if not len(bends.value):
        return np.zeros(playing.size)
    count, _, squares = playing.windows.totals(bends)
    return (np.abs(squares) / (count + 1)) ** 0.25
