"""Note tables that a user builds."""

from dataclasses import replace

import numpy as np
import pytest
from notation_samples import melody

from stilema.errors import InputError
from stilema.music.performance import Performance

PLAYED = {
    "onset_seconds": [1, 0],
    "duration_seconds": [0.5, 2],
    "pitch": [62.0, 60.0],
    "velocity": (80, 70),
}


def test_a_performance_is_sorted_with_all_its_columns_and_curves():
    played = Performance(**PLAYED, foot=[5, 9], volumes=([3, 2], [30, 20]))
    assert [list(note.values()) for note in played.records()] == [[0, 2, 60, 70], [1, 0.5, 62, 80]]
    assert (played.pitch.dtype, played.foot.tolist()) == (np.int64, [9, 5])
    assert played.volumes.value.tolist() == [20, 30]
    assert played.between(0.5, 9).pitch.tolist() == [62]
    assert len(Performance([], [], [], [])) == 0


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ({"pitch": [60]}, "pitch has 1 values for 2 rows"),
        ({"pitch": ["C4", "D4"]}, "pitch is not a flat list"),
        ({"pitch": 60}, "pitch is not a flat list"),
        ({"pitch": [60, 440]}, r"pitch\[1\] is 440; give a whole number from 0 to 127"),
        ({"velocity": [1.5, 2]}, r"velocity\[0\] is 1.5"),
        ({"velocity": [64, 0]}, r"velocity\[1\] is 0"),
        ({"onset_seconds": [0, None]}, r"onset_seconds\[1\] is nan"),
        ({"onset_seconds": [-1, 0]}, r"onset_seconds\[0\] is -1"),
        ({"duration_seconds": [np.inf, 1]}, r"duration_seconds\[0\] is inf"),
        ({"pedalled_seconds": -1}, "pedalled_seconds"),
        ({"bends": ([0, 1], [0])}, "bends.value has 1 values"),
        ({"bends": None}, "bends is not a pair"),
        ({"kept_seconds": (2, 1)}, "kept_seconds is not a span"),
    ],
)
def test_a_faulty_performance_is_refused(fault, message):
    with pytest.raises(InputError, match=f"^Performance: {message}"):
        Performance(**PLAYED | fault)


@pytest.mark.parametrize(
    "fault",
    [
        {"pitch": [60, 62, 64]},
        {"pitch": [60, 65_596]},
        {"pitch": [60, 60.5]},
        {"onset_quarters": [0, np.nan]},
        {"duration_quarters": [1, -1]},
        {"voice": [-1, 0]},
        {"bars": None},
    ],
)
def test_a_faulty_score_is_refused(fault):
    with pytest.raises(InputError, match=f"^Score: {next(iter(fault))}"):
        replace(melody("4c 4d"), **fault)


def test_a_score_of_lists_is_sorted():
    assert replace(melody("4c 4d"), onset_quarters=[1, 0]).pitch.tolist() == [62, 60]
