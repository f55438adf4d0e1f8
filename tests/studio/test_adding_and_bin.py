"""Adding and deleting files, in a real browser."""

import pytest
from playwright.sync_api import expect
from studio.rig import button, drop, focused, link, rows
from studio.tunes import LEAPS, STEPS, tune, write_styles, write_tunes

import stilema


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
    expect(page.locator(".bin strong")).to_have_text(["a.mid", "tunes", "0.krn", "leaps"])
    for name in ("0.krn", "leaps", "a.mid"):
        button(page, f"Restore {name}").dblclick()
        expect(button(page, f"Restore {name}")).to_have_count(0)
    expect(page.get_by_text("The bin is empty")).to_be_visible()
    back = desk.root / "corpora/tunes (2)"
    assert {folder / p.relative_to(back): p.read_bytes() for p in back.rglob("*.krn")} == before
    assert [path.name for path in folder.iterdir()] == ["other"]
    assert [row["path"] for row in stilema.TakeFolder(takes).rows()] == ["calm/a.mid"]


_HOLD_LATER_BATCHES = """() => {
  const send = fetch;
  const held = new Promise((resolve) => (window.release = resolve));
  let count = 0;
  fetch = async (url, options) => {
    if (url.includes("/uploads") && ++count > 1) await held;
    return send(url, options);
  };
}"""


@pytest.fixture
def adding(desk, tmp_path):
    """A page that has sent 40 files of 125 to the style `steps`, and waits to be released."""
    write_tunes(desk.root / "corpora/tunes/steps", STEPS, count=1)
    page = desk(collection="tunes")
    page.evaluate(_HOLD_LATER_BATCHES)
    drop(page, *write_tunes(tmp_path / "more", STEPS, count=125).iterdir(), on=".style-row")
    expect(page.locator(".desk .job")).to_contain_text("40 of 125")
    return page


def test_files_that_are_being_added_follow_a_renaming_and_outlast_a_reload(adding):
    button(adding, "Rename the style steps").click()
    adding.get_by_label("Its new name").fill("walks")
    adding.keyboard.press("Enter")
    expect(rows(adding)).to_have_text(["walks41 files"])
    adding.reload()
    expect(rows(adding)).to_have_text(["walks126 files"])


@pytest.mark.parametrize(
    ("action", "message", "kept"),
    [
        ("Delete the style steps", "85 files were not added: the style steps was deleted", 0),
        ("Delete tunes", "85 files were not added: tunes was deleted", 0),
        ("Cancel", "5 files were not added: you cancelled", 121),
    ],
)
def test_files_that_are_stopped_on_their_way_are_counted(desk, adding, action, message, kept):
    button(adding, action).click()
    if not kept:
        expect(button(adding, "Undo")).to_be_visible()
    adding.evaluate("release()")
    expect(adding.locator(".toast").last).to_contain_text(message)
    assert len(list(desk.root.glob("corpora/*/*/*.krn"))) == kept
    assert adding.evaluate("import('/js/journal.js').then((m) => m.unsent())") == []


def test_a_style_whose_name_is_taken_comes_back_beside_it_and_the_focus_is_kept(desk):
    folder = write_styles(desk.root / "corpora/tunes", count=2)
    page = desk(collection="tunes")
    button(page, "Delete the style leaps").click()
    button(page, "Rename the style steps").click()
    page.get_by_label("Its new name").fill("leaps")
    page.keyboard.press("Enter")
    expect(rows(page)).to_have_text(["leaps2 files"])
    button(page, "Undo").click()
    button(page, "Keep them apart").click()
    expect(rows(page)).to_have_text(["leaps2 files", "leaps (2)2 files"])
    assert (folder / "leaps (2)/0.krn").read_text() == tune(LEAPS, "leaps 0")

    # The page is drawn anew behind the question.
    button(page, "Rename the style leaps (2)").click()
    write_tunes(folder / "walks", STEPS, count=1)
    page.evaluate("dispatchEvent(new Event('focus'))")
    expect(rows(page)).to_have_count(3)
    button(page, "Cancel").click()
    expect(focused(page)).to_have_accessible_name("Rename the style leaps (2)")


def test_a_style_of_takes_that_was_deleted_twice_comes_back_with_each(desk):
    takes, page = stilema.TakeFolder(desk.root / "takes/Flute"), desk()
    for names in ("ab", "c"):
        for name in names:
            takes.add(takes.path / f"{name}.mid", "calm")
        what = {"folder": "takes/Flute", "style": "calm"}
        page.request.post(f"{desk.server.root}api/delete/style", data=what)
    link(page, "Bin").click()
    expect(page.locator(".bin li")).to_contain_text(["Flute · 1 take", "Flute · 2 takes"])
    button(page, "Restore calm").click()
    expect(page.locator(".bin li")).to_have_count(1)
    button(page, "Restore calm").click()
    button(page, "Join them").click()
    expect(page.get_by_text("The bin is empty")).to_be_visible()
    assert [row["path"] for row in takes.rows()] == ["c.mid", "a.mid", "b.mid"]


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
    refusals = page.locator(".desk .unread li:visible")
    expect(refusals).to_have_count(5)
    page.reload()
    expect(refusals).to_contain_text([path.name for path in bad])
    button(page, "Clear").click()
    expect(refusals).to_have_count(0)

    write_styles(desk.root / "corpora/tunes", count=1)
    page = desk(collection="tunes")
    refusals = page.locator(".desk .unread li:visible")
    drop(page, *bad[:2], on=".style-row")
    expect(refusals).to_contain_text(["leaps/a.krn: line 1", "leaps/b.xml"])
    bad[0].write_text(tune(LEAPS, "mended"))
    drop(page, bad[0], on=".style-row")
    expect(refusals).to_have_count(1)
    button(page, "Delete the style leaps").click()
    expect(refusals).to_have_count(0)
