"""A take: an ordinary MIDI, WAV or CSV file that reaches the disk while it is played.

It bears a label with its style, its values and the span to train on, so that its row in the
manifest can always be made again.
"""

from __future__ import annotations

import glob
import json
import re
import secrets
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any, ClassVar, NamedTuple

from stilema.corpus.manifest import Entry
from stilema.errors import InputError

CLASS_COLUMN = "class"
MAX_TAKE_SECONDS = 300
MAX_NAME_CHARACTERS = 100
# A prompted take that was cut short is trained on if it still holds one usual window.
LEAST_KEPT_SECONDS = 5.0
WINDOWS_DEVICES = re.compile(r"con|prn|aux|nul|(com|lpt)\d")
_LABEL_START, _LABEL_REACH_BYTES = b"stilema take ", 2**17
_TAKE_NAME = re.compile(r"take-\d{8}-\d{6}-[0-9a-f]{8}\.\w+")
_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]")
Span = tuple[float, float] | None
# Plays a span of a take for as long as its block lasts.
Player = Callable[[Path, Span], AbstractContextManager[object]]


class Label(NamedTuple):
    """What a take is an example of: a `style`, which may be empty, and `values` by name.

    `kept_seconds` is the span to train on, from the take's start; None keeps it all.
    """

    style: str
    kept_seconds: Span = None
    class_number: int | None = None
    values: Mapping[str, float] = {}

    @property
    def title(self) -> str:
        values = (f"{name} = {value:g}" for name, value in self.values.items())
        return ", ".join(filter(None, (self.style, *values)))


class Take:
    """A take that is being played into its file: the part ``take`` of the table of kinds.

    Times are those of its `source`, of whose units it holds a `count`. It has no file while it
    `is_empty`, and one that `is_full` could not be read if it grew much more.
    """

    suffix: ClassVar[str]
    # What is restated at the start of the file must lie outside the kept span.
    lead_seconds: ClassVar[float] = 0

    def __init__(self, folder: Path, label: Label, start_seconds: float, source: Any) -> None:
        self.label, self.start_seconds, self.source = label, start_seconds, source
        self.count, self.is_empty, self.is_full = 0, True, False
        name = f"take-{time.strftime('%Y%m%d-%H%M%S')}-{secrets.token_hex(4)}{self.suffix}"
        self.path = folder / _folder_name(label.style or "values") / name
        keep_from, keep_to = label.kept_seconds or (0, None)
        lead_seconds = 0 if keep_from else self.lead_seconds
        self._origin_seconds = start_seconds - lead_seconds
        facts = {
            "style": label.style,
            "keep_from_seconds": keep_from + lead_seconds,
            "keep_to_seconds": keep_to and keep_to + lead_seconds,
            CLASS_COLUMN: label.class_number,
            "values": dict(label.values),
        }
        self._text = _LABEL_START + json.dumps(facts).encode()

    def begin(self, state: Sequence[bytes]) -> None:
        """Get ready, in the state that earlier playing left behind."""
        raise NotImplementedError

    def add(self, time_seconds: float, playing: Any) -> None:
        raise NotImplementedError

    def save(self, now_seconds: float) -> None:
        """Put all so far on disk, as a whole file."""
        raise NotImplementedError

    def holds_playing(self) -> bool:
        """Whether there is more in the saved file than the noise of the room."""
        return True

    @staticmethod
    def played_until(path: Path, start: float, end: float) -> float:
        """Where a take ends within this span; at its start if nothing is played in it."""
        raise NotImplementedError

    @staticmethod
    def channels_of(path: Path) -> Sequence[str]:
        """Those that later takes must have too."""
        return ()

    @staticmethod
    def player(midi_out: str | None, osc: str | None) -> AbstractContextManager[Player]:
        raise NotImplementedError


def checked_style(name: str, thing: str = "style") -> str:
    style = " ".join(name.split())
    if not 0 < len(style) <= MAX_NAME_CHARACTERS or _UNPRINTABLE.search(style):
        raise InputError(
            f"{name[:MAX_NAME_CHARACTERS]!r} cannot name a {thing}; "
            f"use 1 to {MAX_NAME_CHARACTERS} printable characters"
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


def label_beside(path: Path) -> Path:
    """Where the label of a take lies, if its format has no room for one."""
    return path.with_name(f".{path.name}.label")


def label_of(path: Path) -> dict[str, Any]:
    """What a take says of itself; nothing for another file."""
    try:
        with (beside if (beside := label_beside(path)).exists() else path).open("rb") as file:
            text = file.read(_LABEL_REACH_BYTES).partition(_LABEL_START)[2].decode("latin-1")
        return dict(json.JSONDecoder().raw_decode(text)[0])
    except (OSError, ValueError, TypeError):
        return {}


def _folder_name(style: str) -> str:
    """A name that any file system takes. Two styles may share it: the manifest tells them apart."""
    name = "-".join(re.findall(r"[^\W_]+", style.lower()))[:40]
    return f"style-{name}".rstrip("-") if not name or WINDOWS_DEVICES.fullmatch(name) else name
