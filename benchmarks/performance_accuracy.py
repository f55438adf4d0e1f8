"""Accuracy, calibration, abstention and steadiness on recorded playing, beside the paper's methods.

The nearest-neighbour peer is Wekinator's default: one neighbour, here on the paper's 13 features.
"""

from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

import numpy as np

import stilema
from benchmarks.figures import Figure
from stilema.corpus.corpus import Corpus
from stilema.corpus.pieces import Piece
from stilema.formats.midi import read_midi_events
from stilema.learn.folds import splits
from stilema.learn.metrics import balanced_accuracy
from stilema.playing.methods import Bayes
from stilema.playing.recognizer import Decision, Recognizer
from stilema.session.recognition import recognizer

TASKS = ("one-drummer", "drums", "jazz-players", "jazz-styles", "moods")
PAPER_METHODS = ("bayes", "linear", "cascade")
LEVELS = {"windows": "window_balanced_accuracy", "files": "balanced_accuracy"}
SPLICE_SECONDS = 30
SHORTEST_SPLICE_SECONDS = 15


def run(data: Path) -> list[Figure]:
    corpora = {task: stilema.load_corpus(data / f"{task}.csv") for task in TASKS}
    figures = [figure for task, corpus in corpora.items() for figure in task_figures(task, corpus)]
    figures += task_figures("drums by drummer", by_drummer(corpora["drums"]))
    return figures + five_minutes(corpora["one-drummer"]) + steadiness(corpora["drums"])


def task_figures(task: str, corpus: Corpus) -> list[Figure]:
    ours = stilema.evaluate(corpus).figures
    peers = {method: stilema.evaluate(corpus, method=method).figures for method in PAPER_METHODS}
    peers["nearest neighbour"] = nearest_neighbour(corpus)
    figures = []
    for level, key in LEVELS.items():
        best = max(peers, key=lambda name: peers[name][key])
        figures.append(
            Figure(f"{task}, {level}", 100 * ours[key], "%", best, 100 * peers[best][key])
        )
    (sure,) = (point for point in ours["errors_against_coverage"] if point["threshold"] == 0.7)
    return [
        *figures,
        Figure(f"{task}, calibration error of windows", ours["window_calibration_error"], ""),
        Figure(f"{task}, calibration error of files", ours["calibration_error"], ""),
        Figure(f"{task}, windows answered at 0.7", 100 * sure["coverage"], "%"),
        Figure(f"{task}, those answers wrong", 100 * (sure["error"] or 0), "%"),
    ]


def nearest_neighbour(corpus: Corpus) -> dict[str, float]:
    from sklearn.neighbors import KNeighborsClassifier
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import MinMaxScaler

    tables = [Bayes().prepare(piece.music).features for piece in corpus.pieces]
    take = np.arange(len(tables)).repeat([len(table) for table in tables])
    features, style = np.concatenate(tables), corpus.labels.style
    votes = np.zeros((len(take), len(corpus.styles)))
    for seen, unseen in splits(corpus.folds(seed=0)[take]):
        peer = make_pipeline(MinMaxScaler(), KNeighborsClassifier(1))
        votes[unseen, peer.fit(features[seen], style[take[seen]]).predict(features[unseen])] = 1
    by_take = np.add.reduceat(votes, np.flatnonzero(np.diff(take, prepend=-1)))
    return {
        LEVELS["windows"]: balanced_accuracy(style[take], votes),
        LEVELS["files"]: balanced_accuracy(style, by_take),
    }


def by_drummer(corpus: Corpus) -> Corpus:
    """Each drummer as a fold, since knowing the drummer alone says much about the style."""

    def regrouped(piece: Piece) -> Piece:
        drummer = piece.entry.path.name.partition("-")[0]
        return piece._replace(entry=replace(piece.entry, group=drummer, fold=drummer))

    return replace(corpus, pieces=[regrouped(piece) for piece in corpus.pieces])


def five_minutes(corpus: Corpus) -> list[Figure]:
    """Train on what five minutes of `record` keep: ten seconds of five takes in each style."""
    rng = np.random.default_rng(0)
    style = corpus.labels.style
    logits: dict[str, list[np.ndarray]] = {name: [] for name in ("default", *PAPER_METHODS)}
    truth = []
    for seen, unseen in splits(corpus.folds(seed=0)):
        rows = [
            r for one in np.unique(style) for r in rng.permutation(seen[style[seen] == one])[:5]
        ]
        takes = [corpus.pieces[row] for row in rows]
        takes = [t._replace(music=replace(t.music, kept_seconds=(4, 14))) for t in takes]
        for name, found in logits.items():
            model = stilema.train(replace(corpus, pieces=takes), method=name)
            examples = [model.method.prepare(corpus.pieces[row].music) for row in unseen]
            found += [model.classifier.judge_windows(one.features).logits for one in examples]
        truth.append(style[unseen].repeat([len(one.features) for one in examples]))
    scores = {
        name: 100 * balanced_accuracy(np.concatenate(truth), np.concatenate(found))
        for name, found in logits.items()
    }
    best = max(PAPER_METHODS, key=scores.get)
    name = "one-drummer from five minutes of takes, windows"
    return [Figure(name, scores["default"], "%", best, scores[best])]


def steadiness(corpus: Corpus) -> list[Figure]:
    """Follow held-out takes spliced end to end, with and without steadying."""
    rng = np.random.default_rng(0)
    heard: dict[bool, list[tuple[str, list[Decision]]]] = {True: [], False: []}
    for seen, unseen in splits(corpus.folds(seed=0)):
        model = stilema.train(replace(corpus, pieces=[corpus.pieces[row] for row in seen]))
        takes = [corpus.pieces[row] for row in rng.permutation(unseen)]
        for steady, found in heard.items():
            found += spliced(recognizer(model, steady=steady), takes)
    ours, peer = followed(heard[True]), followed(heard[False])
    names = {
        "median time to follow a change": "seconds",
        "false switches a minute": "",
        "decisions that name a style": "%",
        "those decisions wrong": "%",
    }
    return [
        Figure(f"spliced drums, {name}", value, unit, "unsteadied", other)
        for (name, unit), value, other in zip(names.items(), ours, peer, strict=True)
    ]


def spliced(live: Recognizer, takes: list[Piece]) -> Iterator[tuple[str, list[Decision]]]:
    """Each take's style and the decisions, a second apart, while its first half minute played."""
    start = 0
    for take in takes:
        first, last = take.music.onset_seconds[[0, -1]]
        seconds = int(min(last - first, SPLICE_SECONDS))
        if seconds < SHORTEST_SPLICE_SECONDS:
            continue
        decisions: list[Decision] = []
        for time, message in read_midi_events(take.entry.path.read_bytes()).messages():
            while len(decisions) < min(int(time - first), seconds):
                decisions.append(live.decide(start + len(decisions) + 1))
            if len(decisions) == seconds:
                break
            live.feed(start + max(time - first, 0), message)
        start += seconds
        live.release_all(start)
        yield take.entry.style, decisions


def followed(heard: list[tuple[str, list[Decision]]]) -> tuple[float, float, float, float]:
    """A false switch names a style that is neither being played nor the last one named."""
    delays = [
        next((n for n, d in enumerate(decisions, start=1) if d.style == style), np.inf)
        for (before, _), (style, decisions) in pairwise(heard)
        if style != before
    ]
    pairs = [(style, decision.style) for style, decisions in heard for decision in decisions]
    named = [(style, said) for style, said in pairs if said]
    false = sum(said not in (last, style) for (_, last), (style, said) in pairwise(named))
    wrong = np.mean([said != style for style, said in named])
    return np.median(delays), 60 * false / len(pairs), 100 * len(named) / len(pairs), 100 * wrong
