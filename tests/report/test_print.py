"""A page names what it shows, reads without colour, and plays the notes that it prints."""

import csv
import io
import re
from dataclasses import replace
from functools import cache
from itertools import combinations

import numpy as np
import pytest
from made_up_chorales import chorale, chorale_text, model

import stilema
from stilema.formats.kern.reader import read_kern
from stilema.report.colours import PALETTE, style_colours
from stilema.report.player import BEAT_SECONDS
from stilema.results import probability_range

RATE = 8000
# The page's player on a context that renders, under a clock that jumps as it is read.
OFFLINE = f"""
window.AudioContext = class extends OfflineAudioContext {{
  constructor() {{ super(1, 30 * {RATE}, {RATE}); this.now = -0.9; }}
  get currentTime() {{ return (this.now += 0.9); }}
  async close() {{ window.rendered = [...(await this.startRendering()).getChannelData(0)]; }}
}};
undefined
"""
# Protanopia and deuteranopia in linear RGB (Machado, Oliveira and Fernandes, 2009).
DICHROMATS = (
    [[0.152, 1.053, -0.205], [0.115, 0.786, 0.099], [-0.004, -0.048, 1.052]],
    [[0.367, 0.861, -0.228], [0.280, 0.673, 0.047], [-0.012, 0.043, 0.969]],
)


@cache
def cantata():
    """Two movements, with a syllable on each note of the top voice."""
    first, second = (chorale_text(s, seed=40, phrases=11).split("\n") for s in ("plain", "walking"))
    [score] = read_kern("\n".join([*first[:-3], *second[2:]]).encode())
    sung = score.onset_quarters[score.voice == 0].tolist()
    return replace(score, title="Cantata", lyrics={(at, 0): f"la{at:g}" for at in sung})


@cache
def explained(bars=None):
    found = stilema.explain(model(), cantata(), bars=bars)
    return found, found.html()


def test_a_span_is_engraved_alone_and_named_everywhere(opened, saved):
    page = opened(explained("2:5-12")[1])
    words = "movement 2, bars 5–12"
    assert page.title() == page.inner_text("h1") == f"Cantata, {words}"
    assert words in page.locator(".verdict").text_content()
    assert page.locator(".music .mNum").all_text_contents() == [str(n) for n in range(5, 13)]
    for label in ("Save Verdict", "Save Evidence", "Save The score", "Save Example"):
        name, text = saved(page.get_by_label(label).first)
        assert "bars-5-12" in name
        assert words in text
    with pytest.raises(stilema.InputError, match="come in movements 1, 2"):
        explained("5-12")


def test_every_place_names_its_movement_and_a_rule_lists_them_all(opened, saved):
    found, html = explained()
    page = opened(html)
    page.emulate_media(media="print")
    for places in (".passage h3", ".example figcaption", ".places", ".music h3"):
        texts = page.locator(places).all_inner_texts()
        assert texts
        assert all(re.search(r"[Mm]ovement [12]", text) for text in texts)
    assert {section["end_movement"] for section in found.to_json()["sections"]} == {1, 2}
    counts = [len(rule["places"]) for rule in found.rules]
    assert max(counts) > 12
    assert [
        card.locator(".places a:visible").count() for card in page.locator(".rule").all()
    ] == counts
    page.emulate_media(media="screen")
    rules = csv.DictReader(io.StringIO(saved(page.get_by_label("Save Rules as CSV"))[1]))
    assert [len(re.findall(r"\d \(", row["places"])) for row in rules] == counts


def test_music_has_its_lyrics_and_needs_no_colour(opened):
    found, html = explained()
    page = opened(html)
    assert page.locator(".music .syl").count() == len(cantata().lyrics)
    for example in page.locator(".example").all():
        assert example.locator(".syl").count()
        assert (
            example.locator(".halo:visible").count() == example.locator(".note[color]").count() > 0
        )
    labels = " ".join(page.locator(".passage-number").all_text_contents())
    assert f"1. {found.findings.label(found.findings.passages[0])}" in labels
    strip = page.locator("svg.chart svg text").all_text_contents()
    assert strip == [found.findings.label(section) for section in found.findings.sections]


def test_marking_changes_nothing_of_a_note_but_its_halo(opened):
    page = opened(explained()[1])
    looks = """() => [...document.querySelectorAll('g.note, g.note :not(.halo)')].map((part) =>
        ['stroke', 'stroke-width', 'filter'].map((name) => getComputedStyle(part)[name]).join())"""
    before = page.evaluate(looks)
    page.click("#rule-1 h3")
    assert page.locator(".marked > .halo:visible").count() == page.locator(".marked").count() > 0
    assert page.evaluate(looks) == before


def test_a_work_together_has_a_page_and_a_table_that_name_every_part(opened, saved, tmp_path):
    paths = [tmp_path / f"{name}.krn" for name in ("kyrie", "gloria")]
    for seed, path in enumerate(paths):
        path.write_text(chorale_text("plain", seed=50 + seed))
    found = stilema.classify(model(), *paths, together=True)
    page = opened(found)
    assert page.inner_text(".headline") == found[0].headline
    assert all(
        path.name in page.inner_text(part) for path in paths for part in (".each", "#provenance")
    )
    rows = list(csv.DictReader(io.StringIO(saved(page.get_by_label("Save Verdict"))[1])))
    assert [row["file"].count(".krn") for row in rows] == [2, 1, 1]
    assert str(tmp_path) not in rows[0]["file"]


def test_playing_sounds_each_written_pitch_at_its_time(opened):
    score = chorale("plain", seed=60, phrases=1).transposed(3)
    page = opened(stilema.explain(model(), score))
    page.evaluate(OFFLINE)
    page.click("#play-all")
    samples = np.array(page.wait_for_function("window.rendered").json_value())
    keys = np.arange(36, 90)
    for beat in range(int(score.end_quarters) + 1):
        start = round((0.1 + (beat + 0.15) * BEAT_SECONDS) * RATE)
        moment = samples[start : start + RATE // 2] * np.hanning(RATE // 2)
        waves = np.exp(
            np.outer(880j * np.pi * 2 ** ((keys - 69) / 12), np.arange(RATE // 2) / RATE)
        )
        amplitudes = np.abs(waves @ moment) / (RATE / 8)
        sounding = (score.onset_quarters <= beat) & (beat < score.release_quarters)
        # A tone's overtones are a ninth as strong, or less.
        assert set(keys[amplitudes > 0.045]) == set(score.pitch[sounding])


def test_any_seven_styles_get_colours_that_the_colour_blind_tell_apart():
    assert set(style_colours([f"composer {n}" for n in range(7)])) == set(PALETTE)
    linear = (np.array([list(bytes.fromhex(colour[1:])) for colour in PALETTE]) / 255) ** 2.2
    for eye in DICHROMATS:
        seen = (linear @ np.transpose(eye)).clip(0) ** (1 / 2.2)
        assert min(np.linalg.norm(a - b) for a, b in combinations(seen, 2)) > 0.15


def test_a_range_whose_ends_read_alike_is_left_out():
    assert probability_range((0.9995, 0.9999)) == probability_range(None) == ""
    assert probability_range((0.5, 0.9999)) == "50.0% to >99.9%"
