"""Which MIDI ports are there?"""

from __future__ import annotations

from dataclasses import dataclass

from stilema.devices.midi_ports import list_ports
from stilema.results import Result, Table


@dataclass(frozen=True)
class Ports(Result):
    inputs: list[str]
    outputs: list[str]

    def to_json(self) -> dict[str, list[str]]:
        return {"inputs": self.inputs, "outputs": self.outputs}

    def tables(self) -> list[Table]:
        sides = {"Inputs, for --port": self.inputs, "Outputs, for --midi-out": self.outputs}
        return [
            Table(title, (), list(enumerate(names, start=1)), "" if names else "none")
            for title, names in sides.items()
        ]


def ports() -> Ports:
    """The MIDI ports. An option takes a port's name, a part of it or its place here, from 1.

    >>> stilema.ports().inputs
    """
    inputs, outputs = list_ports("input"), list_ports("output")
    return Ports([port.name for port in inputs], [port.name for port in outputs])
