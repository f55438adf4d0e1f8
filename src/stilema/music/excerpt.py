"""Parts of a score: a stretch at random, to test on little music; some bars; some voices."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from stilema.errors import InputError
from stilema.music.score import Score

BarSpan = tuple[int, int] | str
Voices = str | int | Sequence[str | int]


def random_excerpt(score: Score, notes: int, rng: np.random.Generator) -> Score:
    """All voices' notes over a stretch of time that holds about `notes` notes.

    The stretch begins and ends between onsets, so it may hold the rest of its last chord too.
    """
    onset = score.onset_quarters
    first = np.searchsorted(onset, onset[rng.integers(max(len(score) - notes, 0) + 1)])
    last = np.searchsorted(onset, onset[min(first + notes, len(score)) - 1], side="right")
    return replace(score.select(slice(first, last)), given_key=None)


def bars_text(bars: BarSpan) -> str:
    """Bars as the command takes them."""
    typed = bars if isinstance(bars, str) else "-".join(map(str, np.atleast_1d(bars)))
    return re.sub(r"\s*([-:])\s*", r"\1", typed.replace("–", "-").strip())


def in_bars(score: Score, bars: BarSpan) -> Score:
    """The notes that begin in these printed bars: "12-40", or in a movement "2:12-40" or "2:"."""
    text = bars_text(bars)
    if not (
        text and (match := re.fullmatch(r"(?:(\d{1,4}):)?(?:(\d{1,9})(?:-(\d{1,9}))?)?", text))
    ):
        raise InputError(f"{text!r} is no span of bars; write the first and the last, as in 12-40")
    row = score.bars.index_at(score.onset_quarters)
    number, movement = score.bars.number[row], score.bars.movement[row]
    chosen = movement == int(match[1]) if match[1] else movement > 0
    if not chosen.any():
        raise InputError(f"has no movement {match[1]}; choose 1 to {movement.max()}")
    low, high = number[chosen].min(), number[chosen].max()
    first, last = int(match[2] or low), int(match[3] or match[2] or high)
    rows = np.flatnonzero(chosen & (number >= first) & (number <= last))
    if not len(rows):
        raise InputError(f"has no note from bar {first} to {last}; choose within {low}-{high}")
    if len(found := np.unique(movement[rows])) > 1:
        listed = ", ".join(map(str, found))
        raise InputError(
            f"bars {text} come in movements {listed}; name one, as in {found[1]}:{text}"
        )
    if rows[-1] - rows[0] >= len(rows):
        raise InputError(f"bars {text} come more than once; put each movement in a file of its own")
    return score.select(rows)


def voices_text(voices: Voices | None) -> str | None:
    """Voices as the command takes them, or None for all."""
    listed = [voices] if isinstance(voices, str | int) else voices
    terms = ",".join(map(str, [] if listed is None else listed)).lower().split(",")
    named = [" ".join(term.split()) for term in terms if term.strip()]
    return ",".join(named) if named and "all" not in named else None


def in_voices(score: Score, voices: Voices | None) -> Score:
    """The notes of some voices, which keep their numbers.

    A voice is given by its number, as "top" or "bottom", or by words of its part's name.
    """
    if not (text := voices_text(voices)):
        return score
    names, chosen = voice_names(score), []
    ends = {"top": [min(names)], "bottom": [max(names)]}
    for term in text.split(","):
        if term.isdecimal():
            found = [voice for voice in names if str(voice) == term]
        else:
            words = set(_words(term))
            found = [voice for voice, name in names.items() if set() < words <= set(_words(name))]
        if not (found := ends.get(term, found)):
            raise InputError(
                f"has no voice {term!r}; give --voices top, bottom, all, or some of "
                + voice_words(score)
            )
        chosen += found
    return score.select(np.isin(score.voice, chosen))


def voice_names(score: Score) -> dict[int, str]:
    """The name of each voice's part, which is that of its first note's staff."""
    voices, first = np.unique(score.voice, return_index=True)
    names = dict(enumerate(score.part_names))
    return {int(v): names.get(s, "") for v, s in zip(voices, score.staff[first], strict=True)}


def voice_words(score: Score) -> str:
    """Such as "0 (Soprano), 3 (Bass)"."""
    return ", ".join(f"{v} ({name})" if name else str(v) for v, name in voice_names(score).items())


def span_words(part: Any, *, of_bars: bool, of_voices: bool) -> str:
    """Such as "bars 5–12, voice 0 (Soprano)", for the notes that were chosen of a score."""
    words = [part.bars.words(*part.bars.index_at(part.onset_quarters[[0, -1]]))] if of_bars else []
    if of_voices:
        words.append(f"{'voices' if np.ptp(part.voice) else 'voice'} {voice_words(part)}")
    return ", ".join(words)


def _words(name: str) -> list[str]:
    """Without case and accents."""
    letters = unicodedata.normalize("NFKD", name.casefold())
    return re.findall(r"\w+", "".join(c for c in letters if not unicodedata.combining(c)))
