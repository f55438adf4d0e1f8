"""A player's way through Play, in a real browser with a scripted instrument."""

import re

from playwright.sync_api import expect
from studio.rig import INSTRUMENT, button, eventually, follow_prompts, link, play, simulated

import stilema

WILD = "<b>wild</b>"
TAKE_SECONDS = 1.5


def run(keys, *, step_seconds, velocity, seconds):
    notes = enumerate(keys[n % len(keys)] for n in range(round(seconds / step_seconds)))
    return [
        timed
        for n, key in notes
        for timed in [
            (n * step_seconds, [0x90, key, velocity]),
            ((n + 0.8) * step_seconds, [0x80, key, 0]),
        ]
    ]


def calm(seconds):
    return run([48, 50, 52], step_seconds=0.4, velocity=40, seconds=seconds)


def wild(seconds):
    return run([80, 91, 85, 94], step_seconds=0.08, velocity=120, seconds=seconds)


def open_play(window, server, *styles):
    page = window.new_page()
    page.goto(server.address)
    page.evaluate(f"localStorage.rounds = 2; localStorage.seconds = {TAKE_SECONDS}")
    page.goto(f"{server.address}#play?view=teach")
    expect(page.get_by_label("Input").locator(":checked")).to_have_text(INSTRUMENT)
    for style in styles:
        page.get_by_label("A style’s name").fill(style)
        page.keyboard.press("Enter")
        expect(page.get_by_role("heading", name=style)).to_be_visible()
    return page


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
    expect(page.locator(".answer h1")).to_have_text(WILD)

    page.get_by_label("Confidence threshold").fill("0.55")
    link(page, "1. Teach").click()
    button(page, "Rate take 1 of calm").click()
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
    expect(page.get_by_label("Confidence threshold")).to_have_value("0.55")
    play(page, wild(5))
    expect(page.locator(".meter .number").last).to_contain_text("%")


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


def test_the_improviser_is_recognized_in_a_set_of_its_own(server, window):
    page = open_play(window, server)
    button(page, "Watch the improviser").click()
    expect(page.locator(".dock")).to_contain_text("The improviser is playing")
    expect(page.locator(".answer h1")).to_be_visible()
    expect(page.locator(".panel")).to_contain_text(re.compile(r"it answers \S+% of the time"))
    button(page, "Teach it my own playing").click()
    expect(page.get_by_text("Name two or more ways you play")).to_be_visible()
    expect(page.get_by_label("Input").locator(":checked")).to_have_text(INSTRUMENT)
