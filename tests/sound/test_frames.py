import numpy as np
import pytest
from sound_samples import RATE, drums, hiss, phrase, rest, tone

import stilema
from stilema.sound.frames import Analyser


def frames_of(*parts, rate=RATE):
    return Analyser(rate).feed(np.concatenate(parts, dtype=np.float32), is_last=True)


@pytest.mark.parametrize("offset", [0, 0.02])
@pytest.mark.parametrize("rate", [8000, 16_000, 44_100, 48_000])
def test_frames_are_the_same_to_the_bit_in_any_blocks(rate, offset):
    samples, analyser = phrase("wavering", 0, 3, rate) + offset, Analyser(rate)
    cuts = np.sort(np.random.default_rng(0).integers(len(samples), size=150))
    pieces = np.concatenate([analyser.feed(block) for block in np.split(samples, [1, 1, *cuts])])
    assert len(pieces) > 290
    assert np.array_equal(pieces, frames_of(samples, rate=rate))


@pytest.mark.parametrize("slope", [0.5, 2, 20])
def test_pitch_is_found_to_a_few_cents_from_the_bass_to_the_top(slope):
    for pitch in np.arange(36.2, 98, 3.7):
        middle = frames_of(tone(pitch, 0.3, slope=slope))[10:15]
        assert middle["pitch"] == pytest.approx(pitch, abs=0.08)
        assert middle["harmonicity"][:, 0].min() > 0.9


@pytest.mark.parametrize("offset", [0.002, -0.02, 0.3])
def test_a_dc_offset_changes_nothing_that_is_heard(offset):
    samples = phrase("dark", 0, 4, 44_100)
    clean, shifted = (frames_of(samples + shift, rate=44_100) for shift in (0, offset))
    assert np.array_equal(shifted["sounding"], clean["sounding"])
    assert shifted["samples"] == pytest.approx(clean["samples"], abs=1e-4)


def test_sound_without_an_offset_is_left_as_it_is():
    rumble = 0.01 * np.cos(2 * np.pi * 3 * np.arange(4 * RATE) / RATE)
    samples = (drums("kh", 0, 4) + tone(40, 4) + rumble).astype(np.float32)
    kept = frames_of(samples)["samples"].ravel()
    assert np.array_equal(kept, samples[: len(kept)])


def test_a_very_short_recording_loses_its_offset_and_keeps_its_note():
    notes = stilema.notes(stilema.Recording.from_samples(tone(60, 0.3) + 0.1, RATE))
    assert [note["pitch"] for note in notes.to_json()] == [60]


def test_noise_has_no_harmonicity():
    assert np.median(frames_of(hiss(1, 0.1))["harmonicity"][:, 0]) < 0.3


@pytest.mark.parametrize("gain", [0.01, 1])
def test_playing_stands_out_from_a_room_of_any_loudness(gain):
    played = np.concatenate((rest(2), tone(60, 1), rest(2)))
    sounding = frames_of(gain * (played + hiss(5, 0.02)))["sounding"]
    assert sounding[205:295].all()
    assert not sounding[:195].any()
    assert not sounding[320:].any()


def test_a_hum_that_was_always_there_is_silence_and_hides_no_drum():
    room = tone(35, 8) / 10
    assert not frames_of(room)["sounding"][110:780].any()
    assert frames_of(room + drums("kh", 0, 8))["sounding"][110:].mean() > 0.3


def test_a_fan_becomes_silence_soon_after_it_starts():
    sounding = frames_of(hiss(2, 1e-4), hiss(4, 0.05))["sounding"]
    assert sounding[205:250].all()
    assert not sounding[380:].any()
