"""Whatever the bytes, a reader gives a sound score or an `InputError`."""

import re
from contextlib import suppress

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from notation_samples import DUET_KERN, DUET_MUSICXML, xml_attributes, xml_note, zipped

from stilema.errors import InputError
from stilema.formats.kern.reader import read_kern
from stilema.formats.musicxml.reader import read_musicxml

seeded = settings(max_examples=300, derandomize=True, database=None, deadline=None)
NUMBERS = ["0", "-1", "7", "0.5", "1e9", "1e-9", "inf", "", "9" * 30, "3+2", "²"]
KERN_TOKENS = [
    *("*^", "*v", "*x", "*+", "*-", "**kern", "*M3/0", "*M1/3%2", "*staff9", "*k[f#]"),
    *(".", "=", "=0", "0%0c", "[4c", "4c]", "q", "4r", "!"),
]
XML_ELEMENTS = [
    "<backup><duration>9</duration></backup>",
    "<forward/>",
    '</measure><measure number="X">',
    '</measure></part><part id="Z"><measure>',
    xml_attributes("<transpose><chromatic>99</chromatic></transpose>"),
    xml_attributes(divisions=7, beats="3+2"),
    xml_note("C4", 2, '<tie type="start"/>', before="<chord/>"),
    xml_note("r", 0),
]


def edited(pieces, replacements):
    """The pieces joined, with a few of the odd-numbered ones replaced."""
    edits = st.dictionaries(st.integers(0, len(pieces) // 2 - 1), replacements, max_size=5)
    return edits.map(
        lambda new: "".join(new.get(i // 2, p) if i % 2 else p for i, p in enumerate(pieces))
    ).map(str.encode)


def check(read, content):
    with suppress(InputError):
        for score in read(content):
            assert np.isfinite(score.release_quarters).all()
            assert (score.duration_quarters > 0).all() and (score.onset_quarters >= 0).all()
            assert (np.diff(score.bars.start_quarters) > 0).all()
            assert len(score.records()) == len(score)


@seeded
@given(
    edited(
        re.split(r"([^\t\n]+)", DUET_KERN),
        st.sampled_from(KERN_TOKENS) | st.text("0123%.acG#-[]_;qr \t\n=*M/", max_size=6),
    )
    | st.binary()
)
def test_kern(content):
    check(read_kern, content)


@seeded
@given(
    edited(re.split(r"(?<=>)([^<]+)", DUET_MUSICXML), st.sampled_from(NUMBERS))
    | edited(re.split(r"(<note>.*?</note>)", DUET_MUSICXML), st.sampled_from(XML_ELEMENTS))
    | st.binary()
)
def test_musicxml(content):
    check(read_musicxml, content)


@seeded
@given(st.dictionaries(st.integers(0, 9999), st.integers(0, 255), min_size=1, max_size=4))
def test_compressed_musicxml(changes):
    content = bytearray(zipped({"a.xml": DUET_MUSICXML}))
    for place, byte in changes.items():
        content[place % len(content)] = byte
    check(read_musicxml, bytes(content))
