import pytest
from music21 import chord, converter, harmony, instrument, note, stream
from notation_samples import notes, places

from stilema.errors import InputError
from stilema.formats.files import score_from_stream


def test_ties_are_merged_and_bars_kept():
    score = score_from_stream(converter.parse("tinyNotation: 2/4 c4 d~ d e"))
    assert notes(score) == [(0, 1, 60), (1, 2, 62), (3, 1, 64)]
    assert places(score) == [(1, 1), (1, 2), (2, 2)]


def test_chord_symbols_grace_notes_and_drums_are_not_notes():
    music = stream.Stream()
    music.append([harmony.ChordSymbol("G7"), note.Note("B4").getGrace(), note.Unpitched()])
    music.append(chord.Chord("C4 E4"))
    assert notes(score_from_stream(music)) == [(1, 1, 64), (1, 1, 60)]


def test_a_written_part_sounds_and_is_left_unchanged():
    part = stream.Part([instrument.Clarinet(), note.Note("D5")])
    part.atSoundingPitch = False
    assert score_from_stream(stream.Score([part])).pitch.tolist() == [72]
    assert part.notes[0].nameWithOctave == "D5"


def test_an_opus_is_not_one_piece():
    with pytest.raises(InputError, match="Opus"):
        score_from_stream(stream.Opus())
