from dataclasses import replace

import numpy as np
import pytest
from playing_samples import (
    STYLES,
    fitted,
    labelled,
    performance,
    played,
    simulated_model,
    take,
    trained,
)

import stilema
from stilema.errors import InputError
from stilema.learn.gaussian import NormalizedDistance
from stilema.learn.method import Labels
from stilema.learn.verdict import verdict_of
from stilema.models.model import load_model
from stilema.playing.methods import Bayes, Cascade, Ensemble, Linear
from stilema.windows.lesson import thinned
from stilema.windows.training_set import TrainingSet

METHODS = ("bayes", "linear", "cascade", "ensemble")
UNSEEN = labelled(np.arange(4).repeat(5))


def unseen_takes():
    return [take(STYLES[style], 500 + row) for row, style in enumerate(UNSEEN.style.tolist())]


def judged(method, classifier, takes):
    return [classifier.judge(method.prepare(one)) for one in takes]


@pytest.mark.parametrize("name", METHODS)
def test_a_saved_model_tells_the_manners_apart_as_it_did_before(name, tmp_path):
    model = simulated_model(name)
    model.save(tmp_path / "model.stilema")
    before, after = (
        judged(one.method, one.classifier, unseen_takes())
        for one in (model, load_model(tmp_path / "model.stilema"))
    )
    assert np.allclose([j.probabilities for j in before], [j.probabilities for j in after])
    assert load_model(tmp_path / "model.stilema").to_json() == model.to_json()
    assert np.allclose([j.someone_else for j in before], [j.someone_else for j in after])
    figures = model.method.measures(after, UNSEEN)
    assert figures["windows_named"] > 0.6
    assert figures["named_windows_wrong"] < 0.1
    assert figures["window_balanced_accuracy"] > 0.85
    assert figures["window_yes_no_accuracy"] > 0.9
    coverage = [point["coverage"] for point in figures["errors_against_coverage"]]
    assert coverage[0] == 1
    assert coverage == sorted(coverage, reverse=True)


def test_shuffled_labels_give_chance_and_little_confidence():
    rng = np.random.default_rng(0)
    takes = [take(STYLES[seed % 4], seed) for seed in range(120)]
    labels = labelled(rng.permutation(np.arange(120) % 4))
    classifier = fitted(Ensemble(), takes[:60], labels.select(np.arange(60)))
    judgements = judged(Ensemble(), classifier, takes[60:])
    figures = Ensemble().measures(judgements, labels.select(np.arange(60, 120)))
    assert abs(figures["window_balanced_accuracy"] - 0.25) < 0.12
    assert max(judgement.probabilities.max() for judgement in judgements) < 0.7
    assert figures["windows_named"] < 0.02


def test_bayes_names_the_least_distance_and_rejects_by_its_ratio():
    method, classifier = simulated_model("bayes").classifier.windows
    assert isinstance(classifier.scorer, NormalizedDistance)
    features = np.concatenate([method.prepare(take(m, 9, 30)).features for m in ("blues", "high")])
    distances, windows = classifier.scorer.distances(features), classifier.judge_windows(features)
    assert windows.logits.argmax(axis=1).tolist() == distances.argmin(axis=1).tolist()
    least, second = np.sort(distances)[:, :2].T
    rejected = [classifier.is_ambiguous(scores[0]) for scores in windows.scores]
    assert rejected == (least > method.distance_ratio * second).tolist()
    assert 0 < sum(rejected) < len(rejected)


def test_one_take_a_style_is_enough_to_be_sure_of_plain_differences():
    takes = [take("lyrical", 1, 12), take("frantic", 2, 12)]
    model = trained(takes, ["lyrical", "frantic"])
    for seed, style in enumerate(model.styles, start=7):
        assert stilema.classify(model, take(style, seed))[0].style == style


@pytest.mark.parametrize("method", [Bayes(), Linear(), Cascade(), Ensemble()])
@pytest.mark.parametrize("keys", [(40, 80), (60, 60)])
def test_takes_of_one_note_can_be_trained_on(method, keys):
    takes = [performance([(0, 1, key, 64)]) for key in keys]
    (judgement,) = judged(method, fitted(method, takes, labelled([0, 1])), takes[:1])
    assert judgement.probabilities.sum() == pytest.approx(1)
    is_distinct = keys[0] != keys[1]
    assert (
        judgement.probabilities[0] > 0.499
        if is_distinct
        else verdict_of(judgement, threshold=0.9) != "sure"
    )


@pytest.mark.parametrize("method", [Bayes(), Linear(), Cascade(), Ensemble()])
def test_ratings_overrule_the_prompt(method):
    takes = [take(("lyrical", "frantic")[seed % 2], seed) for seed in range(9)]
    prompted = labelled(np.arange(9) % 2)
    ratings = 0.8 * (1 - prompted.ratings) + 0.1
    ratings[8] = 0
    classifier = fitted(method, takes, replace(prompted, ratings=ratings))
    assert judged(method, classifier, [take("lyrical", 50)])[0].probabilities.argmax() == 1


def test_a_style_that_is_rated_0_throughout_is_an_error():
    labels = Labels(np.arange(2), np.arange(2), np.array([[1.0, 0], [1, 0]]))
    with pytest.raises(InputError, match="no take rated above 0"):
        fitted(Bayes(), [take("lyrical", 0), take("frantic", 1)], labels)


@pytest.mark.parametrize("controller", [(0xE0, 0), (0xB0, 2)], ids=["bend", "breath"])
def test_the_same_notes_are_told_apart_by_how_fast_a_controller_moves(controller):
    def wavering(hertz, seed):
        rng = np.random.default_rng(seed)
        notes = [(n / 2, bytes([0x90, key, 64])) for n, key in enumerate(rng.integers(60, 72, 20))]
        notes += [(time + 0.45, bytes([0x80, on[1], 0])) for time, on in notes]
        times = np.arange(0, 10, 0.02)
        levels = 64 + 30 * np.sin(2 * np.pi * hertz * times + rng.uniform(0, 6))
        moves = [(t, bytes([*controller, int(v)])) for t, v in zip(times, levels, strict=True)]
        return played(sorted(notes + moves), 10)

    takes = [wavering((0.8, 6)[seed % 2], seed) for seed in range(20)]
    classifier = fitted(Ensemble(), takes[:14], labelled(np.arange(14) % 2))
    found = [j.probabilities.argmax() for j in judged(Ensemble(), classifier, takes[14:])]
    assert found == [0, 1] * 3


@pytest.mark.parametrize("name", ["bayes", "ensemble"])
def test_playing_unlike_every_style_is_called_so(name):
    model = simulated_model(name)
    clusters = performance([(n / 4, 2, 21 + key, 127) for n in range(40) for key in range(8)])
    strange, *usual = judged(model.method, model.classifier, [clusters, *unseen_takes()])
    assert verdict_of(strange, threshold=0) == "unlike_any"
    assert max(judgement.someone_else for judgement in usual) < 0.1


def test_thinning_keeps_every_take_and_folds_keep_groups_whole():
    examples = [Bayes().prepare(take("frantic", n, 100 if n else 6)) for n in range(8)]
    labels = replace(labelled(np.arange(8) // 4), group=np.arange(8) // 2)
    lessons = thinned(Bayes().lessons(examples, [], seed=0), 100, 0, run=1)
    training = TrainingSet.of(lessons, labels, seed=0)
    assert len(training.take) < 110
    assert np.allclose(
        np.bincount(training.take, training.stands_for), [len(e[0]) for e in examples]
    )
    for seen, unseen in training.splits():
        assert not set(labels.group[training.take[seen]]) & set(labels.group[training.take[unseen]])


@pytest.mark.parametrize("options", [{"window_seconds": 0}, {"hop_seconds": float("nan")}])
def test_impossible_windows_are_refused(options):
    with pytest.raises(InputError, match="out of range"):
        Ensemble(**options)


def test_a_model_with_other_features_is_refused():
    model = simulated_model("bayes")
    with pytest.raises(InputError, match="upgrade"):
        replace(model.method, feature_names=("timbre",)).restore(model.classifier.state())


@pytest.mark.parametrize("method", [Ensemble(), Linear()])
def test_columns_are_found_by_name(method):
    music, columns = take("lyrical", 0), [len(method.feature_names) - 1, 3, 0]
    few = replace(method, feature_names=[method.feature_names[column] for column in columns])
    assert np.array_equal(few.prepare(music).features, method.prepare(music).features[:, columns])
