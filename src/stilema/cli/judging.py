"""Commands that put music to a model."""

from typing import Annotated

from cyclopts import Parameter

import stilema
from stilema.cli import options
from stilema.cli.output import show_and_save
from stilema.errors import InputError


def classify(
    model: options.ModelName,
    /,
    *files: Annotated[
        str, Parameter(help="The scores, MIDI or audio files to judge.", required=True)
    ],
    output: options.Report = None,
    judging: options.Judging = options.USUAL_JUDGING,
    threshold: options.Threshold = None,
    together: Annotated[
        bool, Parameter(help="Judge the files as the parts of one work.", show_default=False)
    ] = False,
    json: options.Json = False,
) -> None:
    """Say which style each file is in, or that it may be in none."""
    results = stilema.classify(
        model, *files, threshold=threshold, together=together, **vars(judging)
    )
    show_and_save(results, output, as_json=json)
    if results.skipped:
        raise InputError(f"{len(results.skipped)} of {len(files)} files could not be judged")


def explain(
    model: options.ModelName,
    file: Annotated[str, Parameter(help="The score, MIDI or audio file to explain.")],
    /,
    *,
    output: options.Report = None,
    judging: options.Judging = options.USUAL_JUDGING,
    method: Annotated[
        str | None, Parameter(help="harmonet gives the paper's passages and rules from any model.")
    ] = None,
    theta: Annotated[
        float, Parameter(help="The lead in expectation that makes a transition typical.")
    ] = 0.2,
    json: options.Json = False,
) -> None:
    """Show where each style shows in a piece, and by what rules."""
    explanation = stilema.explain(model, file, method=method, theta=theta, **vars(judging))
    show_and_save(explanation, output, as_json=json)
