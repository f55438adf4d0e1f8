"""Deciding, as someone plays, which style they are playing in."""

from __future__ import annotations

from collections.abc import Callable, Collection
from pathlib import Path
from typing import Any

from stilema.formats.midi.performance import Events
from stilema.models.model import Model
from stilema.session.inputs import open_inputs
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
    **settings: Any,
) -> None:
    """Call `callback` with each decision, until the replay ends or the callback raises.

    A `Listener` can also send OSC and MIDI, record, and change its model.

    Parameters
    ----------
    model : Model, str or Path
        A model of performances, recordings or streams.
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
    listener = Listener(model, **settings)
    with open_inputs(
        port=port, audio_in=audio_in, replay=replay, fast=fast, osc_in=osc_in, channels=channels
    ) as inputs:
        listener.run(inputs, callback)
