"""What a file holds, by its extension."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path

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
STREAM_EXTENSIONS = {".csv", ".tsv"}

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
    """A table may be a manifest or anything else, so only its header can tell."""
    if path.suffix.lower() in STREAM_EXTENSIONS:
        from stilema.formats.stream import has_stream_header

        return path.is_file() and has_stream_header(path)
    return path.suffix.lower() in MIDI_EXTENSIONS | NOTATION_EXTENSIONS | AUDIO_EXTENSIONS


def without_sources(paths: Iterable[Path]) -> list[Path]:
    """The paths, less each that stands beside an export of itself, as piece.pdf by piece.mxl."""

    def remove(path: Path) -> int:
        """How far the file is from notes that we read unaided."""
        removes = {".mscz": 1, ".mscx": 2} | dict.fromkeys(AUDIO_EXTENSIONS, 3)
        removes |= dict.fromkeys(STREAM_EXTENSIONS, 4)
        return removes.get(path.suffix.lower(), 0) if is_music_file(path) else 5

    nearest_last = sorted(paths := list(paths), key=remove, reverse=True)
    nearest = {path.with_suffix(""): remove(path) for path in nearest_last}
    return [path for path in paths if remove(path) == nearest[path.with_suffix("")]]


def conversion_advice(path: Path) -> str | None:
    """How to make a readable file of one that holds music in a form that we do not read."""
    suffix = path.suffix.lower()
    return next((text for kinds, text in _CONVERSIONS.items() if suffix in kinds.split()), None)
