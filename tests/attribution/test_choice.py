from dataclasses import replace

import numpy as np
import pytest
from made_up_chorales import chorale, corpus, model

import stilema
from stilema.attribution import discriminant
from stilema.attribution.committee import Committee
from stilema.attribution.repertoire import repertoire
from stilema.learn.folds import steady_fold_count
from stilema.learn.method import Labels


def hard_corpus():
    """Its labels cut across the planted styles, so that the folds matter."""
    made = corpus(("plain", "deceptive"), pieces=6)
    pieces = [
        piece._replace(entry=replace(piece.entry, style="ab"[row % 3 > 0]))
        for row, piece in enumerate(made.pieces)
    ]
    return replace(made, pieces=pieces)


def test_the_discriminant_is_the_textbook_s_and_never_sees_held_out_works():
    made, background = corpus(pieces=4), repertoire().background
    profiles = [one.against(background) for one in made.prepared(Committee())[1]]
    member = np.arange(len(profiles)) % 4 > 0
    fitted = discriminant.Discriminant.fit(background, profiles, made.labels, member[None])

    manner = np.sqrt(discriminant.MANNER_WEIGHT / 4**discriminant.MANNER_DECAY)
    residuals = background.residuals(profiles, np.eye(len(profiles)))
    works = np.c_[residuals, [manner * one.manner for one in profiles]][member]
    style = made.labels.style[member]
    means = np.array([works[style == one].mean(axis=0) for one in range(3)])
    _, spread, axes = np.linalg.svd(works - means[style], full_matrices=False)
    expected = means - means @ axes.T * (spread**2 / (spread**2 + discriminant.SHRINKAGE)) @ axes
    weights = np.r_[fitted.residuals[:, 0], fitted.manners[:, 0] / manner].T
    assert np.corrcoef(weights.ravel(), expected.ravel())[0, 1] > 0.9999


def test_a_style_of_few_works_is_not_outvoted():
    made = corpus(("plain", "deceptive"), pieces=14)
    few = [piece for piece in made.pieces if piece.entry.style == "deceptive"][3:]
    names = {piece.name for piece in few}
    trained = stilema.train(replace(made, pieces=[p for p in made.pieces if p.name not in names]))
    named = [found.likeliest for found in stilema.classify(trained, *(p.music for p in few))]
    assert named.count("deceptive") >= 9


def test_a_small_corpus_has_one_figure_whatever_the_seed_and_the_command(tmp_path):
    made = hard_corpus()
    one, other = (stilema.evaluate(made, seed=seed) for seed in (0, 1))
    np.testing.assert_array_equal(one.probabilities, other.probabilities)
    stilema.train(made, seed=2).save(tmp_path / "saved.stilema")
    saved = stilema.load_model(tmp_path / "saved.stilema")
    assert saved.to_json()["confusion"] == one.confusion.tolist()
    assert saved.held_out_accuracy == one.balanced_accuracy < 1


@pytest.mark.parametrize(("groups", "folds"), [(30, 30), (70, 70), (140, 17), (300, 5)])
def test_the_fewer_the_groups_the_more_the_folds(groups, folds):
    labels = Labels(np.zeros(groups, int), np.arange(groups), np.ones((groups, 1)))
    assert steady_fold_count(labels) == folds


def test_a_span_s_evidence_names_the_style_that_its_bars_get():
    score = chorale("plain", "walking", seed=50)
    evidence = stilema.explain(model(), score).findings.evidence
    for first, last, style in ((1, 8, "plain"), (13, 20, "walking")):
        inside = (evidence.places.bar >= first) & (evidence.places.bar <= last)
        (alone,) = stilema.classify(model(), score, bars=(first, last))
        assert model().styles[evidence.log_scores[inside].sum(axis=0).argmax()] == style
        assert alone.likeliest == style
