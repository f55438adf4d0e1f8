"""A take: an ordinary MIDI or WAV file that reaches the disk while it is played.

It opens with a text that names its style and the span to train on, so that its row in the manifest
can always be made again from the file alone.
"""

from __future__ import annotations

import glob
import json
import re
import secrets
import time
import wave
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from stilema.corpus.manifest import Entry
from stilema.errors import InputError
from stilema.formats.atomic import write_atomically
from stilema.formats.audio.growing_wave import Block, GrowingWave
from stilema.formats.midi.messages import GrowingFile, is_onset
from stilema.formats.midi.performance import read_midi_events

CLASS_COLUMN = "class"
MAX_TAKE_SECONDS = 300
MAX_STYLE_CHARACTERS = 100
SAVE_EVERY_SECONDS = 0.5
# A prompted take that was cut short is trained on if it still holds one usual window.
LEAST_KEPT_SECONDS = 5.0
# Notes held from before a take are restated at its start, which must lie outside the kept span.
LEAD_SECONDS = 0.01
_LABEL_START, _LABEL_REACH_BYTES = b"stilema take ", 2048
_TAKE_NAME = re.compile(r"take-\d{8}-\d{6}-[0-9a-f]{8}\.(mid|wav)")
_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]")
WINDOWS_DEVICES = re.compile(r"con|prn|aux|nul|(com|lpt)\d")


class Label(NamedTuple):
    """`kept_seconds` is the span to train on, from the take's start; None keeps it all."""

    style: str
    kept_seconds: tuple[float, float] | None = None
    class_number: int | None = None


class Take:
    """Notes or, given a `sample_rate`, sound. Times are the stream's."""

    def __init__(
        self,
        folder: Path,
        label: Label,
        *,
        start_seconds: float,
        state: Sequence[bytes],
        sample_rate: int | None = None,
    ) -> None:
        self.label, self.start_seconds = label, start_seconds
        self.style = checked_style(label.style)
        self.notes, self.is_empty = 0, True
        name = f"take-{time.strftime('%Y%m%d-%H%M%S')}-{secrets.token_hex(4)}"
        self.path = folder / _folder_name(self.style) / f"{name}.{'wav' if sample_rate else 'mid'}"
        keep_from, keep_to = label.kept_seconds or (0, None)
        lead_seconds = 0 if keep_from or sample_rate else LEAD_SECONDS
        self._origin_seconds = start_seconds - lead_seconds
        facts = {
            "style": self.style,
            "keep_from_seconds": keep_from + lead_seconds,
            "keep_to_seconds": keep_to and keep_to + lead_seconds,
            CLASS_COLUMN: label.class_number,
        }
        text = _LABEL_START + json.dumps(facts).encode()
        self._wave = GrowingWave(self.path, sample_rate, comment=text) if sample_rate else None
        self._midi = GrowingFile(text=text)
        for message in state:
            self._midi.add(0, message)
        self._saved_at = -SAVE_EVERY_SECONDS

    def add(self, time_seconds: float, playing: bytes | Block) -> None:
        if isinstance(playing, bytes):
            self._midi.add(time_seconds - self._origin_seconds, playing)
            self.notes += is_onset(playing)
            self.is_empty = not self.notes
        elif self._wave:
            self._wave.add(playing.samples)
            self.is_empty = self.is_empty and not playing.samples.any()

    def save(self, now_seconds: float) -> None:
        """Put all so far on disk. A take in which nothing is played has no file."""
        if self.is_empty:
            return
        self._saved_at = time.monotonic()
        if self._wave:
            self._wave.save()
        else:
            write_atomically(self.path, self._midi.content(now_seconds - self._origin_seconds))

    def save_if_due(self, now_seconds: float) -> None:
        if time.monotonic() - self._saved_at >= SAVE_EVERY_SECONDS:
            self.save(now_seconds)


def checked_style(name: str) -> str:
    style = " ".join(name.split())
    if not 0 < len(style) <= MAX_STYLE_CHARACTERS or _UNPRINTABLE.search(style):
        raise InputError(
            f"{name[:MAX_STYLE_CHARACTERS]!r} cannot name a style; "
            f"use 1 to {MAX_STYLE_CHARACTERS} printable characters"
        )
    return style


def is_take(path: Path) -> bool:
    return bool(_TAKE_NAME.fullmatch(path.name))


def check_takes(entries: Sequence[Entry]) -> None:
    """Refuse to go on without a listed take: it cannot be played again, so it must be found."""
    lost = [entry.path for entry in entries if not entry.path.exists()]
    if lost:
        moved = next(lost[0].parent.parent.glob(f"*/{glob.escape(lost[0].name)}"), None)
        where = f"it is now in {moved.parent}" if moved else "it was moved, renamed or deleted"
        more = f" ({len(lost) - 1} more are missing too)" if lost[1:] else ""
        raise InputError(
            f"{lost[0]}: this take is listed, but {where}{more}; "
            "put it back, or correct or delete its row in the manifest"
        )


def label_of(path: Path) -> dict[str, Any]:
    """What a take says of itself; nothing for another file."""
    try:
        with path.open("rb") as file:
            text = file.read(_LABEL_REACH_BYTES).partition(_LABEL_START)[2].decode("latin-1")
        return dict(json.JSONDecoder().raw_decode(text)[0])
    except (OSError, ValueError, TypeError):
        return {}


def manifest_row(path: Path) -> dict[str, str] | None:
    """The row of a take; None for another file, or a take with too little to train on."""
    try:
        label = label_of(path)
        style, start = checked_style(label["style"]), float(label["keep_from_seconds"])
        planned = label["keep_to_seconds"]
        end = _played_until(path, start, planned or MAX_TAKE_SECONDS * 2)
        least_seconds = min(LEAST_KEPT_SECONDS, planned - start) if planned else 0
    except (OSError, EOFError, ValueError, LookupError, TypeError, AttributeError, wave.Error):
        return None
    if end <= start or round(end - start - least_seconds, 3) < 0:
        return None
    row = {
        "path": f"{path.parent.name}/{path.name}",
        "style": style,
        "keep_from_seconds": f"{start:g}",
        "keep_to_seconds": f"{end:g}",
    }
    return row | ({CLASS_COLUMN: str(label[CLASS_COLUMN])} if label.get(CLASS_COLUMN) else {})


def _played_until(path: Path, start: float, end: float) -> float:
    """Where the file ends within this span; at its start if no note begins in it."""
    if path.suffix == ".wav":
        with wave.open(str(path)) as sound:
            return min(end, sound.getnframes() / sound.getframerate())
    events = read_midi_events(path.read_bytes())
    end, onsets = min(end, events.end_seconds), events.performance().onset_seconds
    return end if ((onsets >= start) & (onsets < end)).any() else start


def _folder_name(style: str) -> str:
    """A name that any file system takes. Two styles may share it: the manifest tells them apart."""
    name = "-".join(re.findall(r"[^\W_]+", style.lower()))[:40]
    return f"style-{name}".rstrip("-") if not name or WINDOWS_DEVICES.fullmatch(name) else name
