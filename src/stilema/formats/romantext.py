"""A Roman-numeral analysis in RomanText, laid over its score by printed bar and beat."""

from __future__ import annotations

from collections import Counter
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from stilema.errors import InputError, blaming
from stilema.formats.text import decode
from stilema.music.key import Key
from stilema.music.score import GivenChords, Score
from stilema.theory.chords import QUALITIES

MAX_BYTES = 1_000_000


def with_analysis(score: Score, path: Path) -> Score:
    """The score with the analyst's chords, and with their key unless one was given already."""
    with blaming(path):
        if path.stat().st_size > MAX_BYTES:
            raise InputError("larger than the 1 MB that an analysis may have")
        numerals, bar, beat = _numerals(decode(path.read_bytes()))
        onset = score.bars.quarters_at(bar, beat)
        if np.isnan(onset).any():
            missing = bar[np.isnan(onset)][0]
            raise InputError(f"the score has no bar {missing}; number the bars as the score does")
    root = np.array([numeral.root().pitchClass for numeral in numerals])
    # Chords that are no triad, such as augmented sixths, go by their third.
    names = [
        n.quality if n.quality in QUALITIES else QUALITIES[n.semitonesFromChordStep(3) != 4]
        for n in numerals
    ]
    order = np.argsort(onset, kind="stable")
    chords = GivenChords(onset[order], root[order], np.array([*map(QUALITIES.index, names)])[order])
    return replace(score, given_chords=chords, given_key=score.given_key or _home_key(numerals))


def _numerals(text: str) -> tuple[list[Any], np.ndarray, np.ndarray]:
    """The chords, with the bar and the beat of each."""
    from music21 import converter, exceptions21

    try:
        analysis = converter.parseData("\n".join(text.splitlines()), format="romantext")
    except (exceptions21.Music21Exception, ValueError, IndexError) as error:
        reason = str(error.args[0] if error.args else error).strip().partition("\n")[0]
        reason = reason.partition(". Dumping")[0]
        raise InputError(f"not readable as RomanText ({reason}); correct it") from error
    numerals = [n for n in analysis.recurse().getElementsByClass("RomanNumeral") if n.pitches]
    if not numerals:
        raise InputError("holds no chords; write lines such as 'm1 G: I b3 V'")
    # A chord knows its place only while `analysis` lives.
    bar, beat = np.array([(n.measureNumber, n.beat) for n in numerals], float).T
    return numerals, bar.astype(int), beat


def _home_key(numerals: list[Any]) -> Key:
    """The opening key or the closing one, whichever has more chords."""
    keys = [f"{n.key.tonic.name.replace('-', 'b')} {n.key.mode}" for n in numerals]
    return Key.parse(max(keys[0], keys[-1], key=Counter(keys).__getitem__))
