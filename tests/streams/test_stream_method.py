from functools import cache

import numpy as np
import pytest
from stream_samples import WAND, decisions, held, stream, trained

import stilema
from stilema.errors import InputError
from stilema.music.stream import Stream
from stilema.streams.cells import cell_edges, cut

# A tiny channel, a huge one, and one that moves little beside its offset.
SENSOR = {"unit": np.array([1e-6, 1e4, 1]), "zero": np.array([0, 0, 1e6])}


def wand(style, seed, **options):
    return stream(WAND[style], seed, **SENSOR | options)


@cache
def wand_model():
    return trained([wand(style, seed) for seed, style in enumerate(WAND)], list(WAND))


def test_a_cell_has_the_mean_of_what_stood_in_it_and_a_gap_has_nothing():
    times, samples = np.array([0, 0.025, 1, 4]), np.array([[1.0], [5], [7], [9]])
    level, variance, heard = cut(times, samples, cell_edges(np.array([0.04, 1.06]), 0.06))
    assert level[..., 0].tolist() == [[0, 1, 4], [7, 0, 0]]
    assert variance[0, :, 0] == pytest.approx([0, 0, 3])
    assert heard[..., 0].tolist() == [[0, 1, 1], [1, 0, 0]]


@pytest.mark.parametrize("rate", [30, 400])
def test_one_short_take_teaches_a_posture_or_a_movement_for_any_rate(rate, tmp_path):
    wand_model().save(path := tmp_path / "wand.stilema")
    found = stilema.classify(path, [wand(style, 50, rate=rate) for style in WAND])
    assert [max(one.probabilities, key=one.probabilities.get) for one in found] == list(WAND)
    assert sum(one.verdict == "sure" for one in found) >= 5


def test_many_postures_of_one_channel_are_told_apart():
    def fader(step, seed):
        return stream(held(step / 5, stray=0.02), seed, seconds=1, rate=15)

    model = trained([fader(step, step) for step in range(6)], "abcdef")
    assert [stilema.classify(model, fader(n, 9 + n))[0].style for n in range(6)] == list("abcdef")


def test_the_cue_follows_and_ends_when_the_sensor_does():
    styles = ["upright", "shaken", "tilted"]
    takes = [wand(style, 70, seconds=4) for style in styles]
    times = np.concatenate([take.time_seconds + 4 * n for n, take in enumerate(takes)])
    found = decisions(wand_model(), Stream(times, np.vstack([t.samples for t in takes])), until=16)
    cues = [(one.style, one.time_seconds) for one in found if one.changed]
    assert [style for style, _ in cues] == [*styles, None]
    assert all(0 < time - 4 * n <= 1.5 for n, (_, time) in enumerate(cues[:3]))
    assert found[-1].state == "silence"


def test_a_posture_far_from_all_that_was_taught_is_unlike_any():
    assert (
        stilema.classify(wand_model(), stream(held(3, -3, 4), 0, **SENSOR))[0].verdict
        == "unlike_any"
    )


@pytest.mark.parametrize("scale", ["windows", "moments", "knobs"])
def test_live_windows_equal_a_file_s(scale):
    whole = wand_model().method
    method = {"windows": whole, "moments": whole.scales[1], "knobs": whole.knob_scale}[scale]
    take, ear = wand("clockwise", 3), method.ear()
    table = method.prepare(take)
    end = table.start_seconds[1] + method.window_seconds
    for time, sample in zip(take.time_seconds, take.samples, strict=True):
        if time < end:
            ear.feed(time, sample)
    live, _ = ear.listen(end, method.hop_seconds * np.arange(2))
    assert np.allclose(live, table.features[:2], atol=2e-3)


def test_columns_are_matched_by_name_or_else_by_position():
    take, prepare = wand("tilted", 4), wand_model().method.prepare
    for same in (
        Stream(take.time_seconds, take.samples[:, ::-1], ("Input 3", "Input 2", "Input 1")),
        Stream(take.time_seconds, take.samples, ("x", "y", "z")),
    ):
        assert np.array_equal(prepare(same).features, prepare(take).features)


def test_a_wrong_sample_is_refused_and_does_no_harm():
    with pytest.raises(InputError, match=r"has 2 channels, but 3 are needed"):
        stilema.classify(wand_model(), stream(held(0, 0), 0))
    live = stilema.recognizer(wand_model())
    for sample, message in ([1, 2], "2 channels"), ([1, 2, np.nan], "finite"), ("abc", "numbers"):
        with pytest.raises(InputError, match=message):
            live.feed(0, sample)
    assert live.decide(1).state == "silence"


def test_takes_of_two_samples_with_a_dead_channel_can_be_trained_on():
    takes = [Stream([5, 5.1], [[level, 0]] * 2) for level in (1, 2)]
    assert [one.style for one in stilema.classify(trained(takes, "ab"), takes)] == ["a", "b"]


def test_a_gap_has_no_windows_and_a_kept_span_has_its_own():
    take, prepare = wand("flat", 5, seconds=20), wand_model().method.prepare
    rows = (take.time_seconds < 3) | (take.time_seconds > 15)
    gapped = Stream(take.time_seconds[rows], take.samples[rows])
    start = prepare(gapped).start_seconds
    assert not ((start > 3.1) & (start < 13)).any()
    assert prepare(take.kept((4, 7))).start_seconds.tolist() == [4, 4.5, 5]
    with pytest.raises(InputError, match="no sample lies in the part that is kept"):
        prepare(gapped.kept((8, 12)))


def test_an_explanation_names_the_channel_and_draws_it():
    found = stilema.explain(wand_model(), wand("upright", 6))
    assert "higher input_2" in [rule["feature"] for rule in found.to_json()["rules"]]
    assert "Below are the channels" in found.html()
