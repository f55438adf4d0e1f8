"""Titles, part names and lyrics are the same from every format."""

from dataclasses import replace

import pytest
import verovio
from music21 import converter
from notation_samples import kern

from stilema.formats.abc.reader import read_abc
from stilema.formats.files import score_from_stream
from stilema.formats.kern.reader import read_kern
from stilema.formats.mei.reader import read_mei
from stilema.formats.midi.score import read_midi_score
from stilema.formats.midi.writer import write_midi
from stilema.formats.musicxml.reader import read_musicxml
from stilema.formats.musicxml.writer import write_musicxml
from stilema.formats.notation.texts import Texts

KERN = """!!!OPR: Three Songs, Op. 2
!!!OTL: Evening
**kern\t**kern\t**text\t**text
*Ipiano\t*Ivox\t*\t*
*\t*I"Alto\t*\t*
*M2/4\t*M2/4\t*\t*
=1\t=1\t=1\t=1
2C\t4c\tGr&uuml;-\tOth-
.\t8d\t-ne\t-er
.\t8e\t.\twords
=2\t=2\t=2\t=2
2C\t2f\tAu\t.
*-\t*-\t*-\t*-
"""
ABC = """X:1
T:Evening
M:2/4
L:1/8
V:1 name="Alto"
V:piano
K:C
V:1
C2 DE | F4 |]
w:Grü-ne | Au
w:Oth-er words
V:piano
C,4 | C,4 |]
"""
LYRICS = {(0, 0): "Grü-", (1, 0): "ne", (2, 0): "Au"}
SECOND_VERSE = b'<lyric number="2"><text>Other</text></lyric></note>'


def musicxml():
    written = write_musicxml(read_kern(KERN.encode())[0]).replace(b"</note>", SECOND_VERSE)
    heading = b"Three Songs, Op. 2</work-title></work><movement-title>Evening</movement-title>"
    return written.replace(b"Evening (Three Songs, Op. 2)</work-title></work>", heading)


def mei():
    toolkit = verovio.toolkit()
    toolkit.loadData(musicxml().decode())
    text = toolkit.getMEI().replace("<title>Evening", "<title>Three Songs, Op. 2")
    return text.replace("<mdiv ", '<mdiv label="Evening" ').encode()


READINGS = {
    "kern": lambda: read_kern(KERN.encode())[0],
    "musicxml": lambda: read_musicxml(musicxml())[0],
    "mei": lambda: read_mei(mei())[0],
    "music21": lambda: score_from_stream(converter.parseData(musicxml().decode())),
    "abc": lambda: read_abc(ABC.encode())[0],
}


@pytest.mark.parametrize("name", READINGS)
def test_a_song_has_its_own_title_its_parts_and_its_first_verse(name):
    song = READINGS[name]()
    assert song.title == ("Evening" if name == "abc" else "Evening (Three Songs, Op. 2)")
    assert song.part_names == ("Alto", "piano")
    assert song.lyrics == LYRICS


def test_the_parts_of_a_midi_file_have_the_names_of_their_tracks():
    written = write_midi(read_kern(KERN.encode())[0])
    assert read_midi_score(written)[0].part_names == ("Alto", "piano")


def test_each_track_of_a_midi_file_may_have_an_encoding_of_its_own():
    song = replace(read_kern(KERN.encode())[0], title="Träumerei", part_names=("Flute", "Viola"))
    written = write_midi(song).replace(b"Flute", "Flöte".encode("cp1252"))
    (read,) = read_midi_score(written)
    assert (read.title, read.part_names) == ("Träumerei", ("Flöte", "Viola"))


def test_a_movement_without_a_name_is_known_by_its_number():
    records = "!!!OTL: Sonata\n!!!OMV: 3\n!!!OMD: Presto\n"
    assert read_kern((records + "**kern\n4c\n*-\n").encode())[0].title == "Sonata (movement 3)"
    assert Texts("sonata.mxl", "Sonata").full_title == "Sonata"
    assert Texts("Sonata in D, Finale", "sonata in D").full_title == "Sonata in D, Finale"


def test_a_new_movement_begins_where_the_numbers_start_again_and_not_at_a_misprint():
    numbers = [1, 2, 3, 0, 1, 2, 30, 4, 0, 5, 1, 2]
    bars = kern(*(line for number in numbers for line in (f"={number}", "1c"))).bars
    assert bars.movement.tolist() == [1] * 3 + [2] * 7 + [3] * 2
    assert bars.words(4, 5) == "movement 2, bars 1–2"
