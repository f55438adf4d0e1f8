from stilema.devices.instrument import HISTORY_SECONDS, RecentPlaying
from stilema.formats.midi.messages import midi_file
from stilema.formats.midi.performance import read_midi_events


def parameter(channel, number, value):
    status = 0xB0 + channel
    return [bytes([status, *data]) for data in ((101, 0), (100, number), (6, value))]


def bend_after(setup, channel):
    """The semitones of a half-raised wheel, in a take that starts long after `setup`."""
    history = RecentPlaying()
    for message in setup:
        history.add(0, message)
    history.add(2 * HISTORY_SECONDS, bytes([0xE0 + channel, 0, 96]))
    history.add(2 * HISTORY_SECONDS, bytes([0x90 + channel, 60, 64]))
    state, played = history.since(2 * HISTORY_SECONDS)
    content = midi_file([*((0, message) for message in state), *played], 0)
    return read_midi_events(content).performance().bend_semitones.tolist()


def test_a_bend_range_outlives_the_history_and_later_data_for_other_parameters():
    other = [bytes([0xB0, 99, 1]), bytes([0xB0, 98, 8]), bytes([0xB0, 6, 64])]
    assert bend_after([*parameter(0, 0, 12), *other], 0) == [6]


def test_an_mpe_zone_and_its_later_range_keep_their_order():
    assert bend_after([*parameter(1, 0, 5), *parameter(0, 6, 15)], 3) == [24]
    assert bend_after([*parameter(1, 0, 5), *parameter(0, 6, 15), *parameter(1, 0, 24)], 3) == [12]


def test_only_notes_still_held_are_restated():
    history = RecentPlaying()
    for message in ([0x90, 60, 9], [0x90, 62, 9], [0x91, 64, 9], [0x90, 60, 0], [0xB1, 123, 0]):
        history.add(1, bytes(message))
    assert history.since(2) == ([bytes([0x90, 62, 9])], [])
