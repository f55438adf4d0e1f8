import pytest
from notation_samples import notes, places

from stilema.errors import InputError
from stilema.formats.abc.reader import read_abc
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


def pitches(text):
    return read_abc(f"{text}\n".encode())[0].pitch.tolist()


@pytest.mark.parametrize(
    ("header", "quarters"),
    [("L:1", 4), ("L: 1/1", 4), ("L:2", 8), ("M:2/4", 0.25), ("M:2/4\nM:3/4", 0.5), ("", 0.5)],
)
def test_the_unit_is_given_or_follows_from_the_metre(header, quarters):
    assert notes(read_abc(f"X:1\n{header}\nK:C\nC|".encode())[0]) == [(0, quarters, 60)]


@pytest.mark.parametrize(
    ("value", "sounding"),
    [("not", [61, 60, 72, 60]), ("octave", [61, 61, 72, 60]), ("pitch", [61, 61, 73, 60])],
)
@pytest.mark.parametrize(
    "layout",
    [
        "%%{}\n\nX:1\nK:C\n",
        "I:{}\n\nX:1\nK:C\n",
        "%%propagate-accidentals not\nX:1\n%%{} % why\nK:C\n",
        "X:1\nV:1\nV:2\nK:C\nI:{}\nV:2\n",
        "X:1\nK:C\nz|[I:{}]",
    ],
)
def test_accidentals_propagate_as_the_file_says(layout, value, sounding):
    assert pitches(layout.format(f"propagate-accidentals {value}") + "^C C c|C|") == sounding


def test_a_directive_ends_with_its_tune():
    book = b"X:1\n%%propagate-accidentals not\nK:C\n^C-C C|\n\nX:2\nK:C\n^C C|\n"
    assert [score.pitch.tolist() for score in read_abc(book)] == [[61, 60], [61, 61]]


@pytest.mark.parametrize(
    ("text", "sounding"),
    [
        ("K:C treble-8\nc [K:G] c [K:bass] c [K:C clef=bass+8] c", [60, 60, 72, 84]),
        ("K:C octave=-1\nc [K:clef=alto] c [K:octave=0] c", [60, 60, 72]),
        ("K:C transpose=-3\nc [K:F] c [K:transpose=0] B", [69, 69, 70]),
        ('V:1 transpose=-2 name="alto -8"\nV:bass\nK:C treble-8\n[V:1] c\n[V:bass] c', [58, 60]),
        ("K:C\nV:1 clef=treble-8\nc\nV:1\nc [V:1 treble] c", [60, 60, 72]),
        ("K:C\nV:1\nc\nV:2 clef=perc\nd", [72]),
        ("K:G middle=d\nB", [71]),
        ("K:Bloc\nFc", [65, 72]),
        ("K:Dmix=c\nFc", [66, 72]),
        ("K:C\nK:D\nV:1\nF\nV:2\nC", [66, 61]),
    ],
)
def test_clefs_keys_and_transpositions(text, sounding):
    assert pitches(f"X:1\n{text}") == sounding


@pytest.mark.parametrize(
    ("written", "sounding"),
    [
        (("DF^G_B", "D transpose=-2"), ("CE^F_A", "C")),
        (("GB", "Gb transpose=-2"), ("EG", "E")),
        (("Ac", "Am transpose=-12"), ("A,C", "Am")),
    ],
)
def test_a_transposed_voice_is_spelled_in_its_sounding_key(written, sounding):
    one, other = tune(*written), tune(*sounding)
    assert one.records() == other.records()
    assert (one.declared_key, *one.bars.key_fifths) == (other.declared_key, *other.bars.key_fifths)


@pytest.mark.parametrize(
    ("body", "quarters"),
    [
        ("(12:8" + "C" * 13, [2 / 3] * 12 + [1]),
        ("(3::2 C2D E", [4 / 3, 2 / 3, 1]),
        ("(5CCCCC [M:6/8](5CCCCC", [0.4] * 5 + [0.6] * 5),
        ("(3:2:4 C(3DEF G", [2 / 3, *[4 / 9] * 3, 1]),
        ("(3(3C[DF]z G", [2 / 3] * 3 + [1]),
        ("C-<D E>>-F G3//", [0.5, 1.5, 1.75, 0.25, 0.75]),
    ],
)
def test_tuplets_and_broken_rhythms(body, quarters):
    assert tune(f"{body}|").duration_quarters.tolist() == pytest.approx(quarters)


@pytest.mark.parametrize(
    "mark", ["!accent!", "!>!", "+fz+", '"^a|b]"', '"[K:D] 5\\%"', "{ag}", ".~Tuv", "(", " "]
)
def test_a_mark_inside_a_chord_changes_no_note(mark):
    assert notes(tune(f"[{mark}C2-{mark}F2]{mark}[C{mark}F]2|")) == notes(tune("[C2-F2][CF]2|"))


def test_a_fermata_inside_a_chord_holds_it():
    assert tune("[CHE] D|").fermata.tolist() == [True, True, False]


@pytest.mark.parametrize(
    ("body", "timed"),
    [
        ("c4 & E & C2|d4|", [(0, 72), (0, 64), (0, 60), (4, 74)]),
        ("c2 & C4|d4|", [(0, 72), (0, 60), (4, 74)]),
        ("Z & C4|d4|", [(0, 60), (4, 74)]),
        ("c4|d4|\n&& C4|D2|e4|", [(0, 72), (0, 60), (4, 74), (4, 62), (8, 76)]),
        ("^c4- & C4|c4 & D4|", [(0, 73), (0, 60), (4, 62)]),
    ],
)
def test_each_overlay_sign_goes_back_a_barline(body, timed):
    assert [(onset, pitch) for onset, _, pitch in notes(tune(body))] == timed


@pytest.mark.parametrize("body", ["[L:x]C|", "[K:transpose=-99]C|", "(&C&E&)|", "C" + "9" * 5000])
def test_what_cannot_be_read_is_refused(body):
    with pytest.raises(InputError, match="tune X:1"):
        tune(body)


@pytest.mark.parametrize(
    ("key", "pitches"),
    [
        ("HP", [61, 64, 66, 67, 71]),
        ("B♭", [60, 63, 65, 67, 70]),
        ("F♯m", [61, 64, 66, 68, 71]),
        ("E flat major", [60, 63, 65, 67, 70]),
        ("C-sharp minor", [61, 64, 66, 68, 71]),
        ("Ges", [59, 63, 65, 66, 70]),
        ("A aeolian", [60, 64, 65, 67, 71]),
        ("D ♭B ♮c", [60, 64, 66, 67, 70]),
        ("C _3/4B ^/f", [60, 64, 65, 67, 70]),
    ],
)
def test_keys_as_people_type_them(key, pitches):
    assert tune("CEFG|B4|", key).pitch.tolist() == pitches


def test_a_typed_sign_among_the_notes_is_refused_since_it_may_belong_to_either_neighbour():
    assert tune('"B♭"CDEF|').pitch.tolist() == [60, 62, 64, 65]
    with pytest.raises(InputError, match="♭ is not ABC; write _ before"):
        tune("A♭B cd|")


@pytest.mark.parametrize(
    "prose",
    [
        "%%begintext\nA good dance|\n\nK:G\nX:2\n%%endtext",
        "%%begintext justify\n%%A good dance\n%%endtext",
        "%%beginps\n/a { b c } def\n%%endps",
        '"^M\\"assig"',
        '"^a \\"bad\\" face"',
        "“Dm”",
        '[V:1 name="Fl\\"ote] a"]',
    ],
)
def test_prose_holds_no_notes(prose):
    assert tune(f"V:1\nCD\n{prose}\nEF|").pitch.tolist() == [60, 62, 64, 65]


def test_a_per_cent_sign_in_an_annotation_starts_no_comment():
    assert tune('C"^100% legato"D % EF').pitch.tolist() == [60, 62]


def test_a_text_block_that_is_never_closed_ends_with_its_tune():
    book = b"X:1\nK:C\nC8|\n%%begintext\na bad face\nX:2\nK:C\nD8|\n"
    assert [score.pitch.tolist() for score in read_abc(book)] == [[60], [62]]


def test_microtones_go_to_the_nearest_key_and_last_like_any_accidental():
    score = tune("^3/4F2 F _/B|[_3/4B^1/4c] ^3/2G/ _3/G/ z2|")
    assert score.pitch.tolist() == [66, 66, 71, 72, 70, 69, 65]
    assert score.duration_quarters.tolist() == [2, 1, 1, 1, 1, 0.5, 0.5]


@pytest.mark.parametrize(
    ("fields", "pitch"),
    [
        ("V:1 shift=CD", 62),
        ("K:C sound=c_B", 58),
        ("V:1 sound=CC,", 48),
        ("V:1 score=CG", 60),
        ("V:1 instrument=_B", 58),
        ("V:1 instrument=_B/c", 60),
        ("V:1 instrument=F/_B", 58),
        ("V:1 instrument=flute", 60),
        ("V:1 instrument=F shift=CD", 55),
        ("V:1 shift=CD\nV:1 shift=CE", 64),
        ("I:shift CD\nV:1 sound=CD", 64),
    ],
)
def test_transpositions_by_interval(fields, pitch):
    assert tune(f"{fields}\nC4|").pitch.tolist() == [pitch]


def test_a_shift_that_is_no_interval_is_refused():
    with pytest.raises(InputError, match="not an interval"):
        tune("C4|", "C shift=2")
