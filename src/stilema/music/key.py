"""Keys and note names on the line of fifths (F = -1, C = 0, G = 1, F♯ = 6)."""

from __future__ import annotations

import re
from typing import NamedTuple

from stilema.errors import InputError

LETTERS_BY_FIFTHS = "FCGDAEB"
_KEY_PATTERN = re.compile(
    r"([A-Ga-g])[ -]?(#|♯|b|♭|(?i:sharp|flat))?\s*((?i:major|minor|maj|min)|m)?"
)


def note_name(fifths: int) -> str:
    """The name of a place on the line of fifths, such as ``B♭`` for -2."""
    sharps, letter = divmod(fifths + 1, 7)
    return LETTERS_BY_FIFTHS[letter] + "♯" * sharps + "♭" * -sharps


class Key(NamedTuple):
    """A major or minor key, whose tonic is a place on the line of fifths."""

    tonic_fifths: int
    minor: bool

    @classmethod
    def parse(cls, text: str) -> Key:
        """Read ``G``, ``g``, ``Bb major`` or ``F# minor``. A small letter alone is minor."""
        match = _KEY_PATTERN.fullmatch(text.strip())
        if not match:
            raise InputError(f"{text!r} is not a key; write it like 'G major' or 'f# minor'")
        letter, accidental, mode = match.groups()
        sharps = 0 if not accidental else 1 if accidental.lower() in ("#", "♯", "sharp") else -1
        minor = not mode.lower().startswith("maj") if mode else letter.islower()
        return cls(LETTERS_BY_FIFTHS.index(letter.upper()) - 1 + 7 * sharps, minor)

    @property
    def tonic(self) -> int:
        """The tonic's pitch class; 0 is C."""
        return self.tonic_fifths * 7 % 12

    @property
    def mode(self) -> str:
        return "minor" if self.minor else "major"

    def __str__(self) -> str:
        return f"{note_name(self.tonic_fifths)} {self.mode}"
