from dataclasses import replace

import numpy as np
import pytest
from made_up_chorales import STYLES, chorale, corpus, model
from notation_samples import kern, melody

import stilema
from stilema.corpus.listing import music21_folder
from stilema.formats.kern.reader import read_kern
from stilema.formats.musicxml.writer import write_musicxml
from stilema.learn.calibration import softmax
from stilema.patterns.bags import Bag, columns_in
from stilema.patterns.viewpoints import BITS, Occurrences, Viewpoint, default_viewpoints
from stilema.patterns.words import pattern_name
from stilema.theory.harmony import analyse

BACH = music21_folder() / "bach"


def probabilities(model, score):
    return list(stilema.classify(model, score)[0].probabilities.values())


def test_a_pattern_says_what_was_written():
    viewpoints = [Viewpoint("melody", "line", ("step", "ratio"), 2)]
    found = Occurrences.of(analyse(melody("4c 2f 4e")), viewpoints)
    key = int(found.key[-1])
    assert pattern_name(key, viewpoints) == "line.step.ratio:+5_x2/-1_x1:2"


def test_a_suspension_is_seen_as_one():
    viewpoints = [Viewpoint("counterpoint", "pair", ("upper_step", "lower_step", "interval"), 2)]
    score = kern("4E,2cc", "2D,.", ".,4b")
    key = int(Occurrences.of(analyse(score), viewpoints).key[-1])
    assert pattern_name(key, viewpoints).endswith(":hold_-2_10/-1_hold_9")


@pytest.mark.parametrize("file", ["bach/bwv66.6.mxl", "mozart/k545/movement1_exposition.mxl"])
def test_every_pattern_fits_its_key_and_has_its_own_name(file):
    viewpoints = default_viewpoints()
    found = Occurrences.of(analyse(*stilema.read(music21_folder() / file)), viewpoints)
    for viewpoint in viewpoints:
        assert viewpoint.length * sum(BITS[name] for name in viewpoint.attributes) <= 56
        for name in viewpoint.attributes:
            column = found.streams[viewpoint.stream].attributes[name]
            assert 0 <= column.min() <= column.max() < 1 << BITS[name]
    keys = np.unique(found.key).tolist()
    assert len({pattern_name(key, viewpoints) for key in keys}) == len(keys)


@pytest.mark.parametrize("name", ["chorales", "bach-praetorius"])
def test_it_judges_the_music_not_the_edition(name, tmp_path):
    (score,) = stilema.read(BACH / "bwv43.11.mxl")
    bars = replace(
        score.bars,
        start_quarters=2 * score.bars.start_quarters,
        downbeat_quarters=2 * score.bars.downbeat_quarters,
        metre_unit=score.bars.metre_unit // 2,
    )
    times = {n: 2 * getattr(score, n) for n in ("onset_quarters", "duration_quarters")}
    (tmp_path / "a.musicxml").write_bytes(write_musicxml(score))
    for edition in (
        score.transposed(-4),
        replace(score, bars=bars, **times),
        replace(score, fermata=np.zeros(len(score), bool), title="", encoder="", declared_key=None),
        tmp_path / "a.musicxml",
    ):
        np.testing.assert_allclose(
            probabilities(name, edition), probabilities(name, score), rtol=1e-3
        )


def test_kern_with_lyrics_tempo_and_instruments_equals_bare_kern():
    notes = ["4C,4e", "4F,4a", "4G,4b", "4C,4cc", "4A,4cc", "4F,4dd", "4G,4b", "4C,4cc"]
    rows = ["!!!OTL: Lied", "**kern,**kern,**text", "*Ibass,*Isoprn,*", "*MM60,*MM60,*"]
    rows += [*(f"{row},la" for row in notes), "*-,*-,*-"]
    (dressed,) = read_kern("\n".join(rows).replace(",", "\t").encode())
    assert probabilities("chorales", dressed) == probabilities("chorales", kern(*notes))


def test_planted_styles_are_told_apart_and_shuffled_labels_are_not():
    made = corpus(pieces=25)
    assert stilema.evaluate(made).balanced_accuracy > 0.85
    styles = np.random.default_rng(0).permutation([piece.entry.style for piece in made.pieces])
    pieces = [
        piece._replace(entry=replace(piece.entry, style=str(style)))
        for piece, style in zip(made.pieces, styles, strict=True)
    ]
    shuffled = stilema.evaluate(replace(made, pieces=pieces))
    assert shuffled.balanced_accuracy < 0.5
    assert shuffled.figures["sure_verdicts"] == 0


@pytest.mark.parametrize("method", ["committee", "harmonet"])
def test_the_verdict_is_the_sum_of_the_evidence(method):
    found = stilema.explain(model(method), chorale("deceptive", seed=77, phrases=2))
    evidence = found.findings.evidence
    summed = softmax(evidence.log_scores.sum(axis=0))
    np.testing.assert_allclose(summed, list(found.classification.probabilities.values()), rtol=1e-3)


def test_a_seam_is_found_and_rules_land_on_the_planted_notes():
    score = chorale("plain", "walking", seed=50)
    found = stilema.explain(model(), score, styles=["plain", "walking"])
    assert [section["style"] for section in found.to_json()["sections"]] == ["plain", "walking"]
    assert abs(found.to_json()["strongest_change"]["bar"] - 11) <= 1
    rule = next(rule for rule in found.findings.rules if rule.style == 1)
    assert min(rule.places) >= 39
    assert all(0.5 in score.duration_quarters[rows] for rows in rule.notes)


@pytest.mark.parametrize(
    "file", ["mozart/k545/movement1_exposition.mxl", "ryansMammoth/FishersHornpipe.abc"]
)
def test_other_music_is_unlike_any_chorale(file):
    (found,) = stilema.classify("chorales", music21_folder() / file)
    assert (found.verdict, found.style) == ("unlike_any", None)


def test_a_piece_from_training_is_never_sure():
    (found,) = stilema.classify("chorales", stilema.read(BACH / "bwv269.mxl")[0].transposed(2))
    assert (found.verdict, found.style, found.trained_as) == ("unsure", None, "bach")
    assert "in training" in found.reason
    (fresh,) = stilema.classify("chorales", BACH / "bwv11.6.mxl")
    assert (fresh.likeliest, fresh.trained_as) == ("bach", None)


@pytest.mark.parametrize("method", ["committee", "harmonet"])
@pytest.mark.parametrize("pieces", [1, 2, 3])
def test_tiny_corpora_train_and_claim_little(method, pieces):
    tiny = stilema.train(corpus(STYLES[1:], pieces), method=method)
    (found,) = stilema.classify(tiny, chorale("walking", seed=40))
    assert max(found.probabilities.values()) < 0.99
    assert sum(found.probabilities.values()) == pytest.approx(1)


@pytest.mark.parametrize("method", [None, "harmonet"])
@pytest.mark.parametrize(
    "text", ["4c", "4c 4d", "4cc " * 40, "8r 16c 1r 4d", "0c,0e", "*M5/8 8c =1 12d 12e"]
)
def test_scraps_of_music_get_an_answer_and_a_report(text, method):
    score = kern(*text.split()) if "," in text else melody(text)
    found = stilema.explain("chorales", score, method=method)
    assert found.classification.verdict != "sure"
    assert "nan" not in str(found.to_json()).replace("dominan", "").replace("sonan", "")


@pytest.mark.parametrize("method", ["committee", "harmonet"])
@pytest.mark.parametrize("seed", range(6))
def test_any_grouping_trains(method, seed):
    made = corpus(pieces=4)
    groups = np.random.default_rng(seed).integers(1 + seed, size=len(made.pieces))
    pieces = [
        piece._replace(entry=replace(piece.entry, group=f"group {group}"))
        for piece, group in zip(made.pieces, groups, strict=True)
    ]
    trained = stilema.train(replace(made, pieces=pieces), method=method)
    # The harmonic experts cannot hear a walking bass: its chords are those of the plain style.
    heard = {"walking"} if method == "committee" else {"walking", "plain"}
    assert stilema.classify(trained, chorale("walking", seed=40))[0].likeliest in heard


def test_keys_are_found_in_a_vocabulary_and_others_are_not():
    rng = np.random.default_rng(0)
    vocabulary = np.unique(rng.integers(1 << 62, size=40_000))
    keys = np.r_[vocabulary, rng.integers(1 << 62, size=40_000), 0, np.iinfo(np.int64).max]
    expected = np.r_[np.arange(len(vocabulary)), np.full(40_002, -1)]
    np.testing.assert_array_equal(columns_in(vocabulary, keys), expected)


def test_a_bag_holds_a_piece_with_more_cells_than_32_bits_can_number():
    notes = 600_000
    every = np.arange(notes)
    bag = Bag.of(Occurrences({}, (), every, every, every, every), notes)
    np.testing.assert_array_equal(bag.stretch_rows, every)
    np.testing.assert_array_equal(bag.stretch_sizes, np.full(notes // 48, 48))
