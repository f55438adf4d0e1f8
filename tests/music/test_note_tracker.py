import pytest

from stilema.music.note_tracker import Tracker


def heard(*messages, now=10):
    tracker = Tracker()
    tracker.follow((time, *bytes.fromhex(text)) for time, text in messages)
    return tracker.performance(now)


def parameter(channel, number, value):
    return [
        (0, f"b{channel}6500"),
        (0, f"b{channel}64{number:02x}"),
        (0, f"b{channel}06{value:02x}"),
    ]


def test_a_note_on_with_velocity_0_ends_a_note():
    assert heard((0, "903c40"), (2, "903c00")).duration_seconds.tolist() == [2]


def test_overlapping_notes_of_one_key_end_in_order():
    notes = heard((0, "903c40"), (1, "903c50"), (2, "803c00"), (4, "803c00"))
    assert notes.duration_seconds.tolist() == [2, 3]


def test_one_key_on_two_channels_is_two_notes():
    notes = heard((0, "903c40"), (1, "913c50"), (2, "813c00"), (4, "803c00"))
    assert notes.duration_seconds.tolist() == [4, 1]


def test_a_lost_note_off_does_not_lengthen_later_notes():
    notes = heard((0, "903c40"), (6, "903c40"), (7, "803c00"))
    assert notes.duration_seconds.tolist() == [6, 1]


def test_key_up_is_not_sound_off_under_the_pedal():
    notes = heard((0, "b0407f"), (1, "903c40"), (2, "803c00"), (5, "b04000"))
    assert (notes.duration_seconds.tolist(), notes.pedalled_seconds.tolist()) == ([1], [3])


@pytest.mark.parametrize(("control", "pedalled"), [("78", 0), ("7b", 8)])
def test_all_sound_off_cuts_through_the_pedal_but_all_notes_off_does_not(control, pedalled):
    notes = heard((0, "b0407f"), (1, "903c40"), (2, f"b0{control}00"))
    assert (notes.duration_seconds[0], notes.pedalled_seconds[0]) == (1, pedalled)


def test_the_bend_range_is_two_semitones_until_rpn_0_sets_it():
    half_up = [(1, "903c40"), (2, "e00060")]
    assert heard(*half_up).bent_pitches.value.tolist() == [61]
    assert heard(*parameter(0, 0, 12), (0, "b02632"), *half_up).bends.value.tolist() == [6.25]
    assert heard(*parameter(1, 0, 12), *half_up).bends.value.tolist() == [1]
    after_nrpn = [*parameter(0, 0, 4), (0, "b06301"), (0, "b00640")]
    assert heard(*after_nrpn, *half_up).bends.value.tolist() == [2]


def test_in_mpe_each_note_bends_alone_and_the_manager_reaches_all():
    notes = heard(
        *parameter(0, 6, 15),
        (0, "e10050"),
        (0, "b0407f"),
        (1, "913c40"),
        (1, "924040"),
        (2, "e00060"),
        (3, "824000"),
    )
    assert notes.bend_semitones.tolist() == [12, 0]
    assert notes.bent_pitches.value.tolist() == [73, 65]
    assert notes.pedalled_seconds.tolist() == [0, 7]


def test_volume_expression_breath_and_pressure_are_all_volume():
    notes = heard((0, "b00701"), (1, "b00b02"), (2, "b00203"), (3, "d00400"), (4, "b00105"))
    assert notes.volumes.value.tolist() == [1, 2, 3, 4]


def test_unplugging_ends_notes_and_pedal():
    tracker = Tracker()
    tracker.follow([(0, 0xB0, 64, 127), (1, 0x90, 60, 64)])
    tracker.release_all(3)
    notes = tracker.performance(10)
    assert (notes.duration_seconds[0], notes.pedalled_seconds[0]) == (2, 0)
