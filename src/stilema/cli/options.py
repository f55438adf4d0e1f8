"""Arguments that several commands share."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from cyclopts import Parameter, validators

import stilema

if TYPE_CHECKING:
    from stilema import Corpus

CorpusName = Annotated[
    str, Parameter(help="A folder with a subfolder per style, a CSV manifest or music21:NAME,NAME.")
]
ModelName = Annotated[str, Parameter(help="A model file, or a built-in model: chorales, drums.")]
Json = Annotated[bool, Parameter(help="Print the result as JSON.", show_default=False)]
Seed = Annotated[
    int, Parameter(help="The same seed repeats a run.", validator=validators.Number(gte=0))
]
MethodName = Annotated[
    str | None,
    Parameter(
        help="harmonet for scores; bayes, linear or cascade for MIDI and audio. Default: ours."
    ),
]
Scheduler = Annotated[
    str | None, Parameter(help="Work on the Dask cluster at this address: tcp://HOST:8786.")
]
Styles = Annotated[str | None, Parameter(help="Only these styles, separated by commas.")]
ReadAs = Annotated[
    str | None, Parameter(name="--as", help="Read MIDI files as a score or a performance.")
]
Voices = Annotated[
    str | None,
    Parameter(
        help="Only these voices of a score, separated by commas: numbers from 0, names of parts, "
        "top or bottom."
    ),
]
Threshold = Annotated[float | None, Parameter(help="The probability from which a verdict is sure.")]
KeyName = Annotated[
    str | None, Parameter(help="The home key, such as 'G major' or 'f# minor', in place of ours.")
]
Analysis = Annotated[Path | None, Parameter(help="A RomanText analysis, in place of ours.")]
Background = Annotated[
    str | None, Parameter(help="A corpus of scores by others, to join the built-in background.")
]
Without = Annotated[
    str | None,
    Parameter(
        help="Feature families to leave out, separated by commas: melody, rhythm, figures, "
        "dissonance, chords, outer voices, counterpoint."
    ),
]
Window = Annotated[
    float | None, Parameter(name="--window", help="Seconds in a window of a take (5).")
]
Hop = Annotated[
    float | None, Parameter(name="--hop", help="Seconds from one window to the next (1).")
]


def _report_path(_type: object, path: Path | None) -> None:
    """Checked before the work rather than after it."""
    if path:
        stilema.Report.check_path(path)


Report = Annotated[
    Path | None,
    Parameter(
        name=["--output", "-o"], help="Write a report to this HTML file.", validator=_report_path
    ),
]


@Parameter(name="*", group="Part of the corpus")
@dataclass(frozen=True, kw_only=True)
class Selection:
    """The options that choose a part of a corpus."""

    styles: Styles = None
    metre: Annotated[
        str | None, Parameter(help="Only scores in this metre: duple, triple, or one like 3/4.")
    ] = None
    mode: Annotated[
        Literal["major", "minor"] | None, Parameter(help="Only scores in this mode.")
    ] = None
    voices: Voices = None
    read_as: ReadAs = None

    def load(self, corpus: str, *, labelled: bool = True, most_pieces: int | None = None) -> Corpus:
        return stilema.load_corpus(
            corpus,
            kind=self.read_as,
            styles=self.styles,
            metre=self.metre,
            mode=self.mode,
            voices=self.voices,
            labelled=labelled,
            most_pieces=most_pieces,
        )


@Parameter(name="*")
@dataclass(frozen=True, kw_only=True)
class Learning:
    """The options of `stilema.train`."""

    method: MethodName = None
    background: Background = None
    without: Without = None
    window_seconds: Window = None
    hop_seconds: Hop = None
    seed: Seed = 0


@Parameter(name="*")
@dataclass(frozen=True, kw_only=True)
class Judging:
    """The options that `classify` and `explain` share."""

    styles: Styles = None
    bars: Annotated[
        str | None,
        Parameter(
            help="Judge only these bars of a score, such as 12-40, or 2:12-40 in movement 2."
        ),
    ] = None
    voices: Voices = None
    key: KeyName = None
    analysis: Analysis = None


EVERYTHING, USUAL_TRAINING, USUAL_JUDGING = Selection(), Learning(), Judging()
