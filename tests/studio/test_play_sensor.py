"""A sensor's styles, and values as knobs, from nothing to a patch, in a real browser."""

import re

import numpy as np
import pytest
from playwright.sync_api import expect
from stage_rig import Patch, write_stream
from studio.play_rig import answer, name, open_new_set, sensor, write_take
from studio.rig import button, drop, eventually, link, play, simulated

LOW, HIGH = [0.0, 500.0, -1.0], [1.0, 520.0, -1.0]


def record(page, label):
    count = len(page.takes.rows())
    button(page, label).click()
    expect(page.locator("li.take")).to_have_count(count + 1)
    expect(page.locator(".prompt")).to_be_hidden()


def turns_to(page, value, target, within):
    knob = page.locator(".live").get_by_role("meter", name=value)
    eventually(lambda: abs(float(knob.get_attribute("aria-valuenow") or "nan") - target) < within)


def test_a_sensors_postures_are_recorded_dropped_drawn_and_followed(
    shared_server, window, tmp_path
):
    page = open_new_set(window, shared_server, "low", "high")
    dock = page.locator(".dock")
    page.get_by_label("Input").select_option("sensor")
    expect(dock).to_contain_text("Waiting for numbers on /wek/inputs")
    with sensor(page.sensor_port, list(LOW)) as posture:
        expect(dock).to_contain_text("3 channels arriving")
        expect(dock.locator(".channels span")).to_have_count(3)
        record(page, "Record one take of low")
        tremor, times = np.random.default_rng(1).normal(0, 0.01, (150, 3)), np.arange(150) / 50
        good = write_stream(tmp_path / "up.csv", times.tolist(), (HIGH + tremor).tolist())
        narrow = write_stream(tmp_path / "narrow.csv", times.tolist(), tremor[:, :2].tolist())
        drop(page, good, narrow, on=".takes[aria-label=high]")
        expect(page.locator(".uploads")).to_contain_text("2 channels, and this set's takes have 3")
        expect(page.locator(".sketch path[d^=M]")).to_have_count(2)

        button(page, "Train").click()
        expect(page.locator(".answer h1")).to_have_text("low")
        posture[:] = HIGH
        expect(page.locator(".answer h1")).to_have_text("high")
        posture[:] = HIGH[:2]
        expect(dock).to_contain_text("another number of channels")
        expect(page.locator("#toasts")).to_contain_text(re.compile("3 channels;.*another set"))
        expect(page.locator("#toasts")).to_contain_text("the stream has a gap")


def test_sliders_that_are_held_become_knobs_that_reach_a_patch(shared_server, window):
    page = open_new_set(window, shared_server)
    page.get_by_label("Input").select_option("sensor")
    name(page, "hz, mix, slip", "value")
    button(page, "Delete the value slip").click()
    expect(page.locator(".value")).to_have_count(2)
    with sensor(page.sensor_port, list(LOW)) as posture, Patch() as patch:
        page.get_by_label("hz, as a number").fill("220")
        record(page, "Record at these values")
        posture[:] = HIGH
        page.get_by_label("hz, as a number").fill("880")
        page.get_by_role("slider", name="mix").press("End")
        record(page, "Record at these values")
        expect(page.locator(".take .setting")).to_have_text(["hz 220, mix 0", "hz 880, mix 1"])
        button(page, "Rename the value hz").click()
        answer(page, "pitch")
        link(page, "2. Perform").click()
        turns_to(page, "pitch", 880, within=30)
        posture[:] = np.mean([LOW, HIGH], axis=0)
        turns_to(page, "mix", 0.5, within=0.1)
        page.get_by_label("OSC port").fill(str(patch.port))
        page.get_by_label("Send OSC").check()
        pitch, mix = eventually(lambda: patch.received("/wek/outputs"))[-1]
        assert (pitch - 220) / 660 == pytest.approx(mix, abs=0.02) and 0.3 < mix < 0.7
        page.get_by_label("Send OSC").uncheck()


def test_takes_of_styles_are_given_values_too(shared_server, window, tmp_path):
    page = open_new_set(window, shared_server)
    for style, manner in (("calm", "lyrical"), ("wild", "frantic")):
        write_take(tmp_path / style / "a.mid", simulated(manner, 15, seed=0))
    drop(page, tmp_path / "calm", tmp_path / "wild", on="#play .toolbar")
    name(page, "heat", "value")
    for style, heat in (("calm", "2"), ("wild", "9")):
        button(page, f"Set the values of take 1 of {style}").click()
        page.locator("dialog").get_by_label("heat, as a number").fill(heat)
        page.keyboard.press("Enter")
        expect(page.get_by_text(f"heat {heat}")).to_be_visible()
    button(page, "Train").click()
    expect(page.locator(".live .knob")).to_be_visible()
    play(page, simulated("frantic", 15, seed=0))
    turns_to(page, "heat", 9, within=1)
    expect(page.locator(".meter .number").last).to_have_text(re.compile(r"[5-9]\d%"))
