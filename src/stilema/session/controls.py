"""What a performer's controls do, whether they come by OSC or from a footswitch."""

from __future__ import annotations

import logging

from stilema.corpus.listing import comparable
from stilema.devices.events import MAX_CLASS, Control
from stilema.errors import InputError, blaming
from stilema.results import counted
from stilema.session.session import Session

# A patch that repeats its class may send a new one only just after it starts recording.
LATE_CLASS_SECONDS = 1.0
# Marks a folder that was last taught as Wekinator's gesture mode is: that is a project's setting.
GESTURES_NAME = ".gestures"
logger = logging.getLogger("stilema")


class Remote:
    """A session's remote control. What records may be repeated freely: it states what is wanted."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._outputs: tuple[float, ...] = ()
        self._output_names: tuple[str, ...] = ()
        self._taught: object = None
        self._gestures = session.takes.path / GESTURES_NAME

    @property
    def is_teaching(self) -> bool:
        """Whether a take is running that follows Wekinator's ``outputs``."""
        take = self._session.recorder.take
        return take is not None and take.label is self._taught

    def obey(self, control: Control) -> None:
        session, (action, value, toggles, arguments) = self._session, control
        match action:
            case "hold" | "resume":
                session.sending = action == "resume" or (toggles and not session.sending)
            case "choose" if arguments != self._outputs:
                self._outputs = arguments
                if self.is_teaching:
                    self._teach()
            case "start" if not session.recording:
                self._teach()
            case "name outputs":
                self._output_names = arguments
            case "gesture":
                self.obey(Control("record", value))
                with blaming(session.takes.path):
                    self._gestures.touch()
            case "record":
                style, values = self._chosen() if value is None else self._with_values(value)
                if not self._is_running(style, values):
                    session.start_take(style, values=values)
                elif toggles:
                    session.finish_take()
            case "correct" if value is not None:
                session.correct(self._style(value))
            case "threshold":
                session.set_threshold(arguments[0] if arguments else None)
            case "stop":
                session.finish_take()
            case "discard":
                if take := session.discard_take():
                    logger.warning("%s is in the bin", take)
            case "forget output":
                is_gesture = self._gestures.exists()
                if not is_gesture and len(session.value_names()) > 1:
                    raise InputError("each take holds all outputs; send deleteAllExamples")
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
        style, values = self._chosen()
        if self._is_running(style, values):
            return
        if len(values) == 1 and not (session.value_names() or session.model):
            # A slider's ends are whole numbers, which were taken for classes until now.
            self._finish_unless_young()
            session.takes.classes_to_values(*values)
        if self._finish_unless_young():
            session.start_take(style, values=values)
        else:
            session.recorder.relabel(session.label(style, values=values))
        self._taught = session.recorder.take and session.recorder.take.label
        with blaming(session.takes.path):
            self._gestures.unlink(missing_ok=True)

    def _finish_unless_young(self) -> bool:
        session, take = self._session, self._session.recorder.take
        if take and session.now_seconds - take.start_seconds < LATE_CLASS_SECONDS:
            return False
        session.finish_take()
        return True

    def _is_running(self, style: str, values: dict[str, float]) -> bool:
        label = take.label if (take := self._session.recorder.take) else None
        return bool(
            label and (comparable(label.style), label.values) == (comparable(style), values)
        )

    def _chosen(self) -> tuple[str, dict[str, float]]:
        """What ``outputs`` means: a class, or values, which a class may precede."""
        names = self._session.value_names()
        numbers = self._outputs or (0.0,) * len(names) or (1.0,)
        is_whole = numbers[0].is_integer() or (self._session.model and not names)
        has_class = is_whole and 0 <= numbers[0] <= MAX_CLASS
        if not (names or (has_class and len(numbers) == 1)):
            is_named = len(set(self._output_names)) == len(self._output_names) == len(numbers)
            names = [*self._output_names] if is_named else [str(n + 1) for n in range(len(numbers))]
        if len(numbers) == len(names):
            return "", dict(zip(names, numbers, strict=True))
        if has_class and len(numbers) == len(names) + 1:
            return self._style(round(numbers[0])), dict(zip(names, numbers[1:], strict=True))
        raise InputError(
            f"outputs came with {counted(len(numbers), 'number')}; "
            f"send one for each of {', '.join(names)}, or record into another folder"
        )

    def _with_values(self, style: int | str) -> tuple[str, dict[str, float]]:
        """A style that a control names, with the values that ``outputs`` has set, if any."""
        return self._style(style), self._chosen()[1] if self._outputs else {}

    def _style(self, value: int | str) -> str:
        return self._session.classes.style(value) if isinstance(value, int) else value
