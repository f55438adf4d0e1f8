"""A Roman-numeral analysis in RomanText, laid over its score by printed bar and beat."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from stilema.errors import InputError, blaming
from stilema.formats.romantext.rewriting import Ending, plain_lines, printed_name
from stilema.formats.text import decode
from stilema.music.key import Key
from stilema.music.score import TOLERANCE_QUARTERS, Bars, GivenChords, Score
from stilema.theory.chords import QUALITIES
from stilema.theory.fit import check_fit

MAX_BYTES = 1_000_000


class _Chord(NamedTuple):
    """One Roman numeral at its place.

    `bar` counts straight on through endings. `bar_quarters` is 0 where no metre is stated.
    """

    numeral: Any
    bar: int
    beat: float
    offset_quarters: float
    bar_quarters: float


def with_analysis(score: Score, path: Path) -> Score:
    """The score with the analyst's chords, and with their key unless one was given already."""
    with blaming(path):
        if path.stat().st_size > MAX_BYTES:
            raise InputError("larger than the 1 MB that an analysis may have")
        lines, endings = plain_lines(decode(path.read_bytes()))
        chords = _chords(lines)
        onset = np.array(list(_onsets(chords, endings, score.bars)))
        order = np.argsort(onset, kind="stable")
        numerals = [chords[row].numeral for row in order]
        members = np.array([np.isin(np.arange(12), n.pitchClasses) for n in numerals])
        check_fit(score, onset[order], members)
    root = np.array([numeral.root().pitchClass for numeral in numerals])
    # Chords that are no triad, such as augmented sixths, go by their third.
    names = [
        n.quality if n.quality in QUALITIES else QUALITIES[n.semitonesFromChordStep(3) != 4]
        for n in numerals
    ]
    given = GivenChords(onset[order], root, np.array([*map(QUALITIES.index, names)]))
    return replace(score, given_chords=given, given_key=score.given_key or _home_key(numerals))


def _chords(lines: list[str]) -> list[_Chord]:
    from music21 import converter, exceptions21

    try:
        analysis = converter.parseData("\n".join(lines), format="romantext")
    except (exceptions21.Music21Exception, ValueError, IndexError) as error:
        reason = str(error.args[0] if error.args else error).strip().partition("\n")[0]
        reason = reason.partition(". Dumping")[0]
        raise InputError(f"not readable as RomanText ({reason}); correct it") from error
    stated = any(line.startswith("Time Signature:") for line in lines)
    chords, bar_quarters = [], 0.0
    for bar in analysis.recurse().getElementsByClass("Measure"):
        if stated and bar.timeSignature:
            bar_quarters = float(bar.timeSignature.barDuration.quarterLength)
        chords += [
            _Chord(n, bar.number, float(n.beat), float(n.offset + bar.paddingLeft), bar_quarters)
            for n in bar.getElementsByClass("RomanNumeral")
            if n.pitches
        ]
    if not chords:
        raise InputError("holds no chords; write lines such as 'm1 G: I b3 V'")
    return chords


def _onsets(chords: list[_Chord], endings: list[Ending], bars: Bars) -> Iterator[float]:
    rows = _rows(max(chord.bar for chord in chords), endings, bars)
    for chord in chords:
        if (row := rows.get(chord.bar)) is None:
            missing = printed_name(chord.bar, endings)
            raise InputError(f"the score has no bar {missing}; number the bars as the score does")
        # In bars of one length the analyst may count other beats than ours, as six in 6/8.
        length = 4 * bars.metre_count[row] / bars.metre_unit[row]
        same_length = abs(length - chord.bar_quarters) < TOLERANCE_QUARTERS
        by_beat = (chord.beat - 1) * bars.beat_quarters[row]
        onset = bars.downbeat_quarters[row] + (chord.offset_quarters if same_length else by_beat)
        yield max(onset, bars.start_quarters[row]) if row else onset


def _rows(last_bar: int, endings: list[Ending], bars: Bars) -> dict[int, int]:
    """The score's row for each bar. A later ending follows the one before, whatever its number."""
    later = {e.shift + number for e in endings for number in range(e.first, e.last + 1)}
    numbers, first_rows = np.unique(bars.number, return_index=True)
    numbered = dict(zip(numbers.tolist(), first_rows.tolist(), strict=True))
    rows: dict[int, int] = {}
    shift = 0
    for bar in range(last_bar + 1):
        if bar in later or bar - 1 in later:
            row = rows.get(bar - 1, len(bars)) + 1
            # The bar after an ending is not the ending's own second half.
            if bar not in later and row < len(bars):
                row += int(bars.downbeat_quarters[row] == bars.downbeat_quarters[row - 1])
            if row < len(bars):
                rows[bar], shift = row, int(bars.number[row]) - bar
        elif bar + shift in numbered:
            rows[bar] = numbered[bar + shift]
    return rows


def _home_key(numerals: list[Any]) -> Key:
    """The opening key or the closing one, whichever has more chords."""
    keys = [f"{n.key.tonic.name.replace('-', 'b')} {n.key.mode}" for n in numerals]
    return Key.parse(max(keys[0], keys[-1], key=Counter(keys).__getitem__))


def with_given(score: Score, key: str | None, analysis: str | Path | None) -> Score:
    """The score with the user's own key and analysis, where they gave any."""
    score = replace(score, given_key=Key.parse(key)) if key else score
    return with_analysis(score, Path(analysis)) if analysis else score
