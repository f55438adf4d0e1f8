"""Our readers beside music21's. docs/score-files.md lists the known kinds of difference."""

import random

import pytest
from music21 import converter
from notation_samples import notes

from stilema.corpus.listing import music21_folder
from stilema.formats.files import read_scores

pytestmark = pytest.mark.filterwarnings("ignore")
OWN_READERS = (".krn", ".xml", ".musicxml", ".mxl")


def music21_notes(path):
    """Ties are merged here, since `stripTies` also joins notes that do not meet."""
    music = converter.parse(path, forceSource=True, storePickle=False).toSoundingPitch()
    merged, tied = [], {}
    for part in music.parts:
        for event in part.flatten().getElementsByClass(["Note", "Chord"]):
            if "Harmony" in event.classes or not event.quarterLength:
                continue
            for head in getattr(event, "notes", [event]):
                ending = tied.pop((id(part), round(float(event.offset), 4), head.pitch.ps), None)
                note = ending or [event.offset, 0, head.pitch.ps]
                note[1] += event.quarterLength
                merged += [] if ending else [note]
                if head.tie and head.tie.type != "stop":
                    tied[id(part), round(float(note[0] + note[1]), 4), head.pitch.ps] = note
    return sorted(tuple(round(float(number), 4) for number in note) for note in merged)


@pytest.mark.parametrize(
    "name",
    [
        "bach/bwv66.6.mxl",
        "bach/bwv43.11.mxl",
        "bach/bwv11.6.mxl",
        "bach/bwv281.krn",
        "palestrina/Agnus_01.krn",
        "corelli/opus3no1/1grave.xml",
        "mozart/k80/movement3.mxl",
        "leadSheet/fosterBrownHair.mxl",
    ],
)
def test_music21s_own_corpus(name):
    path = music21_folder() / name
    assert sorted(notes(read_scores(path)[0])) == music21_notes(path)


@pytest.mark.parametrize("pattern", ["bach/*.mxl", "palestrina/Benedictus*.krn"])
def test_a_sample_of_real_scores(pattern):
    for path in random.Random(0).sample(sorted(music21_folder().glob(pattern)), 4):
        assert sorted(notes(read_scores(path)[0])) == music21_notes(path), path.name


def test_a_sample_of_music21s_corpus_reads():
    paths = sorted(path for path in music21_folder().rglob("*") if path.suffix in OWN_READERS)
    for path in random.Random(0).sample(paths, 100):
        assert len(read_scores(path)[0]) or path.name == "drum_sample.xml"
