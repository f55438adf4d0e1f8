"""The session: its models, takes, training and outputs."""

from __future__ import annotations

import logging
import threading
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from itertools import product
from numbers import Real
from pathlib import Path
from typing import Any

from stilema.corpus.listing import comparable, first_spellings, style_names
from stilema.corpus.manifest import LARGEST_VALUE
from stilema.corpus.takes import Label, Span, checked_style
from stilema.errors import InputError, blaming
from stilema.models.kinds import KINDS
from stilema.models.model import Model
from stilema.parallel.jobs import Job
from stilema.session.classes import FolderClasses
from stilema.session.deciding import Decider, ModelChoice
from stilema.session.inputs import Inputs
from stilema.session.outputs import MidiOutput, MidiPlan, Outputs, Patch
from stilema.session.prompts import Plan, Prompt, Rounds, kept_span, shuffled_rounds
from stilema.session.recorder import Recorder, SavedTake, check_kind, kind_of_takes
from stilema.session.retraining import Trained, Trainer, newest_model, takes_folder_of
from stilema.session.take_folder import TakeFolder
from stilema.windows.recognizer import Following

CORRECTED_SECONDS, DOUBLE_PRESS_SECONDS = 8, 1.5
MAX_VALUES = 128
SUSPECT = "{take} is filed under {style}, but {share:.0%} of it sounds like {taken_for}"
Values = Mapping[str, float]
Names = str | int | Sequence[str | int] | None
logger = logging.getLogger("stilema")


def nothing(*_: object) -> None:
    pass


def _tell_of(trained: Trained) -> None:
    for reason in trained.skipped:
        logger.warning("left out %s", reason)
    logger.warning("now using %s", trained.path)


class Session:
    """What a `Listener` holds, and all that may be asked of it while it runs."""

    def __init__(
        self,
        model: Model | str | Path | None,
        *,
        takes: str | Path | None = None,
        styles: Sequence[str] | None = None,
        window_seconds: float | None = None,
        hop_seconds: float | None = None,
        threshold: float | None = None,
        rest_seconds: float | None = None,
        steady: bool = True,
        deciding: bool = True,
        values: Sequence[str] = (),
    ) -> None:
        self._value_names = [checked_style(name, "value") for name in style_names(values)]
        self._has_own_folder = takes is not None
        if takes is None:
            if model is None:
                raise InputError("name a model, or a folder of takes to make one in (--takes)")
            takes = "takes" if isinstance(model, Model) else takes_folder_of(Path(model))
        self.takes = TakeFolder(takes)
        self.classes = FolderClasses(self.takes)
        self.recorder, self.outputs = Recorder(self.takes), Outputs(self.classes)
        self.decider = Decider(
            Following(threshold, rest_seconds, steady),
            window_seconds=window_seconds,
            hop_seconds=hop_seconds,
        )
        self.trainer = Trainer(
            self.takes,
            lambda: self.model,
            on_trained=self._adopt,
            on_failed=lambda error: self.outputs.complain(f"no new model: {error}"),
            on_progress=lambda: self.on_change(),
        )
        self.inputs: Inputs | None = None
        self.rounds: Rounds | None = None
        self.now_seconds = 0.0
        self._corrected: tuple[SavedTake | None, float] = None, 0
        # For a view: something in `status` has changed, or a new model is in use.
        self.on_change: Callable[[], object] = nothing
        self.on_trained: Callable[[Trained], object] = _tell_of
        self.deciding = deciding
        self.lock, self._stopping = threading.RLock(), threading.Event()
        if model:
            self.use(model, styles=styles)
        elif deciding and (newest := newest_model(self.takes.path)):
            with self.outputs.carrying_on():  # The takes are still there to train another on.
                model = self.decider.checked(newest, None).model
            if model:
                self.use(newest, styles=styles)
        self.classes.admit(sorted(self.takes.styles()))

    @property
    def model(self) -> Model | None:
        return self.decider.choice.model if self.decider.choice else None

    @property
    def recognizer(self) -> Any:
        return self.decider.recognizer

    @property
    def recording(self) -> str | None:
        """The style and the values of the take that is being recorded."""
        take = self.recorder.take
        return take.label.title if take else None

    @property
    def training(self) -> Job | None:
        job = self.trainer.job
        return job if job and job.running else None

    @property
    def sending(self) -> bool:
        """Set it to False to hold the outputs at their last cue."""
        return not self.outputs.held

    @sending.setter
    def sending(self, sending: bool) -> None:
        self.outputs.held = not sending

    def status(self) -> dict[str, str | float]:
        choice, latest, take = self.decider.choice, self.decider.latest, self.recorder.take
        number = take and (take.label.class_number if take.label.style else 1)
        return {
            "model": choice.name if choice else "none",
            "class": self.classes.number(latest.style if latest else None),
            "threshold": self.recognizer.threshold if choice else 0,
            "held": self.outputs.held,
            "recording": number or 0,
            "takes": len(self.recorder.saved),
            "training": bool(self.training),
            "connected": bool(self.inputs and self.inputs.connected),
        }

    def value_names(self) -> list[str]:
        """The values that Wekinator's ``outputs`` sets: as given, or the model's or the takes'."""
        of_model = self.model.value_names if self.model else []
        return self._value_names or of_model or self.takes.value_names()

    def stop(self) -> None:
        self._stopping.set()

    def close(self) -> None:
        """End the training, and let go of the outputs."""
        self.cancel_training()
        self.send_osc(None)
        self.send_midi(None)

    def use(self, model: Model | str | Path, *, styles: Sequence[str] | None = None) -> None:
        """Decide by this model from now on, without a gap."""
        self._take_up(self._admitted(model, styles))

    def offer(self, model: Model | str | Path) -> None:
        """Open a further model now, so that `switch` can go to it at once."""
        self.decider.choices.append(self._admitted(model, None))

    def switch(self, model: int | str | None = None) -> None:
        """Go to a model that was used, offered or trained: by number from 1, name, or the next."""
        if (choice := self.decider.find(model)) is not self.decider.choice:
            self._take_up(choice)

    def check_inputs(self, inputs: Inputs) -> None:
        """Refuse inputs that the models cannot hear, and have the others suit them or the takes."""
        for choice in self.decider.choices:
            _check_match(choice, inputs)
        kind, rows = kind_of_takes(self.takes), self.takes.rows()
        if not self.decider.choices and kind and inputs.may_be(kind):
            first = self.takes.path / rows[0]["path"]
            channels = KINDS[kind].part("take").channels_of(first) if first.is_file() else ()
            with blaming(self.takes.path):
                inputs.expect(kind, channels)

    def set_threshold(self, threshold: float | None) -> None:
        """Move the cue to a style that is this probable, with later models too; None is 0.9."""
        with self.lock:
            self.decider.set_threshold(threshold)

    def send_osc(self, address: Names) -> None:
        """Send to ``PORT`` or ``HOST:PORT``, or to each of several; None switches that off."""
        make = partial(Patch, prefix=self.outputs.prefix)
        with self.lock:
            self.outputs.replace(self.outputs.patches, _listed(address), make)

    def send_midi(
        self,
        port: Names,
        *,
        controller: int | None = None,
        program: bool = False,
        channel: int = 1,
        probabilities: int | None = None,
        values: int | None = None,
    ) -> None:
        """Send the class as a controller (20), a program change or both; None switches that off.

        The probability of class 1 goes to the controller `probabilities`, and the others' after it.
        Likewise for `values` (21), whose taught ranges run from 0 to 127.
        """
        plan = MidiPlan(controller, program, channel, probabilities, values)
        with self.lock:
            self.outputs.replace(self.outputs.ports, _listed(port), partial(MidiOutput, plan=plan))

    def label(self, style: str | None, kept: Span = None, values: Values | None = None) -> Label:
        """For a new take: names as the folder spells them, and the style's lasting class number."""
        if self.inputs:
            check_kind(self.takes, self.inputs.kind)
        values = _checked_values(values or {}, self.value_names() if values else ())
        if values and not style:
            return Label("", kept, None, values)
        known = first_spellings([*self.takes.styles(), *self.classes.numbers])
        style = known.get(comparable(style or "")) or checked_style(style or "")
        with self.lock:
            self.classes.claim([style])
        return Label(style, kept, self.classes.number(style), values)

    def start_take(
        self, style: str | None = None, *, kept_seconds: Span = None, values: Values | None = None
    ) -> None:
        """Record a style, `values` or both from now on. A running take is stored first."""
        with self.lock:
            self.finish_take()
            self.recorder.start(self.label(style, kept_seconds, values), self.now_seconds)

    def finish_take(self) -> SavedTake | None:
        """Store the running take. Prompts end with it."""
        with self.lock:
            rounds, self.rounds = self.rounds, None
            if rounds:
                rounds.stop(self.now_seconds)
                self.on_change()
            return self.recorder.finish(self.now_seconds)

    def file_recent(
        self, style: str | None = None, *, seconds: float = 10, values: Values | None = None
    ) -> SavedTake | None:
        """Store what was just played as a take of this style or these values; None if nothing."""
        with self.lock:
            label = self.label(style, values=values)
            return self.recorder.file_recent(label, seconds, self.now_seconds)

    def correct(self, style: str) -> SavedTake:
        """It was this style: file what was just played under it, and train."""
        with self.lock:
            last, at = self._corrected
            is_again = last and comparable(last.style) == comparable(style)
            if last and is_again and 0 <= self.now_seconds - at < DOUBLE_PRESS_SECONDS:
                return last
            saved = self.file_recent(style, seconds=CORRECTED_SECONDS)
            if not (saved and saved.usable):
                raise InputError(f"nothing was played in the last {CORRECTED_SECONDS} seconds")
            self._corrected = saved, self.now_seconds
            if self.model or len(self.takes.styles()) > 1:
                self.train()
            return saved

    def discard_take(self) -> str | None:
        """Move the running take, or else the last, to the bin. Gives its name for `restore`."""
        with self.lock:
            return self.recorder.discard(self.now_seconds)

    def prompt_for(
        self,
        styles: Sequence[str],
        *,
        rounds: int,
        seconds: float,
        values: Sequence[Values] = (),
        kept_seconds: tuple[float | None, float | None] = (None, None),
        count_in_seconds: float = 0,
        seed: int | None = None,
        on_prompt: Callable[[Prompt], object] | None = None,
        on_complete: Callable[[], object] = nothing,
    ) -> list[str]:
        """Record each style, at each setting of `values`, in each round. Gives their order."""
        kept = kept_span(seconds, *kept_seconds)
        names = list(first_spellings(map(checked_style, styles)).values())
        known = [name for setting in values for name in _checked_values(setting)]
        settings = [_checked_values(setting, known) for setting in values]
        asked = list(product(names or [""], settings or [{}]))
        order = shuffled_rounds(len(asked), rounds, seed=seed)
        with self.lock:
            if self.rounds:
                raise InputError("a recording is already running; stop it first")
            self.finish_take()
            for name in sorted(names):  # Styles that come together are numbered alphabetically.
                self.label(name)
            labels = [self.label(style, kept, setting) for style, setting in asked]
            shuffled = [labels[index] for index in order]
            plan = Plan(shuffled, seconds, count_in_seconds, on_prompt or nothing, on_complete)
            self.rounds = Rounds(self.recorder, plan, self.now_seconds, self.outputs.complain)
            return self.rounds.order

    def train(self) -> None:
        """Train on the takes in the background, then use that model. If it fails, none changes."""
        with self.lock:
            with self.outputs.carrying_on():
                self.takes.refresh()
                self.classes.claim(sorted(self.takes.styles()))
            self.trainer.start()

    def cancel_training(self) -> None:
        self.trainer.cancel()

    def _admitted(self, model: Model | str | Path, styles: Sequence[str] | None) -> ModelChoice:
        choice = self.decider.checked(model, styles)
        with self.lock:
            with self.outputs.carrying_on():
                self.classes.refresh()
            self.classes.admit(choice.model.styles, wished=choice.model.class_numbers)
            self._claim_classes()
        return choice

    def _claim_classes(self) -> None:
        """Numbers that are in use go into the folder, so that no recorder gives them again."""
        if self.inputs and self._has_own_folder:
            with self.outputs.carrying_on():
                self.classes.claim()

    def _take_up(self, choice: ModelChoice) -> None:
        with self.lock:
            _check_match(choice, self.inputs)
            is_new = choice is not self.decider.choice
            self.decider.take_up(choice, self.recorder.history, self.now_seconds)
            if is_new and (facts := choice.model.to_json()).get("at_chance"):
                self.outputs.complain(f"{choice.name}: {facts['advice']}")

    def _adopt(self, trained: Trained) -> None:
        known = {suspect["take"] for suspect in self._suspects()}
        self.use(trained.path)
        for suspect in self._suspects():
            if suspect["take"] not in known:
                self.outputs.complain(SUSPECT.format(**suspect), is_trouble=False)
        self.on_trained(trained)
        with self.lock:
            self.outputs.say("/wekinator/status/done-training")

    def _suspects(self) -> list[dict[str, Any]]:
        return self.model.to_json().get("suspects", []) if self.model else []


def _listed(names: Names) -> list[str]:
    if isinstance(names, str | int):
        return [str(names)]
    return list(dict.fromkeys(map(str, names or ())))


def _checked_values(values: Values, known: Sequence[str] = ()) -> dict[str, float]:
    if len(values) > MAX_VALUES:
        raise InputError(f"a take cannot have {len(values)} values; give at most {MAX_VALUES}")
    for name, value in values.items():
        if not (isinstance(value, Real) and abs(value) <= LARGEST_VALUE):
            raise InputError(f"{name} is {value!r}; give a number within ±{LARGEST_VALUE:g}")
    spelled = first_spellings([*known, *(checked_style(name, "value") for name in values)])
    return {spelled[comparable(name)]: float(value) for name, value in values.items()}


def _check_match(choice: ModelChoice, inputs: Inputs | None) -> None:
    try:
        if inputs:
            kind, method = choice.model.kind, choice.model.method
            inputs.expect(kind, KINDS[kind].part("input").channels_of(method))
    except InputError as error:
        raise InputError(f"{choice.name}: is a model of {choice.model.kind}s; {error}") from error
