"""What a performer's controls do, whether they come by OSC or from a footswitch."""

from __future__ import annotations

import logging

from stilema.corpus.listing import comparable
from stilema.devices.events import Control
from stilema.errors import InputError, blaming
from stilema.session.session import Session

# A patch that repeats its class may send a new one only just after it starts recording.
LATE_CLASS_SECONDS = 1.0
# Marks a folder that was last taught as Wekinator's gesture mode is: that is a project's setting.
GESTURES_NAME = ".gestures"
logger = logging.getLogger("stilema")


class Remote:
    """Controls that record may be repeated freely: they state what is wanted."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._chosen: int | str = 1
        self._taught: object = None
        self._gestures = session.takes.path / GESTURES_NAME

    @property
    def is_teaching(self) -> bool:
        """Whether a take is running that follows Wekinator's ``outputs``."""
        take = self._session.recorder.take
        return take is not None and take.label is self._taught

    def obey(self, control: Control) -> None:
        session, (action, value, toggles, threshold) = self._session, control
        match action:
            case "hold" | "resume":
                session.sending = action == "resume" or (toggles and not session.sending)
            case "choose" | "start":
                self._chosen = self._chosen if value is None else value
                if self.is_teaching or (action == "start" and not session.recording):
                    self._teach()
            case "gesture":
                self.obey(Control("record", value))
                with blaming(session.takes.path):
                    self._gestures.touch()
            case "record":
                style = self._style(self._chosen if value is None else value)
                if comparable(style) != comparable(session.recording or ""):
                    session.start_take(style)
                elif toggles:
                    session.finish_take()
            case "correct" if value is not None:
                session.correct(self._style(value))
            case "threshold":
                session.set_threshold(threshold)
            case "stop":
                session.finish_take()
            case "discard":
                if take := session.discard_take():
                    logger.warning("%s is in the bin", take)
            case "forget output":
                is_gesture = self._gestures.exists()
                if not is_gesture and value != 1:
                    raise InputError(
                        f"there is no output {value}: output 1 holds every class; "
                        f"to delete a class, send /stilema/forget {value}"
                    )
                self.obey(Control("forget", value) if is_gesture else Control("clear"))
            case "clear" | "forget":
                session.finish_take()
                only = None if value is None else comparable(self._style(value))
                for row in session.takes.rows():
                    if only in (None, comparable(row["style"])):
                        session.takes.delete(row["path"])
            case "train":
                session.finish_take()
                session.train()
            case "cancel":
                session.cancel_training()
            case "model":
                session.switch(value)
            case "status":
                session.classes.refresh()
                session.outputs.report(session.status(), whole=True)

    def _teach(self) -> None:
        session = self._session
        style, take = self._style(self._chosen), session.recorder.take
        if take and comparable(take.style) == comparable(style):
            return
        if take and session.now_seconds - take.start_seconds < LATE_CLASS_SECONDS:
            session.recorder.relabel(session.label(style))
        else:
            session.start_take(style)
        self._taught = session.recorder.take and session.recorder.take.label
        with blaming(session.takes.path):
            self._gestures.unlink(missing_ok=True)

    def _style(self, value: int | str) -> str:
        return self._session.classes.style(value) if isinstance(value, int) else value
