import numpy as np
import pytest
from made_up_chorales import chorale, corpus

from stilema.attribution.committee import Committee
from stilema.attribution.likelihood_ratio import (
    SURE_ALONE,
    Measures,
    log_ratio_in_genre,
    log_ratios,
    missing_genre,
)
from stilema.attribution.repertoire import repertoire
from stilema.attribution.verifier import Verifier
from stilema.learn.verdict import ERROR_RATE
from stilema.models.weight import Weight


def measures(**changed):
    """Of a typical work by a candidate who is known from eight."""
    piece = {"similarity": 0.03, "manner": 0.8, "notes": 800, "on_axes": 0.2, "cohort_mean": 0.7}
    known = {"works": 8, "usual_notes": 800, "known_cohort_mean": 0.7, "coherence": 0.03}
    rest = {"mean_length": 0.39, "rivalry": 0, "rival_manner": 0, "coverage": 0.55}
    return Measures(**{k: np.array(v) for k, v in (piece | known | rest | changed).items()})


@pytest.mark.parametrize("works", [1, 3, 8, 200])
def test_a_more_similar_piece_is_stronger_evidence(works):
    ratios = log_ratio_in_genre(measures(similarity=np.linspace(0.01, 0.3, 50), works=works))
    assert (np.diff(ratios) > 0).all()


@pytest.mark.parametrize(
    "change", [{"rivalry": 0.028}, {"coherence": 0.1}, {"cohort_mean": 0.9}, {"rival_manner": 0.85}]
)
def test_what_others_reach_or_the_candidate_exceeds_is_weaker_evidence(change):
    assert log_ratio_in_genre(measures(**change)) < log_ratio_in_genre(measures()) - 0.5


def test_much_in_common_far_from_the_reference_music_is_a_missing_genre():
    far = {"similarity": 0.15, "coherence": 0.15, "coverage": 0.3}
    assert missing_genre(measures()) < 0.1 < 0.5 < missing_genre(measures(**far))
    assert missing_genre(measures(**far, rivalry=0.14)) < 0.5


def test_the_chance_of_a_missing_genre_bounds_the_ratio_for_but_not_against():
    ratios = np.exp(log_ratios(np.array([[30.0], [-30.0]]), np.array([0.2])))
    assert ratios[0] == pytest.approx(5)
    assert ratios[1] < 1e-12


def test_the_sure_share_keeps_the_error_rate_on_the_shipped_trials():
    least, trials = np.log(SURE_ALONE / (1 - SURE_ALONE)), repertoire()
    right, wrong = (np.mean(of >= least) for of in (trials.own_ratios, trials.other_ratios))
    assert 0 < wrong / (right + wrong) <= ERROR_RATE


def test_the_measures_are_means_of_cosines_between_residuals():
    background, (made, examples) = repertoire().background, corpus(pieces=3).prepared(Committee())
    examples.append(Committee().prepare(chorale("plain", seed=9)))
    profiles = [one.against(background) for one in examples]
    residuals = background.residuals(profiles, np.eye(10))
    cosines = residuals @ residuals.T
    found = Verifier.fit(background, profiles[:9], made.labels, np.full(9, -1)).measures(
        profiles[9]
    )
    own = made.labels.style == 0
    assert found.similarity[0, 0] == pytest.approx(cosines[9, :9][own].mean(), abs=1e-3)
    assert found.rivalry[0] == pytest.approx(cosines[:9, :9][own][:, ~own].mean(), abs=1e-3)
    assert found.coherence[0] == pytest.approx((cosines[:9, :9][own][:, own].sum() - 3) / 6, 1e-2)


@pytest.mark.parametrize(
    ("ratio", "support", "error_rate", "words"),
    [
        (1.5, "no", 0.5, "1.5 times as likely from Apel as from someone else"),
        (34.4, "moderate", 0.25, "34 times as likely from Apel"),
        (1 / 250, "moderately strong", 0, "250 times as likely from someone else as from Apel"),
    ],
)
def test_a_weight_is_worded_on_the_verbal_scale(ratio, support, error_rate, words):
    weight = Weight("apel", np.log10(ratio), [], [], np.array([-1, 2]), np.array([-2, 0, 1, 2]))
    assert (weight.support, weight.error_rate) == (support, error_rate)
    assert words in weight.words
