import numpy as np
import pytest
from sound_samples import RATE, phrase, write

from stilema.errors import InputError
from stilema.formats.audio.reader import read_audio
from stilema.music.fingerprint import copy_pairs, run_hashes
from stilema.music.recording import Recording


def test_whole_numbers_are_scaled_and_channels_mixed():
    recording = Recording.from_samples(np.array([[-32768, 0], [16384, 16384]], np.int16), RATE)
    assert next(recording.blocks()).tolist() == [-0.5, 0.5]


@pytest.mark.parametrize(
    ("samples", "rate", "cure"),
    [
        (np.zeros((2, 100)), RATE, "transpose"),
        (["a", "b"], RATE, "not a table of numbers"),
        ([0, np.inf], RATE, "not a finite number"),
        (np.zeros(100), 44.1, "sample rate"),
    ],
)
def test_bad_samples_are_refused(samples, rate, cure):
    with pytest.raises(InputError, match=cure):
        Recording.from_samples(samples, rate)


def test_a_copy_is_found_at_another_gain_and_rate_and_in_another_format(tmp_path):
    recordings = [Recording.from_samples(phrase("wavering", seed), RATE) for seed in range(4)]
    copy = write(tmp_path / "copy.mp3", phrase("wavering", 2, rate=44_100) / 4, 44_100)
    assert copy_pairs(list(map(run_hashes, [*recordings, read_audio(copy)]))) == [(2, 4)]
