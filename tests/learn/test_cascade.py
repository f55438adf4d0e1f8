import numpy as np

from stilema.learn.cascade import CascadeNetwork


def test_it_solves_two_spirals():
    step = np.arange(97)
    angle, radius = step * np.pi / 16, 6.5 * (104 - step) / 104
    spiral = np.c_[radius * np.sin(angle), radius * np.cos(angle)]
    points, targets = np.r_[spiral, -spiral], np.repeat([[1.0], [0.0]], 97, axis=0)
    network = CascadeNetwork.fit(points, targets, most_units=30)
    assert ((network.scores(points) > 0) == targets).all()
    assert 2 < len(network.hidden) <= 19
    # Each unit is fed by the constant, the two inputs and every earlier unit.
    assert np.count_nonzero(network.hidden, axis=1).tolist() == [
        3 + unit for unit in range(len(network.hidden))
    ]


def test_a_linear_problem_needs_no_hidden_unit():
    points, targets = np.array([[-2.0], [-1], [1], [2]]), np.array([[0.0], [0], [1], [1]])
    network = CascadeNetwork.fit(points, targets, most_units=5)
    assert len(network.hidden) == 0
    assert ((network.scores(points) > 0) == targets).all()
