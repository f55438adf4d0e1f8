"""A player's way through Play, in a real browser with a scripted instrument."""

from playwright.sync_api import expect
from stage_rig import device, jack_server
from studio.play_rig import calm, open_play, wild
from studio.rig import (
    Server,
    button,
    eventually,
    follow_prompts,
    link,
    play,
    simulated,
)

import stilema

WILD = "<b>wild</b>"


def test_from_naming_styles_to_a_corrected_model_that_outlives_the_server(server, window):
    page = open_play(window, server, "calm", WILD)
    follow_prompts(page, {"calm": [calm(3)] * 2, WILD: [wild(3)] * 2})
    button(page, "Start recording").click()
    expect(page.locator(".prompt")).to_contain_text("Take 4 of 4")
    expect(page.locator(".meter .style")).to_have_text(["calm", WILD])
    play(page, simulated("frantic", 20, seed=1))
    expect(page.locator(".meter .number").last).to_contain_text("%")

    takes = stilema.TakeFolder(server.workspace / "takes/My playing")
    first = link(page, "Download the model").get_attribute("href")
    page.keyboard.press("2")
    expect(page.locator(".toast")).to_contain_text(f"Filed the last 8 seconds under {WILD}")
    expect(link(page, "Download the model")).not_to_have_attribute("href", first)
    assert [row["style"] for row in takes.rows()].count(WILD) == 3
    assert len(list(takes.path.glob("models/*.stilema"))) == 2

    page.get_by_label("Threshold, from bold").fill("2")
    link(page, "1. Teach").click()
    button(page, "Rate take 1 of calm").click()
    page.get_by_role("slider", name="calm").fill("1")
    page.get_by_role("slider", name=WILD).fill("0.25")
    button(page, "Save").click()
    expect(button(page, "Rate take 1 of calm")).to_have_text("Rated")
    assert [row[f"rating_{WILD}"] for row in takes.rows() if row["rating_calm"]] == ["0.25"]
    button(page, "Delete take 2 of calm").click()
    expect(page.locator("li.take")).to_have_count(4)
    page.keyboard.press("Control+z")
    expect(page.locator("li.take")).to_have_count(5)

    assert "Traceback" not in server.kill()
    expect(page.get_by_text("The studio has stopped")).to_be_visible()
    server.start()
    expect(page.get_by_text("The studio has stopped")).to_be_hidden()
    page.reload()
    expect(page.locator("li.take")).to_have_count(5)
    link(page, "2. Perform").click()
    expect(page.locator(".panel strong")).to_have_text("60%")
    play(page, wild(5))
    expect(page.locator(".meter .number").last).to_contain_text("%")
    button(page, "Delete this set").click()
    expect(page.get_by_label("Set of takes")).to_have_value("New set")
    button(page, "Undo").click()
    expect(page.get_by_label("Set of takes")).to_have_value("My playing")


def test_a_take_in_progress_survives_whatever_interrupts_it(server, window):
    folder = server.workspace / "takes/My playing/calm"

    def interrupt(page, interruption, key):
        page.evaluate("localStorage.seconds = 3")
        before = set(folder.glob("*.mid"))
        button(page, "Record one take of calm").click()
        expect(page.get_by_text("Take 1 of 1")).to_be_visible()
        if key:
            page.keyboard.press(key)
        else:
            play(page, [(0, [0x90, 60, 90])])
        (made,) = eventually(lambda: set(folder.glob("*.mid")) - before)
        interruption()
        assert stilema.read(made)[0].pitch.tolist() == [60]

    page = open_play(window, server, "calm")
    interrupt(page, page.close, None)
    page = open_play(window, server)
    expect(page.locator(".prompt")).to_be_hidden()
    interrupt(page, lambda: page.evaluate("instrument.unplug()"), None)
    expect(page.locator(".prompt")).to_be_hidden()
    expect(page.get_by_label("Input")).to_have_value("keyboard")
    interrupt(page, server.kill, "a")
    expect(page.locator(".prompt")).to_be_hidden()
    server.start()


def test_a_system_port_that_is_unplugged_in_mid_take_is_waited_for(browser, window, tmp_path):
    folder = tmp_path / "work/takes/My playing"
    with jack_server(tmp_path), Server(tmp_path / "work") as server:
        with device("horn", sends=True) as horn:
            page = open_play(window, server, "calm")
            page.get_by_label("Input").select_option("port:horn:midi")
            expect(page.get_by_label("Input")).to_have_value("port:horn:midi")
            page.evaluate("localStorage.seconds = 3")
            button(page, "Record one take of calm").click()
            eventually(lambda: horn.send_message([0x90, 60, 90]) or list(folder.glob("*/*.mid")))
        expect(page.locator(".prompt")).to_contain_text("The input has gone")
        expect(page.locator(".dock")).to_contain_text("horn:midi has gone")
        with device("horn", sends=True) as horn:
            takes = stilema.TakeFolder(folder)
            eventually(lambda: horn.send_message([0x90, 72, 90]) or takes.rows())
            expect(page.locator(".prompt")).to_be_hidden()
            page.request.post(f"{server.root}api/stage/source", data={"kind": "page"})
    assert sorted(stilema.read(take)[0].pitch[0] for take in folder.glob("*/*.mid")) == [60, 72]
