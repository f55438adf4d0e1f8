"""Commands for live playing."""

import re
import signal
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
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
class Source:
    port: Annotated[
        str | None,
        Parameter(help="A MIDI input: its name, part of it or 'virtual'. Default: the only one."),
    ] = None
    audio_in: Annotated[
        str | None, Parameter(help="A microphone instead: its name, part of it or 'default'.")
    ] = None
    replay: Annotated[Path | None, Parameter(help="A MIDI or audio file to play in.")] = None
    fast: Annotated[bool, Parameter(help="Replay without waiting.", show_default=False)] = False
    osc_in: Annotated[
        str | None, Parameter(help="Take OSC notes at PORT or HOST:PORT (Wekinator's is 6448).")
    ] = None
    channel: Annotated[
        str | None, Parameter(help="Only these MIDI or audio channels, as in 10 or 1,3-5.")
    ] = None

    def keywords(self) -> dict[str, Any]:
        keywords = dict(vars(self))
        return keywords | {"channels": _channel_list(keywords.pop("channel"))}


@Parameter(name="*", group="Output")
@dataclass(frozen=True, kw_only=True)
class Destination:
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
    midi_channel: Annotated[int, Parameter(help="The channel to send on.")] = 1


ONLY_PORT, NOWHERE = Source(), Destination()


def listen(
    model: Annotated[
        str | None, Parameter(help="A model file, or drums. Default: the newest in --takes.")
    ] = None,
    /,
    *others: Annotated[str, Parameter(help="More models, for a control to switch to.")],
    source: Source = ONLY_PORT,
    destination: Destination = NOWHERE,
    control: Annotated[
        tuple[str, ...],
        Parameter(
            help="A footswitch, pad or program, as in cc80=hold, note36=record:2 or program=model. "
            "Also correct:N, threshold, resume, stop, discard, train, cancel and status.",
            **_REPEATABLE,
        ),
    ] = (),
    control_port: Annotated[
        str | None, Parameter(help="The MIDI input of the controls, if not the instrument's.")
    ] = None,
    styles: options.Styles = None,
    window: options.Window = None,
    hop: Annotated[
        float | None, Parameter(help="Seconds from one decision to the next (0.25).")
    ] = None,
    threshold: Annotated[
        float | None,
        Parameter(help="The cue moves to a style this probable (0.9): 0.5 is bold, 0.99 cautious."),
    ] = None,
    rest: Annotated[
        float | None,
        Parameter(help="A stop of so many seconds is silence. Default: learned from the takes."),
    ] = None,
    steady: Annotated[
        bool,
        Parameter(negative="--no-steady", help="Track the style; if not, judge each window alone."),
    ] = True,
    takes: Annotated[
        Path | None, Parameter(help="Where controls record and train (MODEL-takes).")
    ] = None,
    json: Annotated[
        bool, Parameter(help="Print a line of JSON per decision.", show_default=False)
    ] = False,
) -> None:
    """Say, as someone plays, which style they are playing in."""
    from stilema.cli.displays import showing_decisions
    from stilema.session.inputs import open_inputs

    listener = stilema.Listener(
        model,
        takes=takes,
        styles=styles,
        window_seconds=window,
        hop_seconds=hop,
        threshold=threshold,
        rest_seconds=rest,
        steady=steady,
    )
    for other in others:
        listener.offer(other)
    if not (listener.model or control or source.osc_in):
        raise InputError(f"{takes}: has no model yet; name one, or add --osc-in PORT to train one")
    has_controllers = (destination.cc, destination.cc_probabilities) != (None, None)
    if not destination.midi_out and (has_controllers or destination.program):
        raise InputError("controllers and programs need somewhere to go; add --midi-out PORT")
    with (
        _ending_gently(),
        open_inputs(**source.keywords(), controls=control, control_port=control_port) as inputs,
    ):
        listener.check_inputs(inputs)
        listener.send_osc([address for text in destination.osc for address in text.split(",")])
        listener.send_midi(
            destination.midi_out,
            controller=destination.cc,
            program=destination.program,
            channel=destination.midi_channel,
            probabilities=destination.cc_probabilities,
        )
        if not source.fast:
            numbered = sorted((n, style) for style, n in listener.classes.numbers.items())
            classes = "".join(f", {number} {style!r}" for number, style in numbered)
            tell(f"Listening to {inputs.name}. Classes: 0 none{classes}")
        with showing_decisions(listener, inputs, as_json=json, live=not source.fast) as display:
            listener.run(inputs, display)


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
    rounds: Annotated[int, Parameter(help="Takes of each style.")] = 5,
    seconds: Annotated[float, Parameter(help="The length of a take.")] = 15,
    keep_from: Annotated[float | None, Parameter(help="Train from this second on (4).")] = None,
    keep_to: Annotated[float | None, Parameter(help="Train up to this second (14).")] = None,
    source: Source = ONLY_PORT,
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


def demo_live(*, fast: bool, seed: int, json: bool) -> None:
    """Train on simulated takes, then listen to the simulated improviser."""
    from stilema.api.live_demo import simulated_concert
    from stilema.cli.displays import showing_decisions

    tell("Training on takes by a simulated wind player, who will then improvise something new.")
    concert = simulated_concert(seed=seed)
    listener = stilema.Listener(concert.model)

    def remark(time_seconds: float) -> str:
        return f"simulated player: {concert.manner_at(time_seconds)}"

    with (
        stilema.Inputs(replay=concert.playing, fast=fast) as inputs,
        showing_decisions(listener, inputs, as_json=json, live=not fast, remark=remark) as display,
    ):
        listener.run(inputs, display)
    tell("That playing was simulated. To teach it yours: stilema record")


def _channel_list(text: str | None) -> list[int] | None:
    if text is None:
        return None
    channels: list[int] = []
    for part in text.split(","):
        found = re.fullmatch(r"\s*(\d\d?)\s*(?:-\s*(\d\d?)\s*)?", part)
        span = range(int(found[1]), int(found[2] or found[1]) + 1) if found else ()
        if not span:
            raise InputError(f"{text!r} names no channels; write 10 or 1,3-5, from 1 to 16")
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
