import numpy as np
import pytest
from sound_samples import RATE, drums, hiss, rest, tone

from stilema.music.recording import Recording
from stilema.sound.features.excerpt import Excerpt
from stilema.sound.frames import analyse_alone
from stilema.sound.notes import transcribe


def notes_of(*parts):
    return transcribe(Recording.from_samples(np.concatenate(parts), RATE))


def test_steps_leaps_and_repeated_notes_are_found_where_they_were_played():
    pitches, seconds = [60, 61, 61, 73, 48, 50, 52], [0.4, 0.3, 0.5, 0.25, 0.6, 0.12, 0.3]
    notes = notes_of(rest(0.5), *map(tone, pitches, seconds), rest(0.5))
    assert notes.pitch.tolist() == pitches
    assert notes.onset_seconds == pytest.approx(0.5 + np.cumsum([0, *seconds[:-1]]), abs=0.03)
    assert notes.duration_seconds == pytest.approx(seconds, abs=0.06)


def test_a_slur_is_two_notes():
    hertz = np.repeat([440, 466.16], RATE // 2)
    assert notes_of(np.sin(2 * np.pi * np.cumsum(hertz) / RATE) / 2).pitch.tolist() == [69, 70]


@pytest.mark.parametrize("width", [0.3, 0.6, 1.0])
def test_vibrato_is_one_note_with_bends(width):
    notes = notes_of(rest(0.2), tone(64, 2, vibrato=width), rest(0.2))
    assert notes.pitch.tolist() == [64]
    extremes = np.quantile(notes.bent_pitches.value, [0.02, 0.98])
    assert extremes == pytest.approx([64 - width, 64 + width], abs=0.2 * width)


def test_loudness_becomes_velocity_and_breath():
    swelling = tone(60, 1) * np.geomspace(0.25, 1, RATE)
    notes = notes_of(rest(0.2), swelling, rest(0.2), tone(62, 0.5) / 4, rest(0.2))
    assert notes.velocity[0] / notes.velocity[1] == pytest.approx(2, rel=0.05)
    inside = (notes.volumes.time_seconds > 0.3) & (notes.volumes.time_seconds < 1.1)
    assert np.corrcoef(notes.volumes.time_seconds[inside], notes.volumes.value[inside])[0, 1] > 0.98


@pytest.mark.parametrize("samples", [rest(1), rest(0.001), hiss(2, 0.1)])
def test_silence_and_noise_have_no_notes(samples):
    assert not len(notes_of(samples))


def test_drums_are_heard_as_low_and_high_strokes():
    excerpt = Excerpt(analyse_alone(drums("khhh", 0, 3)))
    assert excerpt.line() is None
    strokes = excerpt.strokes()
    assert strokes.pitch[strokes.velocity > 40][:8].tolist() == [36, 42, 42, 42] * 2
