"""One short journey in the system's Firefox, which Mozilla's Marionette drives as it is."""

import shutil
import socket

import pytest
from marionette_driver import Wait
from marionette_driver.errors import StaleElementException
from marionette_driver.marionette import Marionette
from studio import rig
from studio.tunes import LEAPS, tune, write_styles

FIREFOX = shutil.which("firefox-esr") or shutil.which("firefox")
pytestmark = pytest.mark.skipif(not FIREFOX, reason="Firefox is not installed")


@pytest.fixture
def firefox(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    # Offline, it calls nobody; the loopback address still answers.
    options = {"headless": True, "gecko_log": str(tmp_path / "log"), "app_args": ["--offline"]}
    firefox = Marionette(port=port, bin=FIREFOX, workspace=str(tmp_path), **options)
    try:
        firefox.start_session()
        firefox.timeout.implicit = rig.PATIENCE_SECONDS
        yield firefox
    finally:
        firefox.cleanup()
        firefox.instance.profile.cleanup()


def test_chosen_scores_are_learned_and_a_score_is_judged(firefox, tmp_path):
    def find(tag, text):
        path = f"//{tag}[contains(., '{text}')][not(@disabled or ancestor::*[@hidden])]"
        return firefox.find_element("xpath", path)

    def steadily(action):
        """The page may be drawn anew between finding an element and using it."""
        wait = Wait(firefox, rig.PATIENCE_SECONDS, ignored_exceptions=StaleElementException)
        return wait.until(lambda _: [action()])[0]

    def click(tag, text):
        steadily(lambda: find(tag, text).click())

    def verdict():
        firefox.switch_to_frame()
        firefox.switch_to_frame(firefox.find_element("tag name", "iframe"))
        assert firefox.find_element("css selector", "svg .note").is_displayed()
        return firefox.find_element("class name", "headline").text

    def choose(label, *paths):
        # No file dialog can be driven, so its input is put into the page to be typed into.
        script = "HTMLInputElement.prototype.click = function () { document.body.append(this); }"
        firefox.execute_script(script, sandbox=None)
        click("button", label)
        picker = firefox.find_element("css selector", "body > input:last-of-type")
        picker.send_keys("\n".join(map(str, paths)))

    def answer(text, label):
        firefox.find_element("css selector", "dialog input").send_keys(text)
        click("dialog//button", label)

    (score := tmp_path / "x.krn").write_text(tune(LEAPS, "x"))
    with rig.Server(tmp_path / "work") as server:
        firefox.navigate(server.address)
        click("a", "Attribute a score")
        steadily(lambda: firefox.find_element("xpath", "//*[@aria-label='New collection']").click())
        answer("tunes", "Create")
        for folder in write_styles(tmp_path / "tunes").iterdir():
            choose("Choose scores", *folder.iterdir())
            answer(folder.name, "Add")
            find("summary", f"{folder.name}5 files")
        click("button", "Train")
        find("strong", "100%")
        choose("Judge a score", score)
        assert "leaps" in steadily(verdict).lower()
        firefox.switch_to_frame()
        click("a", "Play")
        assert steadily(lambda: find("select", "keyboard").is_displayed())
        assert not firefox.find_element("id", "offline").is_displayed()
