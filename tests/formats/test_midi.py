import mido
import numpy as np
import pytest
from playing_samples import smf

from stilema.corpus.listing import music21_folder
from stilema.errors import InputError
from stilema.formats.midi.performance import read_midi_events


def test_channel_messages_come_as_a_port_would_deliver_them():
    events = read_midi_events(smf("00 f0 02 7e f7  00 c0 05  64 90 3c 40  64 3c 00"))
    assert [(time, message.hex()) for time, message in events.messages()] == [
        (0, "c005"),
        (0.5, "903c40"),
        (1, "903c00"),
    ]


def test_a_note_that_is_never_released_lasts_until_the_file_ends():
    notes = read_midi_events(smf("64 90 3c 40  64 ff 01 00")).performance().records()
    assert notes == [{"onset_seconds": 0.5, "duration_seconds": 0.5, "pitch": 60, "velocity": 64}]


def test_each_stroke_has_the_last_position_of_the_hi_hat_pedal():
    content = smf(
        "00 b9 04 10  01 04 20  00 b0 04 7f  01 99 2a 40  01 b9 04 30  01 04 40  01 99 2a 40"
    )
    assert read_midi_events(content).performance().foot.tolist() == [32, 64]


def test_a_file_without_notes_is_an_empty_performance():
    assert read_midi_events(smf("")).performance().records() == []


def test_a_file_that_lasts_for_weeks_is_refused():
    with pytest.raises(InputError, match="more than 24 hours"):
        read_midi_events(smf("00 90 3c 40  ff ff ff 7f 3c 00"))


def test_ordinary_files_give_the_onsets_that_mido_finds():
    compared = 0
    for path in sorted(music21_folder().parent.rglob("*.mid")):
        ours = read_midi_events(path.read_bytes()).performance()
        try:
            messages = list(mido.MidiFile(path))
        except (OSError, EOFError, TypeError):
            assert len(ours)
            continue
        times = np.cumsum([message.time for message in messages])
        onsets = [row for row, m in enumerate(messages) if m.type == "note_on" and m.velocity]
        assert ours.pitch.tolist() == [messages[row].note for row in onsets], path.name
        assert np.allclose(ours.onset_seconds, times[onsets], rtol=0, atol=1e-5), path.name
        compared += 1
    assert compared > 15
