from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
import pytest
from made_up_chorales import chorale, corpus, model

import stilema
from stilema.attribution.committee import Committee
from stilema.attribution.repertoire import REPERTOIRE_FILE, repertoire
from stilema.corpus.listing import music21_folder
from stilema.formats.midi.writer import write_midi
from stilema.patterns.viewpoints import FAMILIES, default_viewpoints

BACH = music21_folder() / "bach"
STORED = Path(__file__).parents[1] / "stored"
MASS = music21_folder() / "palestrina" / "Agnus_01.krn"


@cache
def verifier():
    return stilema.train("music21:bach/bwv25")


def judged(trained, *sources, **options):
    (found,) = stilema.classify(trained, *sources, **options)
    return found


def test_the_order_of_the_staves_changes_nothing():
    (score,) = stilema.read(BACH / "bwv11.6.mxl")
    order = np.array([2, 0, 3, 1])
    swapped = replace(score, voice=order[score.voice], staff=order[score.staff])
    one, other = judged("chorales", score), judged("chorales", swapped)
    assert (one.probabilities, one.someone_else) == (other.probabilities, other.someone_else)


@pytest.mark.parametrize("voices_per_track", [2, 4])
def test_merged_voices_keep_their_verdict(voices_per_track, tmp_path):
    score = chorale("walking", seed=41)
    (tmp_path / "a.mid").write_bytes(
        write_midi(replace(score, voice=score.voice // voices_per_track))
    )
    one, other = judged(model(), score), judged(model(), tmp_path / "a.mid")
    assert one.likeliest == other.likeliest == "walking"
    assert other.verdict != "unlike_any"


def test_an_absent_author_is_someone_else_however_clear_the_choice():
    found = judged("chorales", BACH / "bwv11.6.mxl", styles=["goudimel", "gomolka"], threshold=0.5)
    assert found.someone_else > 0.7
    assert found.style is None
    assert judged("chorales", BACH / "bwv11.6.mxl").someone_else < 0.5


def test_one_style_verifies_and_its_evidence_sums_to_the_odds(tmp_path):
    verifier().save(tmp_path / "bach.stilema")
    own, other = (
        stilema.explain(tmp_path / "bach.stilema", s) for s in (BACH / "bwv11.6.mxl", MASS)
    )
    assert own.classification.someone_else < 0.5 < 0.9 < other.classification.someone_else
    assert other.classification.headline.startswith("Probably not by")
    assert "someone else" in {rule["style"] for rule in other.rules}
    assert verifier().styles[0] in {passage["style"] for passage in own.passages}
    evidence, chance = own.findings.evidence, own.classification.someone_else
    mine, theirs = evidence.log_scores.sum(axis=0)
    assert theirs - mine == pytest.approx(np.log(chance / (1 - chance)), abs=1e-2)
    with pytest.raises(stilema.InputError, match="two or more styles"):
        stilema.train(corpus(("plain",), 3), method="harmonet")


def test_an_author_among_peers_is_still_confirmed():
    trained = stilema.train("music21:palestrina/Sanctus_1")
    found = stilema.classify(trained, *sorted(MASS.parent.glob("Benedictus_0*")))
    assert any(one.verdict == "sure" for one in found)


def test_the_seed_has_no_say_and_intervals_hold_the_verdict():
    piece = chorale("deceptive", seed=60, phrases=2)
    one, other = (judged(stilema.train(corpus(pieces=5), seed=seed), piece) for seed in (0, 1))
    assert one == other
    for style, (low, high) in one.intervals.items():
        assert low < one.probabilities[style] < high
    real = judged("chorales", BACH / "bwv11.6.mxl")
    assert real.someone_else_interval[0] < real.someone_else < real.someone_else_interval[1]
    assert judged(stilema.train(corpus(pieces=1)), piece).intervals == {}


def test_a_model_of_shuffled_labels_says_that_it_guesses():
    made = corpus(("plain",), 30)
    pieces = [
        p._replace(entry=replace(p.entry, style="ab"[n % 2])) for n, p in enumerate(made.pieces)
    ]
    found = judged(
        stilema.train(replace(made, pieces=pieces)), chorale("plain", seed=70), threshold=0
    )
    assert (found.verdict, "than chance" in found.reason) == ("unsure", True)


def test_one_work_each_of_what_could_be_one_author_is_never_sure():
    made = corpus(("plain",), 2)
    pieces = [p._replace(entry=replace(p.entry, style=p.name)) for p in made.pieces]
    twins, piece = stilema.train(replace(made, pieces=pieces)), chorale("plain", seed=70)
    assert judged(twins, piece).verdict == "unsure"


def test_bars_judge_their_span_alone():
    spliced = chorale("plain", "walking", seed=50)
    found = [judged(model(), spliced, bars=bars).likeliest for bars in ((1, 10), "11 – 20")]
    assert found == ["plain", "walking"]
    passages = stilema.explain(model(), spliced, bars="11-20").passages
    assert min(passage["start_bar"] for passage in passages) >= 11
    for bars, message in (("40-50", "within 1-20"), ("9-3", "no note"), ("one", "as in 12-40")):
        with pytest.raises(stilema.InputError, match=message):
            judged(model(), spliced, bars=bars)


def test_together_gives_one_verdict_or_none(tmp_path):
    parts = [
        chorale("walking", seed=42),
        chorale("walking", seed=43),
        chorale("plain", seed=44, phrases=1),
    ]
    assert judged(model(), *parts, together=True).likeliest == "walking"
    with pytest.raises(stilema.InputError, match="absent"):
        judged(model(), *parts, tmp_path / "absent.krn", together=True)


def test_an_excerpt_of_a_long_training_work_is_a_copy():
    trained = stilema.train("music21:palestrina/Credo_0")
    work = max((p.music for p in stilema.load_corpus("music21:palestrina/Credo_0").pieces), key=len)
    assert len(work) > 1200
    for first in (100, 600, 1100):
        assert judged(trained, work.select(slice(first, first + 60))).trained_as
    assert not judged(trained, MASS).trained_as


def test_a_family_that_is_left_out_gives_no_evidence(tmp_path):
    assert set(FAMILIES) == {viewpoint.family for viewpoint in default_viewpoints()}
    others = [family for family in FAMILIES if family != "rhythm"]
    stilema.train(corpus(pieces=6), without=", ".join(others).title()).save(tmp_path / "m")
    found = stilema.explain(tmp_path / "m", chorale("walking", seed=45))
    assert found.classification.likeliest == "walking"
    assert {rule["family"] for rule in found.rules if "evidence" in rule} <= {"rhythm"}
    method = stilema.load_model(tmp_path / "m").method
    keys = method.prepare(chorale("plain")).bag.keys
    assert {method.viewpoints[number].family for number in keys >> 56} == {"rhythm"}
    for without, message in ((["tempo"], "no feature family;"), (list(FAMILIES), "is left")):
        with pytest.raises(stilema.InputError, match=message):
            stilema.train(corpus(pieces=2), without=without)


def test_the_users_background_stands_for_everyone_else_but_never_holds_a_candidate(
    tmp_path, caplog
):
    candidate = corpus(("deceptive",), 6)
    stilema.train(candidate, background=corpus(pieces=12)).save(tmp_path / "m")
    assert "left the candidates' own" in caplog.text
    assert "added 24 works" in stilema.load_model(tmp_path / "m").credit
    assert len(judged(tmp_path / "m", MASS).weight.others) == 24


def test_without_reference_music_it_cannot_tell_and_a_few_works_by_others_let_it():
    candidate, own = corpus(("plain",), 6), chorale("plain", seed=46)
    alone = judged(stilema.train(candidate), own)
    assert (alone.verdict, alone.someone_else) == ("unsure", None)
    assert alone.log10_likelihood_ratios == {"plain": 0}
    assert "cannot tell" in alone.reason
    assert "--background" in alone.reason
    assert judged(stilema.train(candidate), MASS).verdict == "unlike_any"
    among = stilema.train(candidate, background=corpus(("deceptive",), 3))
    assert judged(among, own).someone_else < judged(among, chorale("walking", seed=46)).someone_else


@pytest.mark.parametrize(
    ("known", "questioned"),
    [("bach/bwv66.6", "bach/bwv25"), ("ryansMammoth/AcaciaReel", "ryansMammoth/Ca")],
)
def test_one_known_work_confirms_few_of_its_genre(known, questioned):
    pieces = [piece.music for piece in stilema.load_corpus(f"music21:{questioned}").pieces]
    found = stilema.classify(stilema.train(f"music21:{known}"), *pieces)
    assert len(found) > 8
    assert np.mean([one.verdict == "sure" for one in found]) < 0.1
    assert len({one.someone_else for one in found}) > len(found) / 2


def test_neither_a_span_nor_fewer_styles_make_a_doubtful_chorale_sure():
    whole = judged("chorales", BACH / "bwv43.11.mxl")
    span = judged("chorales", BACH / "bwv43.11.mxl", bars="5-12")
    among = judged("chorales", BACH / "bwv43.11.mxl", styles=["bach", "praetorius"])
    assert {whole.verdict, span.verdict, among.verdict} == {"unsure"}
    assert among.shares[0].chance == pytest.approx(whole.shares[0].chance)
    assert among.someone_else >= whole.someone_else


def test_someone_else_follows_from_the_ratios_and_the_table_sums_to_one():
    found = judged("chorales", BACH / "bwv11.6.mxl")
    ratios = 10 ** np.array([*found.to_json()["log10_likelihood_ratios"].values()])
    assert found.someone_else == pytest.approx(0.25 / (0.25 + 0.75 * ratios.mean()))
    (table,) = found.tables()
    assert [row[0] for row in table.rows][::5] == ["Bach", "Someone else"]
    assert sum(share.chance for share in found.shares) == pytest.approx(1)
    assert sum(share.chance for share in found.leading_shares(2)) == pytest.approx(1)


def test_the_report_sets_the_piece_among_known_works():
    explanation = stilema.explain("chorales", BACH / "bwv11.6.mxl")
    weight = explanation.classification.weight
    assert (len(weight.own), len(weight.others)) == (364, 852 - 364)
    assert np.median(weight.others) < 0 < np.median(weight.own)
    assert "Known works of Bach, each held out (364)" in explanation.html()
    assert f"{weight.support} support" in explanation.html()


def test_a_piece_of_the_background_is_flagged_and_info_lists_it():
    tune = stilema.read(music21_folder() / "airdsAirs" / "book1.abc")[0]
    found = judged("chorales", tune)
    assert found.in_background == "airdsAirs: book1.abc#1"
    assert found.in_background in found.reason
    assert judged("chorales", MASS).in_background is None
    listed = stilema.load_model("chorales").background_list().to_json()
    assert {"composer": "airdsAirs", "file": "book1.abc#1"} in listed
    with pytest.raises(stilema.InputError, match="no list of background works"):
        stilema.load_model("drums").background_list()


def test_stored_models_get_todays_rule_or_ask_to_be_retrained():
    first = judged(STORED / "version-1/committee.stilema", STORED / "version-1/new.krn")
    assert (first.someone_else, "needs retraining" in first.reason) == (None, True)
    assert judged(STORED / "version-2/score-committee.stilema", MASS).verdict == "unlike_any"


@pytest.mark.parametrize("without", [(), ("chords", "melody")])
def test_a_residual_has_unit_length_and_nothing_of_the_axes(without):
    method = Committee(without=without)
    background = repertoire(method.used).background
    profile = method.prepare(chorale("plain")).against(background)
    (residual,) = background.residuals([profile], np.eye(1))
    assert np.linalg.norm(residual) == pytest.approx(1, abs=1e-3)
    np.testing.assert_allclose(residual @ background.axes, 0, atol=1e-3)


def test_the_built_in_background_is_small_credited_and_knows_no_built_in_style():
    assert REPERTOIRE_FILE.stat().st_size < 10**7
    chorales = stilema.load_model("chorales")
    assert repertoire().credit in chorales.credit
    composers = {work.partition(":")[0] for work in repertoire().works}
    composers -= {"bach-emanuel", "bach-christian"}
    assert not {word for name in composers for word in name.split("-")} & set(chorales.styles)
