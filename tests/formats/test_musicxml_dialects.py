"""What notation programs write for octave clefs, bar rests, slashes, tablature and loose ties."""

import pytest
from notation_samples import notes, xml_attributes, xml_note, xml_score

from stilema.formats.musicxml.reader import read_musicxml

DOWN = "<transpose><chromatic>0</chromatic><octave-change>-1</octave-change></transpose>"
TAB = "<clef><sign>TAB</sign></clef>"
WHOLE = xml_note("r", 4, "<type>whole</type>")
BAR_REST = '<note><rest measure="yes"/><duration>4</duration></note>'


def read(*parts, software="", names=()):
    head = f"<identification><encoding><software>{software}</software></encoding></identification>"
    listed = "".join(
        f'<score-part id="P{place}"><part-name>{name}</part-name></score-part>'
        for place, name in enumerate(names)
    )
    text = xml_score(*parts).replace("<part-list/>", f"{head}<part-list>{listed}</part-list>")
    return read_musicxml(text.encode())[0]


def clef(sign, octaves=0):
    return f"<clef><sign>{sign}</sign><clef-octave-change>{octaves}</clef-octave-change></clef>"


def line(names, more=""):
    return "".join(xml_note(name, 1, more) for name in names.split())


def backup(duration):
    return f"<backup><duration>{duration}</duration></backup>"


@pytest.mark.parametrize(
    ("software", "name", "signs", "written", "sounding"),
    [
        ("Sibelius 8", "Cantus", clef("G", -1) + DOWN, "G4", 67),
        ("Dolet 6 for Sibelius", "Guitar", DOWN + clef("G", -1), "A2", 45),
        ("Sibelius 8", "Recorder", clef("G", 1) + DOWN.replace("-1", "1"), "D6", 86),
        ("Sibelius 8", "Tenor Sax", clef("G", -1) + DOWN.replace(">0<", ">-2<"), "D4", 60),
        ("Sibelius 8", "Tenor 2", clef("F") + DOWN, "G3", 55),
        ("Sibelius 8", "Tenor", clef("G") + DOWN, "B4", 59),
        ("Sibelius 8", "Guitar", clef("G") + DOWN, "G3", 43),
        ("Sibelius 8", "Bass", clef("F") + DOWN, "G2", 31),
        ("Dorico 5", "Tenor", clef("G", -1) + DOWN, "B3", 59),
        ("Finale 27", "Tenor", clef("G", -1) + DOWN, "B4", 59),
        ("Finale 27", "Guitar", clef("G", -1) + DOWN, "G3", 43),
        ("Dorico 5", "Guitar", clef("G", -1) + DOWN, "G2", 43),
        ("MuseScore 4", "Contrabass", clef("F", -1) + DOWN, "G2", 31),
        ("MuseScore 4", "Contrabass", clef("F", -1), "G1", 31),
    ],
)
def test_an_octave_is_taken_once(software, name, signs, written, sounding):
    score = read([xml_attributes(signs) + line(written)], software=software, names=[name])
    assert score.pitch.tolist() == [sounding]


def test_a_change_of_clef_or_of_transposition_takes_effect():
    signs = [clef("G", -1) + DOWN, clef("G"), DOWN.replace("-1", "0")]
    score = read([xml_attributes(s) + line("C4") for s in signs], software="Sibelius")
    assert score.pitch.tolist() == [60, 48, 60]


@pytest.mark.parametrize("rest", [WHOLE, BAR_REST, xml_note("r", 4)])
@pytest.mark.parametrize("beats", [2, 3, 4, 6])
class TestABarsRest:
    def test_lasts_a_bar_when_all_rest(self, rest, beats):
        score = read([xml_attributes(beats=beats) + xml_note("C4", beats), rest, line("D4")])
        assert score.onset_quarters.tolist() == [0, 2 * beats]

    @pytest.mark.parametrize("back", ["as stated", "a bar"])
    def test_in_one_voice_of_two(self, rest, beats, back):
        voices = rest + backup(4 if back == "as stated" else beats) + xml_note("C4", beats)
        score = read([xml_attributes(beats=beats) + xml_note("B3", beats), voices, line("D4")])
        assert score.onset_quarters.tolist() == [0, beats, 2 * beats]

    def test_in_a_pickup_of_parts_whose_lengths_agree_by_chance(self, rest, beats):
        start, bar = xml_attributes(beats=beats), xml_note("C4", beats)
        score = read([start + line("G4"), bar, rest], [start + rest, bar, line("G3")])
        assert score.onset_quarters.tolist() == [0, 1, 1, 1 + beats]


def test_a_whole_rest_with_a_note_after_it_keeps_its_length():
    score = read([xml_attributes(beats=6) + WHOLE + xml_note("C4", 2), line("D4")])
    assert score.onset_quarters.tolist() == [4, 6]


def test_a_whole_rest_keeps_a_bar_full_whose_other_voice_stops_early():
    bars = [xml_attributes() + xml_note("C4", 4), WHOLE + backup(4) + line("D4"), line("E4")]
    assert read(bars).onset_quarters.tolist() == [0, 4, 8]


def slashes(kind, inner="", staff=""):
    style = f'<measure-style {staff}><slash type="{kind}">{inner}</slash></measure-style>'
    return f"<attributes>{style}</attributes>"


def test_slash_heads_take_time_and_other_heads_sound():
    bar = line("B4", "<notehead>slash</notehead>") + line("C4", "<notehead>slashed</notehead>")
    assert notes(read([bar])) == [(1, 1, 60)]


def test_a_stretch_of_slashes_covers_every_voice_for_its_time():
    upper = line("C5") + slashes("start") + line("B4 B4") + slashes("stop") + line("D5")
    assert read([upper + backup(4) + line("C4 B3 B3 D4")]).pitch.tolist() == [72, 60, 74, 62]


@pytest.mark.parametrize(
    "start",
    [slashes("start", "<except-voice>2</except-voice>"), slashes("start", staff='number="1"')],
)
def test_slashes_spare_the_voices_and_staves_that_they_leave_out(start):
    bar = line("B4") + backup(1) + line("C3", "<voice>2</voice><staff>2</staff>")
    assert read([start + bar, bar]).pitch.tolist() == [48, 48]


RIFF, RIFF_UP = line("E2 G2 A2 B2"), line("E3 G3 A3 B3")


@pytest.mark.parametrize(
    ("tablature", "name", "count"),
    [
        (RIFF_UP, "Tab", 4),
        (RIFF, "Guitar [tab]", 4),
        (RIFF, "Bass", 8),
        (line("E3 D3 C3 F3"), "Guitar", 8),
    ],
)
def test_a_tablature_part_is_left_out_only_if_it_repeats_another(tablature, name, count):
    fretted = [xml_attributes(TAB) + tablature]
    assert len(read([RIFF_UP], fretted, names=["Guitar", name])) == count
    assert len(read(fretted, [RIFF_UP], names=[name, "Guitar"])) == count
    assert len(read(fretted)) == 4


def test_a_tablature_staff_is_read_where_its_twin_is_silent():
    start = xml_attributes(TAB.replace("<clef>", '<clef number="2">'))
    fretted = line("E3 G3 A3 B3", "<staff>2</staff>")
    score = read([start + RIFF_UP + backup(4) + fretted, fretted])
    assert score.onset_quarters.tolist() == list(range(8))


def tied(*kinds):
    return "<notations>" + "".join(f'<tied type="{kind}"/>' for kind in kinds) + "</notations>"


@pytest.mark.parametrize(
    ("signs", "lengths"),
    [
        ([tied("start", "stop"), ""], [1, 1]),
        ([tied("start", "stop")] * 3, [1, 1, 1]),
        ([tied("let-ring"), ""], [1, 1]),
        (['<tie type="start"/>' + tied("let-ring"), ""], [1, 1]),
        ([tied("start"), tied("stop", "let-ring"), ""], [2, 1]),
        ([tied("start"), tied("start", "stop"), ""], [2, 1]),
        ([tied("start"), tied("start", "stop"), tied("start", "stop"), tied("stop")], [4]),
        ([tied("start"), tied("continue"), tied("continue", "stop"), ""], [3, 1]),
    ],
)
def test_a_tie_that_hangs_from_one_note_joins_nothing(signs, lengths):
    score = read(["".join(line("F4", sign) for sign in signs)])
    assert score.duration_quarters.tolist() == lengths
    assert not score.fermata.any()
