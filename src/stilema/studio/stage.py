"""The live side of the studio: which set of takes is open, and which input it listens to."""

from __future__ import annotations

import logging
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any, Literal

import stilema
from stilema.api.stand_in import StandIn, write_example_takes
from stilema.errors import InputError
from stilema.session.prompts import Prompt
from stilema.session.session import CORRECTED_SECONDS
from stilema.studio.broadcast import Broadcast
from stilema.studio.monitor import Monitor
from stilema.workspace.folder import listed, numbered
from stilema.workspace.memo import recall, remember
from stilema.workspace.store import GoneError, Store
from stilema.workspace.take_intake import TakeIntake
from stilema.workspace.take_set import TakeSet

Source = Literal["page", "microphone", "sensor", "port", "improviser", "file"]
# The kind of music that each source gives. The first of a kind needs no port, so it always opens.
SOURCES: dict[Source, str] = {
    "page": "performance",
    "microphone": "recording",
    "sensor": "stream",
    "port": "performance",
    "improviser": "performance",
    "file": "performance",
}
FIRST_SETS = {"page": "My playing", "microphone": "My sound", "sensor": "My sensor"}
STAND_INS = ("improviser", "file")
EXAMPLE_SET = "Simulated improviser"
COUNT_IN_SECONDS = 3
logger = logging.getLogger("stilema")


class Stage:
    """The one set that is listened to, through the `inputs` of a `source`.

    Nothing listens until a page first asks. Requests take turns through `_lock`; the threads that
    they may wait for never take it.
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
        self._outputs: dict[str, str | None] = {"osc": None, "midi": None}
        self._prompted: int | None = None

    @property
    def is_recording(self) -> bool:
        return bool(self.inputs and self._set.listener.rounds)

    @contextmanager
    def opened(self, name: str | None = None) -> Iterator[TakeSet]:
        """The set of this name, or else the one that is listened to."""
        with self._lock:
            if not self.inputs:
                self.open_set(self._last_opened() or FIRST_SETS["page"])
            yield self._named(name) if name else self._set

    @contextmanager
    def changing(self, name: str | None = None) -> Iterator[TakeSet]:
        try:
            with self.opened(name) as take_set:
                yield take_set
        finally:
            self._changed()

    @contextmanager
    def released(self, collection: str) -> Iterator[None]:
        """Let go of a collection, if it is a set, while it or a style is renamed or deleted."""
        shelf, _, name = collection.partition("/")
        with self._lock:
            known = self._sets.pop(name, None) if shelf == self._workspace.takes.name else None
            if not known:
                yield
                return
            is_open, was_training, since = known is self._set, known.listener.training, time.time()
            self._store.jobs.cancel(known.folder)
            if is_open:
                self._stop_listening()
            try:
                yield
            finally:
                successor = None
                with suppress(GoneError):
                    successor = self._store.destination(collection, "", since)[0].partition("/")[2]
                if is_open:  # A new set leaves the deleted one's name free for its return.
                    self.open_set(successor or self._last_opened() or "New set")
                if successor and was_training:
                    self._named(successor).train_if_possible()

    def to_json(self) -> dict[str, Any]:
        with self.opened() as take_set:
            assert self.inputs
            rounds, prompt = take_set.listener.rounds, None
            if rounds:
                now = rounds.prompt(self.inputs)
                since = time.time() - now.elapsed_seconds
                prompt = now._asdict() | {"order": rounds.order, "since": since}
            name = self._port or self._stand_in.name
            return self._outputs | {
                "sets": sorted(folder.name for folder in self._folders()),
                "set": take_set.to_json(),
                "is_example": take_set.folder.name == EXAMPLE_SET,
                "first_set": FIRST_SETS["page"],
                "model": take_set.model_json(),
                "is_training": bool(take_set.listener.training),
                "source": {"kind": self.source, "name": name, "connected": self.inputs.connected},
                "prompt": prompt,
                "recording": take_set.listener.recording,
                "recent_seconds": CORRECTED_SECONDS,
            }

    def open_set(self, name: str) -> None:
        """The input stays, if it is an instrument that suits the set."""
        with self._lock:
            take_set = self._named(name)
            kind = take_set.kind or SOURCES[self.source]
            if kind == SOURCES[self.source] and self.source not in STAND_INS:
                with suppress(InputError):  # Its port may have gone.
                    return self._listen(take_set, self.source, self._port)
            return self._listen(take_set, _first_source(kind))

    def open_example(self) -> None:
        with self._lock:
            write_example_takes(self._workspace.subfolder(self._workspace.takes, EXAMPLE_SET))
            self.open_set(EXAMPLE_SET)
            if not self._set.listener.model:
                self._set.train_if_possible()
            self.choose_source("improviser")

    def choose_source(self, source: Source, port: str | None = None) -> None:
        """Two kinds of music cannot share a set, so this may open another."""
        with self.opened() as take_set:
            if take_set.kind not in (None, SOURCES[source]):
                take_set = self._set_for(SOURCES[source])
                self._broadcast.notice(
                    "Notes, sound and sensors are taught apart, "
                    f"so the set is now {take_set.folder.name}."
                )
            self._listen(take_set, source, port)
            if source == "improviser":
                self._stand_in.improvise(take_set.styles())

    def restart_microphone(self, sample_rate: int | None = None) -> None:
        """At another rate, or after a pause: sound that has yet to begin is not missed."""
        with self.opened() as take_set:
            if self.source == "microphone" and sample_rate != self._sample_rate:
                self._listen(take_set, "microphone", sample_rate=sample_rate)

    def play_file(self, name: str, content: bytes) -> None:
        with self._workspace.draft(name, content) as draft, self._lock:
            messages = self._stand_in.loop_of(draft)
            self.choose_source("file")
            self._stand_in.play(messages, name)

    @contextmanager
    def adding(self, set_name: str) -> Iterator[TakeIntake]:
        """The first take of a set decides its kind and its channels, which the input must suit."""
        with self.opened(set_name) as take_set:
            intake = TakeIntake(self._workspace, take_set)
            try:
                yield intake
            finally:
                if intake.finish() and take_set is self._set:
                    self.open_set(set_name)

    def record(
        self, styles: list[str], values: dict[str, float], *, rounds: int, seconds: float
    ) -> None:
        with self.changing() as take_set:
            take_set.listener.prompt_for(
                list(map(take_set.style, styles)),
                values=[values],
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

    def send(self, protocol: str, destination: str | None) -> None:
        """Send the decisions by ``osc`` or ``midi``, of later sets too; None switches that off."""
        with self.changing():
            self._connect(protocol, destination)
            self._outputs[protocol] = destination

    def abandon(self, *, by_all: bool) -> None:
        """The page that was played through has gone. Nobody is there to see a prompt."""
        with self._lock:
            if self.is_recording:
                self.stop_recording()
            if by_all and self.source in STAND_INS:
                self.choose_source("page")

    def close(self) -> None:
        with self._lock:
            self._stop_listening()

    def _folders(self) -> list[Path]:
        """The sets, from the one that was opened last."""
        folders = filter(Path.is_dir, listed(self._workspace.takes))
        return sorted(folders, key=lambda folder: -recall(folder).get("opened_at", 0))

    def _last_opened(self) -> str | None:
        return next((folder.name for folder in self._folders()), None)

    def _set_for(self, kind: str) -> TakeSet:
        """The last that was played in this way, or a new one. It is left again for another kind."""
        earlier = (folder.name for folder in self._folders() if recall(folder).get("heard") == kind)
        names = chain(earlier, numbered(FIRST_SETS[_first_source(kind)]))
        take_set = next(each for each in map(self._named, names) if each.kind in (None, kind))
        take_set.reserve_for(kind)
        return take_set

    def _named(self, name: str) -> TakeSet:
        folder = self._workspace.subfolder(self._workspace.takes, name)
        known = self._sets.get(folder.name)
        # One that is idle is read again, since a command may have trained there.
        if not (known and (known is getattr(self, "_set", None) or known.listener.training)):
            self._sets[folder.name] = TakeSet(self._store, folder, self._changed)
        return self._sets[folder.name]

    def _listen(
        self,
        take_set: TakeSet,
        source: Source,
        port: str | None = None,
        sample_rate: int | None = None,
    ) -> None:
        """No port can be opened twice, so the old input goes first."""
        self._stop_listening()
        kind, sample_rate = SOURCES[source], sample_rate or self._sample_rate
        try:
            inputs = stilema.Inputs(
                kind=kind,
                port=port if source == "port" else None,
                osc_in=port if source == "sensor" else None,
                sample_rate=sample_rate if source == "microphone" else None,
            )
        except InputError:
            self._listen(take_set, _first_source(kind))
            raise
        self._set, self.inputs, self._sample_rate = take_set, inputs, sample_rate
        self.source, self._port, self._prompted = source, port, None
        self._stand_in.inputs, take_set.listener.now_seconds = inputs, inputs.now_seconds
        self._thread = threading.Thread(target=self._follow, args=(take_set, inputs), daemon=True)
        self._thread.start()
        for protocol, destination in self._outputs.items():
            with take_set.listener.outputs.carrying_on():
                self._connect(protocol, destination)
        remember(take_set.folder, opened_at=time.time(), heard=kind)
        self._changed()

    def _stop_listening(self) -> None:
        if self._thread and self.inputs:
            self._set.listener.stop()
            self._thread.join()
            self._thread = None
            self._stand_in.stop()
            for protocol in self._outputs:
                self._connect(protocol, None)
            self._broadcast.send("hush")
            self.inputs.close()

    def _connect(self, protocol: str, destination: str | None) -> None:
        if protocol == "osc":
            self._set.listener.send_osc(destination and destination.split(","))
        else:
            self._set.listener.send_midi(destination)

    def _follow(self, take_set: TakeSet, inputs: stilema.Inputs) -> None:
        monitor = Monitor(inputs, self._broadcast)
        follow = partial(take_set.listener.follow, inputs, monitor.decided)
        try:
            follow(on_message=monitor.heard)
        except Exception:
            # Whatever went wrong in deciding, the takes to come must still be recorded.
            logger.exception("the model failed and was set aside; train again")
            take_set.listener.decider.set_aside()
            self._changed()
            follow(on_message=monitor.heard)

    def _complete(self, take_set: TakeSet) -> None:
        self._prompt(None)
        take_set.train_if_possible()

    def _prompt(self, prompt: Prompt | None) -> None:
        if (number := prompt.number if prompt else None) != self._prompted:
            self._prompted = number
            if self.source == "improviser":
                self._stand_in.improvise(self._set.styles(), asked=prompt.style if prompt else None)
            self._changed()


def _first_source(kind: str) -> Source:
    return next(source for source, given in SOURCES.items() if given == kind)
