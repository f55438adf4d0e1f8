"""The models that a session can switch between, and the one that is deciding."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from stilema.corpus.listing import comparable
from stilema.devices.instrument import RecentPlaying
from stilema.errors import InputError
from stilema.models.model import Model, load_model
from stilema.session.recognition import checked, recognizer
from stilema.windows.method import HOP_SECONDS_RANGE, check_seconds
from stilema.windows.recognizer import Decision, Following, Recognizer
from stilema.windows.tracker import STEP_SECONDS

# A model that is swapped in hears this much again. One of sound tells silence by its quietest.
ROOM_SECONDS = 30


class ModelChoice(NamedTuple):
    """A model that a session may decide by, narrowed to some `styles`."""

    name: str
    model: Model
    styles: Sequence[str] | None


class Decider:
    """A session's models: all its `choices`, the present `choice`, and its `latest` decision."""

    def __init__(
        self, settings: Following, *, window_seconds: float | None, hop_seconds: float | None
    ) -> None:
        if hop_seconds is not None:
            check_seconds("hop", hop_seconds, HOP_SECONDS_RANGE)
        self.choices: list[ModelChoice] = []
        self.choice: ModelChoice | None = None
        self.recognizer: Recognizer | None = None
        self.latest: Decision | None = None
        self._window_seconds, self._hop_seconds = window_seconds, hop_seconds
        self._settings = checked(settings)

    @property
    def timing(self) -> tuple[float, float]:
        """The seconds of a decision's window, which are 0 for the tracker, and of the hop."""
        live = self.recognizer
        hop_seconds = self._hop_seconds or (live.hop_seconds if live else STEP_SECONDS)
        window_seconds = live.window_seconds if live and not live.steady else 0
        return window_seconds, hop_seconds

    def set_threshold(self, threshold: float | None) -> None:
        self._settings = checked(self._settings._replace(threshold=threshold))
        if live := self.recognizer:
            live.threshold = live.usual_threshold if threshold is None else threshold

    def set_aside(self) -> None:
        self.choices, self.choice, self.recognizer, self.latest = [], None, None, None

    def checked(self, source: Model | str | Path, styles: Sequence[str] | None) -> ModelChoice:
        """A model that is known to work with these options."""
        name = f"model {len(self.choices) + 1}" if isinstance(source, Model) else Path(source).stem
        choice = ModelChoice(name, load_model(source), styles)
        self._recognizer(choice)
        return choice

    def find(self, wanted: int | str | None) -> ModelChoice:
        """By its number from 1 or its name; without either, the one after the present."""
        if wanted is None and self.choices:
            following = self.choices.index(self.choice) + 1 if self.choice else 0
            return self.choices[following % len(self.choices)]
        for number, choice in enumerate(self.choices, start=1):
            if comparable(str(wanted)) in (str(number), comparable(choice.name)):
                return choice
        names = ", ".join(f"{n} {choice.name}" for n, choice in enumerate(self.choices, start=1))
        raise InputError(f"there is no model {wanted or 1}; there are {names or 'none yet'}")

    def take_up(self, choice: ModelChoice, history: RecentPlaying, now_seconds: float) -> None:
        """Decide by this model. It is given what was just played, so there is no gap."""
        self.recognizer, self.choice = self._recognizer(choice), choice
        if choice not in self.choices:
            self.choices.append(choice)
        start_seconds = now_seconds - ROOM_SECONDS
        state, played = history.since(start_seconds)
        for time_seconds, playing in [*((start_seconds - 1, m) for m in state), *played]:
            self.feed(time_seconds, playing)
        if played:
            self.recognizer.decide(self.latest.time_seconds if self.latest else now_seconds)
        if self.recognizer.knobs and self.latest:
            self.recognizer.knobs.take_over(self.latest.values)

    def feed(self, time_seconds: float, playing: Any) -> None:
        if self.recognizer:
            self.recognizer.feed(time_seconds, playing)

    def decide(self, time_seconds: float) -> Decision:
        assert self.recognizer
        return self.note(self.recognizer.decide(time_seconds))

    def note(self, decision: Decision) -> Decision:
        """Make it the latest. A change is counted from the last decision of whichever model."""
        before = self.latest.style if self.latest else None
        self.latest = decision._replace(changed=decision.style != before)
        return self.latest

    def _recognizer(self, choice: ModelChoice) -> Recognizer:
        live = recognizer(
            choice.model,
            styles=choice.styles,
            window_seconds=self._window_seconds,
            **self._settings._asdict(),
        )
        live.hop_seconds = self._hop_seconds or live.hop_seconds
        return live
