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
    voices: options.Voices = None,
    json: options.Json = False,
) -> None:
    """List the notes of a file."""
    show(stilema.notes(file, kind=read_as, voices=voices), as_json=json)


def chords(
    file: Annotated[str, Parameter(help="A score.")],
    /,
    *,
    voices: options.Voices = None,
    key: options.KeyName = None,
    analysis: options.Analysis = None,
    json: options.Json = False,
) -> None:
    """List the chord on each beat of a score."""
    show(stilema.chords(file, voices=voices, key=key, analysis=analysis), as_json=json)
