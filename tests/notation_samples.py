"""Small scores written for the tests of the readers and writers."""

import io
import zipfile

from stilema.formats.kern.reader import read_kern

# A pickup, a carried accidental, a tie over the barline, a triplet and a fermata, in two voices.
DUET_KERN = """!!!OTL: Gr&uuml;ne Wiese
!!!ENC: the tests
**kern\t**kern
*k[f#]\t*k[f#]
*G:\t*G:
*M3/4\t*M3/4
4G\t4d
=1\t=1
2.A\t4cc#
.\t4cc#
.\t[4f#
=2\t=2
4D\t4f#]
2D\t12a
.\t12b
.\t12cc
.\t4a
=3\t=3
2GG;\t2g;
==\t==
*-\t*-
"""
DUET_NOTES = [
    (0, 1, 62),
    (0, 1, 55),
    (1, 1, 73),
    (1, 3, 57),
    (2, 1, 73),
    (3, 2, 66),
    (4, 1, 50),
    (5, 0.3333, 69),
    (5, 2, 50),
    (5.3333, 0.3333, 71),
    (5.6667, 0.3333, 72),
    (6, 1, 69),
    (7, 2, 67),
    (7, 2, 43),
]


def notes(score):
    """Onset, duration and pitch, in the score's order."""
    times = (score.onset_quarters.round(4).tolist(), score.duration_quarters.round(4).tolist())
    return list(zip(*times, score.pitch.tolist(), strict=True))


def places(score):
    """Bar and beat of each note."""
    bar, beat = score.bars.locate(score.onset_quarters)
    return list(zip(bar.tolist(), beat.round(2).tolist(), strict=True))


def kern(*lines):
    """A score from lines whose spines are parted by commas; the frame is added."""
    rows = [line.split(",") for line in lines]
    rows = [["**kern"] * len(rows[0]), *rows, ["*-"] * len(rows[-1])]
    return read_kern("\n".join("\t".join(row) for row in rows).encode())[0]


def melody(text):
    return kern(*text.split())


def xml_note(name, duration, more="", *, before=""):
    """A MusicXML note such as "C#4", or a rest for "r"."""
    alter = f"<alter>{name.count('#') - name.count('b')}</alter>"
    pitch = f"<pitch><step>{name[0]}</step>{alter}<octave>{name[-1]}</octave></pitch>"
    head = "<rest/>" if name == "r" else pitch
    return f"<note>{before}{head}<duration>{duration}</duration>{more}</note>"


def xml_attributes(more="", *, divisions=1, fifths=0, beats=4):
    time = f"<time><beats>{beats}</beats><beat-type>4</beat-type></time>"
    key = f"<key><fifths>{fifths}</fifths></key>"
    return f"<attributes><divisions>{divisions}</divisions>{key}{time}{more}</attributes>"


def xml_score(*parts, first_bar=1):
    """Partwise MusicXML from each part's list of bars."""
    text = ""
    for place, bars in enumerate(parts):
        measures = (f'<measure number="{n}">{b}</measure>' for n, b in enumerate(bars, first_bar))
        text += f'<part id="P{place}">{"".join(measures)}</part>'
    return f"<score-partwise><part-list/>{text}</score-partwise>"


def zipped(members):
    with zipfile.ZipFile(content := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in members.items():
            archive.writestr(name, text)
    return content.getvalue()


_FERMATA = "<notations><fermata/></notations>"
DUET_MUSICXML = xml_score(
    [
        xml_attributes(divisions=3, fifths=1, beats=3) + xml_note("D4", 3),
        xml_note("C#5", 3) * 2 + xml_note("F#4", 3, '<tie type="start"/>'),
        xml_note("F#4", 3, '<tie type="stop"/>')
        + "".join(xml_note(name, 1) for name in ("A4", "B4", "C5"))
        + xml_note("A4", 3),
        xml_note("G4", 6, _FERMATA),
    ],
    [
        xml_attributes(fifths=1, beats=3) + xml_note("G3", 1),
        xml_note("A3", 3),
        xml_note("D3", 1) + xml_note("D3", 2),
        xml_note("G2", 2, _FERMATA),
    ],
    first_bar=0,
)
