"""Commands that show what was read from a file."""

from typing import Annotated

from cyclopts import Parameter

import stilema
from stilema.cli import options
from stilema.cli.output import show


def notes(
    file: Annotated[str, Parameter(help="A score, a MIDI file or a recording of a solo line.")],
    /,
    *,
    read_as: options.ReadAs = None,
    json: options.Json = False,
) -> None:
    """List the notes of a file."""
    show(stilema.notes(file, kind=read_as), as_json=json)


def chords(
    file: Annotated[str, Parameter(help="A score.")],
    /,
    *,
    key: options.KeyName = None,
    analysis: options.Analysis = None,
    json: options.Json = False,
) -> None:
    """List the chord on each beat of a score."""
    show(stilema.chords(file, key=key, analysis=analysis), as_json=json)
