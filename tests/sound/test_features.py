import runpy
from pathlib import Path

import numpy as np
import pytest
from sound_samples import RATE, hiss, phrase, rest, tone

from stilema.models.recordings import Ensemble
from stilema.sound.features import FAMILIES, NAMES, sound_features
from stilema.sound.features.excerpt import Excerpt
from stilema.sound.frames import analyse_alone


def features_of(*parts):
    frames = analyse_alone(np.concatenate(parts, dtype=np.float32))
    return dict(zip(NAMES, sound_features(Excerpt(frames), FAMILIES).tolist(), strict=True))


PLAIN = tone(62, 1.5)
TIME = np.arange(len(PLAIN)) / RATE


@pytest.mark.parametrize(
    ("name", "more", "less"),
    [
        ("brightness", tone(62, 1.5, slope=0.5), PLAIN),
        ("purity", PLAIN, PLAIN + hiss(1.5, 0.04)),
        ("attack", PLAIN[: RATE // 2], PLAIN * np.minimum(TIME, 1)),
        ("register", tone(74, 1.5), PLAIN),
        ("vibrato_width", tone(62, 1.5, vibrato=0.4), tone(62, 1.5, vibrato=0.2)),
        ("tremolo", PLAIN * (1 + np.sin(2 * np.pi * 6 * TIME) / 6), PLAIN),
    ],
)
def test_a_measure_rises_with_what_its_words_say(name, more, less):
    assert features_of(rest(0.2), more)[name] > features_of(rest(0.2), less)[name] + 0.3


@pytest.mark.parametrize("hertz", [5, 7])
def test_the_rate_of_a_vibrato_is_measured(hertz):
    found = features_of(tone(62, 2, vibrato=0.3, vibrato_hertz=hertz))
    assert found["vibrato_rate"] == pytest.approx(hertz, abs=0.2)


def test_a_plain_note_has_neither_a_fast_vibrato_nor_a_slow_one():
    assert features_of(PLAIN + hiss(1.5, 0.01))["vibrato_rate"] == pytest.approx(5.5, abs=0.05)


def test_neither_gain_nor_silence_at_the_ends_changes_a_feature():
    played = phrase("wavering", 0, 3)
    usual = features_of(played, rest(0.2))
    assert features_of(rest(1), played / 16, rest(1)) == pytest.approx(usual, abs=0.01)


@pytest.mark.parametrize("samples", [rest(0.5), np.ones(1), np.ones(RATE), hiss(20, 1e3)])
def test_any_sound_has_a_finite_number_and_words_for_each_column(samples):
    excerpt = Excerpt(analyse_alone(samples.astype(np.float32)))
    for family in FAMILIES:
        values = np.concatenate(family.compute(excerpt))
        assert len(values) == len(family.words)
        assert np.isfinite(values).all()


def test_the_stored_other_sounds_are_those_that_their_script_makes():
    script = runpy.run_path(str(Path(__file__).parents[2] / "scripts/make_other_sounds.py"))
    moments = Ensemble().scales[1]
    made, stored = script["other_windows"](moments, 4), moments.anything_else()[:4]
    assert np.isclose(made, stored, rtol=0.01, atol=0.01).mean() > 0.98
