"""Commands that put music to a model."""

from typing import Annotated

from cyclopts import Parameter

import stilema
from stilema.cli import options
from stilema.cli.output import show
from stilema.errors import InputError


def classify(
    model: options.ModelName,
    /,
    *files: Annotated[str, Parameter(help="The scores or MIDI files to judge.", required=True)],
    styles: options.Styles = None,
    threshold: options.Threshold = None,
    json: options.Json = False,
) -> None:
    """Say which style each file is in."""
    results = stilema.classify(
        model, *files, styles=options.style_list(styles), threshold=threshold
    )
    show(results, as_json=json)
    if results.skipped:
        raise InputError(f"{len(results.skipped)} of {len(files)} files could not be judged")
