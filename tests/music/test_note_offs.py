"""Missing note-offs and several ports: in a file, read as a score, and live."""

import pickle
import random

import numpy as np
import pytest
from playing_samples import smf

from stilema.formats.midi.performance import read_midi_events
from stilema.formats.midi.score import read_midi_score
from stilema.music.note_tracker import PORT_STEP, Tracker


def messages(ons, offs, channel=0):
    rows = [(time, 0x90 + channel, 60, 64) for time in ons]
    return sorted(rows + [(time, 0x80 + channel, 60, 0) for time in offs], key=lambda row: row[0])


def as_file(rows):
    """Four ticks a second, and two a quarter."""
    ticks = np.diff([0, *(round(4 * row[0]) for row in rows)])
    track = (bytes([tick, *row[1:]]).hex() for tick, row in zip(ticks, rows, strict=True))
    return smf(" ".join(track), division=2)


def lengths(rows, now):
    tracker = Tracker()
    tracker.follow(rows)
    return tracker.performance(now).duration_seconds.round(6).tolist()


@pytest.mark.parametrize(
    ("ons", "offs", "expected"),
    [
        ([0, 1, 2, 3], [1.5, 2.5, 3.5], [1, 0.5, 0.5, 0.5]),
        ([0, 1, 2, 3, 4], [1.5, 3.5, 4.5], [1, 0.5, 1, 0.5, 0.5]),
        ([0, 1, 2, 9], [1.5, 2.5, 9.5], [1, 0.5, 0.5, 0.5]),
        ([0, 1, 2, 3], [2.5, 3.5, 4], [1, 1.5, 1.5, 1]),
        ([0, 1, 2], [1.5, 2.5, 4], [1.5, 1.5, 2]),
        ([0, 1, 2], [1, 2, 3], [1, 1, 1]),
    ],
    ids=["lost", "two lost", "long pause", "then overlaps", "none lost", "legato"],
)
def test_a_missing_note_off_lengthens_no_other_note(ons, offs, expected):
    rows = messages(ons, offs)
    content = as_file(rows)
    assert read_midi_events(content).performance().duration_seconds.tolist() == expected
    assert lengths(rows, now=offs[-1]) == expected
    assert (read_midi_score(content)[0].duration_quarters / 2).tolist() == expected


@pytest.mark.parametrize("ending", [(4, 0xB0, 123, 0), (4, 0xB0, 1, 0)])
def test_the_end_of_the_music_shows_that_a_note_off_was_lost(ending):
    content = as_file([*messages([0, 1], [1.5]), ending])
    assert read_midi_events(content).performance().duration_seconds.tolist() == [1, 0.5]


def test_live_a_short_pad_stroke_is_ended_and_legato_is_not_cut():
    ons, offs = [0, 1, 2], [1.01, 2.01]
    assert lengths(messages(ons, offs, channel=9), now=3) == [1, 0.01, 0.01]
    assert lengths(messages(ons, offs), now=3) == [1.01, 1.01, 1]


def test_the_pedal_holds_the_note_that_the_note_off_was_for():
    rows = [(0, 0xB0, 64, 127), *messages([0, 1], [1.5]), (2, 0xB0, 123, 0), (3, 0xB0, 64, 0)]
    assert read_midi_events(as_file(rows)).performance().pedalled_seconds.tolist() == [0, 1.5]


@pytest.mark.parametrize("seed", range(10))
def test_forgetting_old_notes_changes_no_recent_one(seed):
    lose = random.Random(seed)
    ons = [step / 2 for step in range(80)]
    offs = [time + 0.25 for time in ons if lose.random() > 0.1]
    whole, recent = Tracker(), Tracker()
    for row in messages(ons, offs):
        whole.follow([row])
        recent.follow([row])
        recent.forget(row[0] - 3)
        expected = whole.performance(row[0]).between(row[0] - 3, 99)
        assert recent.performance(row[0]).records() == expected.records()
    whole.finish()
    expected = [0.25 if time + 0.25 in offs else 0.5 for time in ons]
    assert whole.performance(40).duration_seconds.tolist() == expected


@pytest.mark.parametrize(
    ("first", "second"),
    [("", "00 ff 21 01 01"), ("00 ff 09 01 41", "00 ff 09 01 42")],
    ids=["port", "device name"],
)
def test_each_port_has_channels_of_its_own(first, second):
    pedalled = f"00 b0 40 7f {second} 19 90 3c 40  19 3c 00"
    events = read_midi_events(smf(f"{first} 00 90 3c 40  64 3c 00  64 b0 01 00", pedalled))
    played = events.performance()
    assert played.duration_seconds.tolist() == [0.5, 0.125]
    assert played.pedalled_seconds.tolist() == [0, 0.75]

    replay = Tracker()
    for time, message in pickle.loads(pickle.dumps(list(events.messages()))):
        replay.follow([(time, message[0] + PORT_STEP * getattr(message, "port", 0), *message[1:])])
    assert replay.performance(1).records() == played.records()


def test_a_track_may_change_its_port():
    track = "00 ff 21 01 00  00 90 3c 40  64 3c 00  00 ff 21 01 02  00 90 3e 40  64 3e 00"
    [score] = read_midi_score(smf(track))
    assert (score.duration_quarters.tolist(), score.voice.tolist()) == ([1, 1], [1, 0])
