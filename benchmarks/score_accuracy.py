"""Balanced accuracy of the default method on the score tasks, and on Irish-American tune types."""

import re
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np

import stilema
from benchmarks.blind import blind_figures
from benchmarks.cosine_delta import delta_scores
from benchmarks.figures import Figure
from benchmarks.music21_peer import cross_validated, music21_features
from scripts.train_theory import MANIFESTS
from stilema.attribution.committee import Committee
from stilema.corpus.listing import music21_folder
from stilema.corpus.sheet import write_rows
from stilema.learn.folds import splits
from stilema.learn.metrics import balanced_accuracy

TASKS = [
    ("chorales", None),
    ("renaissance", None),
    ("sonatas", None),
    ("schumanns", None),
    ("chorales", 30),
    ("renaissance", 60),
    ("renaissance", 250),
]
TUNE_TYPES = ("reel", "hornpipe", "jig", "clog", "strathspey")
TUNES_PER_TYPE = 100


def tune_types(manifest: Path) -> stilema.Corpus:
    """Tunes of Ryan's Mammoth Collection, labelled by the type that each file gives."""
    rows = {name: [] for name in TUNE_TYPES}
    for path in sorted((music21_folder() / "ryansMammoth").glob("*.abc")):
        match = re.search(rb"(?m)^R: *(\w+)\s*$", path.read_bytes())
        rows.get(match and match[1].decode().lower(), []).append(path)
    write_rows(
        manifest,
        [
            {"path": str(path), "style": name}
            for name, paths in rows.items()
            for path in paths[:: -(-len(paths) // TUNES_PER_TYPE)]
        ],
    )
    return stilema.load_corpus(manifest)


def delta_accuracy(corpus: stilema.Corpus) -> float:
    bags = np.array([example.bag for example in corpus.prepared(Committee())[1]])
    style, scores = corpus.labels.style, np.zeros(corpus.labels.ratings.shape)
    for training, test in splits(corpus.folds(seed=0)):
        scores[test] = delta_scores(bags[training], style[training], bags[test])
    return 100 * balanced_accuracy(style, scores)


def run(data: Path) -> Iterator[Figure]:
    for task, notes in TASKS:
        corpus = stilema.load_corpus(data / f"{task}.csv")
        if f"{task}.csv" in MANIFESTS:
            found = blind_figures(data, corpus, excerpt_notes=notes)
        else:
            found = stilema.evaluate(corpus, excerpt_notes=notes).figures
        name = f"{task}, excerpts of {notes} notes" if notes else task
        peer = None if notes else delta_accuracy(corpus)
        yield Figure(name, 100 * found["balanced_accuracy"], "%", "cosine Delta", peer)
        yield Figure(f"{name}: calibration error", found["calibration_error"], "")
    with tempfile.TemporaryDirectory() as folder:
        tunes = tune_types(Path(folder, "tunes.csv"))
    table = np.array([music21_features(piece.entry.path) for piece in tunes.pieces])
    truth = tunes.labels.style
    peer = balanced_accuracy(truth, cross_validated(table, truth, tunes.folds(seed=0)))
    ours = stilema.evaluate(tunes).balanced_accuracy
    name = f"five types of {len(truth)} fiddle tunes"
    yield Figure(name, 100 * ours, "%", "music21's features", 100 * peer)
