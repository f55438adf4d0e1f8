"""What the player is asked for, and when: section 2 of Dannenberg, Thom and Watson."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping, Sequence
from random import Random
from typing import NamedTuple

from stilema.corpus.takes import LEAST_KEPT_SECONDS, MAX_TAKE_SECONDS, Label
from stilema.errors import InputError
from stilema.session.inputs import Inputs
from stilema.session.recorder import Recorder, SavedTake

PAPER_STYLES = ("lyrical", "frantic", "syncopated", "pointillistic")
# The player needs four seconds to change gear, and spends the last one expecting the next prompt.
SETTLING_SECONDS, EXPECTING_SECONDS = 4.0, 1.0
MAX_ROUNDS = 1000
STALL_SECONDS = 0.25


class Prompt(NamedTuple):
    """Where a recording stands: the `style` and the `values` that the player is asked for.

    Number 0 is the count-in; without its device it is `paused`. The take so far has `notes` of its
    `unit`, and sound has a recent peak `level` from 0 to 1.
    """

    style: str
    number: int
    total: int
    elapsed_seconds: float
    seconds: float
    kept_seconds: tuple[float, float]
    notes: int = 0
    paused: bool = False
    level: float | None = None
    unit: str = "notes"
    values: Mapping[str, float] = {}

    @property
    def title(self) -> str:
        return Label(self.style, values=self.values).title


class Plan(NamedTuple):
    """A run of prompts: a take of so many `seconds` for each of `labels`, after a count-in.

    `on_prompt` is told what to show, and `on_complete` that the last take is stored.
    """

    labels: Sequence[Label]
    seconds: float
    count_in_seconds: float
    on_prompt: Callable[[Prompt], object]
    on_complete: Callable[[], object]


class Rounds:
    """A plan of prompts as it is carried out, by the clock of the inputs.

    `warn` is told of a take that is of no use.
    """

    def __init__(
        self, recorder: Recorder, plan: Plan, start_seconds: float, warn: Callable[[str], object]
    ) -> None:
        self.plan, self.complete = plan, False
        self.order = [label.title for label in plan.labels]
        self._recorder, self._warn = recorder, warn
        self._first_seconds = start_seconds + plan.count_in_seconds
        self._done = 0
        self._start_seconds: float | None = None

    def prompt(self, inputs: Inputs) -> Prompt:
        label = self.plan.labels[min(self._done, len(self.order) - 1)]
        take, now = self._recorder.take, inputs.now_seconds
        number, seconds = self._done + 1, self.plan.seconds
        start = now if self._start_seconds is None else self._start_seconds
        if now < self._first_seconds:
            number, seconds = 0, self.plan.count_in_seconds
            start = self._first_seconds - seconds
        return Prompt(
            label.style,
            number,
            total=len(self.order),
            elapsed_seconds=now - start,
            seconds=seconds,
            kept_seconds=label.kept_seconds or (0, seconds),
            notes=take.count if take else 0,
            paused=not inputs.connected,
            level=inputs.source.level,
            unit=inputs.source.unit,
            values=label.values,
        )

    def due_seconds(self, inputs: Inputs) -> float:
        """When the running take ends."""
        if self._start_seconds is None:
            return math.inf
        return min(self._start_seconds + self.plan.seconds, inputs.source.end_seconds)

    def turn(self, inputs: Inputs) -> None:
        """End the take that is due, and begin the next."""
        end_seconds = self.due_seconds(inputs)
        if not self._finish(end_seconds) and end_seconds < inputs.source.end_seconds:
            self._warn(f"nothing was heard in take {self._done + 1}; check the input")
        self._count(is_last=end_seconds >= inputs.source.end_seconds)
        # After a stall, playing must not be filed under a prompt that nobody saw.
        if not self.complete and inputs.now_seconds - end_seconds <= STALL_SECONDS:
            self._begin(end_seconds)

    def tend(self, inputs: Inputs) -> None:
        now = inputs.now_seconds
        if self._start_seconds is None:
            if inputs.connected and now >= self._first_seconds and not self.complete:
                self._begin(now)
        # A take that the device spoiled by going away is asked for again.
        elif not inputs.connected and (saved := self._finish(now)) and saved.usable:
            self._count(is_last=False)
        if not self.complete:
            self.plan.on_prompt(self.prompt(inputs))

    def stop(self, now_seconds: float) -> None:
        if self._start_seconds is not None:
            self._finish(now_seconds)

    def _begin(self, start_seconds: float) -> None:
        self._start_seconds = start_seconds
        self._recorder.start(self.plan.labels[self._done], start_seconds)

    def _count(self, *, is_last: bool) -> None:
        self._done += 1
        self.complete = is_last or self._done == len(self.plan.labels)

    def _finish(self, end_seconds: float) -> SavedTake | None:
        self._start_seconds = None
        saved = self._recorder.finish(end_seconds)
        if saved and not saved.usable:
            start, end = self.plan.labels[self._done].kept_seconds or (0, self.plan.seconds)
            self._warn(
                f"take {self._done + 1} is kept as {saved.path}, but is not trained on: that "
                f"needs playing from second {start:g} to {min(start + LEAST_KEPT_SECONDS, end):g}"
            )
        return saved


def shuffled_rounds(count: int, rounds: int, *, seed: int | None) -> list[int]:
    """Each of so many prompts once a round, and none twice running if there are several."""
    if not 1 <= rounds <= MAX_ROUNDS:
        raise InputError(f"cannot record {rounds} rounds; choose 1 to {MAX_ROUNDS}")
    random = Random(seed)
    order: list[int] = []
    while len(order) < rounds * count:
        turn = random.sample(range(count), count)
        if count == 1 or order[-1:] != turn[:1]:
            order += turn
    return order


def kept_span(seconds: float, start: float | None, end: float | None) -> tuple[float, float]:
    """The part of a take to train on. In a take under 15 s the usual margins shrink with it."""
    if not 1 <= seconds <= MAX_TAKE_SECONDS:
        raise InputError(f"a take cannot last {seconds:g} s; choose 1 to {MAX_TAKE_SECONDS}")
    scale = min(seconds / 15, 1)
    start = round(SETTLING_SECONDS * scale, 2) if start is None else start
    end = round(seconds - EXPECTING_SECONDS * scale, 2) if end is None else end
    if not 0 <= start < end <= seconds:
        raise InputError(
            f"cannot keep seconds {start:g} to {end:g} of a take of {seconds:g} s; "
            "change --keep-from or --keep-to"
        )
    return start, end
