"""What a performer's controls do, whether they come by OSC or from a footswitch."""

from __future__ import annotations

import logging
from typing import TYPE_CHECKING

from stilema.corpus.listing import comparable
from stilema.devices.events import Control

if TYPE_CHECKING:
    from stilema.session.listener import Listener

# A patch that repeats its class may send a new one only just after it starts recording.
LATE_CLASS_SECONDS = 1.0
logger = logging.getLogger("stilema")


class Remote:
    """Controls that record may be repeated freely: they state what is wanted."""

    def __init__(self, listener: Listener) -> None:
        self._listener = listener
        self._chosen: int | str = 1
        self._taught: object = None

    @property
    def is_teaching(self) -> bool:
        """Whether a take is running that follows Wekinator's ``outputs``."""
        take = self._listener.recorder.take
        return take is not None and take.label is self._taught

    def obey(self, control: Control) -> None:
        listener, (action, value, toggles) = self._listener, control
        match action:
            case "hold" | "resume":
                listener.sending = action == "resume" or (toggles and not listener.sending)
            case "choose" | "start":
                self._chosen = self._chosen if value is None else value
                if self.is_teaching or (action == "start" and not listener.recording):
                    self._teach()
            case "record":
                style = self._style(self._chosen if value is None else value)
                if comparable(style) != comparable(listener.recording or ""):
                    listener.start_take(style)
                elif toggles:
                    listener.finish_take()
            case "stop":
                listener.finish_take()
            case "discard":
                if take := listener.discard_take():
                    logger.warning("%s is in the bin", take)
            case "clear" | "forget":
                listener.finish_take()
                only = None if value is None else comparable(self._style(value))
                for row in listener.takes.rows():
                    if only in (None, comparable(row["style"])):
                        listener.takes.delete(row["path"])
            case "train":
                listener.finish_take()
                listener.train()
            case "cancel":
                listener.cancel_training()
            case "model":
                listener.switch(value)
            case "status":
                listener.outputs.report(listener.status(), whole=True)

    def _teach(self) -> None:
        listener = self._listener
        style, take = self._style(self._chosen), listener.recorder.take
        if take and comparable(take.style) == comparable(style):
            return
        if take and listener.now_seconds - take.start_seconds < LATE_CLASS_SECONDS:
            listener.recorder.relabel(listener.label(style))
        else:
            listener.start_take(style)
        self._taught = listener.recorder.take and listener.recorder.take.label

    def _style(self, value: int | str) -> str:
        return self._listener.classes.style(value) if isinstance(value, int) else value
