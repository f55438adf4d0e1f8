"""The command that writes music."""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

import stilema
from stilema.cli import options
from stilema.cli.output import show, tell
from stilema.errors import InputError


def harmonize(
    model: options.ModelName,
    melody: Annotated[str, Parameter(help="A score or MIDI file, whose top voice is the melody.")],
    /,
    *,
    style: Annotated[
        str | None, Parameter(help="The style to write in. Default: each, for an .html page.")
    ] = None,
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
    if output and not style and output.suffix.lower() != ".html":
        raise InputError(f"{output}: holds one setting; give --style, or end its name in .html")
    result = (
        stilema.harmonize(model, melody, style=style, key=key, seed=seed)
        if style
        else stilema.harmonize_in_each_style(model, melody, key=key, seed=seed)
    )
    if output:
        result.save(output)
        settings = result if isinstance(result, list) else [result]
        styles = ", ".join(each.style for each in settings)
        tell(f"Wrote {output}: the melody in {settings[0].key}, after {styles}.")
    if json or not output:
        show(result, as_json=json)
