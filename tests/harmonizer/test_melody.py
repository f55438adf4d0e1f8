from dataclasses import replace

import numpy as np
import pytest
from four_part_samples import PLAIN, setting, tune
from notation_samples import melody, notes

from stilema.errors import InputError
from stilema.harmonizer.melody import for_soprano, top_line
from stilema.harmonizer.steps import MAX_STEPS, Tune


def test_the_top_line_is_found_in_voices_and_in_chords():
    score = setting(PLAIN)
    soprano = notes(score.select(score.voice == 0))
    assert notes(top_line(score)) == soprano
    assert notes(top_line(replace(score, voice=0 * score.voice))) == soprano


def test_notes_within_one_another_are_no_line():
    line = tune("duple")
    long_and_short = np.where(np.arange(len(line)) % 2, 0.5, 4)
    with pytest.raises(InputError, match="no single line"):
        top_line(replace(line, duration_quarters=long_and_short))


def test_a_tune_in_the_bass_moves_by_octaves_and_a_low_one_stays():
    moved, remarks = for_soprano(tune("duple").transposed(-24))
    assert notes(moved) == notes(tune("duple"))
    assert remarks == ["The melody runs from F♯2 to D3, so the soprano has it 2 octaves higher."]
    low = tune("duple").transposed(-9)
    kept, remarks = for_soprano(low)
    assert notes(kept) == notes(low)
    assert "beyond the usual" in remarks[0]


def test_too_wide_and_too_long_a_line_are_refused():
    with pytest.raises(InputError, match="C2 to C6"):
        for_soprano(melody("4CC 4c 4ccc"))
    with pytest.raises(InputError, match="in parts"):
        Tune.of(melody("*M4/4 " + "4c 4d 4e 4d " * (MAX_STEPS // 3)))


def test_steps_follow_upbeats_rests_and_pauses():
    text = "*M2/4 8g =1 8cc 8dd 8ee 8dd =2 4.cc; 8g =3 4a 4r =4 2cc"
    steps = Tune.of(melody(text)).steps
    spans = [(step.onset_quarters, step.release_quarters) for step in steps]
    assert spans == [(0, 0.5), (0.5, 1.5), (1.5, 2.5), (2.5, 4), (4, 4.5), (4.5, 5.5), (6.5, 8.5)]
    assert [row for row, step in enumerate(steps) if step.closing] == [3, 5, 6]
