"""The live side of the studio: one set of takes, one input, and what is done with them."""

from __future__ import annotations

import threading
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any, Literal

from stilema.corpus.pieces import Named, with_notes
from stilema.devices.playback import looped, playing
from stilema.errors import InputError
from stilema.formats.files import read_events
from stilema.formats.midi_messages import Timed
from stilema.playing.simulation import write_simulated_takes
from stilema.session.prompts import PAPER_STYLES
from stilema.session.retraining import newest_model
from stilema.studio import tasks
from stilema.studio.broadcast import Broadcast
from stilema.studio.ear import Ear
from stilema.studio.improviser import improvising
from stilema.studio.jobs import Jobs
from stilema.studio.memo import recall, remember
from stilema.studio.prompting import Prompting
from stilema.studio.take_set import TakeSet
from stilema.studio.workspace import Workspace, listed

Source = Literal["page", "port", "improviser", "file"]
FIRST_SET, EXAMPLE_SET = "My playing", "Simulated improviser"
EXAMPLE_TAKES = 8
RECENT_SECONDS = 8


class Stage:
    """Nothing listens until a page first asks about the stage.

    Requests take turns through `_lock`. The threads that they may wait for never take it.
    """

    def __init__(self, workspace: Workspace, jobs: Jobs, broadcast: Broadcast) -> None:
        self._workspace, self._jobs, self._broadcast = workspace, jobs, broadcast
        self._lock, self._casting = threading.RLock(), threading.RLock()
        self.ear: Ear | None = None
        self._set: TakeSet
        self.source: Source = "page"
        self._source_name: str | None = None
        self._stand_in = ExitStack()
        self._prompting: Prompting | None = None
        self._osc: str | None = None

    @property
    def prompt(self) -> dict[str, Any] | None:
        return self._prompting.prompt if self._prompting else None

    @contextmanager
    def opened(self) -> Iterator[tuple[TakeSet, Ear]]:
        with self._lock:
            if not self.ear:
                takes = self._workspace.takes
                last = recall(takes).get("set", "")
                self.open_set(last if last and (takes / last).is_dir() else FIRST_SET)
            assert self.ear
            yield self._set, self.ear

    @contextmanager
    def changing(self) -> Iterator[tuple[TakeSet, Ear]]:
        try:
            with self.opened() as parts:
                yield parts
        finally:
            self._changed()

    def to_json(self) -> dict[str, Any]:
        with self.opened() as (take_set, ear):
            return {
                "sets": sorted(
                    path.name for path in listed(self._workspace.takes) if path.is_dir()
                ),
                "set": take_set.to_json(),
                "is_example": take_set.folder.name == EXAMPLE_SET,
                "first_set": FIRST_SET,
                "model": self._model(take_set, ear),
                "source": {"kind": self.source, "name": self._source_name},
                "prompt": self.prompt,
                "osc": self._osc,
                "recent_seconds": RECENT_SECONDS,
            }

    def open_set(self, name: str) -> None:
        with self._lock:
            workspace = self._workspace
            take_set = TakeSet(workspace, workspace.subfolder(workspace.takes, name))
            port = self.ear.port if self.ear and self.ear.inputs.connected else None
            self._listen(take_set, None)  # Some systems open a port only once at a time.
            remember(workspace.takes, set=take_set.folder.name)
            if port:
                self._listen(take_set, port)
        self._changed()

    def open_example(self) -> None:
        with self._lock:
            folder = self._workspace.subfolder(self._workspace.takes, EXAMPLE_SET)
            if not listed(folder):
                write_simulated_takes(folder, manners=PAPER_STYLES, takes=EXAMPLE_TAKES)
            self.open_set(EXAMPLE_SET)
            with self.opened() as (_, ear):
                if not ear.listener.model:
                    self.train()
            self.choose_source("improviser")

    def choose_source(self, source: Source, port: str | None = None) -> None:
        with self.changing() as (take_set, ear):
            self.stop_recording()
            if port != ear.port:
                self._listen(take_set, port)
            self._play((), source, port)
            if source == "improviser":
                self._improvise(None)

    def play_file(self, name: str, content: bytes) -> None:
        with self._workspace.draft(name, content) as draft:
            events = read_events(draft)
        with_notes(Named(name, events.performance()))
        with self.changing():
            self.choose_source("page")
            self._play(looped(events), "file", name)

    def record(self, styles: list[str], *, rounds: int, seconds: float) -> None:
        with self.changing() as (take_set, ear):
            if self.prompt:
                raise InputError("a recording is already running; stop it first")
            self._prompting = Prompting(
                ear,
                self._broadcast,
                list(dict.fromkeys(map(take_set.style, styles))),
                rounds=rounds,
                seconds=seconds,
                on_change=self._prompted,
                on_complete=lambda: self._train_if_possible(take_set),
            )

    def stop_recording(self) -> None:
        if self._prompting:
            self._prompting.stop()

    def correct(self, style: str) -> str:
        """File the last seconds under this style and retrain. Gives the new take's name."""
        with self.changing() as (take_set, ear):
            saved = ear.listener.file_recent(take_set.style(style), seconds=RECENT_SECONDS)
            if not (saved and saved.usable):
                raise InputError(f"nothing was played in the last {RECENT_SECONDS} seconds")
            self._train_if_possible(take_set)
            return saved.path

    def train(self) -> None:
        with self.opened() as (take_set, _):
            if not self._train_if_possible(take_set):
                raise InputError("two styles or more need a take each; record them first")

    def set_threshold(self, threshold: float) -> None:
        with self.changing() as (take_set, ear):
            ear.listener.set_threshold(threshold)
            remember(take_set.folder, threshold=threshold)

    def send_osc(self, address: str | None) -> None:
        with self.changing() as (_, ear):
            ear.listener.send_osc(address)
            self._osc = address

    def abandon(self, *, by_all: bool) -> None:
        """The page that was played through has gone. Nobody is there to see a prompt."""
        with self._lock:
            self.stop_recording()
            if self.ear and self.source == "page":
                self.ear.release()
            elif by_all and self.source in ("improviser", "file"):
                self.choose_source("page")

    def close(self) -> None:
        with self._lock:
            self.stop_recording()
            self._stand_in.close()
            if self.ear:
                self.ear.close()

    def _listen(self, take_set: TakeSet, port: str | None) -> None:
        ear = Ear(take_set.folder, self._broadcast, port=port)
        self.close()
        self._set, self.ear = take_set, ear
        self.source, self._source_name = "port" if port else "page", port
        ear.listener.send_osc(self._osc)
        if (threshold := recall(take_set.folder).get("threshold")) is not None:
            ear.listener.set_threshold(threshold)

    def _play(self, messages: Iterable[Timed], source: Source, name: str | None) -> None:
        assert self.ear
        with self._casting:
            self._stand_in.close()
            self.ear.release()
            self.source, self._source_name = source, name
            self._stand_in.enter_context(playing(messages, self.ear))

    def _improvise(self, asked: str | None) -> None:
        def tell(style: str) -> None:
            self._source_name = style
            self._changed()

        styles = self._set.styles() or PAPER_STYLES
        self._play(improvising(styles, asked=asked, on_turn=tell), "improviser", asked)

    def _prompted(self) -> None:
        if self.source == "improviser":
            prompt = self.prompt
            self._improvise(prompt["order"][prompt["number"] - 1] if prompt else None)
        self._changed()

    def _train_if_possible(self, take_set: TakeSet) -> bool:
        folder = take_set.folder
        take_set.takes.prepare()
        if len(take_set.takes.styles()) < 2:
            return False
        examples = take_set.examples()

        def keep(model: Path | None = None, **results: Any) -> None:
            if model:
                results |= {"model": model.name, "trained_on": examples, "evaluation": None}
                with self._lock:
                    if self.ear and self._set.folder == folder:
                        self.ear.listener.use(model)
            remember(folder, **results)
            self._changed()

        self._jobs.start(folder, "Training", tasks.learn_takes, keep)
        return True

    def _model(self, take_set: TakeSet, ear: Ear) -> dict[str, Any] | None:
        recognizer, path = ear.listener.recognizer, newest_model(take_set.folder)
        if not (recognizer and path):
            return None
        memo = recall(take_set.folder)
        memo = memo if memo.get("model") == path.name else {}
        return {
            "file": self._workspace.name_of(path),
            "styles": recognizer.styles,
            "classes": {style: ear.listener.classes.number(style) for style in recognizer.styles},
            "threshold": recognizer.threshold,
            "changed": memo.get("trained_on") != take_set.examples(),
            "evaluation": memo.get("evaluation"),
            "skipped": [self._workspace.plain(line) for line in memo.get("skipped", [])],
        }

    def _changed(self) -> None:
        self._broadcast.send("stage")
