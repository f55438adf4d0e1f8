"""Cross-validation of scores as a whole process, beside music21's feature extractors."""

from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.figures import Figure, command_cost, cpu_seconds
from benchmarks.music21_peer import music21_features
from stilema.formats.corpus import list_corpus

PEER_SAMPLE = {"chorales": 40, "renaissance": 12}


def run(data: Path) -> list[Figure]:
    figures = []
    music21_features(data / "chorales" / "bach" / "chor001.krn")  # Its imports are not charged.
    for task, size in PEER_SAMPLE.items():
        paths = [entry.path for entry in list_corpus(data / f"{task}.csv")]
        sample = np.random.default_rng(0).choice(paths, size, replace=False)
        # The peer is charged for reading and features only; its regression is left out.
        seconds = [cpu_seconds(partial(music21_features, path)) for path in sample]
        peer = np.mean(seconds) * len(paths)
        cost = command_cost("evaluate", data / f"{task}.csv", "--json")
        name, ours = f"evaluate {task}, CPU time", cost.cpu_seconds
        figures.append(Figure(name, ours, "s", "music21's features", peer, cost.peak_megabytes))
    return figures
