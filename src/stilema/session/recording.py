"""Collecting takes by prompting a player, as Dannenberg, Thom and Watson did."""

from __future__ import annotations

import logging
import math
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from stilema.corpus.listing import comparable, first_spellings, style_names
from stilema.corpus.take_folder import TakeFolder
from stilema.corpus.takes import checked_style
from stilema.devices.inputs import Inputs, open_inputs
from stilema.devices.midi_ports import OutputPort
from stilema.devices.playback import looped, playing
from stilema.errors import InputError
from stilema.formats.files import read_events
from stilema.results import Result, Table
from stilema.session.prompts import PAPER_STYLES, Prompt, kept_span, shuffled_rounds
from stilema.session.recorder import Recorder, SavedTake

STALL_SECONDS = 0.25
logger = logging.getLogger("stilema")


@dataclass(frozen=True)
class Recording(Result):
    """The takes of one run, and how many of each style the folder now lists."""

    folder: Path
    takes: list[SavedTake]
    totals: dict[str, int]

    def to_json(self) -> dict[str, Any]:
        takes = [take._asdict() for take in self.takes]
        return {"folder": str(self.folder), "takes": takes, "totals": self.totals}

    def tables(self) -> list[Table]:
        new = Counter(take.style for take in self.takes if take.usable)
        rows = [(style, new[style], total) for style, total in self.totals.items()]
        return [Table(f"Takes in {self.folder}", ("style", "new", "in all"), rows)]


def record(
    folder: str | Path,
    *,
    styles: Sequence[str] | None = None,
    rounds: int = 5,
    seconds: float = 15,
    keep_from_seconds: float | None = None,
    keep_to_seconds: float | None = None,
    port: str | None = None,
    replay: str | Path | None = None,
    fast: bool = False,
    osc_in: str | int | None = None,
    channels: Collection[int] | None = None,
    backing: str | Path | None = None,
    midi_out: str | None = None,
    seed: int | None = None,
    on_prompt: Callable[[Prompt], object] | None = None,
) -> Recording:
    """Prompt each style `rounds` times, in shuffled order, and add the takes to a folder.

    A take lasts `seconds` and is stored whole; seconds 4 to 14 of 15 are trained on. `styles`
    are by default those of the folder, or the paper's four. The input options are those of
    `Inputs`. A `backing` MIDI file is looped to the port `midi_out`. `on_prompt` is told, many
    times a second, what to show the player. Ctrl-C ends the run as the last take would.

    >>> stilema.record("takes", styles=["calm", "wild"], port="EWI", on_prompt=print)
    """
    takes = TakeFolder(folder)
    kept_seconds = kept_span(seconds, keep_from_seconds, keep_to_seconds)
    named = style_names(styles or (), takes.styles())
    chosen = _spelled_as_before(named or takes.styles() or PAPER_STYLES, takes.styles())
    order = shuffled_rounds(chosen, rounds, seed=seed)
    if midi_out is not None and backing is None:
        raise InputError("--midi-out is where a backing is played; add --backing FILE")
    with ExitStack() as stack:
        inputs = stack.enter_context(
            open_inputs(port=port, replay=replay, fast=fast, osc_in=osc_in, channels=channels)
        )
        if backing is not None:
            accompaniment = looped(read_events(Path(backing)))
            output = stack.enter_context(closing(OutputPort(midi_out)))
        takes.prepare()
        if backing is not None:
            stack.enter_context(playing(accompaniment, output))
        session = _Session(Recorder(takes), inputs, seconds, kept_seconds, on_prompt)
        session.run(order)
    listed = Counter(comparable(row["style"]) for row in takes.rows())
    totals = {style: listed[comparable(style)] for style in [*chosen, *takes.styles()]}
    return Recording(takes.path, session.saved, totals)


def _spelled_as_before(styles: Sequence[str], before: Sequence[str]) -> list[str]:
    spellings = first_spellings([*before, *styles])
    return [checked_style(spellings[name]) for name in first_spellings(styles)]


class _Session:
    def __init__(
        self,
        recorder: Recorder,
        inputs: Inputs,
        seconds: float,
        kept_seconds: tuple[float, float],
        on_prompt: Callable[[Prompt], object] | None,
    ) -> None:
        self.saved: list[SavedTake] = []
        self._recorder, self._inputs = recorder, inputs
        self._seconds, self._kept_seconds = seconds, kept_seconds
        self._on_prompt = on_prompt or (lambda _: None)

    def run(self, order: list[str]) -> None:
        replay = self._inputs.replay
        last_seconds = replay.end_seconds if replay else math.inf
        start_seconds, done = 0.0, 0
        try:
            while done < len(order) and start_seconds < last_seconds:
                prompt = Prompt(
                    order[done], done + 1, len(order), 0, self._seconds, self._kept_seconds
                )
                end_seconds = min(start_seconds + self._seconds, last_seconds)
                saved = self._take(prompt, start_seconds, end_seconds)
                # After a stall, playing must not be filed under a prompt that nobody saw.
                stalled = self._inputs.now_seconds - end_seconds > STALL_SECONDS
                start_seconds = self._inputs.now_seconds if stalled else end_seconds
                # A take that the device spoiled by going away is asked for again.
                done += self._inputs.connected or bool(saved and saved.usable)
                while done < len(order) and not self._inputs.connected:
                    self._on_prompt(
                        prompt._replace(style=order[done], number=done + 1, paused=True)
                    )
                    self._hear(math.inf)
                    start_seconds = self._inputs.now_seconds
        except KeyboardInterrupt:
            pass
        finally:
            self._finish(self._inputs.now_seconds)

    def _take(self, prompt: Prompt, start_seconds: float, end_seconds: float) -> SavedTake | None:
        inputs, recorder = self._inputs, self._recorder
        recorder.take = take = recorder.begin(
            prompt.style, start_seconds, kept_seconds=self._kept_seconds
        )
        while inputs.now_seconds < end_seconds and inputs.connected:
            elapsed_seconds = inputs.now_seconds - start_seconds
            self._on_prompt(prompt._replace(elapsed_seconds=elapsed_seconds, notes=take.notes))
            take.save_if_due(inputs.now_seconds)
            self._hear(end_seconds)
        saved = self._finish(min(inputs.now_seconds, end_seconds))
        if saved is None and inputs.connected:
            logger.warning("take %d: no note was heard; check the port and channel", prompt.number)
        return saved

    def _hear(self, until_seconds: float) -> None:
        for time_seconds, event in self._inputs.read(until_seconds):
            if isinstance(event, bytes):
                self._recorder.feed(time_seconds, event)

    def _finish(self, end_seconds: float) -> SavedTake | None:
        if saved := self._recorder.finish(end_seconds):
            self.saved.append(saved)
            if not saved.usable:
                logger.warning("%s is kept, but has too little playing to train on", saved.path)
        return saved
