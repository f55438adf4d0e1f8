"""The studio in Chromium, by the wall clock: first use, dropped scores, punctuality."""

import base64
import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.figures import Figure, command_cost
from tests import sound_samples
from tests.studio import rig

STYLES = ("lyrical", "frantic")
CHORALES = 9
DECISIONS = 60
# A frame is on the screen once the task that follows its animation callbacks runs.
_STOPWATCHES = """() => {
  const painted = (note) => requestAnimationFrame(() => setTimeout(note));
  Object.assign(window, { reports: [], decisions: [] });
  let dropped;
  addEventListener("drop", () => (dropped = Date.now()), true);
  document.addEventListener("load", ({ target }) => {
    if (target.matches("iframe")) painted(() => reports.push(Date.now() - dropped));
  }, true);
  const answer = document.querySelector(".answer");
  let last = answer.dataset.at;
  new MutationObserver(() => {
    const { at } = answer.dataset;
    if (at && at !== last) painted(() => decisions.push(Date.now() - 1000 * at));
    last = at;
  }).observe(answer, { attributes: true });
}"""
_MICROPHONE = """([takes, sampleRate]) => {
  const audio = new AudioContext();
  const microphone = audio.createMediaStreamDestination();
  navigator.mediaDevices.getUserMedia = async () => microphone.stream;
  let source;
  window.blow = (text) => {
    const samples = new Float32Array(Uint8Array.from(atob(text), (c) => c.charCodeAt()).buffer);
    const buffer = new AudioBuffer({ length: samples.length, sampleRate });
    buffer.copyToChannel(samples, 0);
    source?.stop();
    source = new AudioBufferSourceNode(audio, { buffer });
    source.connect(microphone);
    source.start();
  };
  const word = document.querySelector(".prompt .word");
  new MutationObserver(() => {
    if (word.firstChild.textContent === "Play") blow(takes[word.lastChild.textContent].shift());
  }).observe(word, { childList: true });
}"""


def run(data: Path) -> list[Figure]:
    with tempfile.TemporaryDirectory() as folder, rig.chromium() as browser:
        page = rig.new_window(browser).new_page()
        page.set_default_timeout(300_000)
        start = time.perf_counter()
        with rig.Server(Path(folder)) as server:
            first_use(page, server)
            seconds = time.perf_counter() - start
            page.evaluate(_STOPWATCHES)
            return [
                Figure("first start to a right live answer, 90 s of it playing", seconds, "s"),
                *punctuality(page, server, data),
                *dropped_chorales(page, data),
                first_use_of_a_microphone(browser),
            ]


def first_use(page, server):
    """Four clicks on the usual settings, and playing as prompted."""
    page.goto(server.address)
    rig.link(page, "Play live").click()
    for style in STYLES:
        rig.button(page, f"+ {style}").click()
    takes = {style: [rig.simulated(style, 15, seed=n) for n in range(3)] for style in STYLES}
    rig.follow_prompts(page, takes)
    rig.button(page, "Start recording").click()
    page.locator(".prompt").wait_for()
    page.locator(".prompt").wait_for(state="hidden")
    rig.play(page, rig.simulated("frantic", 300, seed=100))
    page.locator(".answer h1", has_text="frantic").wait_for()


def first_use_of_a_microphone(browser):
    """The same with sound. A scripted microphone plays whatever is prompted."""

    def sound(style, seed, seconds=15):
        samples = sound_samples.phrase(style, seed, seconds)
        return base64.b64encode(samples.tobytes()).decode()

    styles = list(sound_samples.MANNERS)[:2]
    takes = {style: [sound(style, seed) for seed in range(3)] for style in styles}
    last, start = sound(styles[0], 100, 120), time.perf_counter()
    with tempfile.TemporaryDirectory() as folder, rig.Server(Path(folder)) as server:
        page = rig.new_window(browser, instrument=False).new_page()
        page.set_default_timeout(300_000)
        page.goto(server.address)
        rig.link(page, "Play live").click()
        page.evaluate(_MICROPHONE, [takes, sound_samples.RATE])
        page.get_by_label("Input").select_option("microphone")
        page.get_by_label("A style’s or a value’s name").fill(",".join(styles))
        page.keyboard.press("Enter")
        rig.button(page, "Start recording").click()
        page.locator(".prompt").wait_for()
        page.locator(".prompt").wait_for(state="hidden")
        page.evaluate("(sound) => blow(sound)", last)
        page.locator(".answer h1", has_text=styles[0]).wait_for()
        seconds = time.perf_counter() - start
        page.close()
    return Figure(
        "first start to a right live answer by microphone, 90 s of it playing", seconds, "s"
    )


def punctuality(page, server, data):
    """From a decision's tick to its frame, idle and while the real chorales are trained on."""
    collection = server.workspace / "corpora" / "chorales"
    collection.mkdir()
    header, *rows = (data / "chorales.csv").read_text().splitlines()
    lines = [header, *(f"{data.resolve()}/{row}" for row in rows)]
    (collection / "manifest.csv").write_text("\n".join(lines))

    def lateness(*, training):
        page.evaluate("decisions.length = 0")
        while page.evaluate("decisions.length") < DECISIONS:
            jobs = page.request.get(f"{server.root}api/jobs").json()
            if any(job["error"] for job in jobs.values()):
                raise RuntimeError(jobs)
            if training and "corpora/chorales" not in jobs:
                page.request.post(f"{server.root}api/collections/chorales/train")
            page.wait_for_timeout(500)
        return page.evaluate("decisions")

    idle, busy = lateness(training=False), lateness(training=True)
    page.request.post(f"{server.root}api/jobs/cancel", data={"folder": "corpora/chorales"})
    rig.play(page, [])
    nearly_latest = partial(np.percentile, q=95)
    return [
        Figure(f"decision on screen while training, {name}", of(busy), "ms", "idle", of(idle))
        for name, of in [
            ("median", np.median),
            ("95th percentile", nearly_latest),
            ("latest", np.max),
        ]
    ]


def dropped_chorales(page, data):
    chorales = sorted((data / "chorales" / "bach").iterdir())[::40][:CHORALES]
    rig.link(page, "Attribute").click()
    for count, chorale in enumerate(chorales, start=1):
        rig.drop(page, chorale)
        while page.evaluate("reports.length") < count:
            page.wait_for_timeout(200)
    seconds = np.array(page.evaluate("reports")) / 1000
    with tempfile.TemporaryDirectory() as folder:
        reports = (
            command_cost("explain", "chorales", c, "-o", f"{folder}/r.html") for c in chorales
        )
        command = [cost.wall_seconds for cost in reports]
    return [
        Figure(f"dropped chorale's report, {name}", of(seconds), "s", "the command", of(command))
        for name, of in [("median", np.median), ("slowest", np.max)]
    ]
