"""One stretch of listening: whatever comes in and whatever falls due, in order of time."""

from __future__ import annotations

import math
import threading
from collections.abc import Callable
from contextlib import nullcontext
from typing import TYPE_CHECKING, Any

from stilema.devices.events import Control, Notice
from stilema.devices.inputs import Event, Inputs
from stilema.devices.osc import PREFIX
from stilema.learn.windows.recognizer import Decision
from stilema.session.controls import Remote
from stilema.session.outputs import silence
from stilema.session.schedule import Schedule

if TYPE_CHECKING:
    from stilema.session.listener import Listener


class Loop:
    def __init__(
        self,
        listener: Listener,
        inputs: Inputs,
        *,
        on_decision: Callable[[Decision], object],
        on_message: Callable[[float, Any], object],
    ) -> None:
        self._listener, self._inputs, self._outputs = listener, inputs, listener.outputs
        self._on_decision, self._on_message = on_decision, on_message
        timing = listener.decider.timing | ({} if listener.deciding else {"hop_seconds": 0})
        self._schedule = Schedule(inputs, **timing)
        self._remote = Remote(listener)
        self._heartbeats = 0
        self._outputs.styles = listener.recognizer.styles if listener.recognizer else ()

    def run(self, stopping: threading.Event) -> None:
        while not (self._schedule.finished or stopping.is_set()):
            with self._listener.lock:
                self._tend()
                due_seconds = min(self._due())
            events = [] if stopping.is_set() else self._inputs.read(due_seconds)
            with self._listener.lock:
                for time_seconds, event in events:
                    self._advance(time_seconds, stopping)
                    self._receive(event)
                self._advance(self._inputs.now_seconds, stopping)

    def end(self, *, was_stopped: bool) -> None:
        """Every destination gets a last silence; the callback too, unless a replay ran out."""
        listener = self._listener
        self._outputs.fall_silent()
        self._outputs.styles = ()
        listener.finish_take()
        if was_stopped and (latest := listener.decider.latest) and latest.state != "silence":
            self._on_decision(
                listener.decider.note(silence(latest.probabilities, listener.now_seconds))
            )

    def _due(self) -> tuple[float, float]:
        """When the next decision falls, and the next prompt."""
        rounds = self._listener.rounds
        return self._schedule.due_seconds, rounds.due_seconds(self._inputs) if rounds else math.inf

    def _advance(self, until_seconds: float, stopping: threading.Event) -> None:
        listener = self._listener
        while min(due := self._due()) <= until_seconds and not stopping.is_set():
            listener.now_seconds = min(due)
            if listener.rounds and due[1] < due[0]:
                listener.rounds.turn(self._inputs)
                continue
            self._schedule.advance()
            if listener.recognizer:
                decision = listener.decider.decide(listener.now_seconds)
                self._outputs.announce(decision, taught=self._remote.is_teaching)
                self._on_decision(decision)
        listener.now_seconds = max(listener.now_seconds, until_seconds)

    def _receive(self, event: Event) -> None:
        listener = self._listener
        if isinstance(event, Notice):
            self._outputs.complain(*event)
        elif not isinstance(event, Control):
            for taker in (listener.recorder.feed, listener.decider.feed, self._on_message):
                taker(listener.now_seconds, event)
        elif listener.deciding:
            with self._outputs.carrying_on():
                self._remote.obey(event)

    def _tend(self) -> None:
        listener, inputs, outputs = self._listener, self._inputs, self._outputs
        outputs.check()
        rounds = listener.rounds
        # With no decisions to keep going, a take that cannot be saved ends the run.
        with outputs.carrying_on() if listener.deciding else nullcontext():
            if rounds:
                rounds.tend(inputs)
            elif listener.recording and not inputs.connected:
                listener.finish_take()
            listener.recorder.tend(listener.now_seconds)
            if rounds and rounds.complete:
                listener.finish_take()
                rounds.on_complete()
        if not inputs.fast:
            if listener.now_seconds >= self._heartbeats:
                self._heartbeats = math.floor(listener.now_seconds) + 1
                outputs.say(f"{PREFIX}/heartbeat", self._heartbeats - 1)
            if outputs.report(listener.status()):
                listener.on_change()
