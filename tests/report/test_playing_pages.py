import re
from dataclasses import replace

import numpy as np
import pytest
from lxml import html
from playing_samples import STYLES, performance, played, simulated_model

import stilema
from stilema.evidence import Loudness
from stilema.formats.midi.messages import midi_file
from stilema.playing import paper_features
from stilema.playing.simulation import improvise_in_turn, write_simulated_takes
from stilema.report import window_figures
from stilema.report.explanation import explanation_page

MEDLEY = played(improvise_in_turn(["lyrical", "frantic"], 20, seed=70), 40)


@pytest.mark.parametrize("name", ["linear", "ensemble"])
def test_passages_find_the_change_of_manner_and_say_why(name):
    found = stilema.explain(simulated_model(name), MEDLEY).to_json()
    slow, fast = found["passages"][0], found["passages"][-1]
    assert (slow["style"], fast["style"]) == ("lyrical", "frantic")
    assert abs(slow["end_seconds"] - 20) < 3
    assert abs(fast["start_seconds"] - 20) < 3
    assert "more notes" in [feature["feature"] for feature in fast["features"]]
    assert {"lyrical", "frantic"} <= {rule["style"] for rule in found["rules"]}


def test_silence_separates_passages():
    notes = performance([(start + n, 0.9, 70, 64) for start in (0, 40) for n in range(10)])
    passages = stilema.explain(simulated_model("bayes"), notes).passages
    assert not any(p["start_seconds"] < 25 < p["end_seconds"] for p in passages)
    assert (passages[0]["start_seconds"], passages[-1]["end_seconds"]) == (0, 49)


@pytest.mark.parametrize("notes", [MEDLEY, performance([(3, 0, 60, 64)])])
def test_the_page_draws_the_notes_and_keeps_names_as_text(notes):
    model = replace(simulated_model("ensemble"), styles=[f"<i>{style}" for style in STYLES])
    page = html.fromstring(stilema.explain(model, notes, styles=model.styles[1:]).html())
    assert not page.xpath("//i | //*[@src]")
    drawn = "".join(page.xpath("//figure//path[@stroke='#1d1d1b']/@d"))
    assert len(notes) <= drawn.count("M") <= len(notes) + 5


def test_a_card_marks_its_passage_and_plays_it(browser, tmp_path):
    found = stilema.explain(simulated_model("linear"), MEDLEY)
    found.save(tmp_path / "take.html")
    page = browser.new_page(viewport={"width": 420, "height": 800})
    page.goto((tmp_path / "take.html").as_uri())
    last = len(found.passages) - 1
    page.click(f"#passage-{last + 1} .remarks")
    assert page.locator(".marked").first.get_attribute("id").startswith(f"n{last}-")
    assert page.get_attribute("#pinned > .play", "aria-pressed") == "true"
    assert page.evaluate("document.documentElement.scrollWidth") == 420
    page.close()


def test_a_recording_is_drawn_by_its_loudness():
    found = stilema.explain(simulated_model("linear"), MEDLEY)
    seconds = np.arange(0, 40, 0.1)
    findings = replace(found.findings, picture=Loudness(seconds, np.where(seconds < 20, -50, -10)))
    text = explanation_page(findings, found.classification, found.model, {})
    path = "".join(html.fromstring(text).xpath("//figure//path[@stroke='#1d1d1b']/@d"))
    heights = [float(y) for y in re.findall(r" ([\d.]+)", path)]
    assert len(set(heights)) == 2
    assert heights[0] > heights[-1]


def test_the_scatter_plot_finds_a_pair_that_separates_only_together():
    rng = np.random.default_rng(0)
    features, style = rng.normal(size=(400, 13)), np.arange(400) % 2
    features[:, 9] = features[:, 4] + 0.3 * style + rng.normal(0, 0.01, 400)
    chart = window_figures.scatter(features, style, range(13), paper_features.NAMES)
    assert (chart["x_name"], chart["y_name"]) == ("mean volume", "deviation of volume")
    assert chart["accuracy"] == 1


def test_the_evaluation_page_has_the_paper_s_figures(tmp_path):
    folder = write_simulated_takes(tmp_path, manners=STYLES, takes=5)
    page = html.fromstring(stilema.evaluate(folder, method="bayes").html())
    labels = page.xpath("//figure/svg[@class='chart']/@aria-label")
    assert sum(label.startswith("Histograms") for label in labels) == 13
    assert "Answers and errors against the distance ratio" in labels
    assert "nan" not in "".join(page.xpath("//@d"))


def test_takes_that_never_differ_still_give_a_page(tmp_path):
    rows = ["path,style,group"]
    for number in range(6):
        # Another channel in each, so that they are no copies.
        chord = [(0, bytes([0x90 + number, key, 64])) for key in (60, 64)]
        (tmp_path / f"{number}.mid").write_bytes(midi_file(chord, 1))
        rows.append(f"{number}.mid,{'ab'[number % 2]},{number}")
    (tmp_path / "takes.csv").write_text("\n".join(rows))
    page = stilema.evaluate(tmp_path / "takes.csv", method="linear").html()
    assert "Confusion" in page
    assert "Histograms" not in page
