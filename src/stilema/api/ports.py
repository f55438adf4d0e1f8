"""Which MIDI ports and audio inputs are there?"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

from stilema.devices.audio_devices import list_audio_inputs
from stilema.devices.midi_ports import Direction, list_ports
from stilema.errors import InputError
from stilema.results import Result, Table

_TITLES = {
    "inputs": "MIDI inputs, for --port",
    "outputs": "MIDI outputs, for --midi-out",
    "audio_inputs": "Audio inputs, for --audio-in",
}


@dataclass(frozen=True)
class Ports(Result):
    """The names of the devices. `troubles` says why a list could not be made."""

    inputs: list[str]
    outputs: list[str]
    audio_inputs: list[str]
    troubles: dict[str, str]

    def to_json(self) -> dict[str, Any]:
        return {key: getattr(self, key) for key in (*_TITLES, "troubles")}

    def tables(self) -> list[Table]:
        return [
            Table(title, (), rows, "" if rows else self.troubles.get(key, "none"))
            for key, title in _TITLES.items()
            for rows in [list(enumerate(getattr(self, key), start=1))]
        ]


def ports() -> Ports:
    """List the MIDI ports and the audio inputs.

    An option takes a device's name, a part of it or its place here, from 1.

    Returns
    -------
    Ports
        The names in `inputs`, `outputs` and `audio_inputs`. Where a driver or the ``ports`` extra
        is missing, the list is empty and `troubles` gives the cure.

    Examples
    --------
    >>> sorted(stilema.ports().to_json())
    ['audio_inputs', 'inputs', 'outputs', 'troubles']
    """
    listers: list[Callable[[], list[str]]]
    listers = [partial(midi_names, "input"), partial(midi_names, "output"), list_audio_inputs]
    found, troubles = {}, {}
    for key, lister in zip(_TITLES, listers, strict=True):
        try:
            found[key] = lister()
        except InputError as error:
            found[key], troubles[key] = [], str(error)
    return Ports(**found, troubles=troubles)


def midi_names(direction: Direction) -> list[str]:
    return [port.name for port in list_ports(direction)]
