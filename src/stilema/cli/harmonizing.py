"""The command that writes music."""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

import stilema
from stilema.cli import options
from stilema.cli.output import show, tell


def harmonize(
    model: options.ModelName,
    melody: Annotated[str, Parameter(help="A score or MIDI file, whose top voice is the melody.")],
    /,
    *,
    style: Annotated[str, Parameter(help="The style to write in.")],
    output: Annotated[
        Path | None,
        Parameter(
            name=["--output", "-o"],
            help="Write to this .musicxml, .mxl, .mid or .html file instead of listing the chords.",
        ),
    ] = None,
    key: Annotated[
        str | None, Parameter(help="The key, such as 'g minor'. Default: found in the melody.")
    ] = None,
    seed: options.Seed = 0,
    json: options.Json = False,
) -> None:
    """Set a melody in four parts, in a learned style."""
    result = stilema.harmonize(model, melody, style=style, key=key, seed=seed)
    if output:
        result.save(output)
        tell(f"Wrote {output}: the melody in {result.key}, after {result.style}.")
    if json or not output:
        show(result, as_json=json)
