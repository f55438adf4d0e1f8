"""A DC offset and a reversed channel change nothing, by whichever way the sound comes in."""

from pathlib import Path

import numpy as np
import pytest
from sound_samples import RATE, phrase, write

import stilema
from stilema.devices.audio import AudioInput

MODEL = Path(__file__).parents[1] / "stored/version-2/recording-ensemble.stilema"
CLEAN = phrase("dark", 3)


def decided(blocks):
    recognizer = stilema.recognizer(MODEL)
    for block in blocks:
        recognizer.feed(0, (block, RATE))
    return recognizer.decide(len(CLEAN) / RATE).probabilities


def test_in_a_file(tmp_path):
    faulty = np.column_stack((CLEAN + 0.02, 0.05 - CLEAN))
    paths = [write(tmp_path / f"{len(s.shape)}.wav", s, codec="pcm_f32le") for s in (CLEAN, faulty)]
    clean, found = stilema.classify(MODEL, paths)
    assert found.probabilities == pytest.approx(clean.probabilities, rel=0.01)
    clean, found = ([note["pitch"] for note in stilema.notes(path)] for path in paths)
    assert found == clean


def test_in_samples_fed_to_a_recognizer():
    assert decided(np.array_split(CLEAN + 0.02, 300)) == pytest.approx(decided([CLEAN]), rel=0.01)


def test_from_a_microphone():
    microphone = AudioInput("microphone", RATE)
    for block in np.array_split(np.column_stack((CLEAN + 0.02, -CLEAN)), 300):
        microphone.push(block)
    blocks = [block.samples for _, block in microphone.receive(0, np.inf)]
    assert decided(blocks) == pytest.approx(decided([CLEAN]), rel=0.01)
