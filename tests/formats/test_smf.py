import struct

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from playing_samples import smf

from stilema.errors import InputError
from stilema.formats.midi import smf as reader
from stilema.formats.midi.performance import read_midi_events
from stilema.formats.midi.smf import TRACK_NAME, read_smf

TWO_TRACKS = smf(
    "00 ff 03 01 41  00 ff 58 04 06 03 18 08  00 ff 59 02 fd 01  32 ff 06 01 42",
    "00 c1 05  00 91 3c 40  81 00 3c 00  00 d1 20  00 21  81 80 00 e1 01 02",
)


def test_messages_and_metas_are_all_kept():
    file = read_smf(TWO_TRACKS)
    assert np.c_[file.tick, file.track, file.status, file.data1, file.data2].tolist() == [
        [0, 1, 0xC1, 5, 0],
        [0, 1, 0x91, 60, 64],
        [128, 1, 0x91, 60, 0],
        [128, 1, 0xD1, 32, 0],
        [128, 1, 0xD1, 33, 0],
        [128 + 16384, 1, 0xE1, 1, 2],
    ]
    assert file.time_signatures() == [(0, 6, 8)]
    assert file.key_signatures() == [(0, -3, True)]
    assert [(m.tick, m.data) for m in file.of_kind(TRACK_NAME) + file.of_kind(0x06)] == [
        (0, b"A"),
        (50, b"B"),
    ]


def test_running_status_outlives_metas_and_system_messages():
    file = read_smf(smf("00 90 3c 40  00 ff 01 00  01 3d 40  00 f0 02 7e f7  00 fe  01 3e 40"))
    assert (file.status.tolist(), file.data1.tolist()) == ([0x90] * 3, [60, 61, 62])


def test_a_value_over_127_is_127_and_such_a_controller_is_passed_over():
    file = read_smf(smf("00 b0 07 c8  00 c0 80  00 90 3c 90  00 b0 fb 00  00 e0 00 80"))
    assert np.c_[file.data1, file.data2].tolist() == [[7, 127], [127, 0], [60, 127], [0, 127]]


def test_a_bad_key_signature_is_passed_over():
    file = read_smf(smf("00 ff 59 02 20 09  00 90 3c 40"))
    assert (file.key_signatures(), len(file.tick)) == ([], 1)


def test_tempo_changes_count_in_any_track():
    file = read_smf(smf("81 48 90 3c 40", "64 ff 51 03 0f 42 40"))
    assert file.seconds(file.tick).tolist() == [1.5]


def test_smpte_division_ignores_tempo():
    file = read_smf(smf("00 ff 51 03 0f 42 40  64 90 3c 40", division=-25 * 256 + 40))
    assert file.seconds(file.tick).tolist() == [0.1]


def test_the_tracks_of_type_2_follow_one_another():
    file = read_smf(smf("00 90 3c 40  64 3c 00", "00 90 3e 40  64 3e 00", file_type=2))
    assert file.tick.tolist() == [0, 100, 100, 200]


def test_rmid_and_unknown_chunks_hold_the_same_messages():
    data = b"data" + struct.pack("<I", len(TWO_TRACKS)) + TWO_TRACKS
    wrapped = b"RIFF\0\0\0\0RMID" + b"DISP\1\0\0\0x\0" + data
    with_junk = TWO_TRACKS[:14] + b"Junk\0\0\0\2ab" + TWO_TRACKS[14:]
    for content in (wrapped, with_junk):
        assert read_smf(content).data1.tolist() == read_smf(TWO_TRACKS).data1.tolist()


def test_a_file_cut_off_anywhere_is_an_error():
    for size in range(4, len(TWO_TRACKS)):
        with pytest.raises(InputError, match="cut off"):
            read_smf(TWO_TRACKS[:size])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"hello", "not a MIDI file"),
        (smf("00 3c 40"), "damaged at byte 23"),
        (smf("00 90 bc 40 00 3c 00"), "damaged at byte 23"),
        (smf("00 b0 07 90 00 c0 01 00 f0 04"), "damaged at byte 23"),
        (smf("ff ff ff ff 7f 90 3c 40"), "damaged"),
        (smf("00 90 3c 40", division=0), "no time division"),
    ],
)
def test_faults_are_named(content, message):
    with pytest.raises(InputError, match=message):
        read_smf(content)


def test_a_file_past_the_size_limit_is_refused(monkeypatch):
    monkeypatch.setattr(reader, "MAX_MIDI_BYTES", 20)
    with pytest.raises(InputError, match="more than 20 bytes"):
        read_smf(TWO_TRACKS)


@settings(max_examples=300, derandomize=True, deadline=None)
@given(st.dictionaries(st.integers(0, len(TWO_TRACKS) - 1), st.integers(0, 255), max_size=4))
def test_damage_gives_notes_or_an_input_error(changes):
    content = bytes(changes.get(place, byte) for place, byte in enumerate(TWO_TRACKS))
    try:
        notes = read_midi_events(content).performance()
    except InputError:
        return
    assert (notes.duration_seconds >= 0).all()
