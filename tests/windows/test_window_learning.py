import numpy as np
import pytest

from stilema.learn.method import Labels, State
from stilema.windows.ensemble import ridge
from stilema.windows.lesson import Copies, Lesson, WindowTable
from stilema.windows.syllabus import MOST_OWN_ROWS, MOST_TAKES, Course, Syllabus, TaughtTake
from stilema.windows.training_set import TrainingSet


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


def lesson(features, copied=0):
    place = np.arange(copied) / max(copied, 1)
    copies = Copies(place, features[(place * len(features)).astype(int)], features[:1])
    return Lesson.of(WindowTable(np.arange(len(features)), features), 1, copies)


def test_an_altered_window_is_held_out_with_the_stretch_that_it_was_made_from():
    lessons = [lesson(100 * n + np.arange(20)[:, None], 7) for n in range(2)]
    training = TrainingSet.of(lessons, Labels(np.arange(2), np.arange(2), np.eye(2)), seed=0)
    assert (len(training.take), training.is_own.sum()) == (54, 40)
    assert np.bincount(training.take, training.stands_for) == pytest.approx([20, 20])
    for seen, unseen in training.splits():
        assert not np.intersect1d(training.features[seen], training.features[unseen]).size


def test_a_long_take_is_thinned_in_runs_from_all_of_its_length():
    kept = lesson(np.arange(100)[:, None]).thinned(9, 0, run=3)
    assert kept.own.ravel().tolist() == [0, 1, 2, 33, 34, 35, 66, 67, 68]
    assert kept.window_count == 100


def stored(lessons, styles):
    takes = [
        TaughtTake(f"{n}.mid", f"{n}", [], style, {}, f"{n}") for n, style in enumerate(styles)
    ]
    others = lessons[0].own[:2]
    return Syllabus.unpacked(State(*Syllabus(takes, [Course(lessons, others)], [0.5]).packed()))


def test_a_syllabus_keeps_each_feature_to_a_five_hundredth_of_its_range():
    rng = np.random.default_rng(0)
    lessons = [lesson(rng.random((size, 3)) * [1, 1000, 0], 4) for size in (5, 9)]
    takes, (course,), reach = stored(lessons, "ab")
    assert ([take.name for take in takes], reach) == (["0.mid", "1.mid"], [0.5])
    for before, after in zip(lessons, course.lessons, strict=True):
        assert (after.window_count, after.place.tolist()) == (
            len(before.own),
            before.place.tolist(),
        )
        for name in ("own", "varied", "spoiled"):
            assert (np.abs(getattr(after, name) - getattr(before, name)) <= [0.002, 2, 0]).all()


def test_a_large_syllabus_keeps_a_bounded_sample_with_every_style_and_the_newest_take():
    styles = ["rare", *["common"] * 1000]
    takes, (course,), _ = stored([lesson(np.ones((50, 1)))] * len(styles), styles)
    assert len(takes) <= MOST_TAKES
    assert (takes[0].style, takes[-1].name) == ("rare", "1000.mid")
    assert sum(len(one.own) for one in course.lessons) <= MOST_OWN_ROWS + len(takes)
