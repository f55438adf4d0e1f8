"""The commands that locate shared material."""

from dataclasses import replace
from typing import Annotated

from cyclopts import Parameter

import stilema
from stilema.cli import options
from stilema.cli.output import show_and_save

Scores = Annotated[str, Parameter(help="A folder of scores, any corpus of them, or one score.")]


def search(
    corpus: Scores,
    pattern: Annotated[
        str,
        Parameter(
            help="Notes in ABC ('G2 A B ^c4') or kern ('4g 8a 8b 2cc#'), with & between two "
            "voices; or a score's file."
        ),
    ],
    /,
    *,
    output: options.Report = None,
    bars: Annotated[
        str | None, Parameter(help="Only these bars of the pattern, as in 1-4.")
    ] = None,
    pattern_voices: Annotated[
        str | None, Parameter(help="Only these one or two voices of the pattern: 0,2 or top.")
    ] = None,
    any_rhythm: Annotated[
        bool, Parameter(help="Compare the pitches alone.", show_default=False)
    ] = False,
    distance: Annotated[
        float | None,
        Parameter(help="How far a hit may be; 0 is exact. Default: about one note in eight."),
    ] = None,
    inversion: Annotated[bool, Parameter(help="Also upside down.", show_default=False)] = False,
    retrograde: Annotated[bool, Parameter(help="Also backwards.", show_default=False)] = False,
    selection: options.Selection = options.EVERYTHING,
    json: options.Json = False,
) -> None:
    """Find a melody, or a module of two voices, in any voice and transposition."""
    found = stilema.search(
        _scores(corpus, selection),
        pattern,
        bars=bars,
        pattern_voices=pattern_voices,
        any_rhythm=any_rhythm,
        distance=distance,
        inversion=inversion,
        retrograde=retrograde,
    )
    show_and_save(found, output, as_json=json)


def borrowings(
    corpus: Scores,
    /,
    *files: Annotated[str, Parameter(help="The scores whose sources are sought.", required=True)],
    output: options.Report = None,
    bars: Annotated[str | None, Parameter(help="Only these bars of each file.")] = None,
    selection: options.Selection = options.EVERYTHING,
    json: options.Json = False,
) -> None:
    """Find the works that share material with each file: its models, tunes and concordances."""
    found = stilema.borrowings(_scores(corpus, selection), *files, bars=bars)
    show_and_save(found, output, as_json=json)


def _scores(corpus: str, selection: options.Selection) -> "stilema.Corpus":
    return replace(selection, read_as=selection.read_as or "score").load(corpus, labelled=False)
