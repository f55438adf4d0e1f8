"""A session at work on its inputs: whatever comes in and whatever falls due, in order of time."""

from __future__ import annotations

import math
from collections.abc import Callable
from contextlib import closing, nullcontext
from typing import Any

from stilema.devices.events import Control, Notice
from stilema.devices.osc import PREFIX
from stilema.parallel.threads import one_thread
from stilema.session.controls import Remote
from stilema.session.inputs import Inputs
from stilema.session.outputs import Occasion, silence
from stilema.session.schedule import Schedule
from stilema.session.session import Session, nothing
from stilema.windows.recognizer import Decision


class Listener(Session):
    """A running performance: it decides every hop, and records, trains and sends meanwhile.

    `run` blocks; every other method may be called from any thread, or from a callback.

    Parameters
    ----------
    model : Model, str, Path or None
        Without one it uses the newest trained in `takes`, or decides nothing until `train`.
    takes : str or Path, optional
        The folder of takes and class numbers; by default ``MODEL-takes``.
    styles : sequence of str, optional
        Narrows the model to these.
    hop_seconds : float, optional
        How often a decision falls (0.25). The tracker hears the same whatever it is.
    window_seconds, threshold, rest_seconds, steady
        As for `recognizer`.
    deciding : bool
        If not, it only records, and obeys no control.
    values : sequence of str, optional
        The names of the values that Wekinator's ``outputs`` sets.

    Examples
    --------
    >>> listener = stilema.Listener("drums", hop_seconds=0.05)
    >>> with stilema.Inputs() as inputs:
    ...     listener.run(inputs, lambda decision: (print(decision.state), listener.stop()))
    silence
    """

    def run(
        self,
        inputs: Inputs,
        callback: Callable[[Decision], object] | None = None,
        *,
        on_message: Callable[[float, Any], object] | None = None,
    ) -> None:
        """`follow` these inputs, then `close`."""
        with closing(self):
            self.follow(inputs, callback, on_message=on_message)

    @one_thread()
    def follow(
        self,
        inputs: Inputs,
        callback: Callable[[Decision], object] | None = None,
        *,
        on_message: Callable[[float, Any], object] | None = None,
    ) -> None:
        """Listen until `stop` or the end of a replay; then store the take, and send a silence."""
        self._on_decision, self._on_message = callback or nothing, on_message or nothing
        with self.lock:
            self._attach(inputs)
        try:
            while not (self._schedule.finished or self._stopping.is_set()):
                with self.lock:
                    self._tend(inputs)
                    due_seconds = min(self._due(inputs))
                events = [] if self._stopping.is_set() else inputs.read(due_seconds)
                with self.lock:
                    for time_seconds, event in events:
                        self._advance(inputs, time_seconds)
                        self._receive(event)
                    self._advance(inputs, inputs.now_seconds)
        except KeyboardInterrupt:
            self.stop()
            raise
        finally:
            with self.lock:
                self._detach()

    def _attach(self, inputs: Inputs) -> None:
        self.check_inputs(inputs)
        self.inputs, self.now_seconds = inputs, inputs.now_seconds
        self.recorder.attach(inputs)
        self.decider.latest = None
        if self.decider.choice:
            self._take_up(self.decider.choice)
            unheard = dict.fromkeys(self.recognizer.styles, 0.0)
            self.outputs.latest = Decision(0, "silence", None, unheard, 0)
        self._claim_classes()
        self._schedule = Schedule(inputs, *self._timing())
        self._remote, self._heartbeats = Remote(self), 0

    def _detach(self) -> None:
        """Every destination gets a last silence; the callback too, unless a replay ran out."""
        was_stopped, self.inputs = self._stopping.is_set(), None
        self._stopping.clear()
        self.outputs.fall_silent()
        self.outputs.latest = None
        self.finish_take()
        if was_stopped and (latest := self.decider.latest) and latest.state != "silence":
            self._on_decision(self.decider.note(silence(latest, self.now_seconds)))

    def _timing(self) -> tuple[float, float]:
        return self.decider.timing if self.deciding else (0, 0)

    def _due(self, inputs: Inputs) -> tuple[float, float]:
        """When the next decision falls, and the next prompt."""
        prompt_seconds = self.rounds.due_seconds(inputs) if self.rounds else math.inf
        return self._schedule.due_seconds, prompt_seconds

    def _advance(self, inputs: Inputs, until_seconds: float) -> None:
        while min(due := self._due(inputs)) <= until_seconds and not self._stopping.is_set():
            self.now_seconds = min(due)
            if self.rounds and due[1] < due[0]:
                self.rounds.turn(inputs)
                continue
            self._schedule.advance()
            if self.recognizer:
                decision = self.decider.decide(self.now_seconds)
                ranges = self.model.value_ranges if self.model else {}
                occasion = Occasion(self.classes, ranges, taught=self._remote.is_teaching)
                self.outputs.announce(decision, occasion)
                self._on_decision(decision)
        self.now_seconds = max(self.now_seconds, until_seconds)

    def _receive(self, event: Any) -> None:
        if isinstance(event, Notice):
            self.outputs.complain(*event)
        elif not isinstance(event, Control):
            for taker in (self.recorder.feed, self.decider.feed, self._on_message):
                taker(self.now_seconds, event)
        elif self.deciding:
            with self.outputs.carrying_on():
                self._remote.obey(event)

    def _tend(self, inputs: Inputs) -> None:
        if self._schedule.timing != self._timing():  # A model with values decides more often.
            self._schedule = Schedule(inputs, *self._timing())
        self.outputs.check()
        rounds = self.rounds
        # With no decisions to keep going, a take that cannot be saved ends the run.
        with self.outputs.carrying_on() if self.deciding else nullcontext():
            if rounds:
                rounds.tend(inputs)
            elif self.recorder.take and not inputs.connected:
                self.finish_take()
            self.recorder.tend(self.now_seconds)
            if rounds and rounds.complete:
                self.finish_take()
                rounds.plan.on_complete()
        if not inputs.fast:
            if self.now_seconds >= self._heartbeats:
                self._heartbeats = math.floor(self.now_seconds) + 1
                self.outputs.say(f"{PREFIX}/heartbeat", self._heartbeats - 1)
            if self.outputs.report(self.status()):
                self.on_change()
