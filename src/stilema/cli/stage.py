"""Commands for live playing."""

import re
import signal
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated, Any

from cyclopts import Parameter

import stilema
from stilema.cli import options
from stilema.cli.output import show, tell
from stilema.errors import InputError

Folder = Annotated[Path, Parameter(help="The folder of takes.")]
MidiOut = Annotated[str | None, Parameter(help="A MIDI output: its name, part of it or 'virtual'.")]
_REPEATABLE: dict[str, Any] = {"negative": (), "show_default": False}
Shuffle = Annotated[int | None, Parameter(help="The same seed repeats the order.")]


@Parameter(name="*", group="Input")
@dataclass(frozen=True, kw_only=True)
class InputOptions:
    """The options that say where playing comes from."""

    port: Annotated[
        str | None,
        Parameter(help="A MIDI input: its name, part of it or 'virtual'. Default: the only one."),
    ] = None
    audio_in: Annotated[
        str | None, Parameter(help="A microphone instead: its name, part of it or 'default'.")
    ] = None
    replay: Annotated[Path | None, Parameter(help="A MIDI, audio or CSV file to play in.")] = None
    fast: Annotated[bool, Parameter(help="Replay without waiting.", show_default=False)] = False
    osc_in: Annotated[
        str | None, Parameter(help="Take OSC at PORT or HOST:PORT (Wekinator's is 6448).")
    ] = None
    channel: Annotated[
        str | None, Parameter(help="Only these channels of the input, as in 10 or 1,3-5.")
    ] = None

    def keywords(self) -> dict[str, Any]:
        keywords = dict(vars(self))
        return keywords | {"channels": _channel_list(keywords.pop("channel"))}


@Parameter(name="*", group="Output")
@dataclass(frozen=True, kw_only=True)
class OutputOptions:
    """The options that say where decisions go."""

    osc: Annotated[
        tuple[str, ...],
        Parameter(help="Send OSC to HOST:PORT or PORT (Wekinator's is 12000).", **_REPEATABLE),
    ] = ()
    midi_out: Annotated[
        tuple[str, ...],
        Parameter(help="A MIDI output: its name, part of it or 'virtual'.", **_REPEATABLE),
    ] = ()
    cc: Annotated[int | None, Parameter(help="Send the class as this controller (20).")] = None
    program: Annotated[
        bool, Parameter(help="Send the class as a program change.", show_default=False)
    ] = False
    cc_probabilities: Annotated[
        int | None, Parameter(help="Send the probabilities as controllers, from this one up.")
    ] = None
    cc_values: Annotated[
        int | None, Parameter(help="Send the values as controllers from this one up (21).")
    ] = None
    midi_channel: Annotated[int, Parameter(help="The channel to send on.")] = 1

    def connect(self, listener: "stilema.Listener", place: int) -> None:
        """The player at this place, from 0, sends on a MIDI channel of their own."""
        controllers = self.cc, self.cc_probabilities, self.cc_values
        if not self.midi_out and (self.program or controllers != (None, None, None)):
            raise InputError("controllers and programs need somewhere to go; add --midi-out PORT")
        listener.send_osc([address for text in self.osc for address in text.split(",")])
        listener.send_midi(
            self.midi_out,
            controller=self.cc,
            program=self.program,
            channel=self.midi_channel + place,
            probabilities=self.cc_probabilities,
            values=self.cc_values,
        )


@Parameter(name="*", group="Controls")
@dataclass(frozen=True, kw_only=True)
class ControlOptions:
    """The options for recording and training with no hands."""

    control: Annotated[
        tuple[str, ...],
        Parameter(
            help="A footswitch, pad or program, as in cc80=hold, note36=record:2 or program=model. "
            "Also correct:N, threshold, resume, stop, discard, train, cancel and status.",
            **_REPEATABLE,
        ),
    ] = ()
    control_port: Annotated[
        str | None, Parameter(help="The MIDI input of the controls, if not the instrument's.")
    ] = None
    takes: Annotated[
        Path | None, Parameter(help="Where controls record and train (MODEL-takes).")
    ] = None
    values: Annotated[
        str | None, Parameter(help="Names, as in pitch,gain: Wekinator's outputs sets these.")
    ] = None


@Parameter(name="*", group="Deciding")
@dataclass(frozen=True, kw_only=True)
class DecidingOptions:
    """The options of the tracker, named as a `Listener` takes them."""

    styles: options.Styles = None
    window_seconds: Annotated[options.Window, Parameter(name="--window")] = None
    hop_seconds: Annotated[
        float | None,
        Parameter(name="--hop", help="Seconds between decisions (0.25, and less with values)."),
    ] = None
    threshold: Annotated[
        float | None,
        Parameter(help="The cue moves to a style this probable (0.9): 0.5 is bold, 0.99 cautious."),
    ] = None
    rest_seconds: Annotated[
        float | None,
        Parameter(
            name="--rest", help="A stop this long is silence. Default: as the takes suggest."
        ),
    ] = None
    steady: Annotated[
        bool,
        Parameter(negative="--no-steady", help="Track the style; if not, judge each window alone."),
    ] = True


ONLY_PORT, NOWHERE = InputOptions(), OutputOptions()
NO_CONTROLS, AS_TRAINED = ControlOptions(), DecidingOptions()
_SOURCES = ("port", "audio_in", "replay")
_PLAYER_OPTION = re.compile(r", *(channel|port|audio-in|osc-in|replay) *=")


def listen(
    model: Annotated[
        str | None, Parameter(help="A model file, or drums. Default: the newest in --takes.")
    ] = None,
    /,
    *others: Annotated[str, Parameter(help="More models, for a control to switch to.")],
    source: InputOptions = ONLY_PORT,
    destination: OutputOptions = NOWHERE,
    controls: ControlOptions = NO_CONTROLS,
    deciding: DecidingOptions = AS_TRAINED,
    player: Annotated[
        tuple[str, ...],
        Parameter(
            help="One of several, whose OSC starts with /NAME: NAME=MODEL, then any of channel, "
            "port, audio-in, osc-in and replay, as in horn=horn.stilema,channel=1.",
            **_REPEATABLE,
        ),
    ] = (),
    json: Annotated[
        bool, Parameter(help="Print a line of JSON per decision.", show_default=False)
    ] = False,
) -> None:
    """Say, as someone plays, which style they are playing in, and turn the knobs they taught."""
    if player and model:
        raise InputError(f"{model} has no player; give it one, as in --player NAME={model}")
    band = stilema.Band()
    for name, own_model, own in [_player(text, source) for text in player] or [("", model, source)]:
        takes = controls.takes / name if controls.takes else None
        listener = stilema.Listener(
            own_model, takes=takes, values=controls.values or (), **vars(deciding)
        )
        for other in others:
            listener.offer(other)
        if not (listener.model or controls.control or own.osc_in):
            raise InputError(
                f"{takes}: has no model yet; name one, or add --osc-in PORT to train one"
            )
        switches = {"controls": controls.control, "control_port": controls.control_port}
        band.add(name, listener, **own.keywords(), **switches)
    with _ending_gently(), band.connected():
        for place, listener in enumerate(band.listeners.values()):
            destination.connect(listener, place)
        _follow(band, as_json=json, fast=source.fast)


def record(
    folder: Folder = Path("takes"),
    /,
    *,
    styles: Annotated[
        str | None,
        Parameter(
            help="The styles to prompt, separated by commas. Default: the folder's, or "
            "lyrical,frantic,syncopated,pointillistic."
        ),
    ] = None,
    values: Annotated[
        tuple[str, ...],
        Parameter(help="Knobs to teach, as in pitch=0.2,gain=1; once a setting.", **_REPEATABLE),
    ] = (),
    rounds: Annotated[int, Parameter(help="Takes of each style or setting.")] = 5,
    seconds: Annotated[float, Parameter(help="The length of a take.")] = 15,
    keep_from: Annotated[float | None, Parameter(help="Train from this second on (4).")] = None,
    keep_to: Annotated[float | None, Parameter(help="Train up to this second (14).")] = None,
    source: InputOptions = ONLY_PORT,
    backing: Annotated[Path | None, Parameter(help="A MIDI file to loop to --midi-out.")] = None,
    midi_out: MidiOut = None,
    seed: Shuffle = None,
    json: options.Json = False,
) -> None:
    """Prompt you to play in each style, and keep the takes."""
    from stilema.cli.displays import showing_prompts

    with _ending_gently(), showing_prompts(live=not source.fast) as display:
        recording = stilema.record(
            folder,
            styles=styles,
            values=list(map(_setting, values)),
            rounds=rounds,
            seconds=seconds,
            keep_from_seconds=keep_from,
            keep_to_seconds=keep_to,
            backing=backing,
            midi_out=midi_out,
            seed=seed,
            on_prompt=display,
            **source.keywords(),
        )
    show(recording, as_json=json)


def rate(
    folder: Folder = Path("takes"),
    /,
    *,
    midi_out: MidiOut = None,
    osc: Annotated[
        str | None, Parameter(help="Play the takes to a patch at PORT or HOST:PORT instead.")
    ] = None,
    again: Annotated[bool, Parameter(help="Rate rated takes too.", show_default=False)] = False,
    seed: Shuffle = None,
    json: options.Json = False,
) -> None:
    """Play the takes back blind, and note how much of each style you hear."""
    from stilema.cli.questions import ask_for_ratings
    from stilema.session.rating import player, rating_progress

    takes = stilema.TakeFolder(folder)
    if waiting := stilema.takes_to_rate(takes, again=again, seed=seed):
        with _ending_gently(), player(waiting[0], midi_out, osc) as play:
            ask_for_ratings(takes, waiting, play)
    show(rating_progress(takes), as_json=json)


def ports(*, json: options.Json = False) -> None:
    """List the MIDI ports and audio inputs."""
    show(stilema.ports(), as_json=json)


def patches(
    folder: Annotated[Path, Parameter(help="Where to put them.")] = Path("patches"),
    /,
    *,
    json: options.Json = False,
) -> None:
    """Copy out the patches for Pure Data and SuperCollider."""
    show(stilema.copy_patches(folder), as_json=json)


def demo_live(*, fast: bool, seed: int, json: bool) -> None:
    """Train on simulated takes, then listen to the simulated improviser."""
    from stilema.api.live_demo import simulated_concert

    tell("Training on takes by a simulated wind player, who will then improvise something new.")
    concert = simulated_concert(seed=seed)
    band = stilema.Band()
    band.add("", stilema.Listener(concert.model), replay=concert.playing, fast=fast)

    def remark(time_seconds: float) -> str:
        return f"simulated player: {concert.manner_at(time_seconds)}"

    with band.connected():
        _follow(band, as_json=json, fast=fast, remark=remark)
    tell("That playing was simulated. To teach it yours: stilema record")


def _follow(band: "stilema.Band", *, as_json: bool, fast: bool, remark: Any = None) -> None:
    from stilema.cli.displays import showing_decisions

    for name, listener in () if fast or remark else band.listeners.items():
        numbered = sorted((number, style) for style, number in listener.classes.numbers.items())
        classes = "".join(f", {number} {style!r}" for number, style in numbered)
        facts = [f"Listening to {band.inputs[name].name}{name and f' for /{name}'}"]
        facts += [f"Values: {', '.join(values)}"] if (values := listener.value_names()) else []
        facts += [f"Classes: 0 none{classes}"] if classes or not values else []
        tell(". ".join(facts))
    with showing_decisions(band, as_json=as_json, live=not fast, remark=remark) as display:
        band.follow(display)


def _player(text: str, shared: InputOptions) -> tuple[str, str | None, InputOptions]:
    """A player's name, model and input. What they do not name is as for all."""
    first, *pairs = (part.strip() for part in _PLAYER_OPTION.split(text))
    name, _, model = map(str.strip, first.partition("="))
    if not name or re.search(r"^,|,[^,/\\]*=", model):
        raise InputError(f"{text!r} is no player; write it like horn=horn.stilema,channel=1")
    own: Any = {k.replace("-", "_"): v for k, v in zip(pairs[::2], pairs[1::2], strict=True)}
    if own.keys() & {*_SOURCES, "osc_in"}:
        own = dict.fromkeys(_SOURCES) | own
    return name, model or None, replace(shared, **own)


def _setting(text: str) -> dict[str, float]:
    try:
        pairs = [part.split("=") for part in text.split(",")]
        if len(setting := {name.strip(): float(number) for name, number in pairs}) == len(pairs):
            return setting
    except ValueError:
        pass
    raise InputError(f"{text!r} sets no values; write each once, like pitch=0.2,gain=1")


def _channel_list(text: str | None) -> list[int] | None:
    if text is None:
        return None
    channels: list[int] = []
    for part in text.split(","):
        found = re.fullmatch(r"\s*(\d{1,4})\s*(?:-\s*(\d{1,4})\s*)?", part)
        span = range(int(found[1]), int(found[2] or found[1]) + 1) if found else ()
        if not span:
            raise InputError(f"{text!r} names no channels; write 10 or 1,3-5, counting from 1")
        channels += span
    return channels


@contextmanager
def _ending_gently() -> Iterator[None]:
    """Take a request to stop, or a closed terminal, as Ctrl-C: the running take is stored."""
    # Under nohup a closed terminal is meant to be ignored.
    numbers = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]
    numbers = [number for number in numbers if signal.getsignal(number) == signal.SIG_DFL]
    for number in numbers:
        signal.signal(number, signal.default_int_handler)
    try:
        yield
    finally:
        for number in numbers:
            signal.signal(number, signal.SIG_DFL)
