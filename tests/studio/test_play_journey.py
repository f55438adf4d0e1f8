"""A player's way through Play, in a real browser with a scripted instrument."""

import re

from playwright.sync_api import expect
from stage_rig import device, jack_server
from studio.play_rig import calm, open_new_set, open_play, wild, write_take
from studio.rig import (
    INSTRUMENT,
    Server,
    button,
    drop,
    eventually,
    follow_prompts,
    link,
    play,
    simulated,
)

import stilema

WILD = "<b>wild</b>"
# Gives the strongest frequency of what goes to the loudspeaker, if anything does.
_LOUDSPEAKER = """
let analyser;
const connect = AudioNode.prototype.connect;
AudioNode.prototype.connect = function (to) {
  if (to instanceof AudioDestinationNode) {
    connect.call(this, (analyser ??= new AnalyserNode(to.context, { fftSize: 8192 })));
  }
  return connect.call(this, to);
};
window.loudest = () => {
  const levels = new Float32Array(4096);
  analyser?.getFloatFrequencyData(levels);
  const most = Math.max(...levels);
  if (!analyser || most < -50) return null;
  return (levels.indexOf(most) * analyser.context.sampleRate) / 8192;
};
"""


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


def test_a_take_that_is_stopped_early_is_shown_and_holds_the_notes_of_both_tabs(
    shared_server, window
):
    page, other = open_new_set(window, shared_server, "calm"), open_play(window, shared_server)
    page.evaluate("localStorage.seconds = 6")
    button(page, "Record one take of calm").click()
    for tab, key in ((page, 60), (other, 62)):
        expect(tab.get_by_text("Take 1 of 1")).to_be_visible()
        play(tab, [(0, [0x90, key, 90]), (0.1, [0x80, key, 0])])
    (take,) = eventually(lambda: list(page.takes.path.glob("calm/*.mid")))
    eventually(lambda: sorted(stilema.read(take)[0].pitch) == [60, 62])
    page.keyboard.press("Escape")
    expect(page.locator("li.take")).to_contain_text("Kept, but too short to train on")
    button(page, "Train on take 1 of calm all the same").click()
    expect(other.locator(".takes header")).to_contain_text("1 take")


def test_a_take_is_drawn_when_it_comes_into_view(shared_server, window, tmp_path):
    page = open_new_set(window, shared_server, "calm")
    for number in range(90):
        write_take(tmp_path / "calm" / f"{number}.mid", calm(3), 3 + number)
    drop(page, tmp_path / "calm", on=".takes")
    pictures, drawn = page.locator(".take .sketch"), page.locator(".take .sketch path[d^=M]")
    expect(pictures).to_have_count(90)
    expect(drawn.first).to_be_attached()
    assert drawn.count() < 90
    pictures.last.scroll_into_view_if_needed()
    expect(pictures.last.locator("path[d^=M]")).to_be_attached()


def test_files_are_named_heard_and_restored_in_place(shared_server, window, tmp_path):
    window.add_init_script(_LOUDSPEAKER)
    page = open_new_set(window, shared_server, "calm", "wild", "odd")
    for style, notes in (("calm", calm(3)), ("wild", wild(3))):
        write_take(tmp_path / style / "Monday.mid", notes, 3)
    (tmp_path / "calm" / "torn.mid").write_text("torn")
    drop(page, tmp_path / "calm", tmp_path / "wild", on=".takes")
    button(page, "2 styles of their own").click()
    expect(page.locator(".take .title")).to_have_text(["Monday.mid"] * 2)
    expect(page.locator(".uploads")).to_contain_text("torn.mid")

    assert page.evaluate("loudest()") is None
    button(page, "Hear take 1 of calm").click()
    assert 120 < eventually(lambda: page.evaluate("loudest()")) < 175  # Hertz, of keys 48 to 52

    button(page, "Delete the style calm").dblclick()
    expect(page.locator(".takes h2")).to_have_text(["wild", "odd"])
    page.request.post(f"{shared_server.root}api/stage/set", data={"name": "other"})
    expect(page.locator(".takes")).to_have_count(0)
    button(page, "Undo").click()
    page.get_by_label("Set of takes").select_option(page.takes.path.name)
    expect(page.locator(".takes h2")).to_have_text(["calm", "wild", "odd"])
    expect(page.locator("li.take")).to_have_count(2)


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


def test_the_improviser_is_recognized_in_a_set_of_its_own(shared_server, window):
    page = open_new_set(window, shared_server)
    button(page, "Watch the improviser").click()
    expect(page.locator(".dock")).to_contain_text("The improviser is playing")
    expect(page.locator(".answer h1")).to_be_visible()
    first_style = page.locator(".cues tbody tr").first
    expect(first_style).to_contain_text(re.compile(r"\d%\d\.\d s"))
    usual = first_style.text_content()
    page.get_by_label("Threshold, from bold").fill("8")
    expect(first_style).not_to_have_text(usual)
    button(page, "Back to 90%").click()
    expect(first_style).to_have_text(usual)
    expect(page.locator(".answer h1")).to_be_visible()
    button(page, "Teach it my own playing").click()
    expect(page.get_by_text("Name two or more ways you play")).to_be_visible()
    expect(page.get_by_label("Input").locator(":checked")).to_have_text(INSTRUMENT)
