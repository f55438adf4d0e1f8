"""Reading scores, beside music21; how reading grows with size; writing and engraving."""

import random
import time
import warnings
from pathlib import Path

from music21 import converter

from benchmarks.figures import Figure, cpu_seconds
from stilema.corpus.listing import music21_folder
from stilema.formats.extensions import is_music_file
from stilema.formats.files import read_scores
from stilema.formats.kern import tokens as kern_tokens
from stilema.formats.kern.reader import read_kern
from stilema.formats.musicxml import notes as musicxml_notes
from stilema.formats.musicxml.reader import read_musicxml
from stilema.formats.musicxml.writer import write_musicxml
from stilema.report.engraving import engrave

SAMPLES = {
    "a kern chorale": ("chorales/bach", 30),
    "a kern Mass movement": ("renaissance/josquin", 8),
    "a kern sonata movement": ("sonatas/mozart", 8),
    "a MusicXML chorale": ("chorales/apel", 20),
    "an .mxl psalm": ("chorales/goudimel", 40),
    "an .mxl chorale": (music21_folder() / "bach", 40),
    "an .mxl quartet movement": (music21_folder() / "mozart/k80", 4),
    "an ABC tune": (music21_folder() / "ryansMammoth", 40),
}


def run(data: Path) -> list[Figure]:
    figures = []
    for name, (folder, count) in SAMPLES.items():
        files = sorted(path for path in (data / folder).iterdir() if is_music_file(path))
        figures.append(_beside_music21(name, random.Random(0).sample(files, count)))
    return [*figures, *_growth(), _engraving(data / "chorales/bach/chor005.krn")]


def _beside_music21(name: str, files: list[Path]) -> Figure:
    """Neither reader keeps anything from an earlier pass over the files."""

    def ours() -> None:
        for function in (*vars(kern_tokens).values(), *vars(musicxml_notes).values()):
            if hasattr(function, "cache_clear"):
                function.cache_clear()
        for path in files:
            read_scores(path)

    def theirs() -> None:
        for path in files:
            converter.parse(path, forceSource=True, storePickle=False)

    with warnings.catch_warnings(action="ignore"):
        # Taking turns spreads a busy moment of the machine over both.
        turns = [[cpu_seconds(work) for work in (ours, theirs)] for _ in range(5)]
    each = [1000 * min(seconds) / len(files) for seconds in zip(*turns, strict=True)]
    return Figure(f"reading {name}", each[0], "ms", "music21", each[1])


def _growth() -> list[Figure]:
    figures = []
    for notes in (5_000, 50_000):
        bar = "=\t=\n[2C\t4e\n.\t4f\n4C]\t8g\n.\t8a\n4D\t4b 4dd\n"
        kern = f"**kern\t**kern\n*M4/4\t*M4/4\n{bar * (notes // 8)}*-\t*-\n".encode()
        [score] = read_kern(kern)
        musicxml = write_musicxml(score)
        for name, work in (
            ("reading kern", lambda kern=kern: read_kern(kern)),
            ("reading MusicXML", lambda musicxml=musicxml: read_musicxml(musicxml)),
            ("writing MusicXML", lambda score=score: write_musicxml(score)),
        ):
            figures.append(Figure(f"{name}, {notes:,} notes", 1000 * cpu_seconds(work), "ms"))
    return figures


def _engraving(path: Path) -> Figure:
    [score] = read_scores(path)
    start = time.perf_counter()
    engrave([write_musicxml(score)])
    return Figure("engraving a chorale", time.perf_counter() - start, "s")
