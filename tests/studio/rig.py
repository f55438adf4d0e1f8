"""A studio in a process of its own, and a browser with a MIDI instrument that scripts play."""

import json
import re
import shutil
import subprocess
import sys
import time
from contextlib import contextmanager

from playwright.sync_api import expect, sync_playwright

from stilema.playing.simulation import improvise

PATIENCE_SECONDS = 90
INSTRUMENT = "Scripted wind controller"
# The instrument plays the messages that it is given, or those of whichever style is prompted.
_WEB_MIDI = """
const input = { name: "%s", state: "connected" };
const access = { inputs: new Map([["1", input]]) };
navigator.requestMIDIAccess = async () => access;
let timers = [];
const held = new Set();
window.instrument = {
  send(message) {
    if (message[0] === 0x90) held.add(message[1]);
    if (message[0] === 0x80) held.delete(message[1]);
    input.onmidimessage({ data: Uint8Array.from(message), timeStamp: performance.now() });
  },
  play(messages) {
    timers.forEach(clearTimeout);
    for (const key of [...held]) this.send([0x80, key, 0]);
    timers = messages.map(([at, message]) => setTimeout(() => this.send(message), 1000 * at));
  },
  followPrompts(takesByStyle) {
    const word = document.querySelector(".prompt .word");
    new MutationObserver(() => {
      if (word.firstChild.textContent !== "Play") return;
      this.play(takesByStyle[word.lastChild.textContent].shift());
    }).observe(word, { childList: true });
  },
  unplug() {
    timers.forEach(clearTimeout);
    input.state = "disconnected";
    access.onstatechange();
  },
};
""".replace("%s", INSTRUMENT)


class Server:
    """`address` holds the token, and `root` does not."""

    def __init__(self, workspace):
        self.workspace = workspace
        self.port = 0
        self.start()

    def start(self):
        command = [sys.executable, "-m", "stilema", "studio", "--no-browser"]
        command += ["--workspace", str(self.workspace), "--port", str(self.port)]
        self.process = subprocess.Popen(command, stderr=subprocess.PIPE, text=True)
        greeting = self.process.stderr.readline()
        found = re.search(r"(http://127\.0\.0\.1:(\d+)/)\?token=\w+", greeting)
        assert found, greeting + self.process.stderr.read()
        self.address, self.root, self.port = found[0], found[1], int(found[2])

    def kill(self):
        """Gives all that it printed. That ends only when its workers have gone too."""
        self.process.kill()
        return self.process.communicate(timeout=30)[1]

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.terminate()
        sys.stderr.write(self.process.communicate(timeout=30)[1])


@contextmanager
def chromium(*arguments):
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=arguments)


def new_window(browser, *, instrument=True, **options):
    window = browser.new_context(viewport={"width": 1280, "height": 720}, **options)
    window.add_init_script(_WEB_MIDI if instrument else "navigator.requestMIDIAccess = undefined")
    return window


def drop(page, *paths, on=".desk"):
    """Drag files or folders from the disk and let go, as the operating system would."""
    box = eventually(page.locator(on).first.bounding_box)
    place = {"x": box["x"] + box["width"] / 2, "y": box["y"] + box["height"] / 2}
    data = {"items": [], "files": list(map(str, paths)), "dragOperationsMask": 1}
    session = page.context.new_cdp_session(page)

    def drag(kind):
        session.send("Input.dispatchDragEvent", {"type": kind, "data": data, **place})

    # The system looks for the frame under the pointer at each move, and this only on entering.
    for _ in range(3):
        drag("dragEnter")
        drag("dragOver")
        page.wait_for_timeout(40)
    drag("drop")


def packed(*paths, **facts):
    """Files as the page sends them to ``/api/uploads``."""
    files = [{"name": path.name, "size": path.stat().st_size} | facts for path in paths]
    return b"".join([json.dumps(files).encode(), b"\n", *(path.read_bytes() for path in paths)])


def focused(page):
    return page.locator(":focus")


def download(page, control):
    with page.expect_download() as saving:
        control.click()
    return saving.value.path()


def eventually(look):
    """What `look` gives, as soon as that is anything."""
    end = time.monotonic() + PATIENCE_SECONDS
    while not (seen := look()):
        if time.monotonic() > end:
            raise TimeoutError("it never happened")
        time.sleep(0.02)
    return seen


def button(page, name):
    return page.get_by_role("button", name=name).first


def link(page, name):
    return page.get_by_role("link", name=name).first


def report(page):
    return page.frame_locator("iframe")


def rows(page):
    return page.locator(".style-row summary")


def train(page, label="Train"):
    button(page, label).click()
    expect(page.locator(".desk .job")).to_be_visible()
    expect(page.locator(".desk .job")).to_have_count(0)


def simulated(manner, seconds, *, seed):
    return [(at, list(message)) for at, message in improvise(manner, seconds, seed=seed)]


def play(page, messages):
    page.evaluate("(messages) => instrument.play(messages)", messages)


def follow_prompts(page, takes_by_style):
    page.evaluate("(takes) => instrument.followPrompts(takes)", takes_by_style)
