"""Music files to note tables, chosen by extension."""

from __future__ import annotations

from pathlib import Path

from stilema.errors import blaming
from stilema.music.performance import Performance
from stilema.music.score import Score

MIDI_EXTENSIONS = {".mid", ".midi", ".rmi", ".kar"}
NOTATION_EXTENSIONS = {".krn", ".kern", ".musicxml", ".xml", ".mxl", ".abc", ".mei"}


def is_music_file(path: Path) -> bool:
    return path.suffix.lower() in MIDI_EXTENSIONS | NOTATION_EXTENSIONS


def kind_of(path: Path) -> str:
    """How a file is read unless the user says otherwise."""
    return "performance" if path.suffix.lower() in MIDI_EXTENSIONS else "score"


def read_scores(path: Path) -> list[Score]:
    """Every piece in a file: one, except in a collection such as an ABC tune book."""
    from stilema.formats.kern import read_kern

    with blaming(path):
        return read_kern(path.read_bytes())


def read_performance(path: Path) -> Performance:
    from stilema.formats.midi import read_midi_performance

    with blaming(path):
        return read_midi_performance(path.read_bytes())
