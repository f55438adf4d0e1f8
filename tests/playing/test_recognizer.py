import json
import pickle
from itertools import pairwise

import numpy as np
import pytest
from playing_samples import STYLES, performance, simulated_model, take, trained

import stilema
from stilema.errors import InputError
from stilema.formats.midi.messages import midi_file
from stilema.formats.midi.performance import read_midi_events
from stilema.learn.calibration import softmax
from stilema.models.model import BUILT_IN_FOLDER
from stilema.playing.simulation import improvise_in_turn
from stilema.session.recognition import recognizer

PEDAL = [(time, bytes([0xB0, 64, 127 * (time % 2)])) for time in range(1, 48)]
MESSAGES = sorted(improvise_in_turn(STYLES, 12, seed=40), key=lambda timed: timed[0])
EVENTS = read_midi_events(midi_file(sorted(MESSAGES + PEDAL, key=lambda timed: timed[0]), 48))


def replayed(live, messages, times):
    decisions, waiting = [], list(messages)[::-1]
    for time in times:
        while waiting and waiting[-1][0] < time:
            live.feed(*waiting.pop())
        decisions.append(live.decide(time))
    return decisions


def probabilities(decisions):
    return np.array([list(decision.probabilities.values()) for decision in decisions])


def rock_beat(gate_seconds):
    strokes = [(n / 4, 42, 80) for n in range(40)] + [
        (n / 2, (36, 38)[n % 2], 115) for n in range(20)
    ]
    ons = [(time, bytes([0x99, key, force])) for time, key, force in strokes]
    return sorted(ons + [(time + gate_seconds, on[:2] + b"\0") for time, on in ons])


@pytest.mark.parametrize("name", ["bayes", "linear", "cascade", "ensemble"])
def test_a_replay_decides_as_batch_scoring_does_so_neither_looks_ahead(name):
    model = simulated_model(name)
    example = model.method.prepare(EVENTS.performance())
    batch = softmax(model.classifier.windows.classifier.judge_windows(example.features).logits)
    live = replayed(recognizer(model, steady=False), EVENTS.messages(), example.start_seconds + 5)
    assert len(live) > 40
    assert np.allclose(probabilities(live), batch, rtol=0, atol=1e-5)


def test_live_moments_are_those_of_a_file_though_they_look_back():
    method = simulated_model("ensemble").classifier.moments.method
    example, ear, waiting = method.prepare(EVENTS.performance()), method.ear(), EVENTS.messages()
    waiting, rows = list(waiting)[::-1], []
    for end in example.start_seconds + method.window_seconds:
        while waiting and waiting[-1][0] < end:
            ear.feed(*waiting.pop())
        rows.append(ear.listen(end, np.zeros(1))[0])
    assert np.allclose(np.concatenate(rows), example.features, rtol=0, atol=1e-4)


@pytest.mark.parametrize("hop", [0.05, 1, 4])
def test_the_tracker_hears_the_same_however_often_it_is_asked(hop):
    usual, other = (
        replayed(recognizer(simulated_model("ensemble")), MESSAGES, np.arange(0, 16.01, step))[-1]
        for step in (0.25, hop)
    )
    assert other.style == usual.style == STYLES[1]
    assert np.allclose(probabilities([other]), probabilities([usual]), atol=0.005)


def test_messages_that_came_after_the_time_of_a_decision_do_not_count():
    early, timely = (recognizer(simulated_model("ensemble")) for _ in range(2))
    for time, message in MESSAGES:
        early.feed(time, message)
    expected = replayed(timely, MESSAGES, [9])
    assert np.allclose(probabilities([early.decide(9)]), probabilities(expected))


def test_it_follows_each_manner_and_then_hears_silence():
    decisions = replayed(recognizer(simulated_model("ensemble")), MESSAGES, range(1, 56))
    for turn, style in enumerate(STYLES):
        assert style in [decision.style for decision in decisions[12 * turn + 4 : 12 * turn + 12]]
    named = [decision.style for decision in decisions[4:48] if decision.style]
    assert sum(a != b for a, b in pairwise(named)) <= 4
    last = json.loads(json.dumps(decisions[-1].to_json()))
    assert (last["state"], last["style"], last["time_seconds"]) == ("silence", None, 55)


def test_clock_sensing_sysex_and_broken_messages_change_nothing():
    noise = [b"\xf8", b"\xfe", b"\xf0\x7e\x01\xf7", b"\xf2\x01\x02", b"", b"\x90", [0x90, 200, 1]]
    noisy = [(time, one) for time, message in MESSAGES[:300] for one in (*noise, message)]
    clean, dirty = (
        replayed(recognizer(simulated_model("bayes")), messages, range(1, 8))
        for messages in (MESSAGES[:300], noisy)
    )
    assert probabilities(clean).tolist() == probabilities(dirty).tolist()


def test_a_lost_device_ends_its_notes():
    lost, released = (recognizer(simulated_model("linear")) for _ in range(2))
    for live in (lost, released):
        live.feed(0, [0x90, 60, 64])
    lost.release_all(0.1)
    released.feed(0.1, [0x80, 60, 0])
    assert lost.decide(4).probabilities == released.decide(4).probabilities


def test_memory_stays_flat_with_the_pedal_down_and_no_note_offs():
    live, sizes = recognizer(simulated_model("bayes")), []
    live.feed(0, [0xB0, 64, 127])
    for second in range(1, 3001):
        for message in ([0x90, 60 + second % 5, 64], [0xE0, 0, 70], [0xD0, 9]):
            live.feed(second - 0.5, message)
        live.decide(second)
        if second in (300, 3000):
            sizes.append(len(pickle.dumps(live)))
    assert sizes[1] <= sizes[0] + 100


def test_styles_narrow_the_choice_and_the_threshold_can_change():
    live = recognizer(simulated_model("ensemble"), styles=STYLES[:2])
    (decision,) = replayed(live, MESSAGES, [8])
    assert list(decision.probabilities) == live.styles == STYLES[:2]
    assert (decision.style, sum(decision.probabilities.values())) == (STYLES[0], pytest.approx(1))
    live.threshold = 1
    assert live.decide(8)[1:3] == ("unsure", STYLES[0])
    with pytest.raises(InputError, match="no probability"):
        recognizer(simulated_model("bayes"), threshold=70)


def test_a_change_is_followed_within_two_seconds_and_flagged_once():
    messages = improvise_in_turn(["frantic", "lyrical"] * 3, 10, seed=3)
    decisions = replayed(recognizer(simulated_model("ensemble")), messages, range(1, 66))
    styles = [decision.style for decision in decisions]
    delays = [styles[10 * n :].index(("frantic", "lyrical")[n % 2]) + 1 for n in range(1, 6)]
    assert np.median(delays) <= 2
    assert None not in styles[1:60]
    assert [d.changed for d in decisions] == [a != b for a, b in pairwise([None, *styles])]


@pytest.mark.parametrize("pedal_seconds", [0, 2])
def test_silence_comes_within_three_seconds_of_the_last_sound(pedal_seconds):
    messages = [
        (n / 2 + at, [status, 60, 64]) for n in range(12) for at, status in ((0, 0x90), (0.5, 0x80))
    ]
    messages = [(0, [0xB0, 64, 127]), *messages, (6 + pedal_seconds, [0xB0, 64, 0])]
    decisions = replayed(recognizer(simulated_model("ensemble")), messages, np.arange(1, 13, 0.25))
    first = next(d.time_seconds for d in decisions if d.state == "silence")
    assert 2.5 < first - 6 - pedal_seconds <= 3


def test_a_breath_keeps_the_cue_unless_the_rest_is_set_shorter():
    breathing = [(time + 2 * (time > 6), message) for time, message in MESSAGES if time < 10]
    breathing = sorted([*breathing, (6, b"\xff")], key=lambda timed: timed[0])
    for rest_seconds, expected in ((None, {STYLES[0]}), (1, {STYLES[0], None})):
        live = recognizer(simulated_model("ensemble"), rest_seconds=rest_seconds)
        decisions = replayed(live, breathing, np.arange(2, 11, 0.25))
        assert {decision.style for decision in decisions} == expected
    with pytest.raises(InputError, match="a rest of 0 s is out of range"):
        recognizer(simulated_model("bayes"), rest_seconds=0)


def test_the_rests_of_a_style_are_learned_but_not_a_stop_in_one_take():
    def sparse(gap):
        return performance([(n * (gap + 0.1), 0.1, 40 + 9 * n, 90) for n in range(5)])

    def rest_seconds(gaps):
        takes = [*map(sparse, gaps), *(take("frantic", seed) for seed in range(2))]
        model = trained(takes, ["sparse"] * len(gaps) + ["frantic"] * 2, "linear")
        return recognizer(model).rest_seconds

    assert 4.5 < rest_seconds([4, 4.5, 4.2]) < 6
    assert rest_seconds([1, 1.1, 1.2, 1.3, 1.4, 20]) < 3


def test_a_model_that_only_guesses_names_nothing_and_says_so(caplog):
    model = trained([take("frantic", seed) for seed in range(24)], ["a", "b", "c"] * 8)
    decisions = replayed(recognizer(model), improvise_in_turn(["frantic"], 9, seed=90), range(1, 9))
    assert {decision[1:3] for decision in decisions} == {("unsure", None)}
    stilema.Listener(model)
    assert "no better than chance" in caplog.text


def test_clusters_end_a_cue_within_four_seconds():
    clusters = [
        (10 + n / 4 + late, bytes([0x90, 40 + n % 5 * 7 + key, force]))
        for n in range(32)
        for late, force in ((0, 110), (0.15, 0))
        for key in range(8)
    ]
    messages = [*(timed for timed in MESSAGES if timed[0] < 10), (10, b"\xff"), *clusters]
    decisions = replayed(recognizer(simulated_model("ensemble")), messages, range(10, 18))
    assert decisions[0].style == STYLES[0]
    assert {decision[1:3] for decision in decisions[4:]} == {("unlike_any", None)}


def test_a_long_note_is_no_silence():
    live = recognizer(simulated_model("ensemble"))
    assert replayed(live, [(0, [0x90, 60, 64])], [4])[0].state != "silence"


def test_a_window_that_the_model_was_not_trained_on_is_refused():
    assert recognizer(simulated_model("bayes"), window_seconds=5).window_seconds == 5
    with pytest.raises(InputError, match="train it with --window 2"):
        recognizer(simulated_model("bayes"), window_seconds=2)


@pytest.mark.parametrize("gate_seconds", [0.005, 0.1, 0.2])
def test_the_built_in_model_hears_a_rock_beat_from_any_kit(gate_seconds):
    assert replayed(recognizer("drums"), rock_beat(gate_seconds), [8])[0].style == "rock"


def test_the_built_in_model_is_small_and_knows_that_a_horn_is_no_drum_kit():
    assert (BUILT_IN_FOLDER / "drums.stilema").stat().st_size < 10_000_000
    decisions = replayed(recognizer("drums"), MESSAGES, range(5, 48, 4))
    assert {decision.state for decision in decisions} == {"unlike_any"}
