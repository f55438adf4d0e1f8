import csv
import io
import json

import numpy as np
import pytest
from made_up_chorales import chorale_text

import stilema
from stilema.api.evaluate import train_and_evaluate
from stilema.attribution.committee import Committee
from stilema.formats.kern.reader import read_kern


def dated(year, seed):
    """Its composer took to walking basses little by little."""
    walking = (year - 1700) // 5
    return chorale_text(*["walking"] * walking, *["plain"] * (6 - walking), seed=seed, phrases=1)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder, rows = tmp_path_factory.mktemp("dated"), ["path,group,value_year"]
    for seed, year in enumerate([*range(1700, 1735, 5)] * 3):
        (folder / f"{seed}.krn").write_text(dated(year, seed))
        rows.append(f"{seed}.krn,work {seed},{year if seed != 3 else ''}")
    (folder / "manifest.csv").write_text("\n".join(rows))
    stilema.train(folder).save(folder / "years.stilema")
    return folder


def test_years_are_learned_without_styles_and_tested_beside_a_guess(folder, stilema_command):
    status, output, errors = stilema_command("evaluate", folder, "--json", "-o", folder / "e.html")
    found = json.loads(output)
    year = found["values"]["year"]
    assert (status, found["balanced_accuracy"], year["cases"]) == (0, None, 20)
    assert year["mean_absolute_error"] < year["constant_guess_error"] / 2
    assert "1 piece with neither style nor value" in errors
    assert "The estimated against the true year" in (folder / "e.html").read_text()
    about = json.loads(stilema_command("info", folder / "years.stilema", "--json")[1])
    assert (about["styles"], about["values"]["year"]["range"]) == ([], [1700, 1730])


def test_a_new_piece_gets_a_year_and_a_known_one_says_so(folder):
    pieces = [read_kern(dated(year, 99).encode())[0] for year in (1700, 1730)]
    early, late, known = stilema.classify(folder / "years.stilema", pieces, folder / "0.krn")
    assert early.values["year"] < 1708 and late.values["year"] > 1722
    low, high = early.to_json()["value_intervals"]["year"]
    assert low < early.values["year"] < high
    assert (early.style, early.probabilities) == (None, {})
    assert "in training" in known.reason and "in training" not in early.reason


def test_the_walking_half_pulls_a_piece_late(folder):
    explanation = stilema.explain(folder / "years.stilema", read_kern(dated(1715, 99).encode())[0])
    pulls = explanation.to_json()["pulls"]["year"]
    assert all((p["pull"] > 0) == (p["start_bar"] <= 6) for p in pulls["passages"])
    assert sum(section["pull"] for section in pulls["sections"]) == pytest.approx(0, abs=1e-6)
    assert "later" in explanation.html()


def test_a_value_that_never_varies_is_refused(folder):
    (folder / "flat.csv").write_text("path,value_year\n0.krn,1700\n1.krn,1700")
    with pytest.raises(stilema.InputError, match="value_year never varies"):
        stilema.train(folder / "flat.csv")


@pytest.fixture(scope="module")
def styled(folder):
    rows = [
        f"{n}.krn,{'plain' if n % 7 < 3 else 'walking'},{n},{n % 2}" for n in (0, 1, 5, 6, 8, 13)
    ]
    (folder / "styled.csv").write_text("\n".join(["path,style,group,fold", *rows]))
    return folder / "styled.csv"


def test_one_analysis_gives_the_model_and_its_evaluation(styled, monkeypatch):
    corpus, prepared, prepare = stilema.load_corpus(styled), [], Committee.prepare
    monkeypatch.setattr(Committee, "prepare", lambda *both: prepared.append(0) or prepare(*both))
    trained, evaluate = train_and_evaluate(corpus)
    found = evaluate()
    assert len(prepared) == len(corpus.pieces)
    assert np.array_equal(trained.confusion, found.confusion)
    assert found.cited_json() == stilema.evaluate(corpus).cited_json()


def test_a_model_judges_the_voices_that_it_was_trained_on(styled, folder, caplog):
    stilema.train(stilema.load_corpus(styled, voices="bottom")).save(
        path := folder / "bass.stilema"
    )
    piece = read_kern(dated(1730, 99).encode())[0]
    (bass,) = stilema.classify(path, piece)
    assert (bass.span, bass.likeliest, caplog.text) == ("voice 3", "walking", "")
    assert bass.probabilities == stilema.classify(path, piece, voices=3)[0].probabilities
    (whole,) = stilema.classify(path, piece, voices="all")
    assert (whole.span, whole.someone_else, whole.verdict) == ("", None, "unsure")
    assert "the same --voices" in whole.reason and "--voices" not in bass.reason
    (line,) = stilema.classify("chorales", piece, voices="top")
    assert line.someone_else is None and "the same --voices" in line.reason
    with pytest.raises(stilema.InputError, match="--background"):
        stilema.train(stilema.load_corpus(styled, voices="top", styles=["plain"]))


def test_a_verdict_names_its_span_and_all_its_files(folder):
    files = [str(folder / name) for name in ("5.krn", "6.krn")]
    verdicts = stilema.classify("chorales", files, bars=(2, 5), together=True)
    (work,) = verdicts
    assert work.title == f"{files[0]} + {files[1]}, bars 2–5"
    assert work.file_stem == "5-and-6-bars-2-5"
    assert (work.to_json()["files"], work.to_json()["bars"]) == (files, "2-5")
    assert len(work.provenance["files"]) == 2
    rows = list(csv.DictReader(io.StringIO(verdicts.csv().decode("utf-8-sig"))))
    assert [row["file"] for row in rows] == [work.file, *files]
    assert {row["span"] for row in rows} == {"bars 2–5"}
    assert rows[0]["verdict"] == work.verdict
    assert float(rows[0]["chance of someone else"]) == work.shares[-1].chance


def test_a_bar_too_short_to_repeat_a_pattern_is_still_explained(folder):
    explanation = stilema.explain(folder / "years.stilema", folder / "1.krn", bars="2", voices=0)
    habits = explanation.to_json()["pulls"]["year"]["habits"]
    assert habits and not any(habit["instance"] for habit in habits)
    assert "bar 2, voice 0" in explanation.html()
