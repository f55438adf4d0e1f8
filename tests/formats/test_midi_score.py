import io
from dataclasses import replace

import mido
import numpy as np
import pytest
from notation_samples import DUET_KERN, DUET_NOTES, melody, notes, places

from stilema.errors import InputError
from stilema.formats.kern.reader import read_kern
from stilema.formats.midi.score import read_midi_score
from stilema.formats.midi.writer import write_midi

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


def system(text):
    return [mido.Message("sysex", data=bytes.fromhex(text))]


def controls(channel, *pairs):
    return [mido.Message("control_change", channel=channel, control=c, value=v) for c, v in pairs]


def bank(channel, number):
    return [*controls(channel, (0, number)), mido.Message("program_change", channel=channel)]


def zone(manager, size):
    return controls(manager, (101, 0), (100, 6), (6, size))


def played(*channels):
    """A quarter on each channel in turn, with 60 more than the channel as its key."""
    return [
        mido.Message(
            "note_on", channel=c, note=60 + c, velocity=velocity, time=480 * (not velocity)
        )
        for c in channels
        for velocity in (64, 0)
    ]


def score_of(*tracks):
    mido.MidiFile(tracks=list(map(mido.MidiTrack, tracks))).save(file=(content := io.BytesIO()))
    return read_midi_score(content.getvalue())[0]


GS, XG = system("41 10 42 12 40 00 7f 00 41"), system("43 10 4c 00 00 7e 00")
GS_DRUMS_ON_11 = system("41 10 42 12 40 1a 15 02 0f")


@pytest.mark.parametrize(
    ("setup", "pitched"),
    [
        ([], [1, 10]),
        (GS_DRUMS_ON_11, [1]),
        (system("41 10 42 12 40 12 15 01 18"), [10]),
        (system("41 10 42 12 40 10 15 00 1b"), [1, 9, 10]),
        (GS_DRUMS_ON_11 + bank(10, 0), [1]),
        (GS_DRUMS_ON_11 + GS, [1, 10]),
        (GS + bank(1, 127) + bank(9, 0), [1, 10]),
        (XG + bank(1, 127) + bank(10, 126), []),
        (XG + bank(9, 0), [1, 9, 10]),
        (XG + controls(1, (0, 127)), [1, 10]),
        (XG + system("43 10 4c 08 0a 07 02"), [1]),
        (bank(1, 127) + bank(10, 127) + bank(10, 0) + bank(9, 0), [10]),
        (bank(10, 120) + bank(9, 121), [1, 9]),
        (zone(0, 15), [1, 9, 10]),
        (zone(15, 6), [1, 9, 10]),
        (zone(0, 8), [1, 10]),
        (zone(0, 15) + zone(0, 0), [1, 10]),
        (zone(3, 15), [1, 10]),
    ],
)
def test_the_file_says_which_channels_are_drums(setup, pitched):
    score = score_of(setup + played(0, 1, 9, 10))
    assert (score.pitch - 60).tolist() == [0, *pitched]


def test_a_channel_is_drums_only_from_then_on_and_on_its_own_port():
    port = [mido.MetaMessage("midi_port", port=1)]
    score = score_of(played(10) + GS_DRUMS_ON_11 + played(0, 10), port + played(1, 1, 1, 10))
    assert [onset for onset, _, pitch in notes(score) if pitch == 70] == [0, 3]


def test_the_channels_of_an_mpe_zone_are_one_voice():
    assert score_of(zone(0, 4) + played(1, 2, 3, 7)).voice.tolist() == [1, 1, 1, 0]
