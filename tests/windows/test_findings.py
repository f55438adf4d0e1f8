import numpy as np
from playing_samples import STYLES, simulated_model, take

import stilema
from stilema.windows.follower import Follower


def test_explain_judges_a_long_take_as_classify_does():
    model, music = simulated_model("ensemble"), take("high", 3, 90)
    (alone,) = stilema.classify(model, music)
    explained = stilema.explain(model, music).to_json()
    assert np.isclose(explained["someone_else"], alone.someone_else, rtol=1e-3)


def test_windows_that_are_sure_overrule_the_tracker(monkeypatch):
    track = Follower.track

    def misled(*arguments):
        tracked = track(*arguments)
        return tracked._replace(probabilities=np.roll(tracked.probabilities, 1, axis=1))

    monkeypatch.setattr(Follower, "track", misled)
    found = stilema.explain(simulated_model("ensemble"), take(STYLES[0], 500)).to_json()
    assert [passage["likeliest"] for passage in found["passages"]] == [STYLES[0]]
