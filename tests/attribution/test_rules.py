import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from made_up_chorales import chorale, corpus, model

import stilema
from stilema.attribution.reasons import rules
from stilema.formats.kern.reader import read_kern
from stilema.music.key import Key
from stilema.patterns.rates import rate_words
from stilema.patterns.viewpoints import Occurrences, default_viewpoints
from stilema.patterns.words import pattern_name, pattern_words
from stilema.theory.harmony import analyse

FUNCTIONS = re.compile(r"\b(Tp|Sp|DD|tP|dP|dominant|tonic|subdominant)\b")


def all_text(result):
    return " ".join(f"{table.title} {table.rows} {table.note}" for table in result.tables())


def halves():
    made = corpus(("plain", "walking"), pieces=40)
    pieces = [
        piece._replace(entry=replace(piece.entry, style=f"half {index % 2}"))
        for index, piece in enumerate(made.pieces[:40])
    ]
    return replace(made, pieces=pieces)


def test_a_planted_habit_is_a_rule_under_its_name():
    found = stilema.explain(model(), chorale("walking", seed=90))
    rule = next(rule for rule in found.rules if rule["family"] == "dissonance")
    assert rule["style"] == "walking"
    assert re.search(
        rf"This piece has {rule['count']}, or \d+ per 1,000 notes; Walking has", rule["sentence"]
    )
    assert len(rule["places"]) == rule["count"]


@pytest.mark.parametrize("part", [{"bars": "1-6"}, {"voices": "0,3"}])
def test_a_part_of_a_piece_is_not_called_the_piece(part):
    found = stilema.explain(model(), chorale("walking", seed=90), **part)
    assert found.rules
    assert all(". This span " in rule["sentence"] for rule in found.rules)
    profile = next(table for table in found.tables() if table.title == "Profile")
    assert "this span" in profile.columns


def test_no_rule_is_chance_a_single_case_or_another_s_double():
    found = stilema.explain(model(), chorale("deceptive", "walking", seed=91))
    assert len(found.rules) > 2
    assert all(rule["p_value"] < 0.05 and rule["count"] > 1 for rule in found.rules)
    assert not any("chance" in rule["sentence"] for rule in found.rules)
    marked = [set(np.concatenate(rule.notes).tolist()) for rule in found.findings.rules]
    for row, one in enumerate(marked):
        assert all(len(one & other) <= len(one | other) / 2 for other in marked[:row])


def test_two_halves_of_one_style_have_only_tendencies_and_no_passages():
    assert [rule["beyond_chance"] for rule in stilema.compare(halves()).rules] == [False] * 8
    found = stilema.explain(stilema.train(halves()), chorale("plain", seed=92))
    assert {rule["beyond_chance"] for rule in found.rules} == {False}
    assert all(rule["sentence"].endswith("chance could explain it.") for rule in found.rules)
    assert found.passages == []


@pytest.mark.parametrize("works", [1, 3])
def test_a_piece_gets_its_tendencies_from_few_works(works):
    found = stilema.explain(stilema.train(corpus(pieces=works)), chorale("walking", seed=90))
    assert [rule["style"] for rule in found.rules[:4]] == ["walking"] * 4


def test_a_passage_s_own_evidence_agrees_with_its_heading():
    for seed in range(4):
        found = stilema.explain(model(), chorale("plain", "deceptive", seed=seed + 50))
        assert found.passages
        for passage, record in zip(found.findings.passages, found.passages, strict=True):
            assert record["evidence"] > 0
            assert record["style"].title() not in passage.remarks["lead"]
            assert all(found.rules[n]["style"] == record["style"] for n in record["rules"])


@pytest.mark.parametrize(
    ("count", "words"), [(0, "none"), (1, "only one"), (2, "4.0 per 1,000 notes")]
)
def test_no_rate_is_quoted_for_fewer_than_two(count, words):
    assert rate_words(count / 500, count, "notes") == words


def test_the_paper_s_rules_quote_counts_and_leave_chance_out():
    found = stilema.explain(model(), chorale("deceptive", seed=93), method="harmonet")
    sentences = [rule["sentence"] for rule in found.rules]
    assert any(
        re.search(r"Deceptive writes .*\(Tp, vi\) in \d+ of \d+ cases", s) for s in sentences
    )
    assert not re.search(r"in (0|1|one|none) of [\d,]+ cases? \(", " ".join(sentences))
    assert sum(rule["rejected"] for rule in found.rules) <= 1


def test_modal_polyphony_gets_cadences_and_no_functions():
    score = chorale("plain", seed=94)  # It has triads alone, in a choir's compass.
    modal = stilema.explain(model(), score)
    assert modal.to_json()["idiom"] == "modal"
    assert "authentic cadences" in all_text(modal)
    assert not FUNCTIONS.search(all_text(modal))
    assert {text for _, text in modal.findings.picture.labels} >= {"authentic on C"}
    tonal = stilema.explain(model(), replace(score, given_key=Key(0, False)))
    assert "the dominant, V" in all_text(tonal)


def test_a_comparison_of_modal_styles_has_no_functions():
    found = stilema.compare(corpus(("plain", "deceptive"), pieces=20))
    assert found.rules
    assert not FUNCTIONS.search(all_text(found))
    # What one of two styles avoids is only the other's habit again.
    assert all(rule["favours"] for rule in found.rules)


def test_patterns_are_said_in_a_musician_s_words():
    (score,) = read_kern(b"**kern\t**kern\n2.G\t2.b\n4c\t4cc\n2B\t2dd\n*-\t*-\n")
    viewpoints = default_viewpoints()
    found = Occurrences.of(analyse(score), viewpoints)
    said = {
        pattern_name(key, viewpoints): pattern_words(
            key, viewpoints, score.duration_quarters[found.notes_of(row)].tolist(), modal=False
        )
        for row, key in enumerate(found.key.tolist())
    }
    assert {
        "The bass rises a fourth and then falls a semitone",
        "A voice rises a fourth, in the rhythm dotted minim, crotchet",
        "One voice rises a semitone while a lower one rises a fourth, making an octave",
    } <= set(said.values())
    assert not any(words for name, words in said.items() if "height" in name or "pace" in name)


def test_a_whole_score_is_analysed_and_searched_once(monkeypatch):
    trained, score, calls = model(), chorale("plain", seed=95), []
    stilema.explain(trained, score)
    search = Occurrences.of

    def searching(harmony, *others, **options):
        calls.append(("search", len(harmony.score)))
        return search(harmony, *others, **options)

    monkeypatch.setattr(Occurrences, "of", searching)
    for module in (rules, stilema.attribution.committee):
        monkeypatch.setattr(
            module, "analyse", lambda s: calls.append(("analyse", len(s))) or analyse(s)
        )
    stilema.explain(trained, score).html()
    assert [call for call, notes in calls if notes == len(score)] == ["analyse", "search"]


def test_a_saved_model_states_the_same_rules(tmp_path):
    model().save(tmp_path / "saved.stilema")
    score = chorale("walking", seed=96)
    one, other = (stilema.explain(m, score).rules for m in (model(), tmp_path / "saved.stilema"))
    assert [rule["sentence"] for rule in one] == [rule["sentence"] for rule in other] != []


def test_a_model_that_kept_no_usage_still_has_rules():
    stored = Path(__file__).parents[1] / "stored" / "version-1"
    found = stilema.explain(stored / "committee.stilema", chorale("walking", seed=97))
    assert found.rules[0]["style"] == "walking"
    assert len(found.rules) >= 4
    assert all(rule["p_value"] < 0.05 for rule in found.rules if rule["beyond_chance"])


def test_a_model_of_one_style_speaks_for_and_against():
    alone = stilema.train(corpus(("walking",)))
    found = stilema.explain(alone, chorale("walking", "plain", seed=98))
    assert {rule["style"] for rule in found.rules} == {"walking", "someone else"}
    assert "someone else" in found.html()


def test_an_earlier_model_has_a_profile_without_the_habits_that_were_recounted():
    stored = Path(__file__).parents[1] / "stored" / "version-3" / "score-committee.stilema"
    score = chorale("walking", seed=97)
    old, new = (
        {s.name for s in stilema.explain(m, score).findings.profile} for m in (stored, model())
    )
    assert "unaccented passing notes" in old
    assert "double leaps" in new - old
