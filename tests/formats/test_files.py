from pathlib import Path

import pytest
from notation_samples import DUET_KERN, DUET_MUSICXML, DUET_NOTES, notes, places

from stilema.errors import InputError
from stilema.formats.extensions import without_sources
from stilema.formats.files import read_performance, read_scores
from stilema.formats.kern.reader import read_kern
from stilema.formats.limits import MAX_BYTES
from stilema.formats.midi.writer import write_midi

[DUET] = read_kern(DUET_KERN.encode())
DUET_ABC = """X:1
M:3/4
L:1/4
K:G
V:1
D|^c c F-|F (3A/B/c/ A|HG2|]
V:2
G,|A,3|D, D,2|HG,,2|]
"""
DUET_MEI = """<mei xmlns="http://www.music-encoding.org/ns/mei"><music><body><mdiv><score>
<scoreDef><keySig sig="1s"/><meterSig count="3" unit="4"/>
<staffGrp><staffDef n="1" lines="5"/><staffDef n="2" lines="5"/></staffGrp></scoreDef><section>
<measure n="0"><staff n="1"><layer n="1"><note pname="d" oct="4" dur="4"/></layer></staff>
<staff n="2"><layer n="1"><note pname="g" oct="3" dur="4"/></layer></staff></measure>
<measure n="1"><staff n="1"><layer n="1"><note pname="c" oct="5" dur="4" accid="s"/>
<note pname="c" oct="5" dur="4"/><note xml:id="a" pname="f" oct="4" dur="4"/></layer></staff>
<staff n="2"><layer n="1"><note pname="a" oct="3" dur="2" dots="1"/></layer></staff>
<tie startid="#a" endid="#b"/></measure>
<measure n="2"><staff n="1"><layer n="1"><note xml:id="b" pname="f" oct="4" dur="4"/>
<tuplet num="3" numbase="2"><beam><note pname="a" oct="4" dur="8"/><note pname="b" oct="4" dur="8"/>
<note pname="c" oct="5" dur="8"/></beam></tuplet><note pname="a" oct="4" dur="4"/></layer></staff>
<staff n="2"><layer n="1"><note pname="d" oct="3" dur="4"/><note pname="d" oct="3" dur="2"/></layer>
</staff></measure>
<measure n="3"><staff n="1"><layer n="1"><note xml:id="c" pname="g" oct="4" dur="2"/>
</layer></staff>
<staff n="2"><layer n="1"><note pname="g" oct="2" dur="2" fermata="below"/></layer></staff>
<fermata startid="#c"/></measure></section></score></mdiv></body></music></mei>"""
DUETS = {
    "duet.KRN": DUET_KERN.encode(),
    "duet.MusicXML": DUET_MUSICXML.encode(),
    "duet.abc": DUET_ABC.encode(),
    "duet.mei": DUET_MEI.encode(),
    "duet.mid": write_midi(DUET),
}


@pytest.mark.parametrize("name", DUETS)
def test_one_piece_in_every_format_gives_the_same_notes(name, tmp_path):
    (tmp_path / name).write_bytes(DUETS[name])
    [score] = read_scores(tmp_path / name)
    assert notes(score) == DUET_NOTES
    assert places(score)[:3] == [(0, 3), (0, 3), (1, 1)]
    assert places(score) == places(DUET)
    assert score.spelling.tolist() == DUET.spelling.tolist()
    assert score.voice.tolist() == DUET.voice.tolist()
    assert set(score.bars.key_fifths) == {1}
    assert score.fermata.sum() == (0 if name.endswith("mid") else 2)


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("a.sib", "Sibelius.*MusicXML"),
        ("a.musx", "Finale.*MusicXML"),
        ("a.PDF", "scanning"),
        ("a.wma", "audio"),
        ("a.doc", "extension is not known"),
        ("a.krn", "empty"),
    ],
)
def test_a_file_that_cannot_be_read_is_told_what_to_do(name, message, tmp_path):
    (tmp_path / name).touch()
    with pytest.raises(InputError, match=f"{name}: .*{message}"):
        read_scores(tmp_path / name)


def test_a_piece_counts_once_beside_the_files_that_it_was_exported_from():
    names = ["a.mscz", "a.mxl", "a.pdf", "b.mscx", "b.MSCZ", "b.pdf", "c.pdf", "d.krn", "d.mxl"]
    kept = [path.name for path in without_sources(map(Path, names))]
    assert kept == ["a.mxl", "b.MSCZ", "c.pdf", "d.krn", "d.mxl"]


def test_notation_is_not_a_performance(tmp_path):
    (path := tmp_path / "a.krn").write_text(DUET_KERN)
    with pytest.raises(InputError, match="notation, but a performance is needed"):
        read_performance(path)


def test_a_missing_file_and_an_oversized_one(tmp_path):
    with pytest.raises(InputError, match="check the path"):
        read_scores(path := tmp_path / "a.xml")
    with path.open("wb") as file:
        file.truncate(MAX_BYTES + 1)
    with pytest.raises(InputError, match="100,000,000 bytes"):
        read_scores(path)
