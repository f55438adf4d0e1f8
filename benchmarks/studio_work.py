"""The wall time of the studio's work on the inputs of `commands`, with its page open in Chromium.

Each time runs from the click or the request to the last of its results.
"""

import tempfile
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from urllib.parse import quote

from benchmarks.figures import Figure
from benchmarks.sizes import CREDO, copied, files_by_style, sized_inputs
from tests.studio import rig

TAKE_SETS = ("one drummer", "the moods", "one singer", "one violinist", "the violinists")


def run(data: Path) -> Iterator[Figure]:
    with tempfile.TemporaryDirectory() as name, rig.chromium() as browser:
        folder, inputs = Path(name), sized_inputs(data, Path(name))
        page = rig.new_window(browser).new_page()
        page.set_default_timeout(120_000)
        with rig.Server(folder / "workspace") as server:
            page.goto(server.address)
            ask = partial(answer, page, server)
            for size in ("a chorale", "a Credo"):
                yield from judging(ask, size, inputs[size])
            for size in ("40 chorales", "the chorales"):
                yield from studying(page, ask, size, as_folder(inputs[size], folder))
            rig.link(page, "Play").click()
            for size in TAKE_SETS:
                yield from teaching(ask, size, as_folder(inputs[size], folder))


def as_folder(corpus: Path, within: Path) -> Path:
    return corpus if corpus.is_dir() else copied(files_by_style(corpus), within / corpus.stem)


def answer(page, server, method, path, **options):
    response = page.request.fetch(f"{server.root}api/{path}", method=method, **options)
    if not response.ok:
        raise RuntimeError(response.text())
    return response.json()


def timed(name, work, jobs=list):
    """`jobs` gives those that are still running, or have failed."""
    start = time.perf_counter()
    work()
    while running := list(jobs()):
        if any(job["error"] for job in running):
            raise RuntimeError(running)
        time.sleep(0.1)
    return Figure(f"{name}: studio", time.perf_counter() - start, "s")


def judging(ask, size, path):
    ask("POST", "uploads", params={"folder": "scores", "since": time.time()}, data=rig.packed(path))
    question = {"scores": [f"scores/{path.name}"], "model": "chorales"}
    for verb in ("explain", "harmonize"):
        yield timed(f"{verb}, {size}", partial(ask, "POST", f"scores/{verb}", data=question))


def studying(page, ask, size, folder):
    def add():
        rig.button(page, "Create").click()
        page.get_by_text("Adding files").wait_for()
        page.get_by_text("Adding files").wait_for(state="hidden")

    page.evaluate("location.hash = 'attribute'")
    page.wait_for_timeout(1000)  # a simulated drop is lost if the page redraws under it
    rig.drop(page, folder)
    rig.button(page, f"{len(list(folder.iterdir()))} styles").click()
    yield (added := timed(f"add, {size}", add))
    yield Figure(
        f"add a file, {size}: studio", 1000 * added.ours / len(list(folder.glob("*/*"))), "ms"
    )
    yield timed(f"list, {size}", partial(ask, "GET", "library"))
    route = f"collections/{quote(folder.name)}"
    yield timed(f"groups, {size}", partial(ask, "GET", f"{route}/groups"))
    yield timed(f"habits, {size}", partial(ask, "POST", f"{route}/habits"))
    sought = {
        "search": {"typed": "G2ABc2d2B2A2G4"},
        "borrowings": {"score": f"scores/{Path(CREDO).name}"},
    }
    for verb, query in sought.items():
        query |= {"folder": f"corpora/{folder.name}"}
        yield timed(f"{verb}, {size}", partial(ask, "POST", f"material/{verb}", data=query))
    for verb in ("train", "audit", "explore", "compare"):
        work = partial(ask, "POST", f"{route}/{verb}")
        yield timed(f"{verb}, {size}", work, lambda: ask("GET", "jobs").values())


def teaching(ask, size, folder):
    def add():
        place = {"folder": f"takes/{size}", "since": time.time()}
        for style in sorted(filter(Path.is_dir, folder.iterdir())):
            files = rig.packed(*sorted(style.iterdir()), style=style.name)
            ask("POST", "uploads", params=place, data=files)

    ask("POST", "stage/set", data={"name": size})
    yield timed(f"add, {size}", add)
    yield timed(f"list, {size}", partial(ask, "GET", "stage"))
    work = partial(ask, "POST", "stage/train", data={})
    yield timed(f"train, {size}", work, lambda: ask("GET", "jobs").values())
