import numpy as np

from stilema.learn.calibration import softmax
from stilema.learn.network import Hyperparameters, Network
from stilema.learn.rprop import rprop


def test_rprop_steps_grow_by_a_fifth_and_halve_when_the_sign_flips():
    visited = []

    def gradient_at(weights):
        visited.append(weights[0])
        return 1000 * (weights - 3)

    rprop(gradient_at, np.zeros(1), epochs=6, first_step=1)
    np.testing.assert_allclose(np.diff(visited), [1, 1.2, 1.44, 0, -0.72])


def test_only_a_hidden_layer_solves_exclusive_or():
    inputs, truth = np.array([[0, 0], [0, 1], [1, 0], [1, 1]]), [0, 1, 1, 0]
    fitted = {
        hidden: Network.fit(
            inputs, [np.eye(2)[truth]], Hyperparameters(hidden=hidden, epochs=400, decay=0.001)
        )
        for hidden in (0, 12)
    }
    assert softmax(fitted[12].logits(inputs))[range(4), truth].min() > 0.9
    np.testing.assert_allclose(softmax(fitted[0].logits(inputs)), 0.5, atol=0.02)


def test_each_softmax_learns_its_own_counts():
    counts = [np.array([[30, 10], [5, 15]]), np.array([[0, 20, 20], [10, 5, 5]])]
    logits = Network.fit(np.eye(2), counts, Hyperparameters(hidden=0, epochs=150, decay=0)).logits(
        np.eye(2)
    )
    for head, wanted in zip(np.split(logits, [2], axis=1), counts, strict=True):
        np.testing.assert_allclose(softmax(head), wanted / wanted.sum(1, keepdims=True), atol=0.01)
