"""A take: an ordinary MIDI file that reaches the disk while it is played.

Its first event is a text that names its style and the span to train on, so that its row in the
manifest can always be made again from the file alone.
"""

from __future__ import annotations

import glob
import json
import re
import secrets
import time
from collections.abc import Sequence
from pathlib import Path

from stilema.corpus.manifest import Entry
from stilema.errors import InputError
from stilema.formats.atomic import write_atomically
from stilema.formats.midi import read_midi_events
from stilema.formats.midi_messages import TEXT, GrowingFile, is_onset
from stilema.formats.smf import read_smf

CLASS_COLUMN = "class"
MAX_TAKE_SECONDS = 300
MAX_STYLE_CHARACTERS = 100
SAVE_EVERY_SECONDS = 0.5
# A prompted take that was cut short is trained on if it still holds one usual window.
LEAST_KEPT_SECONDS = 5.0
# Notes held from before a take are restated at its start, which must lie outside the kept span.
LEAD_SECONDS = 0.01
_LABEL_START = b"stilema take "
_TAKE_NAME = re.compile(r"take-\d{8}-\d{6}-[0-9a-f]{8}\.mid")
_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]")
WINDOWS_DEVICES = re.compile(r"con|prn|aux|nul|(com|lpt)\d")


class Take:
    """Times are the stream's. `kept_seconds` counts from `start_seconds`; None keeps it all."""

    def __init__(
        self,
        folder: Path,
        style: str,
        *,
        start_seconds: float,
        state: Sequence[bytes],
        kept_seconds: tuple[float, float] | None = None,
        class_number: int | None = None,
    ) -> None:
        self.style = style = checked_style(style)
        self.start_seconds = start_seconds
        name = f"take-{time.strftime('%Y%m%d-%H%M%S')}-{secrets.token_hex(4)}.mid"
        self.path = folder / _folder_name(style) / name
        self.notes = 0
        keep_from, keep_to = kept_seconds or (0, None)
        lead_seconds = 0 if keep_from else LEAD_SECONDS
        self._origin_seconds = start_seconds - lead_seconds
        label = {
            "style": style,
            "keep_from_seconds": keep_from + lead_seconds,
            "keep_to_seconds": keep_to and keep_to + lead_seconds,
            CLASS_COLUMN: class_number,
        }
        self._file = GrowingFile(text=_LABEL_START + json.dumps(label).encode())
        for message in state:
            self._file.add(0, message)
        self._saved_at = -SAVE_EVERY_SECONDS

    def add(self, time_seconds: float, message: bytes) -> None:
        self._file.add(time_seconds - self._origin_seconds, message)
        self.notes += is_onset(message)

    def save(self, now_seconds: float) -> None:
        """Put all so far on disk, in one step. A take in which nothing is played has no file."""
        if self.notes:
            self._saved_at = time.monotonic()
            write_atomically(self.path, self._file.content(now_seconds - self._origin_seconds))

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


def manifest_row(path: Path) -> dict[str, str] | None:
    """The row of a take; None for another file, or a take with too little to train on."""
    try:
        content = path.read_bytes()
        label = json.loads(read_smf(content).of_kind(TEXT)[0].data.removeprefix(_LABEL_START))
        events = read_midi_events(content)
        style, start = checked_style(label["style"]), float(label["keep_from_seconds"])
        planned = label["keep_to_seconds"]
        end = min(planned or events.end_seconds, events.end_seconds)
        least_seconds = min(LEAST_KEPT_SECONDS, planned - start) if planned else 0
    except (OSError, ValueError, LookupError, TypeError, AttributeError):
        return None
    onsets = events.performance().onset_seconds
    if round(end - start - least_seconds, 3) < 0 or not ((onsets >= start) & (onsets < end)).any():
        return None
    row = {
        "path": f"{path.parent.name}/{path.name}",
        "style": style,
        "keep_from_seconds": f"{start:g}",
        "keep_to_seconds": f"{end:g}",
    }
    return row | ({CLASS_COLUMN: str(label[CLASS_COLUMN])} if label.get(CLASS_COLUMN) else {})


def _folder_name(style: str) -> str:
    """A name that any file system takes. Two styles may share it: the manifest tells them apart."""
    name = "-".join(re.findall(r"[^\W_]+", style.lower()))[:40]
    return f"style-{name}".rstrip("-") if not name or WINDOWS_DEVICES.fullmatch(name) else name
