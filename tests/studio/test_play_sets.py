"""Keeping sets, styles and takes in order, in a real browser."""

import re

from playwright.sync_api import expect
from sound_samples import phrase, write
from studio.play_rig import answer, calm, open_new_set, wild, write_take
from studio.rig import button, drop, eventually, link, play

BESIDE = "#play .toolbar"
# Each answer of the server comes late, as on a busy computer.
_SLOW = """() => {
  const ask = fetch;
  const late = (answer) => new Promise((resolve) => setTimeout(resolve, 120, answer));
  window.fetch = (...request) => ask(...request).then(late);
}"""


def drop_styles(page, folder, count=1):
    for manner in (calm, wild):
        for number in range(count):
            write_take(folder / manner.__name__ / f"{number}.mid", manner(6 + number))
    drop(page, folder / "calm", folder / "wild", on=BESIDE)
    expect(page.locator("li.take")).to_have_count(2 * count)
    expect(page.locator(".uploads .job")).to_have_count(0)


def test_files_beside_the_styles_find_one_and_wrong_ones_get_advice(
    shared_server, window, tmp_path
):
    page = open_new_set(window, shared_server)
    drop_styles(page, tmp_path)
    expect(page.locator(".takes h2")).to_have_text(["calm", "wild"])
    loose = write_take(tmp_path / "loose.mid", calm(2))
    drop(page, loose, on=BESIDE)
    button(page, "Play it in").click()
    expect(page.get_by_label("Input").locator(":checked")).to_have_text("loose.mid")

    (tmp_path / "song.abc").write_text("X:1\nK:C\nCDEF|")
    others = [write(tmp_path / "horn.wav", phrase("bright", 0, 1)), tmp_path / "song.abc"]
    drop(page, loose, tmp_path / "calm/0.mid", *others, on=BESIDE)
    answer(page, "odd")
    expect(page.locator(".uploads li")).to_contain_text(
        ["is already a take of calm", "this set holds performances", "drop a score on Attribute"]
    )
    assert [row["style"] for row in page.takes.rows()] == ["calm", "wild", "odd"]

    (page.takes.path / "added/odd - loose.mid").unlink()
    page.reload()
    expect(page.locator(".take.lost")).to_contain_text("loose.mid was moved or deleted")
    assert not re.search("folder|manifest|added", page.locator("#play").inner_text())


def test_a_rating_that_is_saved_untouched_changes_nothing(shared_server, window, tmp_path):
    page = open_new_set(window, shared_server)
    drop_styles(page, tmp_path)
    button(page, "Rate take 1 of calm").click()
    button(page, "Save").click()
    expect(button(page, "Rate take 1 of calm")).to_have_text("Rated")
    button(page, "Rate the takes blind").click()
    expect(button(page, "Save")).to_be_disabled()
    assert "0.mid" not in page.locator("dialog.question").inner_text()
    page.get_by_role("slider", name="wild").press("End")
    page.keyboard.press("Enter")
    expect(page.get_by_text("Rated", exact=True)).to_have_count(2)
    ratings = [(row["rating_calm"], row["rating_wild"]) for row in page.takes.rows()]
    assert ratings == [("1", "0"), ("0", "1")]


def test_a_trained_set_is_renamed_tuned_by_key_deleted_and_restored(
    shared_server, window, tmp_path
):
    page = open_new_set(window, shared_server)
    drop_styles(page, tmp_path, count=3)
    button(page, "Train").click()
    button(page, "Rename this set").click()
    answer(page, "Oboe")
    sets, slider = page.get_by_label("Set of takes"), page.get_by_label("Threshold, from bold")
    expect(sets).to_have_value("Oboe")
    link(page, "2. Perform").click()
    expect(slider).to_have_value("5")

    page.evaluate(_SLOW)
    for _ in range(5):
        slider.press("ArrowLeft", delay=90)
    state = f"{shared_server.root}api/stage"
    eventually(lambda: page.request.get(state).json()["model"]["threshold"] < 0.5)
    page.wait_for_timeout(500)
    assert slider.input_value() == "0"

    link(page, "1. Teach").click()
    button(page, "Rename the style wild").click()
    answer(page, "fierce")
    expect(page.locator(".takes h2")).to_have_text(["calm", "fierce"])
    button(page, "Delete this set").click()
    expect(sets).not_to_contain_text("Oboe")
    button(page, "Undo").click()
    expect(sets).to_have_value("Oboe")
    expect(page.locator(".meter .style")).to_have_text(["calm", "fierce"])


def test_a_style_deleted_twice_comes_back_whole(shared_server, window, tmp_path):
    page = open_new_set(window, shared_server)
    drop_styles(page, tmp_path, count=2)
    for _ in range(2):
        button(page, "Delete the style calm").click()
        expect(page.locator("li.take")).to_have_count(2)
        link(page, "Bin").click()
        button(page, "Restore calm").click()
        link(page, "Play").click()
        expect(page.locator("li.take")).to_have_count(4)


def test_a_short_take_is_still_left_out_after_its_deletion_is_undone(shared_server, window):
    page = open_new_set(window, shared_server, "calm")
    page.evaluate("localStorage.seconds = 3")
    button(page, "Record one take of calm").click()
    expect(page.get_by_text("Take 1 of 1")).to_be_visible()
    play(page, [(0, [0x90, 60, 90])])
    eventually(lambda: list(page.takes.path.glob("calm/*.mid")))
    page.keyboard.press("Escape")
    expect(page.locator(".toast")).to_contain_text(re.compile(r"the take of \d\d:\d\d:\d\d, but"))
    for what in ("take 1 of calm", "the style calm"):
        button(page, f"Delete {what}").click()
        expect(page.locator("li.take")).to_have_count(0)
        button(page, "Undo").click()
        expect(page.locator("li.take")).to_contain_text("too short to train on")
        assert not page.takes.rows()
