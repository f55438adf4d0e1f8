"""From nothing to a live answer through a real browser's microphone, which a file feeds."""

import re
import shutil

import numpy as np
import pytest
from playwright.sync_api import expect
from sound_samples import phrase, write
from studio import rig
from studio.rig import button, drop, eventually, link

import stilema

pytestmark = pytest.mark.skipif(not shutil.which("chromium"), reason="chromium is not installed")
_SPY = """
const open = navigator.mediaDevices.getUserMedia.bind(navigator.mediaDevices);
navigator.mediaDevices.getUserMedia = async (wishes) => (window.stream = await open(wishes));
window.Audio = class extends Audio { constructor(source) { super(source); window.played = this; } };
"""


def test_sound_is_recorded_untouched_played_back_and_recognized(tmp_path):
    horn = write(tmp_path / "horn.wav", phrase("bright", 9, 30, 48_000), 48_000)
    switches = ["--use-fake-ui-for-media-stream", "--use-fake-device-for-media-stream"]
    switches.append(f"--use-file-for-fake-audio-capture={horn}")
    expect.set_options(timeout=1000 * rig.PATIENCE_SECONDS)
    with rig.chromium(*switches) as browser, rig.Server(tmp_path / "work") as server:
        window, errors = rig.new_window(browser, instrument=False), []
        other, page = window.new_page(), window.new_page()
        other.goto(f"{server.address}#play")
        page.on("pageerror", errors.append)
        page.add_init_script(_SPY)
        page.goto(server.address)
        page.evaluate("localStorage.seconds = 5")
        link(page, "Play live").click()
        page.get_by_label("Input").select_option("microphone")
        expect(page.get_by_role("meter")).to_have_attribute("aria-valuenow", re.compile(r"^-1?\d$"))
        settings = page.evaluate("stream.getTracks()[0].getSettings()")
        assert not any(
            map(settings.get, ("echoCancellation", "noiseSuppression", "autoGainControl"))
        )

        page.get_by_label("A style’s or a value’s name").fill("bright, dark")
        page.keyboard.press("Enter")
        button(page, "Record one take of bright").click()
        expect(other.locator(".prompt header")).to_contain_text("Take 1 of 1")
        expect(other.locator(".prompt")).to_be_hidden()
        assert other.locator(".prompt .unheard").get_attribute("hidden") is not None
        other.close()
        folder = stilema.TakeFolder(server.workspace / "takes/My playing")
        (row,) = eventually(folder.rows)
        (take,) = stilema.read(folder.path / row["path"])
        samples = np.concatenate(list(take.blocks()))
        assert len(samples) / take.rate == pytest.approx(5, abs=0.03)
        assert 0.25 < np.abs(samples).max() < 0.7
        button(page, "Hear take 1 of bright").click()
        eventually(lambda: page.evaluate("window.played?.currentTime > 1"))

        for style in ("bright", "dark"):
            files = [write(tmp_path / f"{style}{n}.flac", phrase(style, n, 8)) for n in range(2)]
            drop(page, *files, on=f".takes[aria-label={style}]")
            expect(page.get_by_text(f"{style}1.flac")).to_be_visible()
        button(page, "Train").click()
        expect(page.locator(".answer h1")).to_have_text("bright")

        for off, on in [("Pause", "Resume"), ("Bin", "Play")]:
            page.get_by_text(off, exact=True).first.click()
            eventually(lambda: page.evaluate("!stream.active"))
            page.wait_for_timeout(1800)  # By then a microphone that is missed "has gone".
            assert "has gone" not in page.locator("#toasts").inner_text()
            page.get_by_text(on, exact=True).first.click()
            eventually(lambda: page.evaluate("stream.active"))

        # Trying another kind of input, and going back.
        for choice, set_name in [("keyboard", "My playing (2)"), ("microphone", "My playing")]:
            page.get_by_label("Input").select_option(choice)
            expect(page.get_by_label("Set of takes")).to_have_value(set_name)
            page.wait_for_function("(is) => stream.active === is", arg=choice == "microphone")
        expect(page.locator(".answer h1")).to_have_text("bright")
        assert not errors
