"""Names for a harmony: Riemann's function, as the paper writes it, and the Roman numeral.

A `degree` is a root in semitones above the home tonic. In a function, a capital is a major chord
and a small letter a minor one; P or p is the relative (*Parallele*), G or g the counter-relative,
and a doubled letter a fifth further on. ``X°`` is the diminished chord that acts as X without
its root, and ``X+`` is augmented. The experts tell 36 classes apart: twelve degrees, each major,
minor or other.
"""

import numpy as np

from stilema.theory.chords import QUALITIES, TRIAD_SEMITONES

CLASSES = 36
MAJOR, MINOR, DIMINISHED, AUGMENTED = range(4)
# Classes × 3: the root, third and fifth of each, in semitones above the tonic.
CLASS_TRIADS = (np.arange(CLASSES)[:, None] // 3 + TRIAD_SEMITONES[np.arange(CLASSES) % 3]) % 12
_MAJOR_FUNCTIONS = ("T", "sG", "DD", "tP", "DP", "S", "DDG", "D", "sP", "TP", "SS", "DG")
_MINOR_FUNCTIONS = ("t", "sg", "Sp", "tp", "Dp", "s", "DDg", "d", "sp", "Tp", "ss", "Dg")
_DEGREES = {
    False: ("I", "♭II", "II", "♭III", "III", "IV", "♯IV", "V", "♭VI", "VI", "♭VII", "VII"),
    True: ("I", "♭II", "II", "III", "♯III", "IV", "♯IV", "V", "VI", "♯VI", "VII", "♯VII"),
}
_WORDS = {
    "T": "the major tonic",
    "t": "the minor tonic",
    "S": "the major subdominant",
    "s": "the minor subdominant",
    "D": "the dominant",
    "d": "the minor dominant",
    "DD": "the dominant of the dominant",
    "sG": "the Neapolitan",
}
_ORDINALS = {"I": "first", "II": "second", "III": "third", "IV": "fourth", "V": "fifth"}
_ORDINALS |= {"VI": "sixth", "VII": "seventh"}


def harmony_classes(degree: np.ndarray, quality: np.ndarray) -> np.ndarray:
    """Each chord's class. The diminished chord on the leading note counts as the dominant."""
    return np.where(
        (degree == 11) & (quality == DIMINISHED), 7 * 3, degree * 3 + quality.clip(0, 2)
    )


def function_name(degree: int, quality: int, *, minor: bool) -> str:
    if quality == DIMINISHED:
        if degree == 2:
            return "s6"
        return "D" if degree == 11 else function_name((degree - 4) % 12, MAJOR, minor=minor) + "°"
    name = (_MINOR_FUNCTIONS if quality == MINOR else _MAJOR_FUNCTIONS)[degree]
    if minor and degree == 10:
        name = "dp" if quality == MINOR else "dP"
    return f"{name}+" if quality == AUGMENTED else name


def numeral(degree: int, quality: int, *, minor: bool, fifths: int | None = None) -> str:
    """`fifths` from the tonic spell the root, which tells a raised degree from a lowered one."""
    name = degree_name(degree, minor=minor)
    sharps = None if fifths is None else (fifths + (4 if minor else 1)) // 7
    if quality == DIMINISHED and degree == 11:
        name = "VII"
    elif fifths is not None and sharps in (-1, 0, 1):
        name = ("", "♯", "♭")[sharps] + list(_ORDINALS)[fifths * 4 % 7]
    elif quality == DIMINISHED and name.startswith("♭"):
        # Its root is a leading note, so it is a raised degree rather than a lowered one.
        name = "♯" + degree_name(degree - 1, minor=minor)
    return (name, name.lower(), name.lower() + "°", name + "+")[quality]


def degree_name(degree: int, *, minor: bool) -> str:
    """A scale degree as the paper writes melody notes: ``IV`` is the fourth."""
    return _DEGREES[minor][degree]


def degree_words(degree: int, *, minor: bool) -> str:
    return _roman_words(degree_name(degree, minor=minor))


def _roman_words(name: str) -> str:
    alteration = {"♭": "lowered ", "♯": "raised "}.get(name[0], "")
    return f"the {alteration}{_ORDINALS[name.lstrip('♭♯')]} degree"


def class_chord(harmony: int) -> tuple[int, int]:
    """A class's degree and quality. On the leading note, "other" can only be augmented."""
    degree, quality = divmod(harmony, 3)
    return degree, AUGMENTED if (degree, quality) == (11, DIMINISHED) else quality


def class_name(harmony: int, *, minor: bool) -> str:
    return function_name(*class_chord(harmony), minor=minor)


def class_words(harmony: int, *, minor: bool) -> str:
    """A class as a musician would say it, such as "the dominant (D, V)"."""
    words, roman = chord_words(*class_chord(harmony), minor=minor).rsplit(", ", 1)
    return f"{words} ({class_name(harmony, minor=minor)}, {roman})"


def chord_words(degree: int, quality: int, *, minor: bool, fifths: int | None = None) -> str:
    """Such as "the dominant, V" or "the diminished chord on the raised fourth degree, ♯iv°"."""
    roman = numeral(degree, quality, minor=minor, fifths=fifths)
    words = f"the {QUALITIES[quality]} chord on {_roman_words(roman.rstrip('°+').upper())}"
    if quality < DIMINISHED:
        words = _WORDS.get(function_name(degree, quality, minor=minor), words)
    return f"{words}, {roman}"
