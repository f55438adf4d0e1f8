"""Takes as they are shown and heard, and the improviser, in a real browser."""

import re

from playwright.sync_api import expect
from studio.play_rig import calm, open_new_set, open_play, wild, write_take
from studio.rig import (
    INSTRUMENT,
    button,
    drop,
    eventually,
    play,
)

import stilema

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
