from dataclasses import replace

import numpy as np
import pytest

from stilema.learn.method import Judgement
from stilema.learn.verdict import (
    doubt_of,
    log_likelihood_ratios,
    narrowed,
    pooled,
    probability_intervals,
    shares,
    someone_else_from,
)


def judged(probabilities, someone_else=None, **fields):
    familiar = np.ones(len(probabilities), bool)
    return Judgement(np.array(probabilities), familiar, someone_else=someone_else, **fields)


def test_one_table_joins_the_styles_and_someone_else():
    np.testing.assert_allclose(shares(judged([0.75, 0.25], 0.2)), [0.6, 0.2, 0.2])
    untold = judged([0.9, 0.1], cannot_tell="no_reference")
    np.testing.assert_allclose(shares(untold), [0.6, 0.2 / 3, 1 / 3])


@pytest.mark.parametrize(("styles", "prior"), [(1, 1 / 2), (3, 1 / 4), (20, 1 / 4)])
def test_without_evidence_someone_else_has_the_prior(styles, prior):
    assert someone_else_from(np.zeros(styles)) == pytest.approx(prior)
    assert log_likelihood_ratios(judged([1 / styles] * styles, prior)) == pytest.approx(0)


def test_likelihood_ratios_are_what_moved_the_prior():
    assert someone_else_from(np.log([3, 1])) == pytest.approx(0.2)
    assert np.exp(log_likelihood_ratios(judged([1.0], 0.1))) == pytest.approx([9])
    assert np.exp(log_likelihood_ratios(judged([0.75, 0.25], 0.2))) == pytest.approx([3, 1])
    assert np.isfinite(log_likelihood_ratios(judged([1.0, 0.0], 0.0))).all()


@pytest.mark.parametrize("someone_else", [None, 0.02])
def test_a_style_that_is_left_out_becomes_someone_else(someone_else):
    found = judged([0.6, 0.001, 0.399], someone_else)
    among = narrowed(found, np.array([0, 1]))
    assert among.probabilities[0] > 0.99
    np.testing.assert_allclose(shares(among)[:2], shares(found)[:2])
    assert doubt_of(among, threshold=0.8) == "someone_else"


def test_each_doubt_withholds_a_verdict_of_99_percent():
    clear = judged([0.99, 0.01], 0.05)
    cases = {
        None: clear,
        "someone_else": replace(clear, someone_else=0.25),
        "no_reference": replace(clear, someone_else=None, cannot_tell="no_reference"),
        "at_chance": replace(clear, at_chance=True),
        "atypical": replace(clear, familiar=np.array([False, True])),
        "close": replace(clear, ambiguous=True),
        "unlike_any": replace(clear, someone_else=0.97),
    }
    assert [doubt_of(case, threshold=0.8) for case in cases.values()] == list(cases)


def test_two_small_doubts_add_up():
    assert doubt_of(judged([0.85, 0.15], 0.1), threshold=0.8) == "close"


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
    one, other = judged([0.9, 0.1], 0.1), judged([0.1, 0.9], 0.9)
    np.testing.assert_allclose(shares(pooled([one, one], [5, 9])), shares(one))
    np.testing.assert_allclose(pooled([one, other], [3, 1]).probabilities, [0.75, 0.25])
    whole = pooled([judged([1.0], 0.1), judged([1.0], 0.9)], [3, 1])
    assert whole.someone_else == pytest.approx(0.25)


def test_a_work_cannot_be_told_if_most_of_it_cannot():
    told, untold = judged([1.0], 0.1), judged([1.0], cannot_tell="no_reference")
    assert pooled([told, untold], [1, 2]).cannot_tell == "no_reference"
    assert pooled([told, untold], [2, 1]).someone_else == pytest.approx(1 / (1 + 9 ** (2 / 3)))
