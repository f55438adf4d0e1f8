"""Scores and their reports, in a real browser."""

import json
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect
from studio.rig import button, download, drop, eventually, link, report, rows, train
from studio.tunes import LEAPS, STEPS, tune, write_styles, write_tunes

import stilema
from stilema.corpus.listing import music21_folder

CHORALE = music21_folder() / "bach/bwv43.11.mxl"


def test_a_dropped_chorale_is_explained_and_harmonized(desk, tmp_path):
    page = desk()
    drop(page, CHORALE)
    verdict = stilema.classify("chorales", CHORALE)[0].headline
    expect(report(page).locator(".headline")).to_contain_text(verdict, ignore_case=True)
    saved = download(page, link(page, "Download the page")).read_text()
    assert "stilema explain chorales scores/bwv43.11.mxl" in saved
    assert str(desk.root) not in saved
    assert (
        b"<svg"
        in download(page, report(page).locator("button.export", has_text="SVG").first).read_bytes()
    )

    # Dropped on the report itself: another score of the same name.
    drop(page, shutil.copy(CHORALE.with_name("bwv66.6.mxl"), tmp_path / CHORALE.name))
    expect(page.locator(".shelf .open")).to_have_text("bwv43.11 (2).mxl")
    assert (desk.root / "scores" / CHORALE.name).read_bytes() == CHORALE.read_bytes()
    link(page, "The tune in each style").click()
    page.reload()
    expect(report(page).locator("h2 .style", has_text="praetorius")).to_be_visible()
    assert (
        "stilema harmonize chorales" in download(page, link(page, "Download the page")).read_text()
    )


def test_a_long_report_holds_up_no_other_and_can_be_cancelled(desk, trained):
    (desk.root / "scores/short.krn").write_text(tune(LEAPS, "short"))
    (desk.root / "scores/long.krn").write_text(tune(LEAPS, "long", length=150_000))
    waiting = desk(score="long.krn", model="corpora/tunes")
    expect(waiting.get_by_text("Reading the score")).to_be_visible()
    expect(report(desk(score="short.krn", model="corpora/tunes")).locator("h1")).to_be_visible()
    button(waiting, "Cancel").click()
    expect(waiting.get_by_role("alert").filter(has_text="It was cancelled")).to_be_visible()
    waiting.keyboard.press("Enter")  # The focus has gone on to Try again.
    expect(waiting.get_by_text("Reading the score")).to_be_visible()
    button(waiting, "Cancel").click()
    expect(button(waiting, "Try again")).to_be_visible()


def test_after_a_restart_reports_are_made_and_training_says_why_it_stopped(desk):
    write_styles(desk.root / "corpora/tunes")
    (desk.root / "scores/x.krn").write_text(tune(LEAPS, "restart"))
    page, other = desk(collection="tunes"), desk()
    button(page, "Train").click()
    expect(page.locator(".desk .job")).to_be_visible()
    desk.server.kill()
    link(other, "x.krn").click()
    expect(button(other, "Try again")).to_be_visible()
    desk.server.start()
    expect(report(other).locator(".headline")).to_be_visible()
    expect(page.locator(".desk .job")).to_contain_text("Training stopped. The studio was closed")
    button(page, "Dismiss").click()
    expect(page.locator(".desk .job")).to_have_count(0)


def test_a_span_of_bars_and_several_scores_together_are_judged(desk, trained):
    halves = tune(STEPS, "a").removesuffix("*-") + tune(LEAPS, "b", first_bar=13).split("4/4\n")[1]
    (desk.root / "scores/halves.krn").write_text(halves)
    for name in ("one", "two"):
        (desk.root / f"scores/{name}.krn").write_text(tune(LEAPS, name))
    page = desk(score="halves.krn", model="corpora/tunes")
    for bars, style in (("1-12", "steps"), ("13-24", "leaps")):
        page.get_by_label("Bars").fill(bars)
        page.keyboard.press("Enter")
        expect(report(page).locator(".headline")).to_contain_text(style, ignore_case=True)
    page.go_back()
    expect(report(page).locator(".headline")).to_contain_text("steps", ignore_case=True)
    expect(page.get_by_label("Bars")).to_have_value("1-12")
    expect(link(page, "Download the page")).to_have_attribute(
        "download", "halves-bars-1-12 report.html"
    )
    page.get_by_label("Bars").fill("90-99")
    page.keyboard.press("Enter")
    expect(page.locator(".stand .message")).to_contain_text("halves.krn")

    link(page, "one.krn").click()
    button(page, "Together with").click()
    page.get_by_label("two.krn", exact=True).check()
    button(page, "Judge together").click()
    expect(page.locator(".toolbar h1")).to_have_text("2 scores as one work")
    page.get_by_label("Model", exact=True).select_option("corpora/tunes")
    files = (desk.root / f"scores/{name}.krn" for name in ("one", "two"))
    (pooled,) = stilema.classify(next(trained.rglob("*.stilema")), *files, together=True)
    expect(report(page).locator(".headline")).to_have_text(pooled.headline)
    (saved,) = json.loads(download(page, link(page, "JSON")).read_text())
    assert [Path(file).name for file in saved["files"]] == ["one.krn", "two.krn"]
    assert saved["probabilities"] == pytest.approx(pooled.probabilities)
    assert (
        "scores/two.krn --together" in download(page, link(page, "Download the page")).read_text()
    )
    button(report(page), "Open: two.krn").click()
    expect(page.locator(".shelf .open")).to_have_text("two.krn")


def test_one_style_is_verified_without_the_families_that_are_off(desk, tmp_path):
    write_tunes(desk.root / "corpora/Steps/Steps", STEPS)
    (score := tmp_path / "x.krn").write_text(tune(LEAPS, "x"))
    page = desk(collection="Steps")
    page.get_by_text("Features: all").click()
    page.get_by_label("rhythm", exact=True).uncheck()
    expect(page.get_by_text("Features: all but rhythm")).to_be_visible()
    train(page)
    expect(page.locator(".desk .model h2")).to_have_text("Is it by Steps?")
    model = stilema.load_model(desk.root / "models/Steps.stilema")
    assert list(model.method.without) == ["rhythm"]
    page.get_by_label("rhythm", exact=True).check()
    expect(page.locator(".desk .callout")).to_contain_text("feature families switched")
    drop(page, score)
    expect(report(page).locator(".headline")).to_have_text(
        stilema.classify(model, score)[0].headline
    )
    expect(report(page).locator(".verdict")).to_contain_text("someone else", ignore_case=True)


def test_scores_without_styles_are_explored(desk, tmp_path):
    page = desk()
    with page.expect_file_chooser() as choosing:
        button(page, "Choose their folder").click()
    choosing.value.set_files(write_styles(tmp_path / "found", count=3))
    button(page, "Create").click()
    eventually(lambda: len(list(desk.root.glob("corpora/found/*.krn"))) == 6)
    button(page, "Draw the map").click()
    expect(report(page).locator("body")).to_contain_text("leaps - 2")
    link(page, "Styles").click()
    expect(rows(page)).to_have_text(["No style6 files"])


def test_a_dropped_manifest_names_the_styles_and_a_column_is_held_out(desk, tmp_path):
    folder = write_styles(tmp_path / "tunes", count=4)
    lines = [f"{s}/{n}.krn;{s.upper()};{'AB'[n % 2]}" for s in ("steps", "leaps") for n in range(4)]
    (folder / "manifest.csv").write_text("\n".join(["Path;Style;Edition", *lines]), "utf-8-sig")
    (folder / "steps/3.krn").rename(folder / "steps/stray.krn")
    page = desk()
    drop(page, folder)
    button(page, "Create").click()
    expect(rows(page)).to_have_text(["LEAPS4 files", "STEPS4 files"])
    expect(page.locator(".desk .unread li")).to_contain_text(
        ["3.krn: is listed", "stray.krn: is not in"]
    )
    link(page, "Hold out").click()
    expect(page.get_by_label("Column")).to_have_value("edition")
    button(page, "Run the test").click()
    held_out = report(page).locator("table", has_text="Left out in turn")
    expect(held_out.locator("tbody tr")).to_have_text(["a4100.0%", "b3100.0%"])


_CUT_OFF = """() => [...document.querySelectorAll("body *:not(option, svg *)")].filter((each) => {
  const box = each.getBoundingClientRect();
  const isClipped = each.scrollWidth > each.clientWidth + 1 && each.clientWidth;
  return box.width && (box.right > innerWidth + 1 || (isClipped && !each.matches("input, select")));
}).map((each) => each.outerHTML.slice(0, 80))"""


def test_names_are_whole_on_a_narrow_screen_and_keep_their_colour(desk, trained):
    name = "Giovanni Pierluigi da Palestrina, and his circle in Rome"
    page = desk(collection="tunes")
    colour = page.locator(".style", has_text="steps").get_attribute("style")
    write_tunes(trained / name, STEPS, count=1)
    (desk.root / f"scores/{name}.krn").write_text(tune(LEAPS, 1))
    page.set_viewport_size({"width": 420, "height": 800})
    page.reload()
    expect(page.locator(".style", has_text="steps")).to_have_attribute("style", colour)
    for place, sign in (("Styles", ".confusion"), ("Groups", ".works td"), (name, "iframe")):
        link(page, place).click()
        expect(page.locator(sign).first).to_be_visible()
        assert page.evaluate(_CUT_OFF) == []
