import numpy as np
import pytest
from playing_samples import performance

from stilema.errors import InputError
from stilema.playing.methods import Bayes
from stilema.playing.windows import cut


def starts(notes, **options):
    return Bayes().prepare(performance(notes, **options)).start_seconds.tolist()


def test_windows_run_from_the_first_note_to_the_last_release():
    assert starts([(0.5 + n, 0.5, 60, 64) for n in range(8)]) == [0.5, 1.5, 2.5]


def test_a_short_file_is_one_window():
    assert starts([(2, 1, 60, 64)]) == [2]


def test_windows_without_an_onset_are_left_out():
    assert starts([(0, 1, 60, 64), (8, 2, 60, 64)]) == [0, 4, 5]


def test_a_recorded_take_has_six_windows_set_by_its_prompt():
    notes = [(0.3 + n, 0.5, 60, 64) for n in range(15)]
    assert starts(notes, kept_seconds=(4, 14)) == [4, 5, 6, 7, 8, 9]
    with pytest.raises(InputError, match="no note begins"):
        starts(notes[:3], kept_seconds=(4, 14))


def test_too_many_windows_or_notes_are_refused():
    with pytest.raises(InputError, match="more than 100,000 windows"):
        starts([(0, 1, 60, 64)], kept_seconds=(0, 1e9))
    with pytest.raises(InputError, match="over 5,000 notes"):
        starts([(0, 1, 60, 64)] * 5001)


def test_a_window_holds_the_notes_that_begin_in_it_cut_off_at_its_end():
    notes = performance(
        [(0, 9, 60, 64), (0.1 + 0.2, 1, 61, 64), (4.3, 9, 62, 64), (5.3, 1, 63, 64)]
    )
    windows = cut(notes, np.array([300_000.0]), window_seconds=5)
    assert (windows.note.tolist(), windows.duration.tolist()) == ([1, 2], [1e6, 1e6])
