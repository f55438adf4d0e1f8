"""Short settings and tunes written for the tests of harmonization, and a model of them."""

from functools import cache
from pathlib import Path

from notation_samples import kern, melody

import stilema
from stilema.corpus.corpus import Corpus
from stilema.corpus.manifest import Entry
from stilema.corpus.pieces import Piece

# A word is a moment, bass first.
PLAIN = """*M4/4,*M4/4,*M4/4,*M4/4
    4C,4c,4g,4ee 4F,4c,4a,4ff 4C,4c,4g,4ee 4G,4B,4g,4dd
    4C,4c,4e,4g 4F,4c,4f,4a 4G,4d,4g,4b 4C,4e,4g,4cc
    4F,4f,4a,4cc 4C,4e,4g,4cc 4G,4d,4g,4b 4C,4e,4g,4cc
    4F,4c,4f,4a 4G,4d,4g,4b 2C,2e,2g,2cc"""
FLORID = """*M4/4,*M4/4,*M4/4,*M4/4
    8C,4c,4g,4ee 8D,.,.,. 4E,4c,4g,4cc 8F,4d,4a,4dd 8E,.,.,. 4D,4d,4a,4ff
    4G,4d,4g,4b 8A,4c,4e,4cc 8G,.,.,. 4F,4A,4f,4dd 4G,8B,4d,4g .,8A,.,.
    8C,4G,4e,4cc 8D,.,.,. 4E,4c,4g,4cc 8F,4c,4f,4a 8G,.,.,. 4A,4c,4e,4cc
    4F,4d,4a,4dd 4G,8d,4g,4b .,8B,.,. 2C,2c,2e,2cc"""
MINOR = """*M4/4,*M4/4,*M4/4,*M4/4
    8AA,4A,4e,4cc 8BB,.,.,. 4C,4A,4e,4a 4D,4B,4f,4b 4E,4B,4e,4g#
    8A,4c,4e,4a 8G,.,.,. 4F,4d,4a,4dd 4E,4e,4g#,4b 4A,4e,4a,4cc
    4G#,4e,4b,4ee 4A,4e,4a,4cc 4D,4f,4a,4dd 4C,4e,4a,4ee
    4D,4f,4a,4b 4E,8e,4g#,4b .,8d,.,. 2AA,2c,2e,2a"""
SOLO = "*M4/4 4c 4e 4g 4cc 4b 4g 4a 4f 4e 4d 4c 4B 1c"

TUNES = {
    "duple": "*M4/4 =1 4g 4a 4b 4cc =2 4dd 4b 2a; =3 4b 4cc 4dd 4g =4 4a 4f# 2g;",
    "triple": "*M3/4 4f =1 2f 4a =2 4cc 4b- 4a =3 2g; 4a =4 4b- 8a 8g 4f =5 2g 4e =6 2f;",
    "minor": "*M4/4 4d =1 4f 4g 4a 8b- 8a =2 4g 4f 4e; 4r =3 4a 4g 4f 4e =4 4d 4c# 2d;",
    "compound": "*M6/8 8d =1 4g 8a 4b 8g =2 4cc 8b 4a 8r =3 8b 8cc 8dd 4a 8f# =4 4.g 4g",
}


def setting(text):
    return kern(*text.split())


def tune(name):
    return melody(TUNES[name])


@cache
def model(styles=("florid", "plain", "solo")):
    """Only "florid" has music in minor, and "solo" is a single line."""
    texts = {"florid": [FLORID, MINOR], "plain": [PLAIN], "solo": [SOLO], "air": [TUNES["duple"]]}
    pieces = []
    for style in styles:
        for text in texts[style]:
            for semitones in range(-3, 3):
                name = f"{style}{len(pieces)}"
                entry = Entry(Path(name), style, group=name)
                pieces.append(Piece(name, setting(text).transposed(semitones), entry))
    return stilema.train(Corpus("samples", "score", pieces, []), method="harmonet")
