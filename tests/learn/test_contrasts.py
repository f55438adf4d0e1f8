import numpy as np
import pytest
from scipy import stats

from stilema.learn.contrasts import (
    FAMILIES,
    LEAST_SHOWN,
    RankTest,
    RateTest,
    Search,
    corrected,
    strongest,
)

STYLE, PLAYER = np.tile([0, 1, 2], 10), np.arange(10).repeat(3)


def two(own, others):
    return RankTest(np.r_[own, others][:, None] * 1.0, np.repeat([0, 1], [len(own), len(others)]))


@pytest.mark.parametrize("values", [3, 1000])
def test_the_test_and_the_effect_agree_with_scipy(values):
    rng = np.random.default_rng(0)
    own, others = rng.integers(values, size=(2, 30)) + np.array([[values // 3], [0]])
    expected = stats.mannwhitneyu(own, others, method="asymptotic", use_continuity=False)
    effect = two(own, np.r_[others, np.nan]).effect(0, 0)
    assert effect.p_value == pytest.approx(FAMILIES * expected.pvalue, rel=1e-3)
    assert effect.size == pytest.approx(expected.statistic / 30**2)


def test_the_correction_agrees_with_scipy():
    p_values = np.random.default_rng(0).random(50) ** 4 / 2
    np.testing.assert_allclose(
        corrected(p_values), FAMILIES * stats.false_discovery_control(p_values)
    )


def test_intervals_hold_the_true_effect():
    table = np.random.default_rng(0).normal(size=(24, 400))
    table[:12] += 1
    test, true = RankTest(table, np.arange(24) // 12), stats.norm.cdf(0.5**0.5)
    effects = [test.effect(0, column) for column in range(400)]
    assert 0.92 < np.mean([each.low < true < each.high for each in effects]) < 0.99


@pytest.mark.parametrize("smooth", [False, True])
@pytest.mark.parametrize("strata", [PLAYER, None])
def test_chance_alone_seldom_gives_a_finding(strata, smooth):
    rng = np.random.default_rng(0)
    tables = rng.normal(size=(100, 30, 40)) + 3 * rng.normal(size=(100, 10, 40))[:, PLAYER]
    least = [RankTest(t, STYLE, strata=strata, smooth=smooth).p_values.min() for t in tables]
    assert np.mean(np.array(least) < 0.05) <= 0.05


def test_rare_features_in_a_small_style_are_no_discoveries():
    rng = np.random.default_rng(0)
    table = rng.random((308, 2000)) * (rng.random((308, 2000)) < 0.02)
    assert RankTest(table, (np.arange(308) < 8) * 1).p_values.min() > 0.05
    assert not two([3], np.zeros(30)).effect(0, 0).beyond_chance


def test_a_difference_within_each_player_shows_only_when_players_are_known():
    rng = np.random.default_rng(0)
    table = rng.normal(size=(30, 20)) + 30 * rng.normal(size=(10, 20))[PLAYER]
    table[STYLE == 1, 0] += 5
    within = RankTest(table, STYLE, strata=PLAYER, smooth=True)
    assert within.p_values[1, 0] < 0.001 < within.p_values[:, 1:].min()
    assert within.z[1, 0] > 0
    assert RankTest(table, STYLE, smooth=True).p_values.min() > 0.05


def test_a_finding_comes_first_and_once_and_tendencies_follow():
    table = np.random.default_rng(0).normal(size=(30, 40))
    table[STYLE == 0, 7] += 5
    table[:, 8] = 2 * table[:, 7]
    test = RankTest(table, STYLE)
    first, *rest = strongest(
        0, [Search(test, np.ones(40, bool), 8, lambda column: (column, column))]
    )
    assert first in (7, 8)
    assert test.effect(0, first).beyond_chance
    assert [test.effect(0, column).beyond_chance for column in rest] == [False] * (LEAST_SHOWN - 1)


def test_pooled_counts_give_a_ratio_of_rates():
    test = RateTest(np.array([[400, 8], [1000, 60]]), np.array([1000, 10_000]))
    clear, faint = test.effect(0, 0), test.effect(0, 1)
    assert clear.low < 4 < clear.high < 6
    assert faint.low < 1 < faint.high
    assert (clear.beyond_chance, faint.beyond_chance) == (True, False)
