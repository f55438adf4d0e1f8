from dataclasses import replace

import numpy as np
import pytest

import stilema
from stilema.formats.kern.reader import read_kern
from stilema.music.key import Key
from stilema.theory.chord_names import named_chords
from stilema.theory.harmony import analyse


def score_of(*chords):
    rows = ["**kern", "*M4/4", *(" ".join(f"4{n}" for n in c.split()) for c in chords), "*-"]
    return read_kern("\n".join(rows).encode())[0]


@pytest.mark.parametrize(
    ("key", "notes", "function", "numeral"),
    [
        ("c minor", "F# A c e-", "DD°", "♯iv°"),
        ("c minor", "C A e- f#", "DD°", "♯iv°"),
        ("c minor", "D A- B f", "D", "vii°"),
        ("C major", "E B- c# g", "TP°", "♯i°"),
        ("C major", "F B d g#", "DP°", "♯v°"),
        ("C major", "C A d# f#", "DG°", "♯ii°"),
        ("C major", "G# B# d# g#", "sP", "♯V"),
        ("C major", "A- c e- a-", "sP", "♭VI"),
    ],
)
def test_chords_on_raised_degrees_are_named_by_their_spelling(key, notes, function, numeral):
    chord = stilema.chords(score_of("C G c g", notes, notes, "GG G d g"), key=key)[1]
    assert (chord["function"], chord["numeral"]) == (function, numeral)


def test_a_broken_diminished_seventh_is_one_chord():
    score = score_of("C G e-", "F# e-", "A c", "G B d")
    assert [c["numeral"] for c in stilema.chords(score, key="c minor")[1:3]] == ["♯iv°"] * 2


def test_a_seventh_that_passes_after_the_beat_leaves_the_chord_alone():
    text = "**kern\t**kern\n" + "4D 4F 4A-\t8c\n.\t8B\n4C 4E- 4G\t4c\n" * 2 + "*-\t*-\n"
    (score,) = read_kern(text.encode())
    roots, qualities = np.array([2, 0, 2, 0]), np.array([2, 1, 2, 1])
    chords = named_chords(score, analyse(score).beats, Key.parse("c minor"), roots, qualities)
    assert [chord.numeral for chord in chords] == ["ii°", "i", "ii°", "i"]


def test_a_diminished_seventh_is_named_even_if_it_was_heard_as_an_augmented_triad():
    score = score_of("C G e- g", "C A e- f#", "GG G B g", "C G e- g")
    heard = analyse(replace(score, given_key=Key.parse("c minor")))
    roots, qualities = np.array([0, 10, 7, 0]), np.array([1, 3, 0, 1])
    chord = named_chords(score, heard.beats, heard.key, roots, qualities)[1]
    assert (chord.root, chord.function) == (6, "DD°")
    assert chord.words == "the diminished seventh on the raised fourth degree, ♯iv°7"
