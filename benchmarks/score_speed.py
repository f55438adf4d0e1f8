"""The cost of the score commands as whole processes, and of their calls in a warm one."""

import tempfile
from functools import partial
from pathlib import Path

import numpy as np

import stilema
from benchmarks.figures import Figure, command_cost, cpu_seconds
from benchmarks.music21_peer import music21_features
from stilema.formats.corpus import list_corpus

PEER_SAMPLE = {"chorales": 40, "renaissance": 12}


def run(data: Path) -> list[Figure]:
    figures = []
    for task, size in PEER_SAMPLE.items():
        paths = [entry.path for entry in list_corpus(data / f"{task}.csv")]
        sample = np.random.default_rng(0).choice(paths, size, replace=False)
        # The peer is charged for reading and features only; its regression is left out.
        peer = np.mean([cpu_seconds(partial(music21_features, path)) for path in sample]) * len(
            paths
        )
        cost = command_cost("evaluate", data / f"{task}.csv", "--json")
        figures += [
            Figure(f"evaluate {task}, CPU time", cost.cpu_seconds, "s", "music21's features", peer),
            Figure(f"evaluate {task}, peak memory", cost.peak_megabytes, "MB"),
        ]
    chorale = data / "chorales" / "questioned" / "bwv11.6.krn"
    mass = data / "renaissance" / "josquin" / "Jos0301c-Missa_Ave_maris_stella-Credo.krn"
    corpus = data / "chorales.csv"
    with tempfile.TemporaryDirectory() as folder:
        page = Path(folder, "page.html")
        for name, arguments in {
            "--help": ["--help"],
            "info": ["info", "chorales"],
            "notes, a chorale": ["notes", chorale, "--json"],
            "chords, a chorale": ["chords", chorale, "--json"],
            "classify, a chorale": ["classify", "chorales", chorale],
            "explain with report, a chorale": ["explain", "chorales", chorale, "-o", page],
            "explain with report, a Credo": ["explain", "chorales", mass, "-o", page],
            "demo": ["demo", "-o", page],
            "train chorales": ["train", corpus, "-o", Path(folder, "model")],
            "audit chorales": ["audit", corpus, "-o", page],
            "compare chorales": ["compare", corpus, "-o", page],
            "features chorales": ["features", corpus, "-o", Path(folder, "table.csv")],
        }.items():
            cost = command_cost(*arguments)
            figures.append(Figure(f"{name} ({cost.peak_megabytes:.0f} MB)", cost.wall_seconds, "s"))
    model = stilema.load_model("chorales")
    for name, path in {"a chorale": chorale, "a Credo": mass}.items():
        for verb in (stilema.classify, stilema.explain):
            seconds = cpu_seconds(partial(verb, model, path), repeats=5)
            figures.append(Figure(f"stilema.{verb.__name__}, {name}", 1000 * seconds, "ms"))
    return figures
