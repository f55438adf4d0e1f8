import pytest
from notation_samples import notes, places

from stilema.errors import InputError
from stilema.formats.abc import read_abc
from stilema.music.key import Key


def tune(body, key="C"):
    return read_abc(f"X:1\nM:4/4\nL:1/4\nK:{key}\n{body}".encode())[0]


def test_accidentals_last_to_the_barline_and_over_it_under_a_tie():
    assert tune("^C [CE] F ^G-|G G C =F", "G").pitch.tolist() == [61, 64, 61, 66, 68, 67, 60, 65]


def test_decorations_chord_symbols_and_grace_notes_are_not_notes():
    score = tune('"Am"~A !trill!B {gag}c .Hd|\nw:a b c d')
    assert notes(score) == [(0, 1, 69), (1, 1, 71), (2, 1, 72), (3, 1, 74)]
    assert score.fermata.tolist() == [False, False, False, True]


def test_broken_rhythm_reaches_over_a_slur_and_a_staccato():
    assert tune("(A>).B (3ccc").duration_quarters.round(2).tolist() == [1.5, 0.5, 0.67, 0.67, 0.67]


def test_inline_fields_invisible_rests_and_bars_of_rest():
    score = tune("x2 F2|Z2|[K:D][M:2/4][L:1/8]F4|")
    assert notes(score) == [(2, 2, 65), (12, 2, 66)]
    assert places(score) == [(1, 3), (4, 1)]


def test_a_double_repeat_after_a_capital_is_not_a_field():
    assert len(tune("CDEF::GABc|1 c4:|2 d4|]")) == 10


def test_voices_in_turn_an_overlay_and_a_tie_inside_a_chord():
    score = tune("[V:S] [c-e]4|\n[V:T clef=treble-8] c4 & G4|\n[V:S] [cf]4|")
    assert notes(score) == [(0, 4, 76), (0, 8, 72), (0, 4, 60), (0, 4, 55), (4, 4, 77)]
    assert score.voice.tolist() == [0, 0, 1, 2, 0]


@pytest.mark.parametrize(
    ("name", "fifths", "key"),
    [("Ador", 1, Key(3, True)), ("Es", -3, Key(-3, False)), ("none", 0, None)],
)
def test_keys(name, fifths, key):
    score = tune("C", name)
    assert (score.bars.key_fifths[0], score.declared_key) == (fifths, key)


def test_a_bad_tune_is_named_and_the_rest_of_the_book_is_read(caplog):
    book = "L:1/4\nX:1\nT:One\nK:C\nC|\n\nA faded page.\nX:2\nT:Two\nK:?\nC\nX:3\nT:Three\nK:C\nD"
    scores = read_abc(book.encode(), source="book.abc")
    assert [(s.title, notes(s)) for s in scores] == [("One", [(0, 1, 60)]), ("Three", [(0, 1, 62)])]
    assert "book.abc: left out tune X:2 'Two'" in caplog.text


@pytest.mark.parametrize("text", ["Some words.", "X:1\nT:Empty\nK:C\n", "X:1\nK:C\nC/0"])
def test_a_file_with_no_readable_tune_is_refused(text):
    with pytest.raises(InputError):
        read_abc(text.encode())


@pytest.mark.parametrize("body", ["CDEF|GA", "G|CDEF|GA", "V:1\nC4|D4|]\nV:2\nE4|F"])
def test_a_file_that_stops_in_mid_line_and_mid_bar_is_cut_off(body):
    with pytest.raises(InputError, match="stops in mid-bar"):
        tune(body)
    assert notes(tune(f"{body}\n")) == notes(tune(f"{body}|]"))


@pytest.mark.parametrize(("body", "count"), [("CDEF|GABc", 8), ("G|CDEF|GAB", 8), ("CDE", 3)])
def test_a_whole_tune_needs_no_closing_barline(body, count):
    assert len(tune(body)) == count
