from dataclasses import replace

import numpy as np
import pytest
from made_up_chorales import chorale, functions
from notation_samples import kern, melody

import stilema
from stilema.corpus.listing import music21_folder
from stilema.music.key import Key
from stilema.theory.beats import find_beats, metre_names
from stilema.theory.functions import CLASSES, class_name, function_name, numeral
from stilema.theory.harmony import DISSONANCES, INVERSIONS, analyse

CADENCE = "4C,4G,4e,4cc 4F,4A,4f,4cc 4G,4G,4d,4b 4C,4G,4e,4cc 4A,4A,4e,4cc 4F,4A,4d,4dd "
CADENCE += "4G,4G,4f,4b 4C,4G,4e,4cc"


def test_planted_chords_are_found_again():
    planted = list(functions("deceptive", np.random.default_rng([3, 0]), 5))
    harmony = analyse(chorale("deceptive", seed=3))
    struck = [
        name for name, new in zip(harmony.function_names(), harmony.melody[1], strict=True) if new
    ]
    assert struck == planted
    assert str(harmony.key) == "C major"


def test_passing_notes_do_not_change_the_chord_or_the_pulse():
    planted = list(functions("walking", np.random.default_rng([0, 2]), 5))
    harmony = analyse(chorale("walking"))
    assert set(harmony.beats.length_quarters) == {1}
    assert np.mean(np.array(harmony.function_names())[harmony.melody[1]] == planted) > 0.9


@pytest.mark.parametrize("semitones", range(-5, 7))
def test_every_key_is_treated_alike(semitones):
    score = chorale("plain")
    moved = analyse(score.transposed(semitones))
    assert moved.key.tonic == semitones % 12
    assert moved.classes.tolist() == analyse(score).classes.tolist()


@pytest.mark.parametrize("value", ["4", "2", "1"])
def test_the_pulse_is_found_without_barlines_key_or_metre(value):
    harmony = analyse(kern(*CADENCE.replace("4", value).split()))
    assert set(harmony.beats.length_quarters) == {4 / int(value)}
    assert harmony.function_names() == ["T", "S", "D", "T", "Tp", "Sp", "D", "T"]


def test_inversion_and_seventh():
    harmony = analyse(kern(*CADENCE.split()))
    assert INVERSIONS[harmony.inversion[5]] == "third"
    assert [DISSONANCES[d] for d in harmony.dissonance[5:]] == ["none", "seventh", "none"]


def test_triple_time_is_heard_without_a_signature():
    beats = find_beats(melody("4c 2e 4d 2f 4e 2g 4f 2a 4g 2e 4d 2c"))
    assert beats.onset_quarters[beats.stressed].tolist() == [1, 4, 7, 10, 13, 16]


def test_a_pickup_is_unstressed():
    score = melody("*M3/4 4g =1 4c 4d 4e =2 4f 4e 4d =3 2c")
    assert find_beats(score).stressed.tolist()[:5] == [False, True, False, False, True]
    assert metre_names(score) == {"3/4", "triple"}


def test_phrases_need_no_fermatas():
    score = chorale("plain")
    harmony = analyse(replace(score, fermata=np.zeros(len(score), bool)))
    assert harmony.phrase_ends.tolist() == [6, 14, 22, 30, 38]


def test_the_papers_table_2():
    chords = stilema.chords(music21_folder() / "bach" / "bwv43.11.mxl")
    at = {(chord["bar"], chord["beat"]): chord["function"] for chord in chords}
    assert [at[10, 3], at[11, 1], at[16, 3], at[17, 1]] == ["Sp", "TP", "D", "T"]


def test_the_names_of_the_papers_functions():
    major = {"T": "I", "S": "IV", "D": "V", "Tp": "vi", "Sp": "ii", "Dp": "iii", "DD": "II"}
    major |= {"TP": "VI", "DP": "III", "d": "v", "SS": "♭VII"}
    minor = {"t": "i", "s": "iv", "d": "v", "D": "V", "S": "IV", "tP": "III", "sP": "VI"}
    minor |= {"dP": "VII", "sG": "♭II"}
    for is_minor, expected in ((False, major), (True, minor)):
        chords = [(degree, quality) for degree in range(12) for quality in (0, 1)]
        names = {function_name(*c, minor=is_minor): numeral(*c, minor=is_minor) for c in chords}
        assert expected.items() <= names.items()
        assert len({class_name(harmony, minor=is_minor) for harmony in range(CLASSES)}) == CLASSES
        assert (function_name(11, 2, minor=is_minor), numeral(11, 2, minor=is_minor)) == (
            "D",
            "vii°",
        )


def test_the_users_key_stands_in():
    chords = stilema.chords(kern(*CADENCE.split()), key="F major")
    assert [chord["numeral"] for chord in chords[:3]] == ["V", "I", "II"]


def test_the_users_analysis_stands_in(tmp_path):
    analysis = tmp_path / "mine.rntxt"
    analysis.write_text("Time Signature: 4/4\nm1 a: i b3 V\nm2 VI\n")
    chords = stilema.chords(kern(*CADENCE.split()), analysis=analysis)
    assert [chord["function"] for chord in chords] == ["t", "t", "D", "D", *["sP"] * 4]
    analysis.write_bytes("Title: Größe\rm1 a: i b3 V\rm2 VI\r".encode("cp1252"))
    assert stilema.chords(kern(*CADENCE.split()), analysis=analysis) == chords
    analysis.write_text("m1 C: I\nm9 V\n")
    with pytest.raises(stilema.InputError, match=r"mine\.rntxt: the score has no bar"):
        stilema.chords(kern(*CADENCE.split()), analysis=analysis)


@pytest.mark.parametrize(
    ("typed", "meant"),
    [("G", "G major"), ("g", "G minor"), ("bb", "B♭ minor"), ("F# Minor", "F♯ minor"),
     ("e-flat major", "E♭ major"), ("Am", "A minor")],
)  # fmt: skip
def test_keys_as_people_type_them(typed, meant):
    assert str(Key.parse(typed)) == meant


def test_a_word_that_is_no_key():
    with pytest.raises(stilema.InputError, match="not a key"):
        Key.parse("H dur")
