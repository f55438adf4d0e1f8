import numpy as np
import pytest

from stilema.models.take_contrasts import corrected_tests

IS_BROAD = np.arange(200) < 20
STYLE, PLAYER = np.tile([0, 1, 2], 10), np.arange(10).repeat(3)


@pytest.mark.parametrize("stratum", [PLAYER, 0 * PLAYER])
def test_chance_alone_seldom_gives_a_finding(stratum):
    rng = np.random.default_rng(0)
    tables = rng.normal(size=(100, 30, 200)) + 3 * rng.normal(size=(100, 10, 200))[:, PLAYER]
    least = [corrected_tests(table, STYLE, stratum, IS_BROAD)[1].min() for table in tables]
    assert np.mean(np.array(least) < 0.05) <= 0.07


def test_a_difference_within_each_player_shows_only_when_players_are_known():
    rng = np.random.default_rng(0)
    table = rng.normal(size=(30, 200)) + 30 * rng.normal(size=(10, 200))[PLAYER]
    table[STYLE == 1, 0] += 5
    scores, within = corrected_tests(table, STYLE, PLAYER, IS_BROAD)
    assert within[1, 0] < 0.05 < within[:, 1:].min()
    assert scores[1, 0] > 0
    assert corrected_tests(table, STYLE, 0 * PLAYER, IS_BROAD)[1].min() > 0.05
