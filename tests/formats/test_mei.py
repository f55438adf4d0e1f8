import pytest
from notation_samples import notes

from stilema.errors import InputError
from stilema.formats.mei import read_mei

C, D = '<note pname="c" oct="4" dur="2"/>', '<note pname="d" oct="4" dur="2"/>'


def bar(layer):
    return f'<measure><staff n="1"><layer n="1">{layer}</layer></staff></measure>'


def mei(*movements, staff=""):
    staves = f'<staffGrp><staffDef n="1" lines="5" {staff}/></staffGrp>'
    head = f'<scoreDef meter.count="2" meter.unit="4">{staves}</scoreDef>'
    body = "".join(f"<mdiv><score>{head}<section>{m}</section></score></mdiv>" for m in movements)
    namespace = "http://www.music-encoding.org/ns/mei"
    return read_mei(f'<mei xmlns="{namespace}"><music><body>{body}</body></music></mei>'.encode())


def test_endings_editorial_markup_and_bars_of_rest_lose_no_note():
    first = bar(f"<choice><sic>{D}</sic><corr>{C}</corr></choice>") + bar('<multiRest num="2"/>')
    [score] = mei(f"{first}<ending>{bar(f'<supplied>{D}</supplied>')}</ending>")
    assert notes(score) == [(0, 2, 60), (6, 2, 62)]


def test_each_movement_is_a_piece():
    assert [score.pitch.tolist() for score in mei(bar(C), bar(D))] == [[60], [62]]


def test_a_transposing_instrument_sounds():
    assert mei(bar(D), staff='trans.semi="-2" trans.diat="-1"')[0].pitch.tolist() == [60]


def test_repeat_signs_are_refused_rather_than_read_as_silence():
    with pytest.raises(InputError, match="write them out"):
        mei(bar(C) + bar("<mRpt/>"))
