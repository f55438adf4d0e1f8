"""A collection and its models, in a real browser."""

import os
import shutil
import zipfile
from pathlib import Path

from playwright.sync_api import expect
from studio.rig import button, download, drop, focused, link, report, rows, train
from studio.tunes import LEAPS, MARKUP, STEPS, tune, write_styles, write_tunes

import stilema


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
    expect(page.locator(".desk .job")).to_have_count(0)
    expect(focused(page)).to_have_text("Train")
    assert not any((desk.root / "models").iterdir())
    button(page, "Train").click()
    expect(page.locator(".desk .job")).to_be_visible()
    page.reload()
    expect(page.locator(".headline strong")).to_have_text("100%")
    expect(page.get_by_label("leaps was taken for leaps 5 times, steps 0 times")).to_be_visible()
    model = download(page, link(page, "Download the model"))
    assert model.read_bytes() == (desk.root / "models/tunes.stilema").read_bytes()

    link(page, "Compare").click()
    button(page, "Compare the styles").click()
    expect(report(page).locator("h1")).to_contain_text("steps", ignore_case=True)
    with zipfile.ZipFile(download(page, button(page, "Habits"))) as habits:
        assert b"\ncorpora/tunes/leaps/0.krn,leaps," in habits.read("habits.csv")

    drop(page, unknown)
    expect(report(page).locator("h1")).to_have_text(MARKUP)
    expect(report(page).locator(".headline")).to_contain_text("leaps", ignore_case=True)


def test_the_newest_model_judges_and_older_ones_are_history(desk, trained, tmp_path):
    (desk.root / "scores/x.krn").write_text(tune(LEAPS, "x"))
    (desk.root / "models/tunes.stilema").write_bytes(b"somebody else's")
    judged, page = desk(score="x.krn", model="corpora/tunes"), desk(collection="tunes")
    headline = report(judged).locator(".headline")
    expect(headline).to_contain_text("leaps", ignore_case=True)

    button(page, "Rename the style leaps").click()
    page.get_by_label("Its new name").fill("Jumps")
    page.keyboard.press("Enter")
    expect(page.locator(".desk .callout")).to_contain_text("5 files relabelled")
    notice = report(judged).locator(".notice")
    expect(notice).to_have_text("The model of tunes is stale. Since training: 5 files relabelled.")
    earlier = shutil.copy(
        download(page, link(page, "Download the model")), tmp_path / "tunes.stilema"
    )
    train(page, "Train again")
    expect(headline).to_contain_text("Jumps")
    expect(notice).to_have_count(0)
    own = judged.get_by_label("Model", exact=True).locator("option:not(:has-text('built in'))")
    expect(own).to_have_text(["tunes", "tunes (damaged)"])
    assert (desk.root / "models/tunes.stilema").read_bytes() == b"somebody else's"

    drop(judged, earlier)
    expect(notice).to_contain_text("This is not the current model of tunes")
    expect(headline).to_contain_text("leaps", ignore_case=True)
    button(judged, "Delete this model").click()
    judged.get_by_label("Model", exact=True).select_option("corpora/tunes")
    expect(headline).to_contain_text("Jumps")

    page.get_by_text("1 other model").click()
    button(page, "Use again").click()
    expect(headline).to_contain_text("leaps", ignore_case=True)
    button(page, "Delete the model of").click()
    binned = desk()
    link(binned, "Bin").click()
    expect(binned.locator(".bin li").first).to_contain_text("Jumps and steps · 10 pieces · 100%")

    button(page, "Delete tunes").click()
    expect(own).to_have_text(["tunes (damaged)"])
    write_styles(desk.root / "corpora/tunes", count=1)
    page.reload()
    expect(page.get_by_text("No model yet")).to_be_visible()


def test_an_audit_offers_to_move_a_misfiled_piece_and_opens_it(desk, trained):
    (trained / "steps/4.krn").rename(trained / "leaps/stray.krn")
    page = desk(collection="tunes", view="audit")
    button(page, "Run the audit").click()
    button(report(page), "Open: leaps/stray.krn").click()
    expect(report(page).locator(".headline")).to_contain_text("steps", ignore_case=True)
    page.go_back()
    button(report(page), "Move to steps").click()
    button(page, "Save").click()
    expect(report(page).locator("tr", has_text="stray.krn")).to_contain_text("moved or deleted")
    expect(page.locator(".desk .callout")).to_contain_text("has changed since")
    assert (trained / "steps/stray.krn").is_file()


def test_another_collection_can_be_the_background(desk, trained):
    write_tunes(desk.root / "corpora/folk/anonymous", [1, 2, 5], count=24)
    page, other = desk(collection="tunes"), desk(collection="folk")
    page.get_by_text("Background: built in").click()
    page.get_by_label("Background").select_option("folk")
    expect(page.locator(".desk .callout")).to_contain_text("Since training: the background")
    train(page, "Train again")
    expect(page.locator(".model")).to_contain_text("on 10 pieces, against folk")
    assert "added 24 works" in stilema.load_model(desk.root / "models/tunes.stilema").credit

    button(other, "Rename the collection").click()
    other.get_by_label("Its new name").fill("songs")
    other.keyboard.press("Enter")
    expect(page.get_by_text("Background: songs")).to_be_visible()
    expect(page.get_by_text("Since training")).to_have_count(0)

    button(other, "Delete songs").click()
    button(page, "Train again").click()
    expect(page.get_by_text("the background songs is gone")).to_be_visible()


def test_only_other_music_or_groups_count_as_a_change(desk, trained):
    page = desk(collection="tunes")
    notice = page.locator(".desk .model .callout")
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
    expect(notice).to_contain_text("Since training: 1 file added, 1 file removed")
    file.write_text(before)
    page.evaluate("dispatchEvent(new Event('focus'))")
    expect(notice).to_have_count(0)

    grouping = desk(collection="tunes", view="groups")
    grouping.get_by_label("Group of leaps/1.krn").fill("leaps: 2.krn")
    grouping.keyboard.press("Tab")
    expect(notice).to_contain_text("groups corrected")
    button(grouping, "Set leaps/1.krn apart").click()
    expect(notice).to_have_count(0)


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
    expect(page.locator(".desk .model")).to_contain_text("There is one of alike, steps")
    expect(page.locator(".warnings")).to_contain_text("may partly be its edition")
    expect(page.locator(".desk .unread li")).to_contain_text("alike/torn.krn: line 1")
    rows(page).first.click()
    button(page, "Delete alike/torn.krn").click()
    expect(page.locator(".desk .unread")).to_have_count(0)
    link(page, "x.krn").click()
    expect(report(page).locator(".headline")).to_contain_text("Unsure")
    expect(report(page).locator(".verdict")).not_to_contain_text("clear")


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
    expect(page.locator(".desk .callout")).to_contain_text("1 file relabelled")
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
