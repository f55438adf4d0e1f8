from dataclasses import replace

import numpy as np
from four_part_samples import FLORID, PLAIN, SOLO, setting

from stilema.theory.harmony import analyse
from stilema.theory.part_writing import (
    WIDEST_FIGURE,
    WIDEST_MOVE,
    PartWriting,
    Skeleton,
    part_writing_counts,
)


def tables(score):
    return PartWriting.of(part_writing_counts(Skeleton.of(analyse(score))))


def test_a_single_line_is_not_in_four_parts():
    assert tables(setting(PLAIN)).four_part_share == 1
    assert tables(setting(SOLO)).four_part_share == 0


def test_passing_notes_and_leaps_are_counted_in_their_voice():
    rising_third_filled = (3, WIDEST_FIGURE + 4, WIDEST_FIGURE + 2)
    assert tables(setting(FLORID)).figures[rising_third_filled] == 3
    assert tables(setting(PLAIN)).figures[rising_third_filled] == 0
    assert tables(setting(PLAIN)).bass_moves[0, 0, WIDEST_MOVE + 2] == 2


def test_a_suspension_is_counted():
    text = "*M4/4,*M4/4,*M4/4,*M4/4 4C,4G,4e,4cc 4F,4A,4f,4cc 4C,4G,4e,4.cc 4G,4G,4d,. .,.,.,8b"
    found = tables(setting(text + " 1C,1G,1e,1cc")).suspensions
    assert found.tolist() == [[1, 0], [0, 0], [0, 0], [0, 0]]


def test_counts_ignore_how_an_edition_numbers_its_voices():
    score = setting(FLORID)
    on_two_staves = replace(score, voice=(3 - score.voice) // 2)
    assert np.array_equal(
        *(part_writing_counts(Skeleton.of(analyse(s))) for s in (score, on_two_staves))
    )


def test_the_layout_that_model_files_store_stays():
    assert len(part_writing_counts(Skeleton.of(analyse(setting(PLAIN))))) == 1511
