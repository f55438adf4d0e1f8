import io

import mido
import pytest

from stilema.formats.midi.messages import GrowingFile, is_channel_message


def test_mido_reads_a_growing_file_at_every_stage():
    file = GrowingFile(text=b"x" * 200)
    times = [0, 0.0635, 0.1275, 8.3195, 2000]
    for count, time in enumerate(times, start=1):
        file.add(time, bytes([0x90, 60 + count, 64]))
        read = mido.MidiFile(file=io.BytesIO(file.content(time + 1)))
        assert [m.note for m in read if m.type == "note_on"] == list(range(61, 61 + count))
        assert read.length == pytest.approx(time + 1)


@pytest.mark.parametrize(
    "message", [[], [0xF8], [0xF2, 0, 0], [0x90, 60], [0x90, 200, 1], [0xC0, 1, 2], [0x90, 1, -1]]
)
def test_other_bytes_are_no_channel_message(message):
    assert not is_channel_message(message)
