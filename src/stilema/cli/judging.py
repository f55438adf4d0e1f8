"""Commands that put music to a model."""

from typing import Annotated

from cyclopts import Parameter

import stilema
from stilema.cli import options
from stilema.cli.output import show, show_and_save
from stilema.errors import InputError

Bars = Annotated[
    str | None,
    Parameter(help="Judge only these bars of a score, such as 12-40, or 2:12-40 in movement 2."),
]


def classify(
    model: options.ModelName,
    /,
    *files: Annotated[
        str, Parameter(help="The scores, MIDI or audio files to judge.", required=True)
    ],
    styles: options.Styles = None,
    threshold: options.Threshold = None,
    bars: Bars = None,
    together: Annotated[
        bool, Parameter(help="Judge the files as the parts of one work.", show_default=False)
    ] = False,
    key: options.KeyName = None,
    analysis: options.Analysis = None,
    json: options.Json = False,
) -> None:
    """Say which style each file is in, or that it may be in none."""
    results = stilema.classify(
        model,
        *files,
        styles=styles,
        threshold=threshold,
        bars=bars,
        together=together,
        key=key,
        analysis=analysis,
    )
    show(results, as_json=json)
    if results.skipped:
        raise InputError(f"{len(results.skipped)} of {len(files)} files could not be judged")


def explain(
    model: options.ModelName,
    file: Annotated[str, Parameter(help="The score, MIDI or audio file to explain.")],
    /,
    *,
    output: options.Report = None,
    styles: options.Styles = None,
    method: Annotated[
        str | None, Parameter(help="harmonet gives the paper's passages and rules from any model.")
    ] = None,
    theta: Annotated[
        float, Parameter(help="The lead in expectation that makes a transition typical.")
    ] = 0.2,
    bars: Bars = None,
    key: options.KeyName = None,
    analysis: options.Analysis = None,
    json: options.Json = False,
) -> None:
    """Show where each style shows in a piece, and by what rules."""
    explanation = stilema.explain(
        model,
        file,
        styles=styles,
        method=method,
        theta=theta,
        bars=bars,
        key=key,
        analysis=analysis,
    )
    show_and_save(explanation, output, as_json=json)
