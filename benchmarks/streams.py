"""Bow strokes from an armband beside Wekinator's nearest neighbour, and the cost of a wide sensor.

Each fold's model is trained on its own files alone, so that even its units never see a test file.
"""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

import stilema
from benchmarks.concerts import measures, outcome
from benchmarks.figures import Figure, cpu_seconds
from stilema.corpus.corpus import Corpus
from stilema.corpus.manifest import Entry
from stilema.corpus.pieces import Piece
from stilema.music.stream import Stream

PEER = "nearest neighbour"
PEER_WINDOW_SAMPLES, PEER_HOP_SAMPLES = 100, 25
WIDE_CHANNELS, WIDE_RATE, WIDE_SECONDS = 64, 200, 30


def run(data: Path) -> Iterator[Figure]:
    corpus = stilema.load_corpus(data / "bowing.csv")
    players = sorted({piece.entry.group for piece in corpus.pieces})
    unheard, own = [], []
    for player in players:
        theirs = [piece for piece in corpus.pieces if piece.entry.group == player]
        unheard.append(([piece for piece in corpus.pieces if piece.entry.group != player], theirs))
        firsts = list({piece.entry.style: piece for piece in reversed(theirs)}.values())
        own.append(
            (firsts, [piece for piece in theirs if piece.name not in {p.name for p in firsts}])
        )
    yield from accuracy("unheard violinists", corpus, unheard)
    yield from accuracy("a violinist's own model of one take a stroke", corpus, own)
    yield wide_sensor()


def accuracy(task: str, corpus: Corpus, splits: list) -> Iterator[Figure]:
    """Every split has each style equally often. A concert is its test files, shuffled."""
    right, sure, on_samples, on_windows, concerts = [], [], [], [], []
    for training, test in splits:
        model = stilema.train(replace(corpus, pieces=training))
        for piece, found in zip(
            test, stilema.classify(model, [p.music for p in test]), strict=True
        ):
            right.append(max(found.probabilities, key=found.probabilities.get) == piece.entry.style)
            sure.append(found.verdict == "sure")
        on_samples += nearest_neighbour(training, test, lambda stream: stream.samples)
        on_windows += nearest_neighbour(training, test, window_moments)
        concerts.append(concert(model, test))
    right, sure = np.array(right), np.array(sure)
    for name, peer in {"samples": on_samples, "windows": on_windows}.items():
        yield Figure(
            f"{task}, per file", 100 * right.mean(), "%", f"{PEER} on {name}", 100 * np.mean(peer)
        )
    yield Figure("the same, sure", 100 * sure.mean(), "%")
    yield Figure("the same, wrong when sure", 100 * (~right[sure]).mean(), "%")
    for (name, unit), value in measures(concerts).items():
        yield Figure(f"the same live, {name}", value, unit)


def nearest_neighbour(training: list[Piece], test: list[Piece], rows_of) -> list[bool]:
    """Whether most of each file's rows get its style."""
    from sklearn.neighbors import KNeighborsClassifier
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import MinMaxScaler

    tables = [rows_of(piece.music) for piece in training]
    styles = np.repeat([piece.entry.style for piece in training], list(map(len, tables)))
    peer = make_pipeline(MinMaxScaler(), KNeighborsClassifier(1)).fit(np.vstack(tables), styles)
    votes = [np.unique(peer.predict(rows_of(piece.music)), return_counts=True) for piece in test]
    return [s[n.argmax()] == piece.entry.style for (s, n), piece in zip(votes, test, strict=True)]


def window_moments(stream: Stream) -> np.ndarray:
    windows = np.lib.stride_tricks.sliding_window_view(stream.samples, PEER_WINDOW_SAMPLES, axis=0)
    return np.c_[windows.mean(axis=2), windows.std(axis=2)][::PEER_HOP_SAMPLES]


def concert(model: stilema.Model, pieces: list[Piece]):
    rng, start, times, samples, stretches = np.random.default_rng(0), 0, [], [], []
    waiting = [pieces[row] for row in rng.permutation(len(pieces))]
    for piece in waiting:
        if not stretches or piece.entry.style != stretches[-1][2]:
            times.append(piece.music.time_seconds + start)
            samples.append(piece.music.samples)
            stretches.append((start, start := times[-1][-1] + 0.02, piece.entry.style))
    found = followed(model, Stream(np.concatenate(times), np.concatenate(samples)))
    return outcome([(d.time_seconds, d.style) for d in found if d.changed], stretches)


def followed(model: stilema.Model, stream: Stream) -> list[stilema.Decision]:
    live, found = stilema.recognizer(model), []
    for time, sample in zip(stream.time_seconds.tolist(), stream.samples, strict=True):
        if time >= (due := (len(found) + 1) * live.hop_seconds):
            found.append(live.decide(due))
        live.feed(time, sample)
    return found


def wide_sensor() -> Figure:
    rng, time = np.random.default_rng(0), np.arange(WIDE_SECONDS * WIDE_RATE) / WIDE_RATE
    takes = [
        Stream(time, rng.normal(rng.random(WIDE_CHANNELS), 0.1, (len(time), WIDE_CHANNELS)))
        for _ in range(4)
    ]
    pieces = [Piece(s, take, Entry(Path(s), s, s)) for s, take in zip("abcd", takes, strict=True)]
    model = stilema.train(Corpus("wide", "stream", pieces, []))
    share = cpu_seconds(lambda: followed(model, takes[0])) / WIDE_SECONDS
    name = f"following {WIDE_CHANNELS} made-up channels at {WIDE_RATE} Hz, share of a core"
    return Figure(name, 100 * share, "%")
