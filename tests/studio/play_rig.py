"""A tab on Play, and things to play in it."""

import secrets
import threading
import time
from contextlib import contextmanager

import numpy as np
from playwright.sync_api import expect
from stage_rig import free_port, sender
from studio.rig import INSTRUMENT, button

import stilema
from stilema.formats.midi.messages import midi_file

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


def write_take(path, messages, seconds=0):
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(midi_file(sorted((at, bytes(m)) for at, m in messages), seconds))
    return path


def open_play(window, server, *styles):
    """Its sensor's port is a free one."""
    page = window.new_page()
    page.sensor_port = free_port()
    settings = {"rounds": 2, "seconds": TAKE_SECONDS, "holding": TAKE_SECONDS}
    settings["sensor"] = page.sensor_port
    page.goto(f"{server.address}#play?view=teach")
    page.evaluate("(settings) => Object.assign(localStorage, settings)", settings)
    expect(page.get_by_label("Input").locator(":checked")).to_have_text(INSTRUMENT)
    for style in styles:
        name(page, style)
        expect(page.get_by_role("heading", name=style)).to_be_visible()
    return page


def open_new_set(window, server, *styles):
    """In a studio that tests share. The page knows its `takes`."""
    set_name = secrets.token_hex(3)
    window.request.get(server.address)
    window.request.post(f"{server.root}api/stage/set", data={"name": set_name})
    window.request.post(f"{server.root}api/stage/source", data={"kind": "page"})
    page = open_play(window, server, *styles)
    page.takes = stilema.TakeFolder(server.workspace / "takes" / set_name)
    return page


def name(page, names, thing="style"):
    page.get_by_label("A style’s or a value’s name").fill(names)
    button(page, f"Add {thing}").press("Enter")


def answer(page, text):
    page.locator("dialog.question input").fill(text)
    page.keyboard.press("Enter")


@contextmanager
def sensor(port, posture):
    """Sends the list that it gives, with a tremor, for as long as that is not empty."""
    client, random, done = sender(port), np.random.default_rng(0), threading.Event()

    def send():
        while not done.is_set():
            if numbers := list(posture):
                client.send_message("/wek/inputs", random.normal(numbers, 0.01).tolist())
            time.sleep(0.02)

    thread = threading.Thread(target=send)
    thread.start()
    try:
        yield posture
    finally:
        done.set()
        thread.join()
