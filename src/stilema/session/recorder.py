"""Turning a stream of playing into takes: from now on, or from a little while ago."""

from __future__ import annotations

import logging
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from stilema.corpus.take_folder import TakeFolder
from stilema.corpus.takes import MAX_TAKE_SECONDS, Label, Take, manifest_row
from stilema.devices.instrument import HISTORY_SECONDS, History, Playing
from stilema.errors import InputError
from stilema.formats.files import read_recordings
from stilema.models.kinds import kind_of

logger = logging.getLogger("stilema")


class SavedTake(NamedTuple):
    """`path` is within the folder. A take is `usable` if its kept span has enough to train on."""

    path: str
    style: str
    notes: int
    usable: bool


class Recorder:
    """Gets all playing, also between takes, since each take starts from the state that it left."""

    def __init__(self, folder: TakeFolder) -> None:
        self.folder = folder
        self.history = History()
        self.take: Take | None = None
        self.saved: list[SavedTake] = []
        self._sample_rate: int | None = None
        self._discarded: set[str] = set()

    def attach(self, sample_rate: int | None) -> None:
        """Start on a new stream, of notes or of sound. A take that awaits it begins with it."""
        self.history, self._sample_rate = History(), sample_rate
        if self.take:
            self.start(self.take.label, 0)

    def feed(self, time_seconds: float, playing: Playing) -> None:
        self.history.add(time_seconds, playing)
        if self.take:
            self.take.add(time_seconds, playing)

    def start(self, label: Label, start_seconds: float) -> None:
        self.take = self._since(label, start_seconds)

    def relabel(self, label: Label) -> None:
        """Move all of the running take, which must be young, to another style."""
        if mistaken := self.take:
            self.start(label, mistaken.start_seconds)
            mistaken.path.unlink(missing_ok=True)

    def tend(self, now_seconds: float) -> None:
        if take := self.take:
            if now_seconds - take.start_seconds > MAX_TAKE_SECONDS:
                self.finish(now_seconds)
                self.start(take.label, now_seconds)
            else:
                take.save_if_due(now_seconds)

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
        listed = [row["path"] for row in self.folder.rows()]
        for take in reversed(self.saved):
            if not (take.usable or take.path in self._discarded):
                self.folder.add(self.folder.path / take.path, take.style)
                listed.append(take.path)
            if take.path in listed:
                listed = [take.path]
                break
        if not listed:
            raise InputError("there is no take to discard")
        self.folder.delete(listed[-1])
        self._discarded.add(listed[-1])
        return listed[-1]

    def _since(self, label: Label, start_seconds: float) -> Take:
        state, played = self.history.since(start_seconds)
        take = Take(
            self.folder.path,
            label,
            start_seconds=start_seconds,
            state=state,
            sample_rate=self._sample_rate,
        )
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
        if usable and self._sample_rate and not _sounds(take.path):
            usable = False
            with suppress(InputError):  # If it stays listed, training passes over it.
                self.folder.delete(path)
        saved = SavedTake(path, take.style, take.notes, usable)
        self.saved.append(saved)
        return saved


def _sounds(path: Path) -> bool:
    """Whether a take holds more than the noise of the room."""
    from stilema.sound.frames import frames_of

    return any(frames["sounding"].any() for frames in frames_of(*read_recordings(path)))


def kind_of_takes(folder: TakeFolder) -> str | None:
    """The kind of music that a folder's takes are, if it has any."""
    return next((kind_of(Path(row["path"])).name for row in folder.rows()), None)


def check_kind(folder: TakeFolder, kind: str) -> None:
    if (held := kind_of_takes(folder)) not in (None, kind):
        raise InputError(
            f"{folder.path}: holds {held}s, and a {kind} cannot join them; use another folder"
        )
