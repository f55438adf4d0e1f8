import numpy as np
import pytest

from stilema import InputError
from stilema.devices.instrument import InstrumentState
from stilema.formats.midi.messages import is_channel_message, midi_file
from stilema.formats.midi.performance import read_midi_events
from stilema.playing.simulation import MANNERS, improvise


def performance(manner, seed):
    return read_midi_events(midi_file(improvise(manner, 10, seed=seed), 10)).performance()


@pytest.mark.parametrize("manner", MANNERS)
def test_playing_is_seeded_valid_and_released_in_time(manner):
    messages = improvise(manner, 10, seed=3)
    assert messages == improvise(manner, 10, seed=3) != improvise(manner, 10, seed=4)
    state = InstrumentState()
    for time, message in messages:
        assert 0 <= time <= 10 and is_channel_message(message)
        state.follow(message)
    assert not [message for message in state.releases() if message[0] == 0x80]
    played = performance(manner, 3)
    assert len(played.bends.value) and len(played.volumes.value)


def test_manners_differ_on_average_but_overlap():
    counts = {m: np.array([len(performance(m, seed)) for seed in range(12)]) for m in MANNERS}
    assert counts["frantic"].mean() > 2 * counts["lyrical"].mean()
    assert counts["lyrical"].max() > counts["syncopated"].min()
    assert performance("high", 0).pitch.mean() > performance("low", 0).pitch.mean() + 10


def test_an_unknown_manner_is_refused():
    with pytest.raises(InputError, match="lyrical"):
        improvise("polka", 1, seed=0)
