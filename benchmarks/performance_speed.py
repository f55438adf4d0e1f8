"""The speed of live decisions, of features from files, and of training."""

import tempfile
import time
from collections.abc import Iterable, Sequence
from functools import partial
from pathlib import Path

import numpy as np

import stilema
from benchmarks.figures import Figure, command_cost, cpu_seconds
from benchmarks.replaying import messages_of
from stilema.formats.files import read_performance
from stilema.models.model import Model
from stilema.playing.methods import Bayes
from stilema.playing.simulation import MANNERS, improvise_in_turn, write_simulated_takes
from stilema.session.recognition import recognizer

FILES = 40
REPLAYS = 5
RANKS = ("median", "99th percentile")


def run(data: Path) -> list[Figure]:
    with tempfile.TemporaryDirectory() as folder:
        moods = command_cost("train", data / "moods.csv", "-o", Path(folder, "moods.stilema"))
        simulated = stilema.load_corpus(write_simulated_takes(Path(folder, "takes")))
    figures = [Figure("training on moods", moods.cpu_seconds, "s", megabytes=moods.peak_megabytes)]
    violins = command_cost("evaluate", data / "violinists.csv")
    name = "evaluating the violinists, by the wall clock"
    figures.append(Figure(name, violins.wall_seconds, "s", megabytes=violins.peak_megabytes))
    for method in ("default", "cascade"):
        seconds = cpu_seconds(partial(stilema.train, simulated, method=method), repeats=2)
        figures.append(Figure(f"training {method} on 1,200 windows of 8 styles", seconds, "s"))

    drummer = stilema.load_corpus(data / "one-drummer.csv")
    violinists = stilema.load_corpus(data / "violinists.csv")
    streams = {
        "violin": (violinists, [messages_of(piece) for piece in violinists.pieces[:4]]),
        "drums": (drummer, [messages_of(piece) for piece in drummer.pieces[:12]]),
        "simulated bends and breath": (simulated, [improvise_in_turn(MANNERS, 150, seed=99)]),
    }
    for name, (corpus, takes) in streams.items():
        for method in ("default", "bayes"):
            model = stilema.train(corpus, method=method)
            replays = np.array([decision_ms(model, takes) for _ in range(REPLAYS)])
            for rank, spent in zip(RANKS, np.percentile(replays, [50, 99]), strict=True):
                figures.append(Figure(f"{method} decision on {name}, {rank}", spent, "ms"))
    return figures + [feature_speed(data, task) for task in ("drums", "jazz-styles", "moods")]


def decision_ms(model: Model, takes: Iterable[Iterable[tuple[float, Sequence[int]]]]) -> np.ndarray:
    """Processor time, which leaves out the turns that other programs take."""
    spent = []
    for messages in takes:
        live = recognizer(model)
        due = live.hop_seconds
        for seconds, message in messages:
            while due <= seconds:
                began = time.thread_time()
                live.decide(due)
                spent.append(time.thread_time() - began)
                due += live.hop_seconds
            live.feed(seconds, message)
    return 1000 * np.array(spent)


def feature_speed(data: Path, task: str) -> Figure:
    pieces = stilema.load_corpus(data / f"{task}.csv").pieces
    paths = [piece.entry.path for piece in pieces[:: len(pieces) // FILES]]
    ours = cpu_seconds(lambda: [Bayes().prepare(read_performance(p)) for p in paths], repeats=5)
    peer = cpu_seconds(lambda: [peer_features(path) for path in paths], repeats=2)
    per_file = 1000 / len(paths)
    name = f"the 13 features of a file of {task}"
    return Figure(name, ours * per_file, "ms", "pretty_midi and NumPy", peer * per_file)


def peer_features(path: Path) -> np.ndarray:
    """The 13 features as one would first write them: a loop over windows."""
    import pretty_midi

    tracks = pretty_midi.PrettyMIDI(str(path)).instruments
    notes = sorted((n.start, n.end, n.pitch, n.velocity) for t in tracks for n in t.notes)
    onset, release, key, velocity = np.array(notes).T
    bend_time, bend = np.reshape(
        [(b.time, b.pitch) for t in tracks for b in t.pitch_bends], (-1, 2)
    ).T
    changes = [c for track in tracks for c in track.control_changes if c.number in (2, 7, 11)]
    volume_time = np.array([change.time for change in changes])
    pitch = key + np.r_[0, bend / 4096][bend_time.searchsorted(onset)]
    rows = []
    for start in np.arange(onset[0], max(release.max() - 5, onset[0]) + 1e-9):
        first, last = onset.searchsorted([start, start + 5])
        if last > first:
            inside = slice(first, last)
            duration = np.minimum(release[inside], start + 5) - onset[inside]
            duty = duration / np.maximum(np.diff(onset[inside], append=start + 5), 0.035)
            measured = (key[inside], duration, duty, pitch[inside], velocity[inside])
            counts = [np.ptp(t.searchsorted([start, start + 5])) for t in (bend_time, volume_time)]
            rows.append([*map(np.mean, measured), *map(np.std, measured), last - first, *counts])
    return np.array(rows)
