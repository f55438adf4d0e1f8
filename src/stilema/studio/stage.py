"""The live side of the studio: which set of takes is open, and which input it listens to."""

from __future__ import annotations

import logging
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any, Literal

import stilema
from stilema.api.stand_in import StandIn, write_example_takes
from stilema.session.session import CORRECTED_SECONDS
from stilema.studio.broadcast import Broadcast
from stilema.workspace.folder import listed
from stilema.workspace.memo import recall, remember
from stilema.workspace.store import GoneError, Store
from stilema.workspace.take_set import TakeSet

Source = Literal["page", "microphone", "port", "improviser", "file"]
FIRST_SETS = {"performance": "My playing", "recording": "My sound"}
EXAMPLE_SET = "Simulated improviser"
COUNT_IN_SECONDS = 3
logger = logging.getLogger("stilema")


class Stage:
    """Nothing listens until a page first asks about the stage.

    Requests take turns through `_lock`. The threads that they may wait for never take it.
    """

    def __init__(self, store: Store, broadcast: Broadcast) -> None:
        self._store, self._workspace, self._broadcast = store, store.workspace, broadcast
        self._changed = partial(broadcast.send, "stage")
        self._lock = threading.RLock()
        self._sets: dict[str, TakeSet] = {}
        self._set: TakeSet
        self.inputs: stilema.Inputs | None = None
        self.source: Source = "page"
        self._port: str | None = None
        self._sample_rate = 48_000
        self._stand_in = StandIn(self._changed)
        self._thread: threading.Thread | None = None
        self._osc: str | None = None
        self._prompted: int | None = None

    @property
    def is_recording(self) -> bool:
        return bool(self.inputs and self._set.listener.rounds)

    @contextmanager
    def opened(self, name: str | None = None) -> Iterator[TakeSet]:
        """The set of this name, or else the one that is listened to."""
        with self._lock:
            if not self.inputs:
                last = recall(takes := self._workspace.takes).get("set", "")
                is_there = last and (takes / last).is_dir()
                self.open_set(last if is_there else FIRST_SETS["performance"])
            yield self._named(name) if name else self._set

    @contextmanager
    def changing(self, name: str | None = None) -> Iterator[TakeSet]:
        try:
            with self.opened(name) as take_set:
                yield take_set
                if self._set.kind not in (
                    None,
                    _kind(self.source),
                ):  # Its first take came as a file.
                    self.open_set(self._set.folder.name)
        finally:
            self._changed()

    @contextmanager
    def released(self, collection: str) -> Iterator[None]:
        """Let go of a collection, if it is a set, while it or a style is renamed or deleted."""
        shelf, _, name = collection.partition("/")
        with self._lock:
            known = self._sets.get(name) if shelf == self._workspace.takes.name else None
            is_open, since = self.inputs and known is self._set, time.time()
            if known:
                known.cancel()
                del self._sets[name]
            if is_open:
                self._stop_listening(keeping=self.inputs)
            try:
                yield
            finally:
                if is_open:
                    self.open_set(self._successor(collection, since))

    def _successor(self, collection: str, since_seconds: float) -> str:
        try:
            return self._store.destination(collection, "", since_seconds)[0].partition("/")[2]
        except GoneError:
            others = filter(Path.is_dir, listed(self._workspace.takes))
            return next((path.name for path in others), FIRST_SETS["performance"])

    def to_json(self) -> dict[str, Any]:
        with self.opened() as take_set:
            assert self.inputs
            rounds, prompt = take_set.listener.rounds, None
            if rounds:
                now = rounds.prompt(self.inputs)
                since = time.time() - now.elapsed_seconds
                prompt = now._asdict() | {"order": rounds.order, "since": since}
            name = self._port or self._stand_in.name
            return {
                "sets": sorted(p.name for p in listed(self._workspace.takes) if p.is_dir()),
                "set": take_set.to_json(),
                "is_example": take_set.folder.name == EXAMPLE_SET,
                "first_set": FIRST_SETS["performance"],
                "model": take_set.model_json(),
                "job": take_set.job_json(),
                "source": {"kind": self.source, "name": name, "connected": self.inputs.connected},
                "prompt": prompt,
                "osc": self._osc,
                "recent_seconds": CORRECTED_SECONDS,
            }

    def open_set(self, name: str) -> None:
        """The input stays, if it is an instrument that suits the set."""
        with self._lock:
            take_set = self._named(name)
            is_there = self.inputs and (self.inputs.connected or self.source == "microphone")
            stays = is_there and self.source in ("port", "microphone")
            source = self.source if stays else "page"
            if take_set.kind not in (None, _kind(source)):
                source = "microphone" if take_set.kind == _kind("microphone") else "page"
            self._listen(take_set, source, self._port if source == "port" else None)

    def open_example(self) -> None:
        with self._lock:
            write_example_takes(self._workspace.subfolder(self._workspace.takes, EXAMPLE_SET))
            self.open_set(EXAMPLE_SET)
            if not self._set.listener.model:
                self._set.train_if_possible()
            self.choose_source("improviser")

    def choose_source(self, source: Source, port: str | None = None) -> None:
        """Notes and sound cannot share a set, so this may open another."""
        with self.opened() as take_set:
            name, number = FIRST_SETS[kind := _kind(source)], 1
            while take_set.kind not in (None, kind):
                take_set = self._named(name if number == 1 else f"{name} {number}")
                number += 1
            if take_set is not self._set:
                self._broadcast.notice(
                    f"Notes and sound are taught apart, so the set is now {take_set.folder.name}."
                )
            self._listen(take_set, source, port)
            if source == "improviser":
                self._stand_in.improvise(take_set.styles())

    def set_sample_rate(self, rate: int) -> None:
        with self.opened() as take_set:
            if self.source == "microphone" and rate != self._sample_rate:
                self._listen(take_set, "microphone", None, rate)

    def play_file(self, name: str, content: bytes) -> None:
        with self._workspace.draft(name, content) as draft, self._lock:
            messages = self._stand_in.loop_of(draft)
            self.choose_source("file")
            self._stand_in.play(messages, name)

    def record(self, styles: list[str], *, rounds: int, seconds: float) -> None:
        with self.changing() as take_set:
            take_set.listener.prompt_for(
                list(map(take_set.style, styles)),
                rounds=rounds,
                seconds=seconds,
                count_in_seconds=min(COUNT_IN_SECONDS, seconds / 3),
                on_prompt=self._prompt,
                on_complete=partial(self._complete, take_set),
            )

    def stop_recording(self) -> None:
        with self.changing() as take_set:
            take_set.listener.finish_take()
            self._prompt(None)

    def send_osc(self, address: str | None) -> None:
        with self.changing() as take_set:
            take_set.listener.send_osc(address and address.split(","))
            self._osc = address

    def abandon(self, *, by_all: bool) -> None:
        """The page that was played through has gone. Nobody is there to see a prompt."""
        with self._lock:
            if self.inputs:
                self.stop_recording()
                if by_all and self.source in ("improviser", "file"):
                    self.choose_source("page")

    def close(self) -> None:
        with self._lock:
            self._stop_listening()

    def _named(self, name: str) -> TakeSet:
        folder = self._workspace.subfolder(self._workspace.takes, name)
        known = self._sets.get(folder.name)
        # One that is idle is read again, since a command may have trained there.
        if not (known and (known is getattr(self, "_set", None) or known.job_json())):
            self._sets[folder.name] = TakeSet(self._store, folder, self._changed)
        return self._sets[folder.name]

    def _listen(self, take_set: TakeSet, source: Source, port: str | None, rate: int = 0) -> None:
        rate = rate or self._sample_rate
        # The old input goes only once the new one is open; a port may not be opened twice.
        inputs = self.inputs if port and port == self._port else None
        inputs = inputs or stilema.Inputs(
            port=port, sample_rate=rate if source == "microphone" else None
        )
        self._stop_listening(keeping=inputs)
        self._set, self.inputs, self._sample_rate = take_set, inputs, rate
        self.source, self._port, self._prompted = source, port, None
        self._stand_in.inputs = inputs
        take_set.listener.send_osc(self._osc and self._osc.split(","))
        take_set.listener.now_seconds = inputs.now_seconds
        self._thread = threading.Thread(target=self._follow, args=(take_set, inputs), daemon=True)
        self._thread.start()
        remember(self._workspace.takes, set=take_set.folder.name)
        self._changed()

    def _stop_listening(self, keeping: stilema.Inputs | None = None) -> None:
        if self._thread and self.inputs:
            self._set.listener.stop()
            self._thread.join()
            self._stand_in.stop()
            self._set.listener.send_osc(None)
            self._broadcast.send("hush")
            if self.inputs is not keeping:
                self.inputs.close()

    def _follow(self, take_set: TakeSet, inputs: stilema.Inputs) -> None:
        def dated(time_seconds: float) -> float:
            return time.time() - (inputs.now_seconds - time_seconds)

        def decided(decision: stilema.Decision) -> None:
            self._broadcast.send("decision", at=dated(decision.time_seconds), **decision.to_json())

        def heard(time_seconds: float, playing: object) -> None:
            if isinstance(playing, bytes) and _is_drawn(playing):
                self._broadcast.send("midi", at=dated(time_seconds), message=list(playing))

        try:
            take_set.listener.follow(inputs, decided, on_message=heard)
        except Exception:
            # Whatever went wrong in deciding, the takes to come must still be recorded.
            logger.exception("the model failed and was set aside; train again")
            take_set.listener.decider.set_aside()
            self._changed()
            take_set.listener.follow(inputs, decided, on_message=heard)

    def _complete(self, take_set: TakeSet) -> None:
        self._prompt(None)
        take_set.train_if_possible()

    def _prompt(self, prompt: Any) -> None:
        if (number := prompt.number if prompt else None) != self._prompted:
            self._prompted = number
            if self.source == "improviser":
                self._stand_in.improvise(self._set.styles(), asked=prompt.style if prompt else None)
            self._changed()


def _kind(source: Source) -> str:
    return "recording" if source == "microphone" else "performance"


def _is_drawn(message: bytes) -> bool:
    """Notes and the sustain pedal."""
    return message[0] < 0xA0 or (message[0] & 0xF0, message[1]) == (0xB0, 64)
