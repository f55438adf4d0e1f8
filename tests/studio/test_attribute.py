"""A scholar's ways through Attribute, in a real browser. The tests share one studio."""

import os
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect
from studio.rig import button, download, drop, eventually, link
from studio.tunes import LEAPS, MARKUP, STEPS, tune, write_styles, write_tunes

import stilema
from stilema.api.workspace.folder import Workspace
from stilema.api.workspace.jobs import Jobs
from stilema.api.workspace.library import Library
from stilema.api.workspace.tasks import learn
from stilema.corpus.listing import music21_folder

CHORALE = music21_folder() / "bach/bwv43.11.mxl"


def report(page):
    return page.frame_locator("iframe")


def rows(page):
    return page.locator(".style-row summary")


def train(page, label="Train"):
    button(page, label).click()
    expect(page.locator(".job")).to_be_visible()
    expect(page.locator(".job")).to_have_count(0)


@pytest.fixture(scope="module")
def trained_once(tmp_path_factory):
    workspace = Workspace(tmp_path_factory.mktemp("trained"))
    folder = write_styles(workspace.corpora / "tunes")
    jobs = Jobs(workspace, lambda: None)
    Library(workspace, jobs, lambda: None).train("tunes")
    eventually(lambda: not jobs.is_running(folder))
    assert jobs.to_json() == {}
    return folder


@pytest.fixture
def trained(desk, trained_once):
    """A collection with a model, brought here from another workspace."""
    return shutil.copytree(trained_once, desk.root / "corpora/tunes")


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


def test_dropped_folders_become_a_model_that_judges_a_dropped_score(desk, tmp_path):
    write_styles(tmp_path / "tunes")
    unknown = write_tunes(tmp_path / "unknown", LEAPS, count=1) / "0.krn"
    page = desk()
    drop(page, tmp_path / "tunes")
    button(page, "2 styles").dblclick()
    button(page, "Create").dblclick()
    expect(rows(page)).to_have_text(["leaps5 files", "steps5 files"])
    expect(page.locator(".shelf li")).to_have_text(["tunes"])

    button(page, "Train").click()
    button(page, "Cancel").click()
    expect(page.locator(".job")).to_have_count(0)
    assert not any((desk.root / "models").iterdir())
    button(page, "Train").click()
    expect(page.locator(".job")).to_be_visible()
    page.reload()
    expect(page.locator(".headline strong")).to_have_text("100%")
    expect(page.get_by_label("leaps was taken for leaps 5 times, steps 0 times")).to_be_visible()
    model = download(page, link(page, "Download the model"))
    assert model.read_bytes() == (desk.root / "models/tunes.stilema").read_bytes()

    link(page, "Audit").click()
    button(page, "Run the audit").click()
    expect(report(page).get_by_text("leaps/0.krn")).to_be_visible()
    link(page, "Compare").click()
    button(page, "Compare the styles").click()
    expect(report(page).locator("h1")).to_contain_text("steps", ignore_case=True)

    drop(page, unknown)
    expect(report(page).locator("h1")).to_have_text(MARKUP)
    expect(report(page).locator(".headline")).to_contain_text("leaps", ignore_case=True)


def test_the_newest_model_judges_and_older_ones_are_history(desk, trained):
    (desk.root / "scores/x.krn").write_text(tune(LEAPS, "x"))
    (desk.root / "models/tunes.stilema").write_bytes(b"somebody else's")
    judged, page = desk(score="x.krn", model="corpora/tunes"), desk(collection="tunes")
    headline = report(judged).locator(".headline")
    expect(headline).to_contain_text("leaps", ignore_case=True)

    button(page, "Rename the style leaps").click()
    page.get_by_label("Its new name").fill("Jumps")
    page.keyboard.press("Enter")
    expect(page.locator(".callout")).to_contain_text("5 files relabelled")
    train(page, "Train again")
    expect(headline).to_contain_text("Jumps")
    own = judged.get_by_label("Model", exact=True).locator("option:not(:has-text('built in'))")
    expect(own).to_have_text(["tunes", "tunes (damaged)"])
    assert (desk.root / "models/tunes.stilema").read_bytes() == b"somebody else's"

    page.get_by_text("1 other model").click()
    button(page, "Use again").click()
    expect(headline).to_contain_text("leaps", ignore_case=True)

    button(page, "Delete tunes").click()
    expect(own).to_have_text(["tunes (damaged)"])
    write_styles(desk.root / "corpora/tunes", count=1)
    page.reload()
    expect(page.get_by_text("No model yet")).to_be_visible()


def test_only_other_music_or_groups_count_as_a_change(desk, trained):
    page = desk(collection="tunes")
    notice = page.locator(".model .callout")
    rows(page).first.click()
    button(page, "Rename or move leaps/0.krn").click()
    page.get_by_label("Name", exact=True).fill("lark")
    button(page, "Save").click()
    expect(link(page, "lark.krn")).to_be_visible()
    expect(notice).to_have_count(0)

    file = trained / "leaps/1.krn"
    before, times = file.read_text(), file.stat()
    file.write_text(before.replace("\n4c", "\n4d").replace("\n4g", "\n4a"))
    os.utime(file, ns=(times.st_atime_ns, times.st_mtime_ns))
    page.evaluate("dispatchEvent(new Event('focus'))")
    expect(notice).to_contain_text("Changed since training: 1 file added and 1 file removed")
    file.write_text(before)
    page.evaluate("dispatchEvent(new Event('focus'))")
    expect(notice).to_have_count(0)

    grouping = desk(collection="tunes", view="groups")
    grouping.get_by_label("Group of leaps/1.krn").fill("leaps: 2.krn")
    grouping.keyboard.press("Tab")
    expect(notice).to_contain_text("groups corrected")
    button(grouping, "Set leaps/1.krn apart").click()
    expect(notice).to_have_count(0)


def test_a_double_click_deletes_one_style_and_the_bin_restores_in_place(desk):
    folder = write_styles(desk.root / "corpora/tunes", count=2)
    write_tunes(folder / "walks", STEPS, count=1)
    (takes := desk.root / "takes/Flute").mkdir()
    (takes / "deleted.csv").write_text("path,style\ncalm/a.mid,calm\n")
    before = {path: path.read_bytes() for path in folder.rglob("*.krn")}
    page = desk(collection="tunes")
    box = button(page, "Delete the style leaps").bounding_box()
    page.mouse.move(box["x"] + 9, box["y"] + 9)
    for count in (1, 2):
        page.mouse.down(click_count=count)
        page.mouse.up(click_count=count)
        expect(rows(page)).to_have_text(["steps2 files", "walks1 file"])
    rows(page).first.click()
    button(page, "Delete steps/0.krn").click()
    expect(rows(page)).to_have_text(["steps1 file", "walks1 file"])
    button(page, "Delete tunes").click()
    expect(page.locator(".shelf li")).to_have_count(0)
    write_tunes(desk.root / "corpora/tunes/other", STEPS, count=1)

    page.reload()
    link(page, "Bin").click()
    expect(page.locator(".bin strong")).to_have_text(["tunes", "0.krn", "leaps", "a.mid"])
    for name in ("0.krn", "leaps", "a.mid"):
        button(page, f"Restore {name}").dblclick()
        expect(button(page, f"Restore {name}")).to_have_count(0)
    expect(page.get_by_text("The bin is empty")).to_be_visible()
    back = desk.root / "corpora/tunes (2)"
    assert {folder / p.relative_to(back): p.read_bytes() for p in back.rglob("*.krn")} == before
    assert [path.name for path in folder.iterdir()] == ["other"]
    assert [row["path"] for row in stilema.TakeFolder(takes).rows()] == ["calm/a.mid"]


_STALL_THIRD_UPLOAD = """() => {
  const send = fetch;
  let count = 0;
  const stalls = (url) => url.includes("/pieces") && ++count > 2;
  fetch = (url, options) => (stalls(url) ? new Promise(() => {}) : send(url, options));
}"""


def test_files_that_are_being_added_outlast_a_reload(desk, tmp_path):
    (desk.root / "corpora/tunes").mkdir()
    write_styles(tmp_path / "all", count=4)
    page = desk(collection="tunes")
    page.evaluate(_STALL_THIRD_UPLOAD)
    drop(page, tmp_path / "all/steps", tmp_path / "all/leaps")
    expect(page.locator(".job")).to_contain_text("2 of 8")
    page.reload()
    expect(rows(page)).to_have_text(["leaps4 files", "steps4 files"])


def test_folders_dropped_on_a_style_join_it_only_if_the_user_says_so(desk, tmp_path):
    write_tunes(desk.root / "corpora/tunes/walks", STEPS, count=1)
    write_styles(tmp_path / "all", count=2)
    page = desk(collection="tunes")
    drop(page, tmp_path / "all", on=".style-row")
    button(page, "2 styles of their own").click()
    expect(rows(page)).to_have_text(["leaps2 files", "steps2 files", "walks1 file"])
    drop(page, tmp_path / "all/steps", on=".style-row")
    button(page, "All into leaps").click()
    expect(rows(page)).to_have_text(["leaps4 files", "steps2 files", "walks1 file"])


def test_every_refusal_stays_until_it_is_mended_or_cleared(desk, tmp_path):
    bad = [tmp_path / name for name in ("a.krn", "b.xml", "c.mid", "d.pdf", "e.abc")]
    for path in bad:
        path.write_text("4c\n")
    page = desk()
    drop(page, *bad)
    refusals = page.locator(".unread li:visible")
    expect(refusals).to_have_count(5)
    page.reload()
    expect(refusals).to_contain_text([path.name for path in bad])
    button(page, "Clear").click()
    expect(refusals).to_have_count(0)

    write_styles(desk.root / "corpora/tunes", count=1)
    page = desk(collection="tunes")
    refusals = page.locator(".unread li:visible")
    drop(page, *bad[:2], on=".style-row")
    expect(refusals).to_contain_text(["leaps/a.krn: line 1", "leaps/b.xml"])
    bad[0].write_text(tune(LEAPS, "mended"))
    drop(page, bad[0], on=".style-row")
    expect(refusals).to_have_count(1)
    button(page, "Delete the style leaps").click()
    expect(refusals).to_have_count(0)


def test_a_model_of_two_like_pieces_claims_nothing_and_warns_of_editions(desk):
    folder = desk.root / "corpora/tunes"
    write_tunes(folder / "steps", STEPS, count=1)
    (folder / "alike").mkdir()
    (folder / "alike/a.abc").write_text(
        "X:1\nM:4/4\nL:1/4\nK:C\n" + "cBcd|edcB|ABAG|FGAB|cded|efed|cBAB|cdcB|AGFE|FEFG|ABcB|cdef|"
    )
    (folder / "alike/torn.krn").write_text("4c\n")
    (desk.root / "scores/x.krn").write_text(tune(STEPS, "x"))
    page = desk(collection="tunes")
    train(page)
    expect(page.locator(".model")).to_contain_text("There is one of alike, steps")
    expect(page.locator(".warnings")).to_contain_text("may partly be its edition")
    expect(page.locator(".unread li")).to_contain_text("alike/torn.krn: line 1")
    rows(page).first.click()
    button(page, "Delete alike/torn.krn").click()
    expect(page.locator(".unread")).to_have_count(0)
    link(page, "x.krn").click()
    expect(report(page).locator(".headline")).to_contain_text("Unsure")
    expect(report(page).locator(".verdict")).not_to_contain_text("evidence is clear")


def test_a_piece_is_opened_and_moved_and_keeps_its_group(desk, trained):
    (trained / "groups.csv").write_text("path,style,group\nleaps/0.krn,leaps,lark\n")
    page = desk(collection="tunes")
    rows(page).first.click()
    link(page, "0.krn").click()
    expect(report(page).locator(".verdict")).to_contain_text("training")
    button(page, "Rename or move").click()
    page.get_by_label("Style", exact=True).select_option("steps")
    button(page, "Save").click()
    page.wait_for_url("**file=steps*")
    link(page, "tunes").click()
    expect(rows(page)).to_have_text(["leaps4 files", "steps6 files"])
    button(page, "Rename the collection").click()
    page.get_by_label("Its new name").fill("Airs")
    page.keyboard.press("Enter")
    expect(page.locator(".toolbar h1")).to_have_text("Airs")
    expect(page.locator(".callout")).to_contain_text("1 file relabelled")
    pieces = stilema.load_corpus(desk.root / "corpora/Airs").pieces
    assert [Path(p.name).parts[-2:] for p in pieces if p.entry.group] == [("steps", "0 (2).krn")]
    assert [path.name for path in (desk.root / "models").iterdir()] == ["Airs.stilema"]


def test_dropped_works_are_grouped_and_the_groups_can_be_corrected(desk, tmp_path):
    write_tunes(tmp_path / "tunes/steps/lark", STEPS, count=3)
    write_tunes(tmp_path / "tunes/steps/rider", [1, 2], count=2)
    write_tunes(tmp_path / "tunes/leaps", LEAPS, count=3)
    for old, new in (("0", "sonata01-1"), ("1", "sonata01-2")):
        (tmp_path / f"tunes/leaps/{old}.krn").rename(tmp_path / f"tunes/leaps/{new}.krn")
    page = desk()
    drop(page, tmp_path / "tunes")
    button(page, "2 styles").click()
    button(page, "Create").click()
    expect(rows(page)).to_have_text(["leaps3 files", "steps5 files"])
    link(page, "Groups").click()
    counts = page.locator(".works h2 .faint")
    expect(counts).to_have_text(["3 pieces in 2 groups", "5 pieces in 2 groups"])
    button(page, "Set leaps/sonata01-2.krn apart").click()
    expect(counts).to_have_text(["3 pieces in 3 groups", "5 pieces in 2 groups"])
    page.get_by_label("Group of steps/lark/0.krn").fill("steps: rider")
    page.keyboard.press("Tab")
    expect(page.locator(".works .card").last.locator("tbody").first).to_contain_text("rider/1.krn")
    expect(page.locator(".works .card").last.locator("tbody").first.locator("tr")).to_have_count(3)
    groups = stilema.load_corpus(desk.root / "corpora/tunes").groups
    assert [group.rows for group in groups] == [[0], [1], [2], [3, 6, 7], [4, 5]]


def test_a_long_report_holds_up_no_other_and_can_be_cancelled(desk, trained):
    (desk.root / "scores/short.krn").write_text(tune(LEAPS, "short"))
    (desk.root / "scores/long.krn").write_text(tune(LEAPS, "long", length=150_000))
    waiting = desk(score="long.krn", model="corpora/tunes")
    expect(waiting.get_by_text("Reading the score")).to_be_visible()
    expect(report(desk(score="short.krn", model="corpora/tunes")).locator("h1")).to_be_visible()
    button(waiting, "Cancel").click()
    expect(waiting.get_by_role("alert").filter(has_text="It was cancelled")).to_be_visible()
    button(waiting, "Try again").click()
    expect(waiting.get_by_text("Reading the score")).to_be_visible()
    button(waiting, "Cancel").click()
    expect(button(waiting, "Try again")).to_be_visible()


def test_after_a_restart_reports_are_made_and_training_says_why_it_stopped(desk):
    folder = write_styles(desk.root / "corpora/tunes")
    (desk.root / "scores/x.krn").write_text(tune(LEAPS, "restart"))
    page, other = desk(collection="tunes"), desk()
    button(page, "Train").click()
    expect(page.locator(".job")).to_be_visible()
    desk.server.kill()
    link(other, "x.krn").click()
    expect(button(other, "Try again")).to_be_visible()
    # As if the model had just been kept, and its test had not ended.
    workspace, made = Workspace(desk.root), next(learn(folder))
    collection = Library(workspace, None, None).collection("tunes")
    collection.history.add(made.pop("model"), made | {"contents": collection.contents})
    desk.server.start()
    expect(report(other).locator(".headline")).to_be_visible()
    expect(page.locator(".job")).to_contain_text("Training stopped. The studio was closed")
    expect(page.locator(".model")).to_contain_text("Its test was not finished")
    button(page, "Dismiss").click()
    expect(page.locator(".job")).to_have_count(0)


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
    page.get_by_label("Bars").fill("90-99")
    page.keyboard.press("Enter")
    expect(page.locator(".stand .message")).to_contain_text("halves.krn")

    link(page, "one.krn").click()
    button(page, "Together with").click()
    page.get_by_label("two.krn", exact=True).check()
    button(page, "Judge together").click()
    page.get_by_label("Model", exact=True).select_option("corpora/tunes")
    files = (desk.root / f"scores/{name}.krn" for name in ("one", "two"))
    (pooled,) = stilema.classify(next(trained.rglob("*.stilema")), *files, together=True)
    expect(page.locator(".together h2").first).to_have_text(pooled.headline)
    shown = page.get_by_label("Someone else", exact=True)
    assert shown.evaluate("(meter) => meter.value") == pytest.approx(pooled.someone_else)
    expect(page.locator(".together td a")).to_have_text(["one.krn", "two.krn"])


def test_one_style_is_verified_without_the_families_that_are_off(desk, tmp_path):
    write_tunes(desk.root / "corpora/Steps/Steps", STEPS)
    (score := tmp_path / "x.krn").write_text(tune(LEAPS, "x"))
    page = desk(collection="Steps")
    page.get_by_text("Features: all").click()
    page.get_by_label("rhythm", exact=True).uncheck()
    expect(page.get_by_text("Features: all but rhythm")).to_be_visible()
    train(page)
    expect(page.locator(".model h2")).to_have_text("Is it by Steps?")
    model = stilema.load_model(desk.root / "models/Steps.stilema")
    assert list(model.method.without) == ["rhythm"]
    page.get_by_label("rhythm", exact=True).check()
    expect(page.locator(".callout")).to_contain_text("feature families switched")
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
    (folder / "steps/stray.krn").write_text(tune(STEPS, "stray"))
    page = desk()
    drop(page, folder)
    button(page, "Create").click()
    expect(rows(page)).to_have_text(["LEAPS4 files", "STEPS4 files"])
    expect(page.locator(".unread li")).to_contain_text("steps/stray.krn: is not in")
    link(page, "Hold out").click()
    expect(page.get_by_label("Column")).to_have_value("edition")
    button(page, "Run the test").click()
    held_out = report(page).locator("table", has_text="Left out in turn")
    expect(held_out.locator("tbody tr")).to_have_text(["a4100.0%", "b4100.0%"])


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
