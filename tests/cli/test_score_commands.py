import json
import subprocess
import sys

import pytest
from made_up_chorales import chorale_text, write_corpus

import stilema
from stilema.corpus.listing import music21_folder


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("work")
    write_corpus(folder / "corpus", ("plain", "walking"), pieces=12)
    (folder / "new.krn").write_text(chorale_text("walking", seed=30))
    (folder / "cut.krn").write_text(chorale_text("walking")[:300])
    stilema.train(folder / "corpus").save(folder / "model")
    return folder


@pytest.fixture
def run(stilema_command, folder, monkeypatch):
    monkeypatch.chdir(folder)
    return lambda line: stilema_command(*line.split())


@pytest.mark.parametrize(
    ("line", "keys"),
    [
        ("notes new.krn", "onset_quarters duration_quarters pitch voice bar beat"),
        ("chords new.krn", "bar beat root quality function numeral"),
        ("train corpus -o other --method harmonet", "styles"),
        ("info model", "kind styles format_version"),
        ("classify model new.krn", "file style verdict probabilities"),
        ("evaluate corpus -o a.html", "balanced_accuracy accuracy calibration_error confusion"),
        ("audit corpus -o b.html", "file style suggested"),
        ("explain model new.krn -o c.html", "passages rules"),
        ("compare corpus -o d.html", "rules"),
    ],
)
def test_commands_print_their_keys_as_json_and_their_tables_for_people(run, line, keys):
    status, output, _ = run(f"{line} --json")
    printed = json.loads(output)
    assert status == 0
    assert set(keys.split()) <= set(printed[0] if isinstance(printed, list) else printed)
    status, output, _ = run(line)
    assert status == 0
    assert "──" in output


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("classify model absent.krn", "absent.krn"),
        ("classify model cut.krn", "cut.krn"),
        ("classify new.krn new.krn", "not a whole stilema model"),
        ("classify nowhere new.krn", "chorales"),
        ("classify model new.krn --styles plain", "two or more"),
        ("classify model", "FILES"),
        ("explain model new.krn -o new.krn", "end it with .html"),
        ("explain model new.krn --method bayes", "its own method or by harmonet"),
        ("train corpus -o m --method bayes", "committee, harmonet"),
        ("train corpus -o new.krn", "new.krn"),
        ("train corpus -o corpus", "corpus"),
        ("train new.krn -o m", "a corpus is a folder"),
        ("evaluate corpus --excerpt 0", "two or more notes"),
        ("evaluate corpus --metre waltz", "not a metre"),
        ("chords new.krn --key H", "not a key"),
    ],
)
def test_bad_input_gives_one_line_and_status_2(run, folder, line, cause):
    status, output, error = run(line)
    assert (status, output, len(error.splitlines())) == (2, "", 1)
    assert cause in error
    assert (folder / "new.krn").read_text().startswith("**kern")


def test_one_bad_file_does_not_stop_the_others(run):
    status, output, error = run("classify model cut.krn new.krn --json")
    assert [(one["file"], one["likeliest"]) for one in json.loads(output)] == [
        ("new.krn", "walking")
    ]
    assert status == 2
    assert "cut.krn" in error


def test_the_demo_prints_the_papers_tables_and_writes_the_report(run, folder):
    status, output, _ = run("demo")
    assert status == 0
    assert all(f"Table {number}" in output for number in (1, 2, 3))
    assert "Du Lebensfürst" in (folder / "stilema-demo.html").read_text()


@pytest.mark.parametrize(
    ("line", "unwanted"),
    [
        ("--help", "numpy"),
        ("classify model new.krn", "scipy sklearn music21 jinja2 joblib"),
        ("explain chorales new.krn -o light.html", "scipy sklearn music21 joblib"),
    ],
)
def test_heavy_libraries_stay_unimported(folder, line, unwanted):
    command = [sys.executable, "-X", "importtime", "-m", "stilema", *line.split()]
    log = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=True).stderr
    imported = {row.split("|")[-1].strip() for row in log.splitlines()}
    assert "cyclopts" in imported
    assert not imported & set(unwanted.split())


def test_results_display_in_notebooks_as_text(folder):
    (folder / "<b>.krn").write_text(chorale_text("plain", seed=31))
    page = stilema.classify(folder / "model", folder / "<b>.krn")._repr_html_()
    assert "<table>" in page
    assert "&lt;b&gt;.krn" in page


@pytest.mark.parametrize("value", [-0.1, 90, float("nan")])
@pytest.mark.parametrize(("verb", "option"), [("classify", "threshold"), ("explain", "theta")])
def test_a_probability_out_of_range_is_refused(stilema_command, verb, option, value):
    chorale = music21_folder() / "bach" / "bwv66.6.mxl"
    status, _, errors = stilema_command(verb, "chorales", chorale, f"--{option}={value}")
    assert status == 2
    assert f"a {option} of {value:g} is no probability" in errors
