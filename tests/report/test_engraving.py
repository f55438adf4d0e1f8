import re

import pytest
from lxml import etree
from notation_samples import DUET_KERN, melody

from stilema.errors import InputError
from stilema.formats.kern.reader import read_kern
from stilema.formats.musicxml.writer import write_musicxml
from stilema.report.engraving import engrave

[DUET] = read_kern(DUET_KERN.encode())


@pytest.fixture(scope="module")
def pictures():
    labels = [(0, "T"), (2, "♭VII"), (3, "<script>&")]
    duet = write_musicxml(
        DUET, colours={2: "#D55E00"}, labels=labels, ids=[f"a{n}" for n in range(14)]
    )
    return engrave([duet, write_musicxml(melody("4c 4d " * 80))])


def test_a_scalable_picture_for_each_system(pictures):
    assert len(pictures[0]) == 1 < len(pictures[1])
    for svg in pictures[1]:
        assert etree.fromstring(svg).get("viewBox")
        assert svg.count('class="system"') == 1


def test_notes_keep_their_ids_and_colours(pictures):
    picture = etree.fromstring(pictures[0][0])
    assert set(picture.xpath("//*[@class='note']/@id")) == {f"a{n}" for n in range(14)} | {"a5-1"}
    assert picture.xpath("//*[@fill='#D55E00']/@id") == ["a2"]


def test_labels_are_plain_text_on_one_line(pictures):
    labels = etree.fromstring(pictures[0][0]).xpath("//*[@class='harm']/*")
    assert ["".join(label.itertext()).strip() for label in labels] == ["T", "♭VII", "<script>&"]
    assert len({label.get("y") for label in labels}) == 1


def test_many_pictures_share_a_page_and_need_nothing_outside(pictures):
    page = "".join(svg for document in pictures for svg in document)
    ids = re.findall(r' id="([^"]*)"', page)
    assert len(ids) == len(set(ids))
    assert set(re.findall(r'href="#?([^"]*)"', page)) <= set(ids)
    assert "Leipzig" not in page


def test_a_failure_in_the_child_is_an_input_error():
    with pytest.raises(InputError, match="could not be engraved"):
        engrave([b"not music"])
