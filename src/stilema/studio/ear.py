"""A listener at work on a thread of its own, telling the pages what it hears and decides."""

from __future__ import annotations

import logging
import threading
import time
from collections.abc import Sequence
from pathlib import Path

from stilema.devices.inputs import Inputs
from stilema.devices.instrument import InstrumentState
from stilema.formats.midi_messages import is_channel_message
from stilema.music.tracker import CONTROL, NOTE_OFF, NOTE_ON, SUSTAIN
from stilema.playing.recognizer import Decision
from stilema.session.listening import Listener
from stilema.studio.broadcast import Broadcast

logger = logging.getLogger("stilema")


class Ear:
    """Hears `port`, if there is one, and whatever it is sent. Pages get times since 1970."""

    def __init__(self, takes: Path, broadcast: Broadcast, *, port: str | None) -> None:
        self.listener = Listener(None, takes=takes)
        self.inputs = Inputs(port=port)
        self.port = port
        self._broadcast = broadcast
        self._held = InstrumentState()
        self._sending = threading.Lock()
        self._thread = threading.Thread(target=self._listen, daemon=True)
        self._thread.start()

    def send(self, message: Sequence[int], *, age_seconds: float = 0) -> None:
        if is_channel_message(message):
            with self._sending:
                self._held.follow(bytes(message))
                self.inputs.push(message, age_seconds=age_seconds)

    def release(self) -> None:
        """Let go of every key: a tab that is closed never says so."""
        with self._sending:
            releases = self._held.releases()
        for message in releases:
            self.send(message)

    def close(self) -> None:
        self.listener.stop()
        self._thread.join()

    def _listen(self) -> None:
        with self.inputs:
            self._origin = time.monotonic()
            try:
                self._run()
            except Exception:
                # Whatever went wrong in deciding, the takes to come must still be recorded.
                logger.exception("the model failed and was set aside; train again")
                self.listener.recognizer = None
                self._broadcast.send("stage")
                self._run()

    def _run(self) -> None:
        self.listener.run(self.inputs, self._decided, on_message=self._heard)

    def _decided(self, decision: Decision) -> None:
        self._broadcast.send(
            "decision", at=self._dated(decision.time_seconds), **decision.to_json()
        )

    def _heard(self, time_seconds: float, message: bytes) -> None:
        kind = message[0] & 0xF0
        if kind in (NOTE_ON, NOTE_OFF) or (kind, message[1]) == (CONTROL, SUSTAIN):
            self._broadcast.send("midi", at=self._dated(time_seconds), message=list(message))

    def _dated(self, time_seconds: float) -> float:
        return time.time() - (time.monotonic() - self._origin - time_seconds)
