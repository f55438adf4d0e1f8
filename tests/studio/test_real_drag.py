"""A file dragged by the pointer from another program, on a virtual display.

The drags that a test sends into a browser skip the system's search for the frame under the pointer.
"""

import itertools
import os
import shutil
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest
from playwright.sync_api import expect
from studio.drag_source import SIDE
from studio.rig import PATIENCE_SECONDS, eventually, report
from studio.tunes import LEAPS, tune

pytestmark = pytest.mark.skipif(
    not (shutil.which("Xvfb") and shutil.which("xdotool")), reason="needs Xvfb and xdotool"
)


@contextmanager
def running(*command, env=None):
    """Gives the first line that it prints."""
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=env) as process:
        try:
            yield process.stdout.readline().strip()
        finally:
            process.terminate()


def test_a_score_dragged_onto_an_open_report_is_judged(browser, shared_server, tmp_path):
    (shared_server.workspace / "scores/first.krn").write_text(tune(LEAPS, "first"))
    (score := tmp_path / "dragged.krn").write_text(tune(LEAPS, "dragged"))
    with running("Xvfb", "-displayfd", "1", "-screen", "0", "1300x800x24") as display:
        env = os.environ | {"DISPLAY": f":{display}", "GDK_BACKEND": "x11", "NO_AT_BRIDGE": "1"}
        place = ["--ozone-platform=x11", f"--window-position={SIDE},0", "--window-size=1200,800"]
        options = {"executable_path": shutil.which("chromium"), "args": place, "env": env}
        source = Path(__file__).with_name("drag_source.py")
        with (
            browser.browser_type.launch(headless=False, **options) as shown,
            running(sys.executable, source, score, env=env),
        ):
            page = shown.new_page(no_viewport=True)
            page.goto(f"{shared_server.address}#attribute?score=first.krn")
            expect(report(page).locator(".headline")).to_be_visible(timeout=1000 * PATIENCE_SECONDS)

            def pointer(*words):
                subprocess.run(["xdotool", *map(str, words)], env=env, check=True)
                page.wait_for_timeout(50)

            pointer("mousemove", 10, 10, "mousedown", 1)
            for step in (30, 60):
                pointer("mousemove", step, step)
            # Straight into the report, and on until the studio's own page has the drag.
            page.evaluate("addEventListener('dragover', () => (window.hasDrag = true), true)")
            steps = itertools.cycle(range(800, 820))
            eventually(
                lambda: pointer("mousemove", next(steps), 500) or page.evaluate("window.hasDrag")
            )
            pointer("mousemove", next(steps), 500)
            # People hold still before they let go.
            page.wait_for_timeout(1500)
            pointer("mouseup", 1)
            expect(page.locator(".shelf .open")).to_have_text("dragged.krn", timeout=30_000)
    assert (shared_server.workspace / "scores/dragged.krn").read_bytes() == score.read_bytes()
