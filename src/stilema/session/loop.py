"""One stretch of listening: whatever comes in and whatever falls due, in order of time."""

from __future__ import annotations

import math
import threading
from collections.abc import Callable
from contextlib import nullcontext
from typing import Any

from stilema.devices.events import Control, Notice
from stilema.devices.osc import PREFIX
from stilema.session.controls import Remote
from stilema.session.inputs import Inputs
from stilema.session.outputs import Occasion, silence
from stilema.session.schedule import Schedule
from stilema.session.session import Session
from stilema.windows.recognizer import Decision


class Loop:
    """A session's work on one set of inputs."""

    def __init__(
        self,
        session: Session,
        inputs: Inputs,
        *,
        on_decision: Callable[[Decision], object],
        on_message: Callable[[float, Any], object],
    ) -> None:
        self._session, self._inputs, self._outputs = session, inputs, session.outputs
        self._on_decision, self._on_message = on_decision, on_message
        self._timing: dict[str, float] = {}
        self._reschedule()
        self._remote = Remote(session)
        self._heartbeats = 0
        if live := session.recognizer:
            self._outputs.latest = Decision(0, "silence", None, dict.fromkeys(live.styles, 0), 0)

    def run(self, stopping: threading.Event) -> None:
        while not (self._schedule.finished or stopping.is_set()):
            with self._session.lock:
                self._tend()
                due_seconds = min(self._due())
            events = [] if stopping.is_set() else self._inputs.read(due_seconds)
            with self._session.lock:
                for time_seconds, event in events:
                    self._advance(time_seconds, stopping)
                    self._receive(event)
                self._advance(self._inputs.now_seconds, stopping)

    def end(self, *, was_stopped: bool) -> None:
        """Every destination gets a last silence; the callback too, unless a replay ran out."""
        session = self._session
        self._outputs.fall_silent()
        self._outputs.latest = None
        session.finish_take()
        if was_stopped and (latest := session.decider.latest) and latest.state != "silence":
            self._on_decision(session.decider.note(silence(latest, session.now_seconds)))

    def _reschedule(self) -> None:
        """A new model may want its decisions more often, as one with values does."""
        session = self._session
        timing = session.decider.timing | ({} if session.deciding else {"hop_seconds": 0})
        if timing != self._timing:
            self._timing, self._schedule = timing, Schedule(self._inputs, **timing)

    def _due(self) -> tuple[float, float]:
        """When the next decision falls, and the next prompt."""
        rounds = self._session.rounds
        return self._schedule.due_seconds, rounds.due_seconds(self._inputs) if rounds else math.inf

    def _advance(self, until_seconds: float, stopping: threading.Event) -> None:
        session = self._session
        while min(due := self._due()) <= until_seconds and not stopping.is_set():
            session.now_seconds = min(due)
            if session.rounds and due[1] < due[0]:
                session.rounds.turn(self._inputs)
                continue
            self._schedule.advance()
            if session.recognizer:
                decision = session.decider.decide(session.now_seconds)
                ranges = getattr(session.model, "value_ranges", {})
                occasion = Occasion(session.classes, ranges, taught=self._remote.is_teaching)
                self._outputs.announce(decision, occasion)
                self._on_decision(decision)
        session.now_seconds = max(session.now_seconds, until_seconds)

    def _receive(self, event: Any) -> None:
        session = self._session
        if isinstance(event, Notice):
            self._outputs.complain(*event)
        elif not isinstance(event, Control):
            for taker in (session.recorder.feed, session.decider.feed, self._on_message):
                taker(session.now_seconds, event)
        elif session.deciding:
            with self._outputs.carrying_on():
                self._remote.obey(event)

    def _tend(self) -> None:
        session, inputs, outputs = self._session, self._inputs, self._outputs
        self._reschedule()
        outputs.check()
        rounds = session.rounds
        # With no decisions to keep going, a take that cannot be saved ends the run.
        with outputs.carrying_on() if session.deciding else nullcontext():
            if rounds:
                rounds.tend(inputs)
            elif session.recording and not inputs.connected:
                session.finish_take()
            session.recorder.tend(session.now_seconds)
            if rounds and rounds.complete:
                session.finish_take()
                rounds.on_complete()
        if not inputs.fast:
            if session.now_seconds >= self._heartbeats:
                self._heartbeats = math.floor(session.now_seconds) + 1
                outputs.say(f"{PREFIX}/heartbeat", self._heartbeats - 1)
            if outputs.report(session.status()):
                session.on_change()
