import numpy as np

from stilema.learn.dropout import DropoutNetwork


def test_it_learns_exclusive_or_and_networks_average():
    rng = np.random.default_rng(0)
    bits = rng.choice([-1.0, 1.0], (200, 2))
    inputs, truth = bits.repeat(20, axis=1).astype("f4"), (bits[:, 0] == bits[:, 1]).astype(int)
    targets, others = np.eye(2)[truth], rng.standard_normal((200, 40), "f4")
    networks = [
        DropoutNetwork.fit(inputs, targets, np.ones(200), steps=200, rng=rng, others=others)
        for _ in range(2)
    ]
    scores = DropoutNetwork.averaged(networks).scores(inputs)
    assert scores.argmax(axis=1).tolist() == truth.tolist()
    assert (scores.max(axis=1) > 0).all()
    assert np.median(networks[0].scores(others)) < 0
    assert np.allclose(scores, np.mean([n.scores(inputs) for n in networks], axis=0), atol=1e-5)
