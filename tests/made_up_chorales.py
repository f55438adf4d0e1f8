"""Seeded chorales in C major, in styles whose habits the tests plant and then look for."""

from functools import cache
from pathlib import Path

import numpy as np

import stilema
from stilema.corpus.corpus import Corpus
from stilema.corpus.manifest import Entry
from stilema.corpus.pieces import Piece
from stilema.formats.kern.reader import read_kern

# Bass, tenor and alto under each chord, and the melody notes that fit it.
CHORDS = {
    "T": ("C G e", "g cc ee"),
    "S": ("F A f", "a cc ff"),
    "D": ("G B d", "g b dd"),
    "Tp": ("A c e", "a cc ee"),
    "Sp": ("D A f", "a dd ff"),
    "DP": ("E B g#", "b ee"),
}
PASSING_BASS = {"T": "D", "S": "E", "D": "F", "Tp": "G", "Sp": "E", "DP": "F"}
NEXT = {"T": "S D Tp Sp", "S": "D T", "D": "T", "Tp": "S Sp", "Sp": "D", "DP": "Tp"}
# "deceptive" answers the dominant with Tp inside a phrase; "walking" fills the bass with quavers.
STYLES = ("deceptive", "plain", "walking")


def functions(style, rng, phrases):
    for _ in range(phrases):
        phrase = ["T"]
        while len(phrase) < 5:
            deceives = style == "deceptive" and phrase[-1] == "D"
            phrase.append("Tp" if deceives else rng.choice(NEXT[phrase[-1]].split()))
        yield from [*phrase, "D", "T"]


def chorale_text(*styles, seed=0, phrases=5):
    """Kern text with so many two-bar phrases in each style in turn."""
    rng = np.random.default_rng([seed, *map(STYLES.index, styles)])
    rows = [["**kern"] * 4, ["*M4/4"] * 4]
    chords = [(style, name) for style in styles for name in functions(style, rng, phrases)]
    for index, (style, name) in enumerate(chords):
        if index % 7 in (0, 4):
            rows.append([f"={index // 7 * 2 + (index % 7 > 0) + 1}"] * 4)
        lower, tunes = CHORDS[name]
        notes = [*lower.split(), rng.choice(tunes.split())]
        rows.append([f"2{note};" if index % 7 == 6 else f"4{note}" for note in notes])
        if style == "walking" and index % 7 < 5:
            rows[-1][0] = f"8{notes[0]}"
            rows.append([f"8{PASSING_BASS[name]}", ".", ".", "."])
    return "".join("\t".join(row) + "\n" for row in [*rows, ["=="] * 4, ["*-"] * 4])


def chorale(*styles, **options):
    return read_kern(chorale_text(*styles, **options).encode())[0]


def corpus(styles=STYLES, pieces=12):
    rows = [(style, f"{style}{seed}", seed) for style in styles for seed in range(pieces)]
    made = [Piece(name, chorale(s, seed=n), Entry(Path(f"{name}.krn"), s)) for s, name, n in rows]
    return Corpus("made up", "score", made, [])


def write_corpus(folder, styles=STYLES, pieces=8):
    for style in styles:
        (folder / style).mkdir(parents=True)
        for seed in range(pieces):
            (folder / style / f"{seed}.krn").write_text(chorale_text(style, seed=seed))
    return folder


@cache
def model(method=None, styles=STYLES):
    return stilema.train(corpus(styles, pieces=20), method=method)
