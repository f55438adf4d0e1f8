"""Deciding, as someone plays, which style they are playing in."""

from __future__ import annotations

import logging
import threading
from collections.abc import Callable, Collection, Sequence
from contextlib import ExitStack
from pathlib import Path

from stilema.corpus.take_folder import TakeFolder
from stilema.corpus.takes import MAX_TAKE_SECONDS
from stilema.devices.inputs import Inputs, open_inputs
from stilema.devices.osc import Control, OscOutput
from stilema.errors import InputError
from stilema.formats.midi import Events
from stilema.learn.verdict import check_probability
from stilema.models.model import Model, load_model
from stilema.playing.methods import HOP_SECONDS_RANGE, WindowMethod, check_seconds
from stilema.playing.recognizer import Decision, Recognizer
from stilema.session.outputs import Classes, MidiOutput, announce
from stilema.session.recognition import recognizer
from stilema.session.recorder import Recorder, SavedTake
from stilema.session.retraining import Retraining, newest_model, takes_folder_of
from stilema.session.schedule import Schedule

REHEARSAL_SECONDS = 0.008

logger = logging.getLogger("stilema")


def listen(
    model: Model | str | Path,
    callback: Callable[[Decision], object],
    *,
    port: str | None = None,
    replay: str | Path | Events | None = None,
    fast: bool = False,
    osc_in: str | int | None = None,
    channels: Collection[int] | None = None,
    styles: Sequence[str] | None = None,
    window_seconds: float | None = None,
    hop_seconds: float | None = None,
    threshold: float | None = None,
    steady: bool = True,
) -> None:
    """Call `callback` with each decision, until the replay ends or the callback raises.

    The options are those of `Inputs` and of `Listener`, which can also send OSC and MIDI, record
    and change its model. With no input named, the only MIDI port is taken.

    >>> stilema.listen("drums", print, replay="groove.mid", fast=True)
    """
    listener = Listener(
        model,
        styles=styles,
        window_seconds=window_seconds,
        hop_seconds=hop_seconds,
        threshold=threshold,
        steady=steady,
    )
    with open_inputs(
        port=port, replay=replay, fast=fast, osc_in=osc_in, channels=channels
    ) as heard:
        listener.run(heard, callback)


class Listener:
    """Keeps the last `window_seconds` of playing and decides every `hop_seconds`.

    `run` blocks; every other method may be called from any thread, or from a callback. Takes go
    to the folder `takes`. Without a `model` it uses the newest trained there, and if there is
    none it makes no decision until `train` has made one.

    >>> listener = stilema.Listener("drums")
    >>> listener.send_osc(12000)
    >>> with stilema.Inputs(port="TD-17") as inputs:
    ...     listener.run(inputs, print)
    """

    def __init__(
        self,
        model: Model | str | Path | None,
        *,
        takes: str | Path | None = None,
        styles: Sequence[str] | None = None,
        window_seconds: float | None = None,
        hop_seconds: float | None = None,
        threshold: float | None = None,
        steady: bool = True,
    ) -> None:
        if takes is None:
            if model is None:
                raise InputError("name a model, or a folder of takes to make one in (--takes)")
            takes = "takes" if isinstance(model, Model) else takes_folder_of(Path(model))
        if threshold is not None:
            check_probability("threshold", threshold)
        if hop_seconds is not None:
            check_seconds("hop", hop_seconds, HOP_SECONDS_RANGE)
        self.takes = TakeFolder(takes)
        self.classes = Classes(self.takes.class_numbers())
        self.model: Model | None = None
        self.recognizer: Recognizer | None = None
        self.training: Retraining | None = None
        self.sending = True
        self.now_seconds = 0.0
        self._window_seconds, self._hop_seconds = window_seconds, hop_seconds
        self._threshold, self._steady = threshold, steady
        self._recorder = Recorder(self.takes)
        self._osc: OscOutput | None = None
        self._midi: MidiOutput | None = None
        self._class_number = 1
        self._train_again = False
        self._last_trouble = ""
        self._lock, self._stopping = threading.RLock(), threading.Event()
        if model:
            self.use(model, styles=styles)
        elif newest := newest_model(self.takes.path):
            try:
                model = load_model(newest)
            except InputError as error:  # The takes are still there to train another on.
                logger.warning("%s", error)
            else:
                self.use(model, styles=styles)

    @property
    def recording(self) -> str | None:
        """The style of the take that is being recorded."""
        take = self._recorder.take
        return take.style if take else None

    def run(
        self,
        inputs: Inputs,
        callback: Callable[[Decision], object] | None = None,
        *,
        on_message: Callable[[float, bytes], object] | None = None,
    ) -> None:
        """Listen, once, until `stop` or the end of a replay. A running take is then stored."""
        timing = self.recognizer or WindowMethod
        schedule = Schedule(
            inputs.replay,
            window_seconds=timing.window_seconds,
            hop_seconds=self._hop_seconds or timing.hop_seconds,
        )

        def decide_until(time_seconds: float) -> None:
            while schedule.due_seconds <= time_seconds:
                self.now_seconds = schedule.due_seconds
                self._decide(callback)
                schedule.advance(inputs.now_seconds)
            self.now_seconds = time_seconds

        try:
            while not (schedule.finished or self._stopping.is_set()):
                # From the cue on, the loop no longer sleeps.
                lead_seconds = REHEARSAL_SECONDS if self.recognizer and not inputs.fast else 0
                events = inputs.read(schedule.due_seconds - lead_seconds)
                with self._lock:
                    for time_seconds, event in events:
                        decide_until(time_seconds)
                        if isinstance(event, Control):
                            self._carrying_on(self._obey, event)
                            continue
                        self._recorder.feed(time_seconds, event)
                        if self.recognizer:
                            self.recognizer.feed(time_seconds, event)
                        if on_message:
                            on_message(time_seconds, event)
                    decide_until(inputs.now_seconds)
                    self._tend(connected=inputs.connected)
                    left_seconds = schedule.due_seconds - inputs.now_seconds
                    if self.recognizer and left_seconds <= lead_seconds:
                        self.recognizer.rehearse(schedule.due_seconds, within_seconds=left_seconds)
        finally:
            self._close()

    def stop(self) -> None:
        self._stopping.set()

    def use(self, model: Model | str | Path, *, styles: Sequence[str] | None = None) -> None:
        """Decide by this model from now on. It hears the last window too, so there is no gap."""
        model = load_model(model)
        successor = recognizer(
            model,
            styles=styles,
            window_seconds=self._window_seconds,
            threshold=self._threshold,
            steady=self._steady,
        )
        successor.hop_seconds = self._hop_seconds or successor.hop_seconds
        with self._lock:
            start_seconds = self.now_seconds - successor.window_seconds
            state, played = self._recorder.history.since(start_seconds)
            for time_seconds, message in [*((start_seconds - 1, m) for m in state), *played]:
                successor.feed(time_seconds, message)
            self.classes.admit(model.styles)
            self.model, self.recognizer = model, successor

    def set_threshold(self, threshold: float) -> None:
        """Be sure from this probability on, with this model and later ones."""
        check_probability("threshold", threshold)
        with self._lock:
            self._threshold = threshold
            if self.recognizer:
                self.recognizer.threshold = threshold

    def send_osc(self, address: str | int | None) -> None:
        """Send decisions to ``PORT`` or ``HOST:PORT``; None switches that off."""
        output = None if address is None else OscOutput(address)
        with self._lock:
            if self._osc:
                self._osc.close()
            self._osc = output

    def send_midi(
        self,
        port: str | None,
        *,
        controller: int | None = None,
        program: bool = False,
        channel: int = 1,
    ) -> None:
        """Send the class as a controller (20), a program change or both; None switches that off."""
        output = None
        if port is not None:
            output = MidiOutput(port, controller=controller, program=program, channel=channel)
        with self._lock:
            if self._midi:
                self._midi.close()
            self._midi = output

    def start_take(self, style: str, *, kept_seconds: tuple[float, float] | None = None) -> None:
        """Record from now on, to train on that span or on all. A running take is stored first."""
        with self._lock:
            self.finish_take()
            self._recorder.take = self._recorder.begin(
                style,
                self.now_seconds,
                kept_seconds=kept_seconds,
                class_number=self.classes.number(style),
            )

    def finish_take(self) -> SavedTake | None:
        with self._lock:
            return self._recorder.finish(self.now_seconds)

    def file_recent(self, style: str, *, seconds: float = 10) -> SavedTake | None:
        """Store what was just played as a take of this style; None if nothing was."""
        with self._lock:
            now_seconds = self.now_seconds
            take = self._recorder.recent(style, seconds, now_seconds)
        return self._recorder.store(take, now_seconds)

    def train(self) -> None:
        """Train on the takes in the background, then use that model. If it fails, none changes."""
        with self._lock:
            if self.training:
                self._train_again = True
            else:
                self._carrying_on(self.takes.refresh)
                self.training = Retraining(self.takes.path, like=self.model)
                self._train_again = False

    def _decide(self, callback: Callable[[Decision], object] | None) -> None:
        if not self.recognizer:
            return
        decision = self.recognizer.decide(self.now_seconds)
        class_number = self.classes.number(decision.style)
        if self.sending and self._osc:
            announce(self._osc, decision, class_number)
        if self.sending and self._midi:
            self._midi.announce(class_number)
        if callback:
            callback(decision)

    def _obey(self, control: Control) -> None:
        """Do as Wekinator does."""
        if control.name in ("startRunning", "stopRunning"):
            self.sending = control.name == "startRunning"
        elif control.name in ("stopRecording", "train"):
            self.finish_take()
            if control.name == "train":
                self.train()
        else:
            if control.name == "outputs":
                self._class_number = control.class_number
            if control.name == "startRecording" or self.recording:
                style = self.classes.style(self._class_number)
                if style != self.recording:
                    self.start_take(style)

    def _tend(self, *, connected: bool) -> None:
        if self._midi:
            self._midi.tend()
        if take := self._recorder.take:
            if not connected:
                self._carrying_on(self.finish_take)
            elif self.now_seconds - take.start_seconds > MAX_TAKE_SECONDS:
                self._carrying_on(self.start_take, take.style)
            else:
                self._carrying_on(take.save_if_due, self.now_seconds)
        if (training := self.training) and training.result.done():
            self.training = None
            self._adopt(training)
            if self._train_again:
                self.train()

    def _adopt(self, training: Retraining) -> None:
        if error := training.result.exception():
            if self._osc:
                self._osc.say("/stilema/error", str(error))
            logger.warning("no new model: %s", error)
            return
        self.use(training.result.result())
        logger.warning("now using %s", training.path)
        if self._osc:
            self._osc.say("/wekinator/status/done-training")

    def _carrying_on(self, action: Callable[..., object], *arguments: object) -> None:
        """On stage, a full disk or a failed training must not end the decisions."""
        try:
            action(*arguments)
        except InputError as error:
            if str(error) != self._last_trouble:
                logger.warning("%s", error)
            self._last_trouble = str(error)

    def _close(self) -> None:
        with ExitStack() as closing:
            closing.callback(self.send_midi, None)
            closing.callback(self.send_osc, None)
            if self.training:
                closing.callback(self.training.cancel)
            self.finish_take()
