import tracemalloc

import numpy as np
import pytest
from sound_samples import RATE, hiss, phrase, rest, tone

from stilema.errors import InputError
from stilema.music.recording import Recording
from stilema.sound.frames import frames_of
from stilema.sound.windows import DELAY_SECONDS, LiveFrames, windows_of


def windows(*parts, kept=None, hop_seconds=1):
    blocks = frames_of(Recording.from_samples(np.concatenate(parts), RATE))
    return list(windows_of(blocks, kept, window_seconds=5, hop_seconds=hop_seconds))


def starts(*parts, **options):
    return [window.start_seconds for window in windows(*parts, **options)]


def test_windows_run_from_the_first_sound_to_the_last():
    assert starts(rest(7), tone(60, 7.5), rest(9)) == pytest.approx([6.9, 7.9, 8.9], abs=0.06)


def test_windows_without_sound_are_left_out():
    found = starts(tone(60, 0.5), rest(20), tone(62, 2))
    assert found == pytest.approx([0, 16, 17])


def test_a_hop_may_be_longer_than_a_window():
    assert starts(phrase("dark", 0, 25), hop_seconds=9) == pytest.approx([0.2, 9.2, 18.2], abs=0.06)


@pytest.mark.parametrize("samples", [tone(60, 1), hiss(8, 0.1)])
def test_a_short_file_or_steady_noise_is_one_window(samples):
    assert len(windows(samples)) == 1


def test_a_take_is_learned_from_in_its_kept_span_alone():
    played = phrase("dark", 0, 12)
    assert starts(played, kept=(3, 10)) == [3, 4, 5]
    assert [len(window.frames) for window in windows(played, kept=(3, 5))] == [200]


@pytest.mark.parametrize(
    ("samples", "kept"),
    [(rest(8), None), (rest(0.01), None), (np.append(tone(60, 1), hiss(9, 1e-3)), (4, 10))],
)
def test_silence_is_refused(samples, kept):
    with pytest.raises(InputError, match="nothing sounds"):
        windows(samples, kept=kept)


def test_a_file_has_the_windows_that_its_samples_have_live():
    played, live = phrase("bright", 0, 9), LiveFrames(RATE, start_seconds=100, seconds=5)
    for block in np.array_split(played, 300):
        live.feed(block)
    found = windows(played)
    assert len(found) == 4
    for start, frames in found:
        assert np.array_equal(live.until(100 + start + 5 + DELAY_SECONDS), frames)


def test_memory_does_not_grow_with_the_length():
    block = phrase("dark", 0, 3)

    def peak(count):
        recording = Recording(lambda: iter([block] * count), RATE, len(block) * count)
        tracemalloc.start()
        found = windows_of(frames_of(recording), None, window_seconds=5, hop_seconds=1)
        assert sum(1 for _ in found) > 2 * count
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return most

    assert peak(60) < 1.1 * peak(10)
