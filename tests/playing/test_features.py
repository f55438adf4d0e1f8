import numpy as np
import pytest
from playing_samples import performance, played, take

from stilema.music.performance import Curve
from stilema.playing import paper_features
from stilema.playing.features import FAMILIES, NAMES, extractor_of, inflection
from stilema.playing.features.columns import Playing
from stilema.playing.methods import Bayes, Ensemble
from stilema.playing.windows import cut

WORDS = [words for family in FAMILIES for words in family.words]


def test_the_13_features_of_a_window_worked_out_by_hand():
    texts = {0: "903c40", 0.5: "e00060", 1: "803c00", 1.5: "b00220", 2: "904060", 6: "804000"}
    notes = played([(time, bytes.fromhex(text)) for time, text in texts.items()], 6)
    samples = ([60, 64], [1, 3], [0.5, 1], [60, 61, 65], [64, 32, 96])
    expected = [*map(np.mean, samples), *map(np.std, samples), 2, 1, 1]
    assert len(paper_features.NAMES) == len(paper_features.WORDS) == 13
    assert np.allclose(Bayes().prepare(notes).features[0], expected)


def test_the_notes_of_a_chord_share_their_time_to_the_next_onset():
    notes = performance([(0, 1, 60, 64), (0.01, 0.995, 64, 64), (2, 1.5, 67, 64)])
    duty = paper_features.NAMES.index("mean duty factor")
    assert Bayes().prepare(notes).features[0, duty] == pytest.approx(0.5)


@pytest.mark.parametrize(
    "notes",
    [
        [(0, 0, 0, 1)],
        [(0, 100, 127, 127)],
        [(0, 1, key, 64) for key in range(128)],
        [(n / 1000, 0.001, 38, 64) for n in range(3000)],
        [(0, 1, 60, 64), (4.999999, 1, 66, 64)],
    ],
)
def test_every_feature_is_a_number_and_has_words_on_odd_windows(notes):
    features = Ensemble().prepare(performance(notes)).features
    assert features.shape[1] == len(WORDS)
    assert np.isfinite(features).all()


def test_a_window_has_the_same_features_alone_as_among_others():
    notes = take("blues", 3, 20)
    example = Ensemble().prepare(notes)
    for start, features in zip(example.start_seconds, example.features, strict=True):
        alone = extractor_of(NAMES)(cut(notes, np.rint([start * 1e6]), window_seconds=5))
        assert np.allclose(alone[0], features, atol=1e-5)


def test_batches_change_no_feature(monkeypatch):
    notes = take("blues", 3, 30)
    whole = Ensemble().prepare(notes).features
    monkeypatch.setattr("stilema.playing.methods.BATCH_WINDOWS", 4)
    assert np.allclose(Ensemble().prepare(notes).features, whole, atol=1e-5)


@pytest.mark.parametrize("beat", [0.4, 0.5, 0.65])
def test_the_beat_and_the_backbeat_are_found_at_any_tempo(beat):
    hats = [(n * beat / 2, 0.1, 42, 60) for n in range(26)]
    drums = [(n * beat, 0.1, (36, 38)[n % 2], 100) for n in range(13)]
    windows = cut(performance(sorted(hats + drums)), np.zeros(1), window_seconds=5)
    assert Playing(windows).pulse.beat_seconds[0] == pytest.approx(beat, rel=0.015)
    features = dict(zip(WORDS, extractor_of(NAMES)(windows)[0], strict=True))
    assert features["more|fewer snare strokes on the backbeat"] > 0.3
    assert features["more|fewer snare strokes on the downbeat"] == 0
    assert features["more|fewer snare strokes a beat after a kick"] > 0.8


def test_a_minor_tune_is_heard_as_minor_in_any_key():
    for tonic in (57, 62, 66):
        tune = [
            (n / 2, 0.5, tonic + step, 64) for n, step in enumerate((0, 3, 7, 3, 0, 2, 3, 7, 0))
        ]
        features = dict(zip(WORDS, Ensemble().prepare(performance(tune)).features[0], strict=True))
        assert features["minor mode"] == 1
        assert features["of scale degree ♭3"] > features["of scale degree 3"] == 0


def bent(curve, step_seconds=0.005):
    """Five notes of 1 s that rise by tones. `curve` gives the bend at each age, in semitones."""
    ages = np.arange(0, 0.99, step_seconds)
    bends = Curve((np.arange(5)[:, None] + ages).ravel(), np.tile(curve(ages), 5))
    notes = [(n, 1, 60 + 2 * n, 64) for n in range(5)]
    return in_words(performance(notes, bends=bends, bend_semitones=float(curve(ages)[0])))


def in_words(notes):
    return dict(zip(WORDS, Ensemble().prepare(notes).features[0], strict=True))


def strongest(features, beginning):
    return max((words for words in features if words.startswith(beginning)), key=features.get)


@pytest.mark.parametrize("step_seconds", [0.002, 0.01])
@pytest.mark.parametrize(("hertz", "cents"), [(5, 25), (7, 100)])
def test_a_vibrato_has_its_rate_width_and_onset(hertz, cents, step_seconds):
    def vibrato(age):
        return cents / 200 * np.sin(2 * np.pi * hertz * (age - 0.4)) * (age > 0.4)

    features = bent(vibrato, step_seconds)
    assert strongest(features, "vibrato at") == f"vibrato at about {hertz} Hz"
    assert strongest(features, "vibrato about") == f"vibrato about {cents} cents wide"
    assert features["wider|narrower vibrato up to 0.26 s into a note"] == 0
    late = features["wider|narrower vibrato over 0.70 s into a note"]
    assert late == pytest.approx(cents / 100, rel=0.3)


def test_a_scoop_and_sharp_tuning_are_told_apart():
    scooped = bent(lambda age: np.minimum(age * 10 - 0.6, 0))
    sharp = bent(lambda age: 0.25 + 0 * age)
    slide = "sharper|flatter pitch after a step up, up to 0.04 s into the note"
    assert scooped[slide] < -0.2
    assert sharp[slide] == pytest.approx(0)
    assert strongest(scooped, "more|fewer notes tuned") == "more|fewer notes tuned +0 cents"
    assert strongest(sharp, "more|fewer notes tuned") == "more|fewer notes tuned +25 cents"


def test_a_wheel_at_rest_is_as_no_wheel():
    at_rest = bent(lambda age: 0 * age)
    assert not any(at_rest[words] for words in inflection.FAMILIES[0].words)


@pytest.mark.parametrize("tonic", [48, 55])
def test_a_move_from_a_major_chord_to_its_relative_minor_is_found_in_any_key(tonic):
    chords = ((0, (0, 4, 7)), (2.5, (-3, 0, 4)))
    notes = [
        (t + beat, 1.25, tonic + s, 64) for t, steps in chords for beat in (0, 1.25) for s in steps
    ]
    found = strongest(in_words(performance(notes)), "motion from a m")
    assert found == "motion from a major chord to a minor one 9 semitones up"
