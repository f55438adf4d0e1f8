"""A scholar's way through Attribute, in a real browser."""

import random
import shutil

from lxml import etree
from playwright.sync_api import expect
from studio.rig import button, drop, link

import stilema
from stilema.corpus.listing import music21_folder

CHORALE = music21_folder() / "bach/bwv43.11.mxl"
MARKUP = "<img src=x onerror=alert(1)>"


def write_tunes(folder, moves, *, count=5):
    """Tunes that wander over two octaves by these numbers of scale steps."""
    folder.mkdir(parents=True)
    scale = [*"cdefgab", *(2 * letter for letter in "cdefgab")]
    for number in range(count):
        chance, place, notes = random.Random(f"{folder.name} {number}"), 7, []
        for _ in range(48):
            places = [place + sign * move for move in moves for sign in (1, -1)]
            place = chance.choice([to for to in places if 0 <= to < len(scale)])
            notes.append(f"4{scale[place]}")
        lines = [f"!!!OTL: {MARKUP}", "**kern", "*M4/4", *notes, "*-"]
        (folder / f"{number}.krn").write_text("\n".join(lines))


def download(page, control):
    with page.expect_download() as saving:
        control.click()
    return saving.value.path()


def test_a_dropped_chorale_is_explained_and_harmonized(server, window, tmp_path):
    page = window.new_page()
    page.goto(server.address)
    link(page, "Attribute a score").click()
    expect(page.get_by_text("Drop a score here")).to_be_visible()
    drop(page, CHORALE)
    report = page.frame_locator("iframe")
    verdict = stilema.classify("chorales", CHORALE)[0].headline
    expect(report.locator(".headline")).to_have_text(verdict)

    passage = report.locator("button[data-notes]:visible").last
    passage.click()
    expect(passage).to_have_attribute("aria-pressed", "true")
    assert verdict in download(page, link(page, "Download the page")).read_text()
    button(page, "Figures").click()
    figure = etree.parse(download(page, page.locator(".figures a").last))
    assert figure.xpath(
        "/s:svg//s:g[@class='note']", namespaces={"s": figure.getroot().nsmap[None]}
    )
    page.keyboard.press("Escape")

    # Dropped on the report itself: another score of the same name, and one that is no score.
    namesake = shutil.copy(CHORALE.with_name("bwv66.6.mxl"), tmp_path / CHORALE.name)
    (tmp_path / "draft.mscz").write_text("zip")
    drop(page, tmp_path / "draft.mscz", namesake)
    expect(page.locator(".toast")).to_contain_text("File > Export > MusicXML")
    expect(page.locator(".shelf .open")).to_have_text("bwv43.11 (2).mxl")
    assert (server.workspace / "scores" / CHORALE.name).read_bytes() == CHORALE.read_bytes()

    link(page, "The tune in each style").click()
    page.reload()
    expect(report.locator("h2 .style", has_text="bach")).to_be_visible()
    expect(report.locator("h2 .style", has_text="praetorius")).to_be_visible()

    button(page, "Delete bwv43.11 (2).mxl").click()
    expect(page.locator(".shelf li")).to_have_count(1)
    button(page, "Undo").click()
    expect(page.locator(".shelf li")).to_have_count(2)


def test_dropped_folders_become_a_model_that_judges_a_score(server, window, tmp_path):
    write_tunes(tmp_path / "tunes/steps", [1])
    write_tunes(tmp_path / "tunes/leaps", [3, 4])
    write_tunes(tmp_path / "unknown", [3, 4], count=1)
    (tmp_path / "tunes/steps/torn.krn").write_text("4c\n")
    page = window.new_page()
    page.goto(f"{server.address}#attribute")
    expect(page.get_by_text("Drop a score here")).to_be_visible()
    drop(page, tmp_path / "tunes")
    button(page, "2 styles").click()
    button(page, "Create").click()
    expect(page.locator(".style-row summary")).to_have_text(["leaps5 files", "steps5 files"])
    expect(page.locator(".unread li")).to_contain_text("steps/torn.krn: line 1")

    button(page, "Train").click()
    button(page, "Cancel").click()
    expect(page.locator(".job")).to_have_count(0)
    assert not any((server.workspace / "models").iterdir())
    button(page, "Train").click()
    expect(page.locator(".job")).to_be_visible()
    page.reload()
    expect(page.locator(".headline strong")).to_have_text("100%")
    expect(page.get_by_label("leaps was taken for leaps 5 times, steps 0 times")).to_be_visible()
    first = download(page, link(page, "Download the model"))
    assert stilema.load_model(first).styles == ["leaps", "steps"]

    drop(page, tmp_path / "unknown/0.krn", on=".style-row")
    button(page, "Train again").click()
    expect(page.get_by_label("leaps was taken for leaps 6 times")).to_be_visible()
    assert (server.workspace / "models/tunes.stilema").read_bytes() == first.read_bytes()
    assert len(stilema.load_corpus(server.workspace / "corpora/tunes").pieces) == 11

    report = page.frame_locator("iframe")
    link(page, "Audit").click()
    button(page, "Run the audit").click()
    expect(report.get_by_text("leaps/0 (2).krn")).to_be_visible()
    link(page, "Compare").click()
    button(page, "Compare the styles").click()
    expect(report.locator("h1")).to_contain_text("steps")

    link(page, "Styles").click()
    with page.expect_file_chooser() as choosing:
        button(page, "Judge a score with it").click()
    choosing.value.set_files(tmp_path / "unknown/0.krn")
    expect(report.locator("h1")).to_have_text(MARKUP)
    page.get_by_label("Model", exact=True).select_option("tunes.stilema")
    expect(report.locator(".verdict")).not_to_contain_text("was in training")
    expect(report.locator(".headline")).to_contain_text("leaps")
    expect(link(page, "The tune in each style")).to_have_count(0)


def test_dropped_works_are_grouped_and_the_groups_can_be_corrected(server, window, tmp_path):
    write_tunes(tmp_path / "tunes/steps/lark", [1], count=3)
    write_tunes(tmp_path / "tunes/steps/rider", [1, 2], count=2)
    write_tunes(tmp_path / "tunes/leaps", [3, 4], count=3)
    for old, new in (("0", "sonata01-1"), ("1", "sonata01-2")):
        (tmp_path / f"tunes/leaps/{old}.krn").rename(tmp_path / f"tunes/leaps/{new}.krn")
    page = window.new_page()
    page.goto(f"{server.address}#attribute")
    expect(page.get_by_text("Drop a score here")).to_be_visible()
    drop(page, tmp_path / "tunes")
    button(page, "2 styles").click()
    button(page, "Create").click()
    expect(page.locator(".style-row summary")).to_have_text(["leaps3 files", "steps5 files"])
    link(page, "Groups").click()
    counts = page.locator(".works h2 .faint")
    expect(counts).to_have_text(["3 pieces in 2 groups", "5 pieces in 2 groups"])
    button(page, "Set leaps/sonata01-2.krn apart").click()
    expect(counts).to_have_text(["3 pieces in 3 groups", "5 pieces in 2 groups"])
    page.get_by_label("Group of steps/lark/0.krn").fill("steps: rider")
    page.keyboard.press("Tab")
    expect(page.locator(".works .card").last.locator("tbody").first.locator("tr")).to_have_count(3)
    expect(page.locator(".works .card").last.locator("tbody").first).to_contain_text("rider/1.krn")
    groups = stilema.load_corpus(server.workspace / "corpora/tunes").groups
    assert [group.rows for group in groups] == [[0], [1], [2], [3, 6, 7], [4, 5]]
