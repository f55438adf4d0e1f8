"""What altered copies and "anything else" teach the default method."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from playing_samples import performance, trained

import stilema
from stilema.music.performance import Curve
from stilema.playing.alterations import changed, is_drumming, varied

MAJOR = np.array([0, 2, 4, 5, 7, 9, 11])


def in_scale(degrees):
    return 48 + MAJOR[degrees % 7] + 12 * (degrees // 7)


def keyboard(manner, seed):
    """Half a minute in C major."""
    rng = np.random.default_rng(seed)
    if manner == "runs":
        onset, held = np.arange(240) / 8, 0.12
        key = in_scale(np.abs(rng.choice([1, 1, 1, -1], 240).cumsum() % 24 - 12) + 5)
    elif manner == "chords":
        onset, held = np.arange(30).repeat(3), 0.95
        key = in_scale((rng.integers(7, size=(30, 1)) + np.array([0, 2, 4])).ravel())
    elif manner == "arpeggios":
        onset, held = np.arange(120) / 4, 0.3
        key = in_scale((rng.integers(7, size=(30, 1)) + np.array([0, 2, 4, 7])).ravel())
    elif manner == "clusters":
        onset, held = np.arange(45).repeat(7) / 1.5, 0.4
        key = (rng.integers(40, 80, (45, 1)) + np.arange(7)).ravel()
    elif manner == "held chord":
        onset, held, key = np.zeros(3), 6, np.array([48, 52, 55])
    else:
        onset, held, key = np.sort(rng.uniform(0, 30, 130)), 0.25, rng.integers(36, 96, 130)
    onset = onset + rng.uniform(0, 0.02, len(key))
    force = rng.integers(70, 90, len(key))
    return performance(np.c_[onset, held * rng.uniform(0.9, 1.1, len(key)), key, force])


TAUGHT = ("runs", "chords", "arpeggios")


@cache
def one_take_each(manners=TAUGHT):
    """The styles are named by their numbers."""
    return trained([keyboard(m, 0) for m in manners], list(map(str, range(len(manners)))))


def names(model, music):
    """The cue at each quarter second from the second second on, or -1."""
    live, cues = stilema.recognizer(model), []
    ons = zip(music.onset_seconds, music.pitch, music.velocity, strict=True)
    offs = zip(music.onset_seconds + music.duration_seconds, music.pitch, strict=True)
    bends = zip(*music.bends, strict=True)
    messages = [(time, [0x90, int(key), int(force)]) for time, key, force in ons]
    messages += [(time, [0x80, int(key), 0]) for time, key in offs]
    messages += [(time, [0xE0, 0, round(64 + 32 * bend)]) for time, bend in bends]
    for time, message in sorted(messages):
        if time > 2 + len(cues) / 4:
            cues.append(int(live.decide(time).style or -1))
        live.feed(time, message)
    return np.array(cues)


@pytest.mark.parametrize(
    "change", [{}, {"tempo": 1.15}, {"tempo": 0.85}, {"semitones": -5}, {"loudness": 0.8}]
)
def test_one_take_is_enough_for_new_material_at_another_tempo_key_or_touch(change):
    for style, manner in enumerate(TAUGHT):
        named = names(one_take_each(), changed(keyboard(manner, 1), **change))
        assert set(named) <= {style, -1}
        assert np.mean(named == style) > 0.8


@pytest.mark.parametrize("manner", ["clusters", "random notes"])
def test_foreign_playing_resembles_no_style(manner):
    (found,) = stilema.classify(one_take_each(), keyboard(manner, 1))
    assert (found.verdict, found.someone_else > 0.8) == ("unlike_any", True)


def test_one_held_chord_is_too_little_to_be_sure_of():
    assert stilema.classify(one_take_each(), keyboard("held chord", 1))[0].style is None


def test_what_is_usually_foreign_can_be_taught():
    manners = ("clusters", "random notes", "runs")
    for style, manner in enumerate(manners):
        assert np.mean(names(one_take_each(manners), keyboard(manner, 1)) == style) > 0.6


@pytest.mark.parametrize("change", [{"tempo": 1.3}, {"semitones": 12}, {"loudness": 0.6}])
def test_what_is_altered_can_still_set_styles_apart(change):
    takes = [keyboard("runs", 0), changed(keyboard("runs", 1), **change)]
    model, new = trained(takes, "01"), keyboard("runs", 2)
    assert np.mean(names(model, new) == 0) > 0.5
    assert np.mean(names(model, changed(new, **change)) == 1) > 0.5


def test_a_touch_of_a_controller_that_the_takes_never_moved_is_not_foreign():
    music = keyboard("runs", 1)
    nudged = replace(music, bends=Curve(np.arange(8) / 50 + 10, np.linspace(0.2, 0, 8)))
    assert np.mean(names(one_take_each(), nudged) == 0) > 0.9


@pytest.mark.parametrize("gate_seconds", [0.01, 0.3])
def test_drums_are_never_transposed_and_a_bass_line_on_their_keys_is(gate_seconds):
    beat = [(n / 2, gate_seconds, key, 90) for n in range(20) for key in (42, (36, 38)[n % 2])]
    bass = performance([(n / 2, 0.4, (36, 40, 43, 45)[n % 4], 90) for n in range(20)])
    rng = np.random.default_rng(0)
    assert all(set(varied(performance(beat), rng).pitch) == {36, 38, 42} for _ in range(5))
    assert not is_drumming(bass)
