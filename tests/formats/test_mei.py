import re
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from notation_samples import notes, places

from stilema.errors import InputError
from stilema.formats.mei.reader import read_mei
from stilema.music.key import Key

NAMESPACE = 'xmlns="http://www.music-encoding.org/ns/mei"'


def spelled_out(text):
    """`c4:2` is a note, `c4:2[tie=i]` one with attributes, and `id=a` is `xml:id="a"`."""

    def note(match):
        length = f" dur={match[3]}" if match[3] else ""
        return f"<note pname={match[1]} oct={match[2]}{length} {match[4] or ''}/>"

    text = re.sub(r"\b([a-g])([0-9]):(\w*)(?:\[(.*?)\])?", note, text)
    return re.sub(r"=([^\s\"/>]+)", r'="\1"', text).replace(" id=", " xml:id=")


def bar(*staves, signs="", measure=""):
    """A staff's layers are parted by `|`."""
    text = ""
    for n, staff in enumerate(staves, start=1):
        layers = (f"<layer n={k}>{v}</layer>" for k, v in enumerate(staff.split("|"), start=1))
        text += f"<staff n={n}>{''.join(layers)}</staff>"
    return f"<measure {measure}>{text}{signs}</measure>"


def music(bars, *, score="", staff="", inside="", metre="meter.count=2 meter.unit=4"):
    staves = f"<staffGrp><staffDef n=1 {staff}>{inside}</staffDef><staffDef n=2/></staffGrp>"
    return f"<scoreDef {metre} {score}>{staves}</scoreDef><section>{bars}</section>"


def document(*movements):
    body = "".join(f"<mdiv>{movement}</mdiv>" for movement in movements)
    return spelled_out(f"<mei {NAMESPACE}><music><body>{body}</body></music></mei>").encode()


def mei(*bars, **definitions):
    [score] = read_mei(document(f"<score>{music(''.join(bars), **definitions)}</score>"))
    return score


def pitches(*bars, **definitions):
    return mei(*bars, **definitions).pitch.tolist()


def onsets(*bars, **definitions):
    return [onset for onset, _, _ in notes(mei(*bars, **definitions))]


@pytest.mark.parametrize(
    ("upper", "lower", "length"),
    [
        ("e5:2", "c3:4", 2),
        ("e5:2 e5:4", "c3:2", 3),
        ("e5:4", "<mRest/>", 2),
        ("<mSpace/>", "<mRest dur=1/>", 2),
        ("e5:2 <space/>", "", 2),
        ("<multiRest num=3/>", "<multiRest num=3/>", 6),
    ],
)
def test_staves_begin_each_bar_together(upper, lower, length):
    whole = bar("g5:2", "g2:2")
    assert onsets(whole, bar(upper, lower), whole)[-2:] == [2 + length] * 2


def test_a_whole_bar_rest_fits_a_pickup_and_a_split_bar():
    half = bar("c5:4", "<mRest/>")
    score = mei(half, bar("c5:2"), half, half, bar("c5:2"))
    assert places(score) == [(0, 2), (1, 1), (2, 1), (2, 2), (3, 1)]


@pytest.mark.parametrize(
    ("held", "remainder"),
    [
        ("e5:2", "<space dur=4/>"),
        ("e5:2[dur.ges=4 type=straddle]", "<space dur=4/>"),
        ("e5:2[dur.ges=4]", "e5:4[visible=false]"),
    ],
)
def test_a_note_printed_across_a_barline_is_one_note(held, remainder):
    score = mei(bar(f"d5:4 {held}"), bar(f"{remainder} f5:4"))
    assert notes(score) == [(0, 1, 74), (1, 2, 76), (3, 1, 77)]


def test_bar_numbers_and_metres():
    change = "<scoreDef><meterSig count=2+1 unit=8/></scoreDef>"
    rest = bar("<multiRest num=2/>", measure="n=7")
    bars = mei(rest, change, bar("c4:4[dots=1]", measure="n=9a")).bars
    assert bars.number.tolist() == [7, 8, 9]
    assert (bars.metre_count.tolist(), bars.metre_unit.tolist()) == ([2, 2, 3], [4, 4, 8])


def test_under_a_mensuration_sign_the_bars_give_the_metre():
    score = mei(bar("c4:breve[dots=1]"), bar("<mRest/>"), bar("d4:1"), metre="mensur.sign=O")
    assert notes(score)[1] == (24, 4, 62)
    assert (score.bars.metre_count[0], score.bars.metre_unit[0]) == (3, 1)


@pytest.mark.parametrize(
    "definitions",
    [
        {"score": "key.sig=1s"},
        {"score": "keysig=3f", "staff": "keysig=1s"},
        {"inside": "<keySig sig=1s/>"},
        {"inside": "<keySig sig=mixed><keyAccid pname=f accid=s/></keySig>"},
        {"staff": "key.sig=mixed key.sig.mixed=fs5"},
    ],
)
def test_a_key_signature_however_it_is_given(definitions):
    score = mei(bar("f4:8 b4:8[accid.ges=f] b4:8 f3:8[accid=n]"), **definitions)
    assert score.pitch.tolist() == [66, 70, 71, 53]
    assert score.bars.key_fifths.tolist() == [1]


def test_key_signatures_change_for_the_score_a_staff_or_in_mid_bar():
    both = bar("b4:2", "b2:2")
    changes = ("<staffDef n=2 keysig=1f/>", both, "<scoreDef keysig=0/>", both)
    found = pitches(*changes, bar("b4:4 <keySig sig=1f/> b4:4"), both)
    assert found == [71, 46, 71, 47, 71, 70, 70, 47]


def test_only_a_named_key_is_declared():
    assert mei(bar("c4:2"), score="keysig=1f").declared_key is None
    assert mei(bar("c4:2"), score="keysig=1f key.mode=minor").declared_key == Key.parse("d")


def test_an_accidental_holds_in_its_octave_and_staff_from_its_time_to_the_barline():
    sharp = "<note pname=f oct=4 dur=8><supplied><accid accid=s/></supplied></note>"
    first = bar(f"f4:4 f4:8 f5:8 | <space dur=8/> {sharp}", "<rest dur=4/> f4:4")
    assert pitches(first, bar("f4:2")) == [65, 66, 66, 65, 77, 65]


def test_a_grace_notes_accidental_holds_and_an_editors_does_not():
    ficta = "<note pname=c oct=4 dur=8><accid accid=s func=edit/></note>"
    assert pitches(bar(f"f4:8[grace=acc accid=s] f4:4 {ficta} c4:8")) == [66, 61, 60]


@pytest.mark.parametrize(
    ("start", "end", "sign"),
    [
        ("tie=i", "tie=t", ""),
        ("id=a", "id=b", "<tie startid=#a endid=#b/>"),
        ("", "", "<tie staff=1 tstamp=1 tstamp2=1m+1/>"),
    ],
)
def test_a_tie_carries_an_accidental_to_one_note(start, end, sign):
    score = mei(bar(f"f4:2[accid=s {start}]", signs=sign), bar(f"f4:4[{end}] f4:4"))
    assert notes(score) == [(0, 3, 66), (3, 1, 65)]


def test_chords_are_tied_and_held_whole_and_their_notes_may_differ_in_length():
    tied = "<chord dur=4 tie=i>e4: c4:</chord><chord dur=4>e4: c4:[id=a]</chord>"
    score = mei(bar(tied, signs="<fermata staff=1 tstamp=2/>"), bar("<chord>g4:2 d4:4</chord>"))
    assert notes(score) == [(0, 2, 64), (0, 2, 60), (2, 2, 67), (2, 1, 62)]
    assert score.fermata.tolist() == [True, True, False, False]


def test_a_fermata_on_one_note_holds_its_chord():
    score = mei(bar("<chord dur=2>e4: c4:[id=a]</chord>", signs="<fermata startid=#a/>"))
    assert score.fermata.all()


def test_a_note_on_another_staff_follows_that_staff_and_keeps_its_voice():
    score = mei(bar("c5:4 f3:4[staff=2]", "f3:2[accid=s]"))
    assert score.pitch.tolist() == [72, 54, 54]
    assert (score.voice.tolist(), score.staff.tolist()) == ([0, 1, 0], [0, 1, 1])


@pytest.mark.parametrize(
    ("line", "shift"),
    [
        ("dis=8 dis.place=above startid=#a endid=#b", 12),
        ("dis=15 dis.place=below staff=1 tstamp=2 tstamp2=1m+1", -24),
        ("dis=8 dis.place=above staff=1 startid=#a dur=2", 12),
    ],
)
def test_an_octave_line_moves_its_staff(line, shift):
    first = bar("c5:4 c5:4[id=a]", "<rest dur=4/> c3:4", signs=f"<octave {line}/>")
    assert pitches(first, bar("c5:4[id=b] c5:4")) == [72, 72 + shift, 48, 72 + shift, 72]


def test_gestural_pitches_are_not_moved_again():
    line = "<octave staff=1 dis=8 dis.place=above tstamp=1 tstamp2=0m+2/>"
    assert pitches(bar("c5:4[oct.ges=6] d5:4", signs=line)) == [84, 86]
    assert pitches(bar("c3:4[oct.ges=2] d3:4"), staff="trans.semi=-12") == [36, 38]
    assert pitches(bar("d4:2[pname.ges=c]"), staff="trans.semi=-2 keysig=2s") == [60]


def test_an_octave_line_moves_all_layers_unless_its_own_spells_it_out():
    line = "<octave dis=8 dis.place=above startid=#a endid=#a/>"
    assert pitches(bar("e5:2[id=a] | c5:2", signs=line)) == [88, 84]
    assert pitches(bar("e5:2[id=a oct.ges=6] | c5:2", signs=line)) == [88, 72]


def test_a_rhythm_slash_only_takes_time():
    assert notes(mei(bar("b4:4[head.shape=slash] c4:4"))) == [(1, 1, 60)]


def test_a_transposing_instrument_sounds():
    score = mei(bar("f4:2"), staff="trans.semi=-2 trans.diat=-1 keysig=2s")
    assert (score.pitch[0], score.spelling[0], score.bars.key_fifths[0]) == (64, 4, 0)


def test_defaults_and_earlier_notes_give_what_a_note_leaves_out():
    bare = "<note pname=d/>"
    assert notes(mei(bar(f"c4:4 {bare}"), score="dur.default=8 oct.default=5"))[1] == (1, 0.5, 74)
    assert notes(mei(bar(f"c3:16 {bare}")))[1] == (0.25, 0.25, 50)
    assert notes(mei(bar(bare), inside="<layerDef n=1 dur.default=2/>")) == [(0, 2, 62)]


@pytest.mark.parametrize(
    ("layer", "signs"),
    [
        ("<tuplet num=3><beam>c4:8 d4:8 e4:8</beam></tuplet>", ""),
        ("c4:8[tuplet=i1] d4:8[tuplet=m1] e4:8[tuplet=t1]", ""),
        ("c4:8[id=a tuplet=i1] d4:8 e4:8[id=b tuplet=t1]", "startid=#a endid=#b"),
        ("c4:8[id=a] d4:8 e4:8[id=b]", 'plist="#a #b"'),
        ("c4:8 d4:8 e4:8", "staff=1 tstamp=1 tstamp2=0m+1.667"),
        ("<tuplet num=3 numbase=2>c4:8[id=a] d4:8 e4:8[id=b]</tuplet>", "startid=#a endid=#b"),
    ],
)
def test_a_triplet_however_it_is_given(layer, signs):
    span = signs and f"<tupletSpan num=3 numbase=2 {signs}/>"
    assert onsets(bar(f"{layer} f4:4", signs=span)) == [0, 0.3333, 0.6667, 1]


def test_tuplets_nest_cross_barlines_and_may_lengthen():
    nested = "<tuplet num=3>c4:2 <tuplet num=5>" + "d4:16 " * 5 + "</tuplet></tuplet>"
    assert onsets(bar(nested))[1:3] == [1.3333, 1.4667]
    assert onsets(bar("<tuplet num=2>c4:8 d4:8</tuplet> e4:8")) == [0, 0.75, 1.5]
    span = "<tupletSpan num=6 numbase=4 startid=#a endid=#b/>"
    across = bar("c4:4 c4:8[id=a] c4:8 c4:8", signs=span) + bar("c4:8 c4:8 c4:8[id=b] c4:4")
    assert onsets(across)[4:] == [2, 2.3333, 2.6667, 3]


def test_grace_cue_and_drum_notes_are_left_out_and_tremolos_not_written_out():
    graces = "<graceGrp>a4:8</graceGrp> <chord dur=8 grace=acc>a4: b4:</chord>"
    first = bar(f"{graces} g4:4[cue=true] <bTrem>c4:4</bTrem>", "c3:2")
    score = mei("<staffDef n=2 clef.shape=perc/>", first, bar("<fTrem>d4:2 e4:2</fTrem>"))
    assert notes(score) == [(1, 1, 60), (2, 1, 62), (3, 1, 64)]


def test_copies_of_notes_layers_and_bars():
    first = bar("c4:4[id=a] c4:4[id=b]", signs="<tie startid=#a endid=#b/>", measure="id=m")
    chord = "<chord dur=4>e4:[id=c]</chord>"
    layers = "<layer id=l><note copyof=#d/><note id=d sameas=#c oct=5/></layer><layer sameas=#l/>"
    last = f"<measure><staff n=1>{layers}</staff></measure>"
    score = mei(first, "<measure copyof=#m/>", bar(f"{chord} <rest dur=4/>"), last)
    assert notes(score) == [
        (0, 2, 60),
        (2, 2, 60),
        (4, 1, 64),
        *[(6, 1, 76)] * 2,
        *[(7, 1, 76)] * 2,
    ]


@pytest.mark.parametrize(
    "layer",
    [
        "<choice><sic>d4:2</sic><corr>c4:2</corr></choice>",
        "<app><rdg>d4:2</rdg><lem><unclear>c4:2</unclear></lem></app>",
        "<app><rdg>c4:2</rdg><rdg>d4:2</rdg></app>",
        "<subst><del>d4:2</del><add>c4:2</add></subst>",
        "<restore><del>c4:2</del></restore>",
    ],
)
def test_one_editorial_reading_is_taken(layer):
    assert notes(mei(f"<ending>{bar(layer)}</ending>")) == [(0, 2, 60)]


@pytest.mark.parametrize("other", ["<oStaff n=1>{}</oStaff>", "<staff>{}</staff>"])
def test_an_ossia_is_left_out(other):
    staves = other.format("<layer>g5:2</layer>") + "<staff n=1><layer>c5:2</layer></staff>"
    assert pitches(f"<measure><ossia>{staves}</ossia></measure>") == [72]


def test_repeat_signs_are_written_out():
    assert pitches(bar("e4:2 | c4:2"), bar("<mRpt/>"), bar("<mRpt/>")) == [64, 60] * 3
    assert pitches(bar("c4:2"), bar("d4:2"), bar("<mRpt2/>"), bar("<mSpace/>")) == [60, 62] * 2
    assert pitches(bar("c4:2"), bar("<beatRpt/>")) == [60, 60]
    for sign in ("<beatRpt/>", "<halfmRpt/>"):
        assert onsets(bar(f"c4:8[dots=1] d4:16 {sign}")) == [0, 0.75, 1, 1.75]


def test_each_movement_is_a_piece():
    movements = (f"<score>{music(bar(note))}</score>" for note in ("c4:2", "d4:2"))
    assert [score.pitch.tolist() for score in read_mei(document(*movements))] == [[60], [62]]


def test_parts_sound_together_unless_there_is_a_score():
    upper = music(bar("<mRest/>") + bar("<multiRest num=2/>") + bar("e5:2"))
    lower = music(bar("c3:4") + bar("<mRest/>") * 2 + bar("c3:2"))
    parts = f"<parts><part>{upper}</part><part>{lower}</part></parts>"
    assert notes(read_mei(document(parts))[0]) == [(0, 1, 48), (5, 2, 76), (5, 2, 48)]
    assert len(read_mei(document(f"<score>{upper}</score>{parts}"))) == 1


DOUBLINGS = "<beam id=b0>c4:8</beam>" + "".join(
    f"<beam id=b{n + 1}>{f'<beam copyof=#b{n}/>' * 9}</beam>" for n in range(12)
)


@pytest.mark.parametrize(
    ("bars", "message"),
    [
        (bar("<mRpt/>"), "line 1: .*write them out"),
        (bar("c4:2") * 2 + bar("<mRpt2/>") + bar("d4:2"), "write them out"),
        (bar("<note copyof=#lost/>"), "copies 'lost'"),
        (bar("<beam id=a><beam copyof=#a/></beam>"), "copies 'a'"),
        (bar(DOUBLINGS), "copied elements"),
        (bar("<multiRest num=999999/>"), "bars"),
        (bar("c4:brevis"), "common notation"),
        (bar("c4:4[dots=x]"), "make it a number"),
        ("<staffDef n=1 notationtype=mensural/>" + bar("c4:1"), "common notation"),
        ("<scoreDef keysig=2x/>" + bar("c4:1"), "key signature"),
        (bar("<tabGrp dur=4><note tab.fret=1/></tabGrp>"), "tablature"),
        ("", "no MEI <score>"),
    ],
    ids=lambda value: value[:24],
)
def test_what_cannot_be_read_is_refused(bars, message):
    with pytest.raises(InputError, match=message):
        mei(bars)


_SIGNS = (
    "<tupletSpan num=3 numbase=2 staff=1 tstamp=1 tstamp2=0m+2/><tie startid=#a endid=#b/>"
    "<octave dis=8 staff=1 startid=#a tstamp2=1m+1/>"
)
_BARS = (
    bar("c4:4[id=a dots=0] d4:4 <note copyof=#a/>", "<tuplet num=3>e3:4</tuplet>", signs=_SIGNS)
    + bar("<chord dur=4 id=b>c4:4 e4:</chord> <beatRpt beatdef=1/>", "<mRpt/>", measure="n=2")
    + bar("<multiRest num=2/>")
)
_PIECES = document(f"<score>{music(_BARS, staff='keysig=1s trans.semi=2')}</score>").split(b'"')
_VALUES = ["", "0", "-1", "2", "0.5", "1e9", "999999999", "²", "#a", "#b", "9m+9", "long", "1 2"]


@settings(max_examples=300, derandomize=True, database=None, deadline=None)
@given(st.dictionaries(st.integers(1, len(_PIECES) // 2 - 1), st.sampled_from(_VALUES), max_size=4))
def test_any_attribute_values_give_a_sound_score_or_a_refusal(edits):
    pieces = _PIECES.copy()
    for place, value in edits.items():
        pieces[2 * place + 1] = value.encode()
    with suppress(InputError):
        [score] = read_mei(b'"'.join(pieces))
        assert (score.duration_quarters > 0).all() and (score.onset_quarters >= 0).all()
        assert (np.diff(score.bars.start_quarters) > 0).all()


@pytest.mark.parametrize(
    ("chord", "lengths", "next_onset"),
    [
        ("<chord dur=2 dots=1>c4: e4:[dots=0]", [3, 2], 3),
        ("<chord dur=2 dots=1>c4: e4:2", [3, 3], 3),
        ("<chord dur=2>c4: e4:[dots=1]", [2, 3], 2),
        ("<chord dur=2>c4:[dots=1] e4:[dots=1]", [3, 3], 3),
        ("<chord dur=2>c4:[dots.ges=1] e4:[dur.ges=4]", [3, 1], 2),
        ("<chord dur=2 dur.ges=4>c4: e4:2", [1, 1], 1),
        ("<chord dur=2 num=4 numbase=3>c4: e4:4", [1.5, 0.75], 1.5),
    ],
)
def test_a_note_has_its_chords_length_unless_it_says_otherwise(chord, lengths, next_onset):
    expected = [(0, lengths[0], 60), (0, lengths[1], 64), (next_onset, 1, 67)]
    assert sorted(notes(mei(bar(f"{chord}</chord> g4:4"))), key=lambda n: n[2]) == expected


@pytest.mark.parametrize(
    ("layer", "quarters"),
    [
        ("c4:4[dots.ges=1]", 1.5),
        ("c4:4[dots=1 dots.ges=0]", 1),
        ("c4:4[dots=1 dur.ges=2]", 3),
        ("c4:4[dots=1 dur.ges=2 dots.ges=0]", 2),
        ("c4:4[num=2 numbase=3]", 1.5),
        ("<tuplet num=2 numbase=3>c4:4[num=2 numbase=3]</tuplet>", 1.5),
        ("<tuplet num=2 numbase=3>c4:4[num=4 numbase=3]</tuplet>", 1.125),
        ("c4:4[num=2 numbase=3 tuplet=i1] <rest dur=4 num=2 numbase=3 tuplet=t1/>", 1.5),
    ],
)
def test_gestural_dots_and_a_notes_own_ratio(layer, quarters):
    assert notes(mei(bar(layer))) == [(0, quarters, 60)]


def test_a_key_number_is_the_sounding_pitch_of_a_note_without_a_name():
    layer = "<note pnum=70 dur=4/> <note pnum=71 dur=4/> c4:4[pnum=99]"
    score = mei(bar(layer), score="keysig=2f")
    assert (score.pitch.tolist(), score.spelling.tolist()) == ([70, 71, 60], [-2, 5, 0])


@pytest.mark.parametrize(
    ("mark", "copied"),
    [
        ("tstamp=1 tstamp2=0m+2 origin.staff=1", [(2, 1, 66), (3, 1, 67)]),
        ("tstamp=2 tstamp2=0m+2 origin.staff=1 dis=8 dis.place=below", [(3, 1, 55)]),
        ("tstamp=1 tstamp2=0m+2 origin.tstamp=-1m+1", [(2, 2, 48)]),
        ("tstamp=1 tstamp2=0m+1 origin.staff=1 origin.tstamp=0m+2", [(2, 1, 67)]),
        ("startid=#gap endid=#gap origin.staff=1", [(2, 1, 66), (3, 1, 67)]),
        ("tstamp=1 tstamp2=0m+2 origin.startid=#g origin.endid=#g", [(2, 1, 67)]),
    ],
)
def test_a_colla_parte_mark_is_written_out(mark, copied):
    second = bar("f4:4[accid=s] g4:4[id=g]", "<mSpace id=gap/>", signs=f"<cpMark staff=2 {mark}/>")
    score = mei(bar("e4:2", "c3:2"), second)
    assert [n for n, staff in zip(notes(score), score.staff, strict=True) if staff] == [
        (0, 2, 48),
        *copied,
    ]


def test_a_copy_may_be_of_a_later_marks_copy():
    span = "tstamp=1 tstamp2=0m+2"
    marks = f"<cpMark staff=3 origin.staff=2 {span}/><cpMark staff=2 origin.staff=1 {span} dis=8/>"
    assert sorted(mei(bar("c4:2", "<mSpace/>", "<mSpace/>", signs=marks)).pitch) == [60, 72, 72]


@pytest.mark.parametrize("origin", ["", "origin.staff=7", "origin.tstamp=-1m+1"])
def test_a_colla_parte_mark_without_an_origin_is_refused(origin):
    with pytest.raises(InputError, match="not clear which notes this <cpMark> copies"):
        mei(bar("c4:2", "<mSpace/>", signs=f"<cpMark staff=2 tstamp=1 tstamp2=0m+2 {origin}/>"))


def test_music_without_measures_has_the_bars_of_its_barlines():
    def system(upper, lower):
        return bar(upper, lower).removeprefix("<measure >").removesuffix("</measure>")

    first = system("g4:4 <barLine/> a4:2[id=a] <barLine/> a4:2[id=b]", "c3:4 <rest dur=1/>")
    score = mei(first, "<tie startid=#a endid=#b/>", system("b4:2", "d3:2"))
    assert sorted(notes(score)) == [(0, 1, 48), (0, 1, 67), (1, 4, 69), (5, 2, 50), (5, 2, 71)]
    assert places(score) == [(0, 2), (0, 2), (1, 1), (3, 1), (3, 1)]
