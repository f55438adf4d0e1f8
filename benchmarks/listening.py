"""The listener on simulated playing: its memory over a long night, and its punctuality."""

import os
import tempfile
import time
from pathlib import Path

import numpy as np

import stilema
from benchmarks.figures import Figure
from stilema.formats.midi import read_midi_events
from stilema.formats.midi_messages import midi_file
from stilema.playing.simulation import MANNERS, improvise_in_turn, write_simulated_takes

HOURS = 8
TURN_SECONDS = 15
IDLE_DECISIONS = 100


def run(data: Path) -> list[Figure]:
    with tempfile.TemporaryDirectory() as folder:
        takes = write_simulated_takes(Path(folder))
        model = stilema.train(takes)
        return [memory_growth(model), lateness(model, takes), *in_real_time(model)]


def simulated_playing(rounds):
    messages = improvise_in_turn(MANNERS, TURN_SECONDS, seed=1000)
    length = TURN_SECONDS * len(MANNERS)
    repeated = ((turn * length + at, sent) for turn in range(rounds) for at, sent in messages)
    return read_midi_events(midi_file(repeated, rounds * length))


def memory_growth(model):
    megabytes = []

    def weigh(decision):
        if decision.time_seconds >= 600 * (len(megabytes) + 1):
            pages = int(Path("/proc/self/statm").read_text().split()[1])
            megabytes.append(pages * os.sysconf("SC_PAGE_SIZE") / 1e6)

    replay = simulated_playing(HOURS * 3600 // (TURN_SECONDS * len(MANNERS)))
    stilema.listen(model, weigh, replay=replay, fast=True)
    return Figure(f"memory gained in {HOURS} simulated hours", max(megabytes) - megabytes[0], "MB")


def in_real_time(model):
    """By the wall clock and with pauses between decisions, in which the caches go cold."""
    spent = []
    stilema.listen(
        model, lambda d: spent.append(d.compute_ms), replay=simulated_playing(1), hop_seconds=0.2
    )
    return [
        Figure("a decision in real time, median", np.median(spent), "ms"),
        Figure("a decision in real time, 99th percentile", np.percentile(spent, 99), "ms"),
    ]


def lateness(model, takes):
    """How long after its tick a decision reaches the callback, while a model is trained."""
    listener = stilema.Listener(model, takes=takes, hop_seconds=0.05)
    idle, busy = [], []

    def note(decision):
        (busy if listener.training else idle).append(time.monotonic() - decision.time_seconds)
        if busy and not listener.training:
            listener.stop()
        elif len(idle) == IDLE_DECISIONS and not busy:
            listener.train()

    with stilema.Inputs(replay=simulated_playing(2)) as inputs:
        start = time.monotonic()
        listener.run(inputs, note)
    worst_busy, worst_idle = (1000 * (np.max(times) - start) for times in (busy, idle))
    return Figure("latest decision while training", worst_busy, "ms", "not training", worst_idle)
