"""Turning a stream of messages into takes: from now on, or from a little while ago."""

from __future__ import annotations

import logging
from typing import NamedTuple

from stilema.corpus.take_folder import TakeFolder
from stilema.corpus.takes import Take, manifest_row
from stilema.devices.instrument import HISTORY_SECONDS, History
from stilema.errors import InputError

logger = logging.getLogger("stilema")


class SavedTake(NamedTuple):
    """`path` is within the folder. A take is `usable` if its kept span has enough to train on."""

    path: str
    style: str
    notes: int
    usable: bool


class Recorder:
    """Hears every message, also between takes, since each take starts from the state they left."""

    def __init__(self, folder: TakeFolder) -> None:
        self.folder = folder
        self.history = History()
        self.take: Take | None = None

    def feed(self, time_seconds: float, message: bytes) -> None:
        self.history.add(time_seconds, message)
        if self.take:
            self.take.add(time_seconds, message)

    def begin(
        self,
        style: str,
        start_seconds: float,
        *,
        kept_seconds: tuple[float, float] | None = None,
        class_number: int | None = None,
    ) -> Take:
        """A take that holds what was played from `start_seconds`. Make it `take` to go on."""
        state, played = self.history.since(start_seconds)
        take = Take(
            self.folder.path,
            style,
            start_seconds=start_seconds,
            state=state,
            kept_seconds=kept_seconds,
            class_number=class_number,
        )
        for time_seconds, message in played:
            take.add(time_seconds, message)
        return take

    def recent(self, style: str, seconds: float, now_seconds: float) -> Take:
        if not 0 < seconds <= HISTORY_SECONDS:
            raise InputError(f"only the last {HISTORY_SECONDS} s are remembered; ask for fewer")
        return self.begin(style, now_seconds - seconds)

    def finish(self, now_seconds: float) -> SavedTake | None:
        """Store the running take, if there is one and anything was played in it."""
        saved = self.store(self.take, now_seconds) if self.take else None
        self.take = None
        return saved

    def store(self, take: Take, now_seconds: float) -> SavedTake | None:
        if not take.notes:
            return None
        take.save(now_seconds)
        try:
            self.folder.refresh(take.path)
        except InputError as error:
            logger.warning("%s. The take is safe, and the next record or rate lists it", error)
        path = take.path.relative_to(self.folder.path).as_posix()
        return SavedTake(path, take.style, take.notes, manifest_row(take.path) is not None)
