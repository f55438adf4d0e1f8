"""Turning live playing into takes: from now on, or from a little while ago."""

from __future__ import annotations

import logging
import time
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from stilema.corpus.takes import MAX_TAKE_SECONDS, Label, Take, label_beside
from stilema.devices.instrument import HISTORY_SECONDS, RecentPlaying
from stilema.errors import InputError
from stilema.models.kinds import KINDS, kind_of
from stilema.session.inputs import Inputs
from stilema.session.take_folder import TakeFolder, manifest_row

SAVE_EVERY_SECONDS = 0.5
logger = logging.getLogger("stilema")


class SavedTake(NamedTuple):
    """A take that has been stored, at `path` within its folder.

    It is `usable` if its kept span has enough to train on. Of a stream, `notes` counts samples.
    """

    path: str
    style: str
    notes: int
    usable: bool


class Recorder:
    """The maker of a folder's takes: the running `take`, and those `saved` so far.

    It gets all playing, also between takes, since each take starts from the state that was left.
    """

    def __init__(self, folder: TakeFolder) -> None:
        self.folder = folder
        self.take: Take | None = None
        self.saved: list[SavedTake] = []
        self._discarded: set[str] = set()
        self.attach(Inputs())

    def attach(self, inputs: Inputs) -> None:
        """Start on new inputs. A take that awaits them begins with them."""
        self.history, self._inputs = RecentPlaying(), inputs
        if self.take:
            self.start(self.take.label, 0)

    def feed(self, time_seconds: float, playing: Any) -> None:
        if self.take and self.take.source is not self._inputs.source:  # Only now is its kind known.
            self.start(self.take.label, self.take.start_seconds)
        self.history.add(time_seconds, playing)
        if self.take:
            self.take.add(time_seconds, playing)

    def start(self, label: Label, start_seconds: float) -> None:
        self.take, self._saved_at = self._since(label, start_seconds), time.monotonic()

    def relabel(self, label: Label) -> None:
        """Give all of the running take, which must be young, another label."""
        if mistaken := self.take:
            self.start(label, mistaken.start_seconds)
            for path in (mistaken.path, label_beside(mistaken.path)):
                path.unlink(missing_ok=True)

    def tend(self, now_seconds: float) -> None:
        if take := self.take:
            if now_seconds - take.start_seconds > MAX_TAKE_SECONDS or take.is_full:
                self.finish(now_seconds)
                self.start(take.label, now_seconds)
            elif time.monotonic() - self._saved_at >= SAVE_EVERY_SECONDS and not take.is_empty:
                self._saved_at = time.monotonic()
                take.save(now_seconds)

    def finish(self, now_seconds: float) -> SavedTake | None:
        """Store the running take, if there is one and anything was played in it."""
        saved = self._store(self.take, now_seconds) if self.take else None
        self.take = None
        return saved

    def file_recent(self, label: Label, seconds: float, now_seconds: float) -> SavedTake | None:
        if not 0 < seconds <= HISTORY_SECONDS:
            raise InputError(f"only the last {HISTORY_SECONDS} s are remembered; ask for fewer")
        return self._store(self._since(label, now_seconds - seconds), now_seconds)

    def discard(self, now_seconds: float) -> str | None:
        """Move the running take, or else the last one, to the bin. Gives its name."""
        if self.take and not self.finish(now_seconds):
            return None
        last = self._last_take()
        self.folder.delete(last)
        self._discarded.add(last)
        return last

    def _last_take(self) -> str:
        """The last that we made and that is still there, or else the folder's last."""
        listed = [row["path"] for row in self.folder.rows()]
        for take in reversed(self.saved):
            if not (take.usable or take.path in self._discarded):
                self.folder.add(self.folder.path / take.path, take.style)  # The bin takes a row.
                return take.path
            if take.path in listed:
                return take.path
        if not listed:
            raise InputError("there is no take to discard")
        return listed[-1]

    def _since(self, label: Label, start_seconds: float) -> Take:
        state, played = self.history.since(start_seconds)
        make = KINDS[self._inputs.kind].part("take")
        take = make(self.folder.path, label, start_seconds, self._inputs.source)
        take.begin(state)
        for time_seconds, playing in played:
            take.add(time_seconds, playing)
        return take

    def _store(self, take: Take, now_seconds: float) -> SavedTake | None:
        if take.is_empty:
            return None
        take.save(now_seconds)
        try:
            self.folder.refresh(take.path)
        except InputError as error:
            logger.warning("%s. The take is safe, and the next record or rate lists it", error)
        path = take.path.relative_to(self.folder.path).as_posix()
        usable = manifest_row(take.path) is not None
        if usable and not take.holds_playing():
            usable = False
            with suppress(InputError):  # If it stays listed, training passes over it.
                self.folder.delete(path)
        saved = SavedTake(path, take.label.style, take.count, usable)
        self.saved.append(saved)
        return saved


def kind_of_takes(folder: TakeFolder) -> str | None:
    """The kind of music that a folder's takes are, if it has any."""
    return next((kind_of(Path(row["path"])).name for row in folder.rows()), None)


def check_kind(folder: TakeFolder, kind: str) -> None:
    if (held := kind_of_takes(folder)) not in (None, kind):
        raise InputError(
            f"{folder.path}: holds {held}s, and a {kind} cannot join them; use another folder"
        )
