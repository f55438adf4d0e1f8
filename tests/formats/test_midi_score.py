import io
from dataclasses import replace

import mido
import numpy as np
import pytest
from notation_samples import DUET_KERN, DUET_NOTES, melody, notes, places

from stilema.errors import InputError
from stilema.formats.kern import read_kern
from stilema.formats.midi_score import read_midi_score
from stilema.formats.midi_writer import write_midi

[DUET] = read_kern(DUET_KERN.encode())


def through_midi(score):
    return read_midi_score(write_midi(score))[0]


def struck_together(*channels_and_keys):
    track = [
        mido.Message("note_on", channel=channel, note=key, velocity=velocity)
        for velocity in (64, 0)
        for channel, key in channels_and_keys
    ]
    track[len(channels_and_keys)].time = 480
    mido.MidiFile(tracks=[mido.MidiTrack(track)]).save(file=(content := io.BytesIO()))
    return read_midi_score(content.getvalue())[0]


@pytest.mark.parametrize("share", [1, 0.95, 0.8])
def test_notes_shortened_by_a_notation_program_get_their_length_back(share):
    shortened = replace(DUET, duration_quarters=DUET.duration_quarters * share - 1 / 480)
    assert notes(through_midi(shortened)) == DUET_NOTES


def test_playing_to_a_click_is_quantized():
    late = np.random.default_rng(0).uniform(0, 0.04, len(DUET))
    played = replace(DUET, onset_quarters=DUET.onset_quarters + late)
    assert notes(through_midi(played)) == DUET_NOTES


def test_short_rests_and_small_values_survive():
    score = melody("*M4/4 8.c 16r 2..d 8r 32e 32f 16g 8f 20a 20b 20a 20b 20a 4d")
    assert notes(through_midi(score)) == notes(score)


def test_changes_of_metre_and_a_split_bar_survive():
    score = melody("*M4/4 4c =1 2.d =:|! 4e =2 *M6/8 4.f 4.g =3 2.a")
    assert places(through_midi(score)) == places(score)


def test_spelling_and_signature_are_inferred_when_the_file_has_none():
    score = melody("4e- 4f 4g 4a- 4b- 4cc 4bn 4cc 4d 4e- 4a- 4b-")
    read = through_midi(score)
    assert read.spelling.tolist() == score.spelling.tolist()
    assert (read.bars.key_fifths[0], read.declared_key) == (-3, None)


def test_channels_are_voices_from_the_top_and_drums_are_left_out():
    score = struck_together((0, 48), (1, 72), (9, 36))
    assert (score.pitch.tolist(), score.voice.tolist()) == ([72, 48], [0, 1])
    with pytest.raises(InputError, match="only drums"):
        struck_together((9, 36))


def test_the_written_file_has_a_track_for_each_voice_and_the_tempo():
    file = mido.MidiFile(file=io.BytesIO(write_midi(DUET, quarters_per_minute=120)))
    assert (len(file.tracks), file.length) == (3, pytest.approx(4.5))


def test_an_empty_score_goes_there_and_back():
    assert len(through_midi(melody("4r"))) == 0
