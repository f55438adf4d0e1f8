"""Music files to note tables, chosen by extension."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

from stilema.errors import InputError, blaming
from stilema.formats.extensions import (
    AUDIO_EXTENSIONS,
    KERN_EXTENSIONS,
    MIDI_EXTENSIONS,
    MUSESCORE_EXTENSIONS,
    MUSICXML_EXTENSIONS,
    NOTATION_EXTENSIONS,
    STREAM_EXTENSIONS,
    conversion_advice,
    is_music_file,
)
from stilema.formats.limits import MAX_BYTES, MAX_TEXT_BYTES, check_limit
from stilema.music.performance import Performance
from stilema.music.score import Score

if TYPE_CHECKING:
    from stilema.formats.midi.performance import Events
    from stilema.music.recording import Recording
    from stilema.music.stream import Stream


def read_scores(path: Path) -> list[Score]:
    """Every piece in a file: one, except in a collection such as an ABC tune book."""
    suffix = path.suffix.lower()
    with blaming(path):
        content = _content(path)
        if suffix in KERN_EXTENSIONS:
            from stilema.formats.kern.reader import read_kern

            return read_kern(content)
        if suffix in MUSESCORE_EXTENSIONS:
            from stilema.formats.musicxml.musescore import to_musicxml

            content = to_musicxml(content, suffix=suffix)
        if suffix in MUSICXML_EXTENSIONS | MUSESCORE_EXTENSIONS:
            from stilema.formats.musicxml.reader import read_musicxml

            return read_musicxml(content)
        if suffix == ".abc":
            from stilema.formats.abc.reader import read_abc

            return read_abc(content, source=path)
        if suffix == ".mei":
            from stilema.formats.mei.reader import read_mei

            return read_mei(content)
        from stilema.formats.midi.score import read_midi_score

        return read_midi_score(content)


def score_from_stream(stream: Any) -> Score:
    """A music21 Score, Part or Stream, by the same conventions as a file. It is left unchanged."""
    from stilema.formats.notation.music21_streams import read_stream

    return read_stream(stream)


def read_performance(path: Path) -> Performance:
    return read_events(path).performance()


def read_performances(path: Path) -> list[Performance]:
    return [read_performance(path)]


def read_recordings(path: Path) -> list[Recording]:
    from stilema.formats.audio.reader import read_audio

    with blaming(path):
        _check_file(path, AUDIO_EXTENSIONS, "a recording is needed; give an audio file")
        return [read_audio(path)]


def read_streams(path: Path) -> list[Stream]:
    from stilema.formats.stream import read_stream

    with blaming(path):
        _check_file(path, STREAM_EXTENSIONS, "a stream is needed; give a CSV file")
        if path.stat().st_size > MAX_BYTES:
            raise InputError(f"a stream may have {MAX_BYTES // 10**6} MB; split it")
        return [read_stream(path.read_bytes(), source=path)]


def read_events(path: Path) -> Events:
    from stilema.formats.midi.performance import read_midi_events

    with blaming(path):
        if path.suffix.lower() in NOTATION_EXTENSIONS:
            raise InputError("this is notation, but a performance is needed; give a MIDI file")
        return read_midi_events(_content(path))


def _content(path: Path) -> bytes:
    of_notes = NOTATION_EXTENSIONS | MIDI_EXTENSIONS
    _check_file(path, of_notes, "notes are needed; give notation or a MIDI file")
    terse = path.suffix.lower() in KERN_EXTENSIONS | {".abc"}
    check_limit(path.stat().st_size, MAX_TEXT_BYTES if terse else MAX_BYTES, "bytes")
    return path.read_bytes()


def _check_file(path: Path, extensions: set[str], need: str) -> None:
    size, suffix = path.stat().st_size, path.suffix.lower()
    if path.is_dir():
        raise InputError("this is a folder; name a file in it")
    if suffix not in extensions:
        if suffix in STREAM_EXTENSIONS:
            raise InputError(f"this is a table, but {need}")
        if is_music_file(path):
            holds = "is audio" if suffix in AUDIO_EXTENSIONS else "holds notes"
            raise InputError(f"this {holds}, but {need}")
        known = "give a kern (.krn), MusicXML (.musicxml, .mxl), ABC, MEI, MIDI, audio or CSV file"
        raise InputError(conversion_advice(path) or f"the extension is not known; {known}")
    if not size:
        raise InputError("the file is empty; save or fetch it again")
