"""The listener on simulated playing and sound: its memory over a night, and its punctuality."""

import os
import tempfile
import time
from pathlib import Path

import numpy as np

import stilema
from benchmarks.figures import Figure
from stilema.formats.midi.messages import midi_file
from stilema.formats.midi.performance import read_midi_events
from stilema.playing.simulation import MANNERS, improvise_in_turn, write_simulated_takes
from tests import sound_samples

HOURS = 8
TURN_SECONDS = 15
IDLE_DECISIONS = 100
SAMPLE_RATE = 48_000


def run(data: Path) -> list[Figure]:
    with tempfile.TemporaryDirectory() as folder:
        takes = write_simulated_takes(Path(folder))
        model = stilema.train(takes)
        return [
            memory_growth(model),
            lateness(model, takes),
            *in_real_time("notes", model, simulated_playing(1)),
            *in_real_time("sound", *simulated_sound(Path(folder, "sound"))),
        ]


def simulated_playing(rounds):
    messages = improvise_in_turn(MANNERS, TURN_SECONDS, seed=1000)
    length = TURN_SECONDS * len(MANNERS)
    repeated = ((turn * length + at, sent) for turn in range(rounds) for at, sent in messages)
    return read_midi_events(midi_file(repeated, rounds * length))


def simulated_sound(folder):
    """A model, and two minutes to try it on at a sound card's usual rate."""
    model = stilema.train(sound_samples.corpus(folder / "takes"))
    manners = list(sound_samples.MANNERS) * 2
    turns = [sound_samples.phrase(m, 50 + n, 20, SAMPLE_RATE) for n, m in enumerate(manners)]
    return model, sound_samples.write(folder / "solo.wav", np.concatenate(turns), SAMPLE_RATE)


def memory_growth(model):
    megabytes = []

    def weigh(decision):
        if decision.time_seconds >= 600 * (len(megabytes) + 1):
            pages = int(Path("/proc/self/statm").read_text().split()[1])
            megabytes.append(pages * os.sysconf("SC_PAGE_SIZE") / 1e6)

    replay = simulated_playing(HOURS * 3600 // (TURN_SECONDS * len(MANNERS)))
    stilema.listen(model, weigh, replay=replay, fast=True)
    return Figure(f"memory gained in {HOURS} simulated hours", max(megabytes) - megabytes[0], "MB")


def in_real_time(name, model, replay):
    """By the wall clock and at the usual hop, in whose pauses the processor's caches go cold."""
    decisions, cpu, wall = [], time.process_time(), time.monotonic()
    stilema.listen(model, decisions.append, replay=replay)
    share = (time.process_time() - cpu) / (time.monotonic() - wall)
    spent = [decision.compute_ms for decision in decisions if decision.state != "silence"]
    return [
        Figure(f"a decision on {name} in real time, median", np.median(spent), "ms"),
        Figure(
            f"a decision on {name} in real time, 99th percentile", np.percentile(spent, 99), "ms"
        ),
        Figure(f"listening to {name}, share of a core", 100 * share, "%"),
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
