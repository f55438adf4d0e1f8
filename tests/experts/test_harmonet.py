import numpy as np
import pytest
from made_up_chorales import chorale, corpus, model

import stilema
from stilema.evidence import Passage
from stilema.experts.rule_search import j_measure
from stilema.experts.transitions import dependent_styles, typical_passages, typical_styles
from stilema.learn.significance import sign_test

PAIR = ("deceptive", "plain")


def test_equations_2_and_3():
    expectation = np.array([[0.9, 0.2, 0.1], [0.5, 0.4, 0.1], [0.9, 0.8, 0.1], [0.1, 0.1, 0.6]])
    correct = np.array([[1, 0, 0], [1, 0, 0], [1, 1, 0], [0, 0, 1]], bool)
    assert dependent_styles(correct).tolist() == [0, 0, -1, 2]
    assert typical_styles(expectation, correct, 0.2).tolist() == [0, -1, -1, 2]
    assert typical_styles(expectation, correct, 0.6).tolist() == [0, -1, -1, -1]


def test_a_passage_needs_a_typical_transition_and_bridges_one_beat():
    dependent = np.array([0, -1, 0, 1, -1, -1, 0, 0])
    typical = np.array([-1, -1, 0, -1, -1, -1, 0, -1])
    assert typical_passages(np.arange(8), dependent, typical) == [
        Passage(0, 0, 2),
        Passage(0, 6, 7),
    ]


def test_equation_5():
    assert j_measure(np.array(0.5), np.array(0.25), np.array(1.0)) == pytest.approx(1.0)
    assert j_measure(np.array(0.5), np.array(0.25), np.array(0.25)) == 0


def test_a_planted_habit_is_found_from_the_saved_model_alone(tmp_path):
    model("harmonet", PAIR).save(tmp_path / "pair.stilema")
    found = stilema.explain(tmp_path / "pair.stilema", chorale("deceptive", seed=99))
    assert found.classification.likeliest == "deceptive"
    assert found.rules[0]["rule"].endswith("→ H(t)=Tp")
    index, best = next((i, r) for i, r in enumerate(found.rules) if "H(t-1)=D" in r["rule"])
    assert (best["style"], best["rejected"]) == ("deceptive", False)
    assert best["rule"].endswith("→ H(t)=Tp")
    assert best["rule"].count("=") <= 3
    assert best["probabilities"]["deceptive"] > 0.8 > 0.1 > best["probabilities"]["plain"]
    assert "a beat earlier was the dominant" in best["sentence"]
    ranked = [rule["j_measure"] for rule in found.rules]
    assert ranked == sorted(ranked, reverse=True)
    passage = next(p for p in found.passages if index in p["rules"])
    beat = passage["functions"].index("Tp")
    assert (passage["expected"]["deceptive"][beat], passage["expected"]["plain"][beat]) == (
        "Tp",
        "T",
    )


def test_a_rule_is_rejected_where_a_style_never_met_its_condition():
    rules = stilema.demo().paper["BWV 43.11"].rules
    unmet = [0 in rule["condition_counts"].values() for rule in rules]
    assert any(unmet)
    assert [rule["rejected"] for rule in rules] == unmet
    assert [rule["j_measure"] == 0 for rule in rules] == unmet


def test_the_sign_test_gives_the_papers_evidence_its_p_value():
    assert sign_test(12, 4) == sign_test(4, 12) == pytest.approx(0.0768, abs=1e-4)
    assert sign_test(0, 0) == 1
    found = stilema.explain(model("harmonet", PAIR), chorale("plain", seed=99)).to_json()
    assert found["sign_test"]["p_value"] == sign_test(*found["sign_test"]["beats"])


def test_cross_validation_reports_the_papers_measures():
    figures = stilema.evaluate(corpus(PAIR, pieces=15), method="harmonet").figures
    assert figures["balanced_accuracy"] > 0.8
    assert figures["next_harmony_accuracy_by_style"][0]["major"] > 0.7
    assert figures["next_harmony_accuracy_by_style"][0]["minor"] is None
