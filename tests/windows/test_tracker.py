import numpy as np
import pytest

from stilema.windows.replay import STRETCH_SECONDS, THRESHOLDS, HeldOutTake, replay
from stilema.windows.tracker import CHANGE_PER_STEP, NO_CUE, StyleTracker, with_hindsight
from stilema.windows.trial import Trial

FAMILIAR, FOREIGN = -2.0, 2.0
STYLES = ["calm", "sad", "tense"]


def cues(steps, *, standing=NO_CUE, threshold=0.9):
    """`steps` are triples: the style that each favours, by how much, and how foreign it is."""
    tracker, found = StyleTracker(3, standing=standing), []
    for style, lead, foreign in steps:
        tracker.hear(lead * np.eye(3)[style], foreign, threshold)
        found.append(int(tracker.cue))
    return found


def test_its_belief_is_that_of_a_hidden_markov_model():
    evidence = np.random.default_rng(0).normal(0, 2, (6, 3))
    moves = np.where(np.eye(3), 1 - CHANGE_PER_STEP, CHANGE_PER_STEP / 2)
    paths = np.indices((3,) * 6).reshape(6, -1)
    weight = np.exp(np.take_along_axis(evidence, paths, 1).sum(axis=0))
    weight *= moves[paths[:-1], paths[1:]].prod(axis=0)
    exact = np.array([np.bincount(states, weight) for states in paths]) / weight.sum()
    tracker = StyleTracker(3)
    for step in evidence:
        tracker.hear(step, FAMILIAR)
    assert tracker.probabilities == pytest.approx(exact[-1])
    assert with_hindsight(evidence, np.full(6, FAMILIAR))[0] == pytest.approx(exact)


def test_a_plain_change_is_followed_at_once_and_a_subtle_one_later_but_never_by_way_of_none():
    plain, subtle = (cues([(1, lead, FAMILIAR)] * 40, standing=0) for lead in (4, 0.4))
    assert plain.index(1) <= 2 < 10 < subtle.index(1)
    assert set(plain) == set(subtle) == {0, 1}


def test_the_cue_holds_through_doubt_and_a_stray_moment():
    steps = [(1, 4, FOREIGN), (0, 2, FAMILIAR), *[(0, 0, FAMILIAR)] * 400]
    assert set(cues(steps, standing=0)) == {0}


def test_faint_evidence_still_gets_a_first_cue():
    assert cues([(2, 0.01, FAMILIAR)] * 12)[-1] == 2


def test_a_higher_threshold_is_slower_and_1_names_nothing():
    steps = [(1, 1, FAMILIAR)] * 30
    bold, usual, cautious = (
        cues(steps, standing=0, threshold=t).index(1) for t in (0.5, 0.9, 0.99)
    )
    assert bold < usual < cautious
    assert set(cues([(1, 50, FAMILIAR)] * 30, threshold=1)) == {NO_CUE}


def test_foreign_playing_gets_no_cue_and_ends_one_until_the_playing_is_familiar_again():
    foreign, familiar = [(1, 3, FOREIGN)] * 12, [(2, 3, FAMILIAR)] * 12
    assert set(cues(foreign)) == {NO_CUE}
    found = cues(foreign + familiar, standing=1)
    assert (found[0], found[4], found[11], found[-1]) == (1, NO_CUE, NO_CUE, 2)


def held_out(heard_as, lead=3.0, busy_share=1.0):
    """Takes of three styles in turn, each of which is heard as the styles in its text."""
    return [
        HeldOutTake(n, n % 3, lead * np.eye(3)[list(map(int, heard))], busy_share)
        for n, heard in enumerate(heard_as)
    ]


def tried(takes):
    found = replay(takes, 1, window_seconds=0.5, hop_seconds=0.5)
    counts = np.bincount([take.style for take in takes]).tolist()
    return Trial.of(found, takes, [f"{n}.mid" for n in range(len(takes))], counts)


def test_a_replay_gives_what_the_tracker_does_after_the_window_has_filled():
    steps = cues([(1, 3, FAMILIAR)] * 9, standing=0).index(1) + 1
    figures = tried(held_out("012" * 3)).figures(STYLES)
    assert figures["cues"][1] == {
        "style": "sad",
        "right": pytest.approx(1 - (steps + 1) / 4 / STRETCH_SECONDS, abs=1e-3),
        "following_seconds": (steps + 1) / 4,
        "false_cues_a_minute": 0,
        "taken_for": None,
    }
    assert [one["threshold"] for one in figures["cues_by_threshold"]] == list(THRESHOLDS)
    assert figures["advice"].startswith("No styles are confused")


def test_a_style_with_rests_is_followed_later():
    busy, sparse = (
        tried(held_out("012", 1, share)).figures(STYLES)["cues"][0] for share in (1, 0.5)
    )
    assert sparse["following_seconds"] == pytest.approx(2 * busy["following_seconds"], abs=0.5)


@pytest.mark.parametrize(("heard", "share"), [("1", 1), ("0" * 10 + "1" * 10, 0.5)])
def test_a_trial_points_to_a_misfiled_or_mixed_take_and_says_what_to_record(heard, share):
    figures = tried(held_out([*"012012", heard, *"12"])).figures(STYLES)
    assert figures["suspects"] == [
        {"take": "6.mid", "style": "calm", "taken_for": "sad", "share": share}
    ]
    assert [cue["taken_for"] for cue in figures["cues"]] == ["sad", None, None]
    assert figures["advice"].startswith("Record calm next, with new material and as unlike sad")


def test_a_trial_that_only_guesses_says_so():
    trial = tried(held_out(["012"] * 9))
    assert trial.at_chance
    assert "no better than chance" in trial.tables(STYLES)[0].note
    assert not tried(held_out(["0012", "0112", "0122"] * 3)).at_chance
