"""Cross-validation of scores as a whole process, beside music21's feature extractors."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks.figures import Figure, command_cost, cpu_seconds
from benchmarks.music21_peer import music21_features
from stilema.corpus.listing import list_corpus

# The peer is timed on so many files a turn. Taking turns spreads a busy moment over both sides.
PEER_FILES = {"chorales": 40, "renaissance": 8}
TURNS = 3


def run(data: Path) -> Iterator[Figure]:
    # The peer is charged for reading and features only, and not for imports or its regression.
    music21_features(data / "chorales" / "bach" / "chor001.krn")
    for task, size in PEER_FILES.items():
        paths = [entry.path for entry in list_corpus(data / f"{task}.csv")]
        costs, peer = [], []
        for sample in np.random.default_rng(0).choice(paths, (TURNS, size), replace=False):
            seconds = cpu_seconds(lambda sample=sample: list(map(music21_features, sample)))
            peer.append(seconds * len(paths) / size)
            costs.append(command_cost("evaluate", data / f"{task}.csv", "--json"))
        yield Figure(
            f"evaluate {task}, CPU time",
            np.mean([cost.cpu_seconds for cost in costs]),
            "s",
            "music21's features",
            np.mean(peer),
            max(cost.peak_megabytes for cost in costs),
        )
