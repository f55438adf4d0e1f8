import numpy as np
import pytest
from sound_samples import MANNERS, RATE, corpus, drums, hiss, phrase, rest, tone, write

import stilema
from stilema.evidence import Loudness
from stilema.music.recording import Recording
from stilema.session.recognition import recognizer


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return corpus(tmp_path_factory.mktemp("manners"), takes=5)


@pytest.fixture(scope="module")
def model(folder):
    stilema.train(folder).save(path := folder.parent / "manners.stilema")
    return stilema.load_model(path)


def verdict(model, samples):
    (found,) = stilema.classify(model, Recording.from_samples(samples, RATE)).to_json()
    return found


def decisions(model, samples, *, blocks=1):
    listener, found = recognizer(model), []
    for second, part in enumerate(samples.astype(np.float32).reshape(-1, RATE)):
        for block in np.array_split(part, blocks):
            listener.feed(second, (block, RATE))
        found.append(listener.decide(second + 1)._replace(compute_ms=0))
    return found


@pytest.mark.parametrize("manner", MANNERS)
def test_a_manner_is_named_at_another_gain_and_rate_in_noise(model, manner, tmp_path):
    played = phrase(manner, 9, rate=44_100) / 4
    noisy = played + hiss(6, played.std() / 10, rate=44_100)
    (found,) = stilema.classify(model, write(tmp_path / "new.m4a", noisy, 44_100)).to_json()
    assert found["style"] == manner


@pytest.mark.parametrize("samples", [tone(35, 6), hiss(6, 0.1), drums("khkh", 0)])
def test_hum_noise_and_drums_are_unlike_any_manner(model, samples):
    assert verdict(model, samples)["verdict"] == "unlike_any"


def test_live_decisions_follow_the_playing_and_ignore_the_size_of_the_blocks(model):
    played = np.concatenate((rest(2), phrase("dark", 9, 7), phrase("bright", 9, 7), rest(3)))
    found = decisions(model, played + hiss(19, 1e-3))
    assert found == decisions(model, played + hiss(19, 1e-3), blocks=37)
    assert [found[second].style for second in (1, 8, 15, 18)] == [None, "dark", "bright", None]
    assert found[1].state == found[18].state == "silence"


def test_an_explanation_places_each_manner_and_speaks_as_a_musician(model):
    played = np.concatenate((phrase("bright", 9, 10), phrase("wavering", 9, 10)))
    explanation = stilema.explain(model, Recording.from_samples(played, RATE))
    first, second = explanation.to_json()["passages"]
    assert (first["likeliest"], second["likeliest"]) == ("bright", "wavering")
    assert first["end_seconds"] == pytest.approx(10, abs=2)
    assert "wider vibrato" in [reason["feature"] for reason in second["features"]]


def test_a_comparison_finds_what_was_planted(folder):
    found = {(rule["style"], rule["pattern"]) for rule in stilema.compare(folder).rules}
    assert ("wavering", "wider vibrato") in found


def test_the_table_has_the_papers_features_and_the_sounds_own(folder):
    table = stilema.features(folder)
    for name in ("number_of_bend_messages", "vibrato_width"):
        bright, dark, wavering = table.values[:, table.names.index(name)].reshape(3, -1)
        assert wavering.min() > max(bright.max(), dark.max())


@pytest.mark.parametrize("method", ["bayes", "linear", "cascade"])
def test_the_papers_methods_work_from_sound_in_a_file_and_live(folder, method):
    paper = stilema.train(stilema.load_corpus(folder, styles=["dark", "wavering"]), method=method)
    played = phrase("wavering", 9, 7)
    assert verdict(paper, played)["probabilities"]["wavering"] > 0.6
    assert decisions(paper, played)[-1].probabilities["wavering"] > 0.6


def test_drums_are_told_apart_by_their_rhythm_and_drawn_by_their_loudness(tmp_path):
    patterns = {"straight": "khkh", "waltz": "kkhhkh.."}
    for style, pattern in patterns.items():
        for seed in range(3):
            write(tmp_path / style / f"{style}{'abc'[seed] * 3}.wav", drums(pattern, seed))
    model = stilema.train(tmp_path)
    for style, pattern in patterns.items():
        assert verdict(model, drums(pattern, 9))["probabilities"][style] > 0.7
    explanation = stilema.explain(model, Recording.from_samples(drums("khkh", 9), RATE))
    assert isinstance(explanation.findings.picture, Loudness)
