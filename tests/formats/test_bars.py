from notation_samples import melody, places


def test_a_pickup_is_bar_0_and_ends_on_the_last_beat():
    assert places(melody("*M3/4 4c =1 2.d")) == [(0, 3), (1, 1)]
    assert places(melody("*M3/4 4c = 2.d = 2e")) == [(0, 3), (1, 1), (2, 1)]


def test_a_piece_with_a_barline_and_no_time_has_one_bar():
    assert len(melody("=1 ==").bars) == 1


def test_printed_numbers_are_kept():
    assert places(melody("*M2/4 2c =18 2d =19a 2e =19b 2f")) == [(17, 1), (18, 1), (19, 1), (19, 1)]


def test_a_bar_split_by_a_repeat_sign_keeps_its_number_and_beats():
    score = melody("*M4/4 4c =1 2.d =:|! 4e =2 1f")
    assert places(score) == [(0, 4), (1, 1), (1, 4), (2, 1)]


def test_changes_of_metre_and_key():
    score = melody("*M2/4 *k[] =1 2c =2 *M6/8 *k[b-e-] 4.d 4.e")
    assert places(score) == [(1, 1), (2, 1), (2, 2)]
    assert score.bars.metre_count.tolist() == [2, 6]
    assert score.bars.key_fifths.tolist() == [0, -2]


def test_without_barlines_bars_are_counted_from_the_signatures():
    score = melody("*M2/4 2c 4d 4e *M3/4 2.f 4g ==")
    assert places(score) == [(1, 1), (2, 1), (2, 2), (3, 1), (4, 1)]
    assert not score.bars.printed


def test_barlines_that_only_part_sections_are_not_bars():
    score = melody("*M2/4 0c =:|! 0d ==")
    assert (len(score.bars), score.bars.printed) == (8, False)


def test_without_a_time_signature_the_bars_give_one():
    assert places(melody("4c = 2.d = 2.e = 2f")) == [(0, 3), (1, 1), (2, 1), (3, 1)]
    assert places(melody("1c 1d")) == [(1, 1), (2, 1)]
