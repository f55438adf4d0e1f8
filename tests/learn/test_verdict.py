from dataclasses import replace

import numpy as np
import pytest

from stilema.learn.method import Judgement
from stilema.learn.verdict import (
    doubt_of,
    narrowed,
    pooled,
    probability_intervals,
    with_claims,
)


def judged(probabilities, ratios=None, typicality=0.5, isolation=0, **fields):
    judgement = Judgement(np.array(probabilities), np.ones(len(probabilities), bool), **fields)
    claims = ratios and np.array(np.broadcast_arrays(ratios, typicality, isolation), float)
    return with_claims(judgement, claims)


@pytest.mark.parametrize(("styles", "prior"), [(1, 1 / 2), (3, 1 / 4), (20, 1 / 4)])
def test_without_evidence_someone_else_has_about_the_prior(styles, prior):
    found = judged([1 / styles] * styles, [0] * styles, typicality=1)
    assert found.someone_else == pytest.approx(prior, abs=0.02)


def test_many_candidates_do_not_forbid_a_sure_verdict():
    found = judged(np.eye(40)[0], [12] + [-5] * 39)
    assert doubt_of(found, threshold=0.8) is None


def test_a_candidate_who_is_left_out_becomes_someone_else():
    found = judged([0.98, 0.01, 0.01], [8, -3, -3])
    assert found.someone_else < 0.1 < 0.9 < narrowed(found, np.array([1, 2])).someone_else


def test_each_doubt_withholds_a_verdict_of_99_percent():
    clear, other = judged([0.99, 0.01], [6, 0]), judged([0.4, 0.6], [6, 0])
    cases = {
        None: replace(clear, resampled=[clear] * 4),
        "someone_else": judged([0.99, 0.01], [0, -5]),
        "isolated": judged([0.99, 0.01], [6, 0], isolation=1),
        "at_chance": replace(clear, at_chance=True),
        "atypical": replace(clear, atypical=True),
        "unsteady": replace(clear, resampled=[clear, clear, clear, other]),
        "unlike_any": replace(clear, familiar=np.zeros(2, bool)),
    }
    assert [doubt_of(case, threshold=0.8) for case in cases.values()] == list(cases)
    assert doubt_of(judged([0.99, 0.01], [6, 0], 0.02), threshold=0.8) == "someone_else"


@pytest.mark.parametrize("typicality", [0.05, 0.5, 1])
def test_an_isolated_author_is_neither_confirmed_nor_denied(typicality):
    found = judged([1.0], [12], typicality, isolation=1)
    assert doubt_of(found, threshold=0.8)
    assert found.someone_else < 0.5


def test_the_interval_holds_the_true_odds_four_times_in_five():
    def of(logit):
        return judged([1 / (1 + np.exp(-logit)), 1 / (1 + np.exp(logit))])

    held = []
    for parts in np.random.default_rng(0).normal(size=(600, 4)):
        samples = [of(mean) for mean in (parts.sum() - parts) / 3]
        low, high = probability_intervals(replace(of(parts.mean()), resampled=samples))[0]
        held.append(low < 0.5 < high)
    assert np.mean(held) == pytest.approx(0.8, abs=0.05)


def test_parts_count_by_their_size_and_never_as_more_than_one_work():
    one, other = judged([0.9, 0.1], [2, 0]), judged([0.1, 0.9], [0, 2])
    np.testing.assert_allclose(pooled([one, one], [5, 9]).probabilities, one.probabilities)
    np.testing.assert_allclose(pooled([one, other], [3, 1]).probabilities, [0.75, 0.25])
    np.testing.assert_allclose(pooled([one, other], [3, 1]).claims[0], [1.5, 0.5])
