"""Music files to note tables, chosen by extension."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from stilema.errors import InputError, blaming
from stilema.formats.limits import MAX_BYTES, MAX_TEXT_BYTES, check_limit
from stilema.music.performance import Performance
from stilema.music.score import Score

if TYPE_CHECKING:
    from stilema.formats.midi import Events
    from stilema.music.recording import Recording

MIDI_EXTENSIONS = {".mid", ".midi", ".rmi", ".kar"}
KERN_EXTENSIONS = {".krn", ".kern"}
MUSICXML_EXTENSIONS = {".musicxml", ".xml", ".mxl"}
MUSESCORE_EXTENSIONS = {".mscz", ".mscx"}
NOTATION_EXTENSIONS = (
    KERN_EXTENSIONS | MUSICXML_EXTENSIONS | MUSESCORE_EXTENSIONS | {".abc", ".mei"}
)
AUDIO_EXTENSIONS = {
    *(".wav", ".wave", ".bwf", ".rf64", ".w64", ".flac", ".aif", ".aiff", ".aifc", ".caf"),
    *(".ogg", ".oga", ".opus", ".mp3", ".m4a", ".m4b", ".aac", ".mka", ".weba"),
    *(".mp4", ".m4v", ".mov", ".3gp", ".webm", ".mkv"),  # The sound of a video.
}

_CONVERSIONS = {
    ".sib": "this is a Sibelius file; in Sibelius, choose File > Export > MusicXML",
    ".musx .mus": "this is a Finale file; in Finale, choose File > Export > MusicXML",
    ".dorico .capx .cap .gp .gp5 .gpx .nwc": "this is a notation program's own file; "
    "export it from that program as MusicXML",
    ".ly": "this is a LilyPond file; add a \\midi block and use the MIDI file that it makes",
    ".pdf .png .jpg .jpeg .tif .tiff": "this is a picture of music; turn it into MusicXML "
    "with a music scanning program such as Audiveris",
    ".wma": "this is Windows Media audio; save it as WAV or FLAC in an audio editor",
}


def is_music_file(path: Path) -> bool:
    return path.suffix.lower() in MIDI_EXTENSIONS | NOTATION_EXTENSIONS | AUDIO_EXTENSIONS


def without_sources(paths: Iterable[Path]) -> list[Path]:
    """The paths, less each that stands beside an export of itself, as piece.pdf by piece.mxl."""

    def remove(path: Path) -> int:
        """How far the file is from notes that we read unaided."""
        removes = {".mscz": 1, ".mscx": 2} | dict.fromkeys(AUDIO_EXTENSIONS, 3)
        return removes.get(path.suffix.lower(), 0 if is_music_file(path) else 4)

    nearest_last = sorted(paths := list(paths), key=remove, reverse=True)
    nearest = {path.with_suffix(""): remove(path) for path in nearest_last}
    return [path for path in paths if remove(path) == nearest[path.with_suffix("")]]


def conversion_advice(path: Path) -> str | None:
    """How to make a readable file of one that holds music in a form that we do not read."""
    suffix = path.suffix.lower()
    return next((text for kinds, text in _CONVERSIONS.items() if suffix in kinds.split()), None)


def read_scores(path: Path) -> list[Score]:
    """Every piece in a file: one, except in a collection such as an ABC tune book."""
    suffix = path.suffix.lower()
    with blaming(path):
        content = _content(path)
        if suffix in KERN_EXTENSIONS:
            from stilema.formats.kern import read_kern

            return read_kern(content)
        if suffix in MUSESCORE_EXTENSIONS:
            from stilema.formats.musescore import to_musicxml

            content = to_musicxml(content, suffix=suffix)
        if suffix in MUSICXML_EXTENSIONS | MUSESCORE_EXTENSIONS:
            from stilema.formats.musicxml import read_musicxml

            return read_musicxml(content)
        if suffix == ".abc":
            from stilema.formats.abc import read_abc

            return read_abc(content, source=path)
        if suffix == ".mei":
            from stilema.formats.mei import read_mei

            return read_mei(content)
        from stilema.formats.midi_score import read_midi_score

        return read_midi_score(content)


def score_from_stream(stream: Any) -> Score:
    """A music21 Score, Part or Stream, by the same conventions as a file. It is left unchanged."""
    from stilema.formats.streams import read_stream

    return read_stream(stream)


def read_performance(path: Path) -> Performance:
    return read_events(path).performance()


def read_performances(path: Path) -> list[Performance]:
    return [read_performance(path)]


def read_recordings(path: Path) -> list[Recording]:
    from stilema.formats.audio import read_audio

    with blaming(path):
        _check_file(path)
        if path.suffix.lower() not in AUDIO_EXTENSIONS:
            raise InputError("this holds notes, but a recording is needed; give an audio file")
        return [read_audio(path)]


def read_events(path: Path) -> Events:
    from stilema.formats.midi import read_midi_events

    with blaming(path):
        if path.suffix.lower() in NOTATION_EXTENSIONS:
            raise InputError("this is notation, but a performance is needed; give a MIDI file")
        return read_midi_events(_content(path))


def _content(path: Path) -> bytes:
    _check_file(path)
    if path.suffix.lower() in AUDIO_EXTENSIONS:
        raise InputError("this is audio, but notes are needed; give notation or a MIDI file")
    terse = path.suffix.lower() in KERN_EXTENSIONS | {".abc"}
    check_limit(path.stat().st_size, MAX_TEXT_BYTES if terse else MAX_BYTES, "bytes")
    return path.read_bytes()


def _check_file(path: Path) -> None:
    size = path.stat().st_size
    if path.is_dir():
        raise InputError("this is a folder; name a file in it")
    if not is_music_file(path):
        known = "give a kern (.krn), MusicXML (.musicxml, .mxl), ABC, MEI, MIDI or audio file"
        raise InputError(conversion_advice(path) or f"the extension is not known; {known}")
    if not size:
        raise InputError("the file is empty; save or fetch it again")
