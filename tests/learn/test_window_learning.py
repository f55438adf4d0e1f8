import numpy as np
import pytest

from stilema.learn.method import Labels
from stilema.learn.windows.ensemble import ridge
from stilema.learn.windows.style_filter import StyleFilter
from stilema.learn.windows.threshold import threshold_from_errors
from stilema.learn.windows.training_set import Example, TrainingSet
from stilema.learn.windows.trial import Trial


def test_each_ridge_is_the_weighted_least_squares_solution():
    rng = np.random.default_rng(0)
    inputs, targets = rng.normal(1, 1, (80, 120)).astype("f4"), rng.random((80, 3))
    weights = rng.random((2, 80)) * (rng.random((2, 80)) < 0.7)
    weights /= weights.sum(axis=1, keepdims=True)
    solutions, biases = ridge(inputs, targets, weights, 0.7)
    for row, share in enumerate(weights):
        centred = inputs - share @ inputs
        gram = centred.T * share @ centred + 0.7 * np.eye(120)
        exact = np.linalg.solve(gram, centred.T * share @ targets)
        assert np.allclose(solutions[:, row], exact, atol=1e-4)
        assert np.allclose(biases[row], share @ (targets - inputs @ exact), atol=1e-3)


def calibrated_cases(seed, count=4000):
    rng = np.random.default_rng(seed)
    probabilities = rng.uniform(0.4, 1, count)
    return probabilities, rng.random(count) > probabilities


def threshold(probabilities, is_wrong, groups):
    group = np.arange(len(is_wrong)) % groups
    weights = np.ones(len(group))
    return threshold_from_errors(
        probabilities, is_wrong, weights, group, groups_per_style=groups / 4
    )


def test_the_threshold_names_as_much_as_a_tenth_of_errors_allows():
    found = threshold(*calibrated_cases(0), groups=2000)
    probabilities, is_wrong = calibrated_cases(1, 100_000)
    assert 0.085 < is_wrong[probabilities >= found].mean() <= 0.1


def test_few_takes_get_a_margin_of_safety():
    assert (
        threshold(*calibrated_cases(0), groups=20)
        > threshold(*calibrated_cases(0), groups=2000) + 0.1
    )


def test_nothing_is_named_where_confidence_says_nothing():
    probabilities, is_wrong = calibrated_cases(0)
    assert threshold(probabilities, is_wrong[::-1], groups=2000) == 1


def test_one_faultless_take_a_style_does_not_vouch_for_weak_evidence():
    probabilities, is_wrong = np.full(100, 0.98), np.zeros(100, bool)
    assert 0.8 < threshold(probabilities, is_wrong, groups=4) < 0.9


def test_an_altered_window_is_held_out_with_the_stretch_that_it_was_made_from():
    def alter(example, count):
        place = np.arange(count) / count
        return place, example.features[(place * 20).astype(int)]

    examples = [Example(np.arange(20), 100 * n + np.arange(20)[:, None]) for n in range(2)]
    labels = Labels(np.arange(2), np.arange(2), np.eye(2))
    training = TrainingSet.of(examples, labels, seed=0, alter=alter, altered_windows=14)
    assert len(training.take) == 54
    assert np.bincount(training.take, training.stands_for) == pytest.approx([20, 20])
    for seen, unseen in training.splits():
        assert not np.intersect1d(training.features[seen], training.features[unseen]).size


def test_a_new_name_needs_more_than_the_threshold_and_a_standing_one_less():
    live = StyleFilter(5)
    live.settle(1, 0)
    assert live.threshold(0, 0.8) < 0.8 < live.threshold(1, 0.8)
    assert [live.threshold(style, usual) for style, usual in ((1, 0), (0, 1))] == [0, 1]
    live.settle(2, None)
    assert live.threshold(0, 0.8) == pytest.approx(0.8)


def test_the_window_is_short_until_a_name_stands_and_again_when_it_falls():
    live, lengths = StyleFilter(5), []
    for time, style in enumerate([None, 0, 0, 0, 0, None, 1]):
        lengths.append(live.seconds(time))
        live.settle(time, style)
    assert lengths == [3, 3, 4, 5, 5, 5, 3]


def test_evidence_fades_by_the_clock_whatever_the_hop():
    def after_a_second(hops):
        live = StyleFilter(5)
        live.update(0, np.array([4.0, 0]))
        return [live.update(n / hops, np.zeros(2)) for n in range(1, hops + 1)][-1]

    assert 0 < after_a_second(1)[0] < 1
    assert after_a_second(10) == pytest.approx(after_a_second(1))


def test_a_trial_says_what_is_confused_and_what_to_record():
    styles = ["calm", "sad", "tense"]
    confused = Trial([[70, 30, 0], [15, 80, 5], [0, 0, 100]], [9, 4, 9], 0.5, 0.08)
    assert confused.confusions(styles) == [
        {"style": "calm", "taken_for": "sad", "share": 0.3},
        {"style": "sad", "taken_for": "calm", "share": 0.15},
    ]
    assert confused.advice(styles).startswith(
        "Record sad next, with new material and as unlike calm"
    )
    clear = confused._replace(confusion=(100 * np.eye(3)).tolist())
    assert clear.advice(styles).startswith("No styles are confused")
    assert clear._replace(group_counts=[3, 3, 1]).advice(styles).startswith("Record tense next")
