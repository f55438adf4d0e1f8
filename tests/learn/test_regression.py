import numpy as np
import pytest

from stilema.learn.regression import ValueRegression


def works(rng, groups, *, signal=1.0, bend=lambda x: x):
    """Four pieces a group. Each group has habits of its own, which say nothing of its value."""
    group = np.arange(groups).repeat(4)
    level = rng.uniform(-1, 1, groups)[group]
    table = rng.normal(size=(groups, 30))[group] + rng.normal(0, 0.3, (len(group), 30))
    table[:, :10] += 3 * signal * level[:, None]
    return table, 1900 + 10 * bend(level), group


def held_out(seed, groups, **options):
    rng = np.random.default_rng(seed)
    fitted = ValueRegression.fit(*works(rng, groups, **options), [np.ones(30)])
    table, truth, _ = works(rng, 50, **options)
    return fitted, truth, *np.array(list(map(fitted.estimate, table))).T


@pytest.mark.parametrize("groups", [12, 60])
def test_intervals_hold_the_truth_of_new_groups_four_times_in_five(groups):
    trials = [held_out(seed, groups)[1:] for seed in range(12)]
    truth, value, low, high = np.concatenate(trials, axis=1)
    assert 0.72 < np.mean((low <= truth) & (truth <= high)) < 0.88
    assert np.abs(value - truth).mean() < np.abs(truth - 1900).mean() / 2


def test_the_habits_of_a_group_do_not_pass_for_skill():
    fits = [held_out(seed, 30, signal=0)[0].facts() for seed in range(5)]
    assert np.mean([f["mean_absolute_error"] / f["constant_guess_error"] for f in fits]) > 0.9


def test_a_style_that_changes_by_a_leap_is_not_dated_in_the_gap():
    _, truth, value, *_ = held_out(0, 60, bend=np.sign)
    assert np.median(np.abs(value - truth)) < 0.1


def test_with_few_groups_the_interval_is_all_that_was_taught():
    fitted, _, value, low, high = held_out(0, 3)
    assert set(zip(low, high, strict=True)) == {fitted.range}
    assert (low <= value).all() and (value <= high).all() and np.ptp(value)
    assert fitted.facts()["mean_absolute_error"] is None
