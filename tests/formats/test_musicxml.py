import re

import pytest
from notation_samples import (
    DUET_MUSICXML,
    DUET_NOTES,
    notes,
    places,
    xml_attributes,
    xml_note,
    xml_score,
    zipped,
)

from stilema.errors import InputError
from stilema.formats.limits import MAX_BYTES
from stilema.formats.musicxml.reader import read_musicxml
from stilema.music.key import Key


def read(*parts):
    return read_musicxml(xml_score(*parts).encode())[0]


def backup(duration):
    return f"<backup><duration>{duration}</duration></backup>"


def test_a_transposing_instrument_gives_sounding_pitch_spelling_and_key():
    shift = "<diatonic>-1</diatonic><chromatic>-2</chromatic><octave-change>-1</octave-change>"
    score = read([xml_attributes(f"<transpose>{shift}</transpose>") + xml_note("C5", 4)])
    assert (score.pitch[0], score.spelling[0], score.bars.key_fifths[0]) == (58, -2, -2)


def test_the_tenor_clef_is_not_applied_twice():
    clef = "<clef><sign>G</sign><clef-octave-change>-1</clef-octave-change></clef>"
    assert read([xml_attributes(clef) + xml_note("C3", 4)]).pitch.tolist() == [48]


def test_a_partly_tied_chord_under_one_fermata():
    first = xml_note("C4", 4, '<tie type="start"/>') + xml_note("E4", 4, before="<chord/>")
    second = xml_note("C4", 4, '<notations><tied type="stop"/></notations>') + xml_note(
        "F4", 4, "<notations><fermata/></notations>", before="<chord/>"
    )
    score = read([first, second])
    assert notes(score) == [(0, 4, 64), (0, 8, 60), (4, 4, 65)]
    assert score.fermata.tolist() == [False, True, True]


def test_what_other_signs_hold_is_not_given_to_the_note_before():
    signs = "<direction><voice>2</voice><staff>2</staff></direction>"
    signs += "<figured-bass><duration>3</duration></figured-bass><barline><fermata/></barline>"
    score = read([xml_note("C4", 1) + signs + xml_note("D4", 1)])
    assert notes(score) == [(0, 1, 60), (1, 1, 62)]
    assert score.voice.tolist() == score.staff.tolist() == [0, 0]
    assert not score.fermata.any()


def test_a_direction_inside_a_chord_does_not_break_it():
    chord = xml_note("E4", 1) + "<direction/>" + xml_note("C4", 1, before="<chord/>")
    assert notes(read([chord])) == [(0, 1, 64), (0, 1, 60)]


@pytest.mark.parametrize("lower", ["<voice>5</voice>", "<voice>1</voice>", ""])
def test_voices_by_backup_and_forward_however_they_are_numbered(lower):
    upper = xml_note("G4", 4, "<voice>1</voice><staff>1</staff>")
    skip = backup(4) + "<forward><duration>2</duration></forward>"
    score = read([upper + skip + xml_note("C3", 2, f"{lower}<staff>2</staff>")])
    assert notes(score) == [(0, 4, 67), (2, 2, 48)]
    assert score.voice.tolist() == score.staff.tolist() == [0, 1]


def test_grace_cue_and_unpitched_notes_are_left_out():
    grace = "<note><grace/><pitch><step>D</step><octave>4</octave></pitch></note>"
    drum = "<note><unpitched/><duration>1</duration></note>"
    bar = grace + xml_note("E4", 1, before="<cue/>") + drum + xml_note("C4", 2)
    assert notes(read([bar])) == [(2, 2, 60)]
    assert len(read([drum])) == len(read()) == 0


def test_microtones_go_to_the_nearest_key():
    note = xml_note("C4", 1).replace("<alter>0", "<alter>0.75")
    assert read([note]).pitch.tolist() == [61]


def test_tuplets_rounded_to_whole_divisions_are_made_exact():
    ratio = "<actual-notes>3</actual-notes><normal-notes>2</normal-notes>"
    triplet = xml_note(
        "C5", 85, f"<type>eighth</type><time-modification>{ratio}</time-modification>"
    )
    bar = xml_attributes(divisions=256, beats=1) + triplet * 3 + backup(255) + xml_note("C3", 256)
    score = read([bar, xml_note("D4", 256)])
    assert score.onset_quarters.round(6).tolist() == [0, 0, 0.333333, 0.666667, 1]


def test_a_whole_bar_rest_or_an_empty_bar_does_not_stretch_a_pickup():
    rest = '<note><rest measure="yes"/><duration>4</duration></note>'
    tune = [xml_note("C5", 1), xml_note("D5", 4)]
    score = read(tune, [rest, xml_note("G3", 4)], ["", xml_note("G2", 4)])
    assert score.onset_quarters.tolist() == [0, 1, 1, 1]


def test_the_second_half_of_a_split_bar():
    text = xml_score([xml_attributes() + xml_note("C4", 3), xml_note("D4", 1)], first_bar=4)
    text = text.replace(
        '<measure number="4">',
        '<measure number="3">' + xml_note("r", 4) + '</measure><measure number="4">',
    )
    [score] = read_musicxml(text.replace('number="5"', 'number="X1" implicit="yes"').encode())
    assert places(score) == [(4, 1), (4, 4)]


def test_title_encoder_and_a_key_only_with_a_mode():
    head = "<movement-title>A &amp; B</movement-title><identification><encoding>"
    text = DUET_MUSICXML.replace(
        "<part-list/>", f"{head}<software>Pen</software></encoding></identification>"
    )
    [score] = read_musicxml(text.encode())
    assert (score.title, score.encoder, score.declared_key) == ("A & B", "Pen", None)
    [score] = read_musicxml(text.replace("</fifths>", "</fifths><mode>minor</mode>").encode())
    assert score.declared_key == Key(4, minor=True)


def timewise(text):
    parts = [re.findall("<measure.*?>(.*?)</measure>", part) for part in text.split("</part>")[:-1]]
    bars = (
        f'<measure number="{n}"><part id="a">{a}</part><part id="b">{b}</part></measure>'
        for n, (a, b) in enumerate(zip(*parts, strict=True))
    )
    return f"<score-timewise>{''.join(bars)}</score-timewise>"


CONTAINER = '<container><rootfiles><rootfile full-path="b.xml"/></rootfiles></container>'
FORMS = {
    "timewise": timewise(DUET_MUSICXML).encode(),
    "utf-16": ('<?xml version="1.0" encoding="UTF-16"?>' + DUET_MUSICXML).encode("utf-16"),
    "resaved": ('\n<?xml version="1.0" encoding="UTF-16"?><!--é-->' + DUET_MUSICXML).encode(
        "cp1252"
    ),
    "mxl": zipped({"a.xml": "<a/>", "META-INF/container.xml": CONTAINER, "b.xml": DUET_MUSICXML}),
    "zipped by hand": zipped({"__MACOSX/._a.xml": "?", "a.XML": DUET_MUSICXML}),
    "spaced tags": DUET_MUSICXML.replace("</note>", "</note\n>")
    .replace("pitch>", "pitch >")
    .encode(),
    "layout": DUET_MUSICXML.replace(
        "</note>", "<notehead>x</notehead><lyric><text>a &amp; b</text></lyric><beam/></note>"
    ).encode(),
    "comments": DUET_MUSICXML.replace("<note>", "<!-- </note> --><note id='a>b'>\n").encode(),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_notes(form):
    assert notes(read_musicxml(FORMS[form])[0]) == DUET_NOTES


@pytest.mark.parametrize("content", [DUET_MUSICXML.encode(), FORMS["mxl"]], ids=["xml", "mxl"])
def test_a_cut_off_file_is_refused(content):
    for length in range(0, len(content), 7):
        with pytest.raises(InputError):
            read_musicxml(content[:length])


def test_no_entity_is_resolved_and_no_dtd_is_loaded(tmp_path):
    (dtd := tmp_path / "own.dtd").write_text('<!ENTITY word "private">')
    text = DUET_MUSICXML.replace("<part-list/>", "<movement-title>A&word;</movement-title>")
    [score] = read_musicxml(f'<!DOCTYPE a SYSTEM "{dtd.as_uri()}">{text}'.encode())
    assert score.title == "A"
    with pytest.raises(InputError, match="entities"):
        read_musicxml(f'<!DOCTYPE a [<!ENTITY word SYSTEM "{dtd.as_uri()}">]>{text}'.encode())


def test_an_archive_past_the_limit_is_refused_unread():
    content = bytearray(zipped({"a.xml": DUET_MUSICXML}))
    size = content.index(b"PK\x01\x02") + 24
    content[size : size + 4] = (MAX_BYTES + 1).to_bytes(4, "little")
    with pytest.raises(InputError, match="unzipped"):
        read_musicxml(bytes(content))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("<a>" * 300 + "</a>" * 300, "nested too deeply"),
        ("<html/>", "not a MusicXML score"),
        (xml_score([xml_note("C4", 10**9)]), "part 1, bar '1': a duration"),
        (xml_score([xml_note("C4", "nan")]), "where a number belongs"),
        (xml_score([xml_note("H4", 1)]), "step from A to G"),
        (xml_score(["<note/>" + xml_note("C4", 1)]), "has no <duration>"),
        (xml_score([f"<measure>{xml_note('C4', 1)}</measure>"]), "misplaced"),
        (DUET_MUSICXML.replace("</measure>", "", 1), "mismatch: measure line 1 .*correct it there"),
        (xml_score([xml_note("C4", 1).replace("</pitch>", "")]), "XML is broken.*line 1"),
        (xml_score([xml_note("C4", 1).replace("</note>", "<stem>up</note>")]), "XML is broken"),
        (xml_score([xml_note("C4", 1).replace("</note>", "")] * 2), "XML is broken"),
        (xml_score([xml_note("C4", 1).replace("<", "\n<") + "</sound>"]), "line 1[0-9]"),
        (xml_score([(xml_note("C4", 1) * 2).replace("</note><note>", "")]), "second pitch"),
        (xml_score([f"<!-- a {xml_note('C4', 1)} <!-- b -->"]), "within comment"),
        (xml_score([xml_attributes(divisions=0)]), "divisions"),
    ],
    ids=lambda value: value[:20],
)
def test_faults_are_named(text, message):
    with pytest.raises(InputError, match=message):
        read_musicxml(text.encode())


def test_a_hidden_rest_does_not_lengthen_a_bar_beyond_its_metre():
    note = "<note><pitch><step>C</step><octave>4</octave></pitch><duration>2</duration></note>"
    padding = '<note print-object="no"><rest/><duration>1</duration></note>'
    time = "<attributes><time><beats>2</beats><beat-type>4</beat-type></time></attributes>"
    bars = (
        f'<measure number="1">{time}{note}{padding}</measure><measure number="2">{note}</measure>'
    )
    (score,) = read_musicxml(
        f'<score-partwise><part id="P">{bars}</part></score-partwise>'.encode()
    )
    assert score.onset_quarters.tolist() == [0, 2]
