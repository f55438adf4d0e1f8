import pytest
from notation_samples import DUET_KERN, DUET_NOTES, kern, melody, notes, places

from stilema.errors import InputError
from stilema.formats.kern.reader import read_kern
from stilema.music.key import Key


def test_records_key_and_order_of_voices():
    [score] = read_kern(DUET_KERN.encode())
    assert (score.title, score.encoder) == ("Grüne Wiese", "the tests")
    assert score.declared_key == Key(1, minor=False)
    assert score.voice[:2].tolist() == score.staff[:2].tolist() == [0, 1]


@pytest.mark.parametrize(
    ("label", "key"),
    [("*k[b-]", None), ("*?:X", None), ("*b-:", Key(-2, True)), ("*G:dor", Key(1, True))],
)
def test_a_key_is_declared_only_by_a_label(label, key):
    assert melody(f"{label} 4c").declared_key == key


def test_breves_longs_dots_and_rational_durations():
    score = melody("0c 00c 0.c 4..c 3%2c 4%3.c")
    assert score.duration_quarters.round(3).tolist() == [8, 16, 12, 1.75, 2.667, 4.5]


def test_repeats_are_read_as_written():
    assert len(read_kern(b"**kern\n*>[A,A,B]\n*>A\n1c\n=:|!\n*>B\n1d\n*-")[0]) == 2


def test_clefs_and_instrument_transpositions_leave_the_sounding_pitch():
    assert melody("*clefGv2 *ITrd1c2 4c 4BB- 4ff##").pitch.tolist() == [60, 46, 79]


def test_a_partly_tied_chord_in_one_voice():
    score = kern("[2c 2e", "=", "2c] 2f")
    assert notes(score) == [(0, 2, 64), (0, 4, 60), (2, 2, 65)]
    assert not score.voice.any()


def test_each_note_of_a_chord_keeps_its_own_length():
    assert notes(kern("8c 4e g", "8d")) == [(0, 0.5, 67), (0, 1, 64), (0, 0.5, 60), (0.5, 0.5, 62)]


def test_a_fermata_at_the_end_of_a_tie_is_kept_and_none_is_invented():
    assert melody("4d [4c 4c_ 4c];").fermata.tolist() == [False, True]


def test_a_tie_into_a_second_ending_does_not_bridge_the_gap():
    assert notes(melody("[4c 4c] 4d 4c]")) == [(0, 2, 60), (2, 1, 62), (3, 1, 60)]


def test_unison_voices_keep_their_own_ties():
    assert notes(kern("[4c,[4c", "2c],4c]", ".,4d")) == [(0, 2, 60), (0, 3, 60), (2, 1, 62)]


def test_grace_notes_and_grace_chords_take_no_time():
    assert notes(kern("8qd f", "eq", "4c", "4dP")) == [(0, 1, 60), (1, 1, 62)]


def test_split_merge_and_split_again_loses_nothing():
    score = kern("1C,4c", "*,*^", ".,4g,4e", "*,*v,*v", ".,4d", "*,*^", "*,*^,*", ".,4b,4a,4f")
    assert score.pitch.tolist() == [60, 48, 67, 64, 62, 71, 69, 65]
    assert score.onset_quarters.tolist() == [0, 0, 1, 1, 2, 3, 3, 3]
    assert score.voice.tolist() == [0, 3, 0, 1, 0, 0, 1, 2]
    assert score.staff.tolist() == [0, 1, 0, 0, 0, 0, 0, 0]


def test_a_tie_follows_its_note_into_another_half_of_the_spine():
    assert (0, 2, 60) in notes(kern("[4c", "*^", "4e,4c]"))


def test_exchanged_and_added_spines():
    score = kern("4C,4c", "*x,*x", "4d,4D", "*,*+", "*,*,**kern", "4e,4E,4g")
    assert score.pitch[score.voice == score.voice[0]].tolist() == [60, 62, 64]
    assert 67 in score.pitch


def test_staff_numbers_join_spines_but_do_not_reorder_them():
    score = kern("*staff1,*staff2,*staff2", "4C,4e,4g")
    assert (score.pitch.tolist(), score.staff.tolist()) == ([67, 64, 48], [0, 0, 1])


def test_text_spines_and_a_stray_accent():
    [score] = read_kern("**kern\t**text\n4c\tface\n4á\tbad\n*-\t*-\n".encode())
    assert score.pitch.tolist() == [60, 69]


def test_a_duration_without_a_pitch_keeps_its_time():
    assert notes(melody("4c 4 4d")) == [(0, 1, 60), (2, 1, 62)]


def test_a_barline_that_every_voice_holds_across():
    assert places(melody("*M2/4 =1 4c 2d =2 . 4e =3 2f")) == [(1, 1), (1, 2), (2, 2), (3, 1)]


def test_joined_files_are_several_pieces():
    scores = read_kern((DUET_KERN + DUET_KERN.replace("Wiese", "Aue")).encode())
    assert [score.title for score in scores] == ["Grüne Wiese", "Grüne Aue"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "latin-1", "utf-16"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r", "\t\n\n"])
def test_as_editors_save_it(encoding, line_end):
    text = DUET_KERN.replace("&uuml;", "ü").replace("\n", line_end)
    [score] = read_kern(text.encode(encoding))
    assert (notes(score), score.title) == (DUET_NOTES, "Grüne Wiese")


def test_a_file_cut_off_anywhere_is_refused():
    for length in range(len(DUET_KERN) - 1):
        with pytest.raises(InputError):
            read_kern(DUET_KERN[:length].encode())


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        (["4c,4d", "4c", "4c,4d"], "line 3: 1 fields for 2 spines"),
        (["4c", "oops"], "line 3"),
        (["000000000%9c"], "duration"),
        (["1%99999c"], "duration"),
        (["4cccccccccc"], "no note"),
        (["*M0/4", "4c"], "time signature"),
        (["*M1/1024", *["1%1000c"] * 10], "100,000 bars"),
    ],
)
def test_faults_are_named(lines, message):
    with pytest.raises(InputError, match=message):
        kern(*lines)


def test_r_is_an_ornament_after_the_letters_and_marks_an_unpitched_note_before_them():
    assert notes(melody("4cTR 4Re 4f#R")) == [(0, 1, 60), (2, 1, 66)]


def test_signs_typed_after_a_space_sound_nothing():
    assert notes(kern("4c nS", "4d 4f X", "4r ;", "4e")) == notes(kern("4c", "4d 4f", "4r", "4e"))


def test_stray_stems_and_beams_are_no_notes():
    assert notes(kern("2C,4e \\", ".\\,4g/ /J", "4D yy/,4a")) == notes(
        kern("2C,4e", ".,4g", "4D,4a")
    )


@pytest.mark.parametrize(
    ("labels", "first", "second"),
    [
        ("*S/sic,*S/ossia", "2d,4f", ".,2g"),
        ("*S/ossia,*S/sic", "4f,2d", "4g,."),
        ("*S/1,*S/2", "2d,4f", ".,4g"),
        ("*,*S/ossia", "2d,4f", ".,4g"),
    ],
)
@pytest.mark.parametrize("ending", [("*S/fin,*S/fin", "*v,*v", "*S-"), ("*v,*v", "*Xstrophe")])
def test_of_alternative_readings_only_the_main_one_is_read(labels, first, second, ending):
    score = kern("2c", "*strophe", "*^", labels, first, second, *ending, "2e")
    assert score.records() == melody("2c 2d 2e").records()


def test_an_ossia_staff_is_left_out_and_strophes_of_a_text_change_nothing():
    assert notes(kern("*,*S/ossia", "2c,4e", ".,4f", "2d,2g")) == notes(melody("2c 2d"))
    verses = "**kern\t**text\n*\t*^\n*\t*S/1\t*S/2\n2c\tla\tlo\n*-\t*-\t*-"
    assert notes(read_kern(verses.encode())[0]) == [(0, 2, 60)]
