import random
from dataclasses import replace

import pytest
from lxml import etree
from notation_samples import DUET_KERN, kern, melody, notes, places

from stilema.corpus.listing import music21_folder
from stilema.formats.files import read_scores
from stilema.formats.kern.reader import read_kern
from stilema.formats.musicxml.reader import read_musicxml
from stilema.formats.musicxml.writer import write_musicxml

[DUET] = read_kern(DUET_KERN.encode())


def found(score, path, **options):
    return etree.fromstring(write_musicxml(score, **options)).xpath(path)


def shapes(text):
    written = found(melody(text), "//note")
    return " ".join(note.findtext("type") + "." * len(note.findall("dot")) for note in written)


@pytest.mark.parametrize(
    "score",
    [
        DUET,
        melody("*M4/4 4c =1 2.d =:|! 4e =2 *M6/8 *k[b-] 4.B# 4.c- =3 2.r =4 2.f##;"),
        melody("*M2/1 00c 0.d 3%2e 3f 1r"),
        melody("*M2/4 [2c 12c] 12d 12r 20e 20f 10g 20a 7b 7b 7b 7b 7b 7b 7b"),
        kern("8c 2e", "4.d", "*^", "2g,4c", ".,4B"),
        melody("1r"),
    ],
)
def test_a_round_trip_changes_nothing(score):
    [read] = read_musicxml(write_musicxml(score))
    assert (notes(read), places(read), read.title) == (notes(score), places(score), score.title)
    assert read.spelling.tolist() == score.spelling.tolist()
    assert read.fermata.tolist() == score.fermata.tolist()


def test_a_round_trip_of_real_scores():
    paths = sorted(p for p in music21_folder().glob("[bp]a*/*") if p.suffix in (".krn", ".mxl"))
    for path in random.Random(0).sample(paths, 20):
        [score] = read_scores(path)
        assert sorted(notes(read_musicxml(write_musicxml(score))[0])) == sorted(notes(score))


def test_note_values():
    assert shapes("*M4/4 4.c 8d 2r") == "quarter. eighth half"
    assert shapes("*M4/4 4c 2.r") == "quarter quarter half"
    assert shapes("*M6/8 8c 4r 4.r") == "eighth eighth eighth quarter."
    assert shapes("*M4/1 00c 0d 0r") == "long breve breve"
    assert shapes("*M3/4 [2c 12c] 12d 12e") == "half eighth eighth eighth"


def test_beams_tuplets_and_only_the_needed_accidentals():
    assert found(DUET, "//beam/text()") == ["begin", "continue", "end"]
    assert found(DUET, "//tuplet/@type") == ["start", "stop"]
    assert found(DUET, "//note[accidental]/@id") == ["n2"]
    assert found(melody("*k[b-] 4b- 4b 4b 4b-"), "//accidental/text()") == ["natural", "flat"]


def test_clefs_and_stems():
    choir = kern("1C,1G,1e,1cc")
    assert found(choir, "//clef/sign/text()") == ["G", "G", "G", "F"]
    assert found(choir, "//part[.//clef-octave-change]/@id") == ["P3"]
    assert found(kern("*staff1,*staff1", "4e,4g"), "//stem/text()") == ["up", "down"]


def test_ids_and_colours_follow_a_tied_note_also_into_an_excerpt():
    options = {"colours": {5: "#0072b2"}, "ids": [f"x{row}" for row in range(len(DUET))]}
    assert found(DUET, "//note[@color='#0072B2']/@id", **options) == ["x5", "x5-1"]
    assert found(DUET, "//note[@color]/@id", bar_rows=range(2, 3), **options) == ["x5"]
    assert found(DUET, "//measure/@number", bar_rows=range(2, 3)) == ["2", "2"]


def test_labels_stand_under_the_lowest_staff_and_stay_text():
    score = replace(DUET, title="<b>\x00")
    path = "//part[2]/measure[2]/harmony"
    [label] = found(score, path, labels=[(2, '<"♭VII">')])
    assert (label.find("kind").get("text"), label.findtext("offset")) == ('<"♭VII">', "3")
