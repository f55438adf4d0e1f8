import numpy as np
import pytest
from scipy import stats
from scipy.sparse import csr_array
from sklearn.metrics import balanced_accuracy_score

from stilema.learn import linear_folds, metrics
from stilema.learn.calibration import Calibration, softmax
from stilema.learn.folds import assign_folds, even_sample, inner_folds, linked_groups
from stilema.learn.method import Labels
from stilema.learn.significance import fisher_test, sign_test


def labels(style, group):
    return Labels(np.array(style), np.array(group), np.eye(max(style) + 1)[style])


def test_calibration_undoes_a_planted_scale_and_bias():
    rng = np.random.default_rng(0)
    truth = rng.integers(3, size=6000)
    honest = 1.5 * (rng.normal(size=(6000, 3)) + 1.5 * np.eye(3)[truth])
    distorted = np.stack([10 * honest + [8, 0, -8], rng.normal(size=(6000, 3))], axis=1)
    calibration = Calibration.fit(distorted, truth)
    np.testing.assert_allclose(calibration.scale, [0.1, 0], atol=0.04)
    assert metrics.calibration_error(truth, softmax(distorted[:, 0])) > 0.15
    assert metrics.calibration_error(truth, softmax(calibration.logits(distorted))) < 0.02


def test_a_few_perfect_cases_give_no_certainty():
    scores = np.eye(2)[[0, 0, 1, 1], None]
    assert softmax(Calibration.fit(scores, np.array([0, 0, 1, 1])).logits(scores)).max() < 0.95


def test_folds_keep_groups_whole_and_spread_styles():
    group = np.arange(60) // 2
    style = (np.arange(60) >= 50).astype(int)
    folds = assign_folds(labels(style.tolist(), group))
    assert (folds[::2] == folds[1::2]).all()
    assert np.bincount(folds[style == 1]).tolist() == [2] * 5


def test_inner_folds_leave_every_style_something_to_train_on():
    folds = inner_folds(labels([0, 0, 0, 1, 1, 2], [0, 1, 2, 3, 3, 4]), count=4, seed=0)
    assert folds[3] != folds[4]
    assert folds[5] == -1


def test_links_join_groups_in_chains():
    assert linked_groups(6, [(4, 5), (1, 5), (2, 3)]).tolist() == [0, 1, 2, 2, 1, 1]


def test_balanced_accuracy_agrees_with_scikit_learn():
    rng = np.random.default_rng(0)
    truth, probabilities = rng.choice(3, 200, p=[0.7, 0.2, 0.1]), rng.random((200, 3))
    expected = balanced_accuracy_score(truth, probabilities.argmax(axis=1))
    assert metrics.balanced_accuracy(truth, probabilities) == pytest.approx(expected)


def test_the_interval_counts_groups_not_pieces():
    truth = np.arange(200) // 100
    probabilities = np.eye(2)[np.where(np.arange(200) % 100 < 20, 1 - truth, truth)]
    widths = [
        np.ptp(metrics.balanced_accuracy_interval(truth, probabilities, np.arange(200) // size))
        for size in (1, 20)
    ]
    assert widths[1] > 2.5 * widths[0] > 0


@pytest.mark.parametrize("hits", [(9, 1), (0, 7), (4, 5), (10, 0)])
def test_fishers_test_agrees_with_scipy(hits):
    table = np.c_[hits, np.subtract([10, 12], hits)]
    expected = min(2 * stats.fisher_exact(table, alternative="greater").pvalue, 1)
    assert fisher_test(np.array(hits), np.array([10, 12])) == pytest.approx(expected)


def test_a_calibration_without_cases_is_its_prior_and_many_cases_overrule_it():
    rng = np.random.default_rng(0)
    truth = np.arange(4000) % 2
    # Normal scores whose means lie 1 apart have a log-likelihood ratio of 1 per unit of lead.
    scores = (np.eye(2)[truth] + rng.normal(size=(4000, 2)))[:, None]
    scales = [
        Calibration.under_prior(scores[:n], truth[:n], np.ones(n), [3], [1], 1).scale[0]
        for n in (0, 4000)
    ]
    assert scales == pytest.approx([3, 1], abs=0.1)


def test_an_even_sample_keeps_a_small_style_whole():
    style = np.repeat([0, 1, 2], [100, 50, 4])
    assert np.bincount(style[even_sample(style, np.ones(154), 24)]).tolist() == [10, 10, 4]


@pytest.mark.parametrize(("wins", "losses"), [(0, 9), (7, 7), (60, 41), (100_400, 99_600)])
def test_the_sign_test_agrees_with_scipy(wins, losses):
    expected = stats.binomtest(wins, wins + losses).pvalue
    assert sign_test(wins, losses) == pytest.approx(expected, rel=1e-5)


def test_the_logistic_regression_learns_from_its_members_only():
    rng = np.random.default_rng(0)
    truth, members = np.arange(400) % 2, np.arange(400)[None] < 200
    features = (rng.random((400, 20)) < 0.3).astype(np.float32)
    features[:200, 0], features[200:, 1] = truth[:200], truth[200:]
    weights = linear_folds.fit_logistic(csr_array(features), truth, members, 2)[:, 0]
    lead = weights[:, 1] - weights[:, 0]
    assert lead[0] - np.median(lead) > 3 * abs(lead[1] - np.median(lead))
