"""A model of the simulated improviser, and fresh simulated playing to try it on."""

from __future__ import annotations

import math
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from typing import NamedTuple

from stilema.api.train import train
from stilema.formats.midi.messages import midi_file
from stilema.formats.midi.performance import Events, read_midi_events
from stilema.models.model import Model
from stilema.playing.simulation import improvise_in_turn, write_simulated_takes
from stilema.session.prompts import PAPER_STYLES

TAKES_PER_MANNER = 12
SECONDS_PER_MANNER = 12


class SimulatedConcert(NamedTuple):
    """A `model`, and `playing` that it has not heard, in each of the `manners` in turn."""

    model: Model
    playing: Events
    manners: list[str]

    def manner_at(self, time_seconds: float) -> str:
        """What the simulated player was doing just before this time."""
        turn = math.ceil(time_seconds / SECONDS_PER_MANNER) - 1
        return self.manners[min(max(turn, 0), len(self.manners) - 1)]


def simulated_concert(*, seed: int) -> SimulatedConcert:
    with TemporaryDirectory() as folder:
        write_simulated_takes(Path(folder), manners=PAPER_STYLES, takes=TAKES_PER_MANNER, seed=seed)
        model = train(folder, seed=seed)
    manners = Random(seed).sample(PAPER_STYLES, len(PAPER_STYLES))
    # Takes have seeds from 0 up, so none of this playing was trained on.
    messages = improvise_in_turn(manners, SECONDS_PER_MANNER, seed=-1 - seed)
    playing = read_midi_events(midi_file(messages, SECONDS_PER_MANNER * len(manners)))
    return SimulatedConcert(model, playing, manners)
