"""Deciding, as someone plays, which style they are playing in."""

from __future__ import annotations

from collections.abc import Callable, Collection, Sequence
from pathlib import Path

from stilema.devices.inputs import open_inputs
from stilema.formats.midi.performance import Events
from stilema.models.model import Model
from stilema.session.listener import Listener
from stilema.windows.recognizer import Decision


def listen(
    model: Model | str | Path,
    callback: Callable[[Decision], object],
    *,
    port: str | None = None,
    audio_in: str | None = None,
    replay: str | Path | Events | None = None,
    fast: bool = False,
    osc_in: str | int | None = None,
    channels: Collection[int] | None = None,
    styles: Sequence[str] | None = None,
    window_seconds: float | None = None,
    hop_seconds: float | None = None,
    threshold: float | None = None,
    rest_seconds: float | None = None,
    steady: bool = True,
) -> None:
    """Call `callback` with each decision, until the replay ends or the callback raises.

    A `Listener` can also send OSC and MIDI, record, and change its model.

    Parameters
    ----------
    model : Model, str or Path
        A model of performances or of recordings.
    callback : callable
        Gets each `Decision`.
    port, audio_in, replay, fast, osc_in, channels
        As for `Inputs`. With none named, the only MIDI port is taken.
    styles, window_seconds, hop_seconds, threshold, rest_seconds, steady
        As for `Listener`.

    Examples
    --------
    >>> import mido
    >>> file = mido.MidiFile()
    >>> file.add_track().extend(mido.Message("note_on", note=38, time=960) for _ in range(7))
    >>> file.save("snare.mid")
    >>> decisions = []
    >>> stilema.listen("drums", decisions.append, replay="snare.mid", fast=True)
    >>> [decision.time_seconds for decision in decisions[:3]]
    [0.25, 0.5, 0.75]
    """
    listener = Listener(
        model,
        styles=styles,
        window_seconds=window_seconds,
        hop_seconds=hop_seconds,
        threshold=threshold,
        rest_seconds=rest_seconds,
        steady=steady,
    )
    with open_inputs(
        port=port, audio_in=audio_in, replay=replay, fast=fast, osc_in=osc_in, channels=channels
    ) as inputs:
        listener.run(inputs, callback)
