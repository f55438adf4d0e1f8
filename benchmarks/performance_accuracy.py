"""Accuracy, calibration and abstention on recorded playing, beside the paper's methods.

The nearest-neighbour peer is Wekinator's default: one neighbour, here on the paper's 13 features.
"""

from dataclasses import replace
from pathlib import Path

import numpy as np

import stilema
from benchmarks.figures import Figure
from benchmarks.replaying import TASKS, judged
from scripts.train_drums import on_another_kit
from stilema.corpus.corpus import Corpus
from stilema.corpus.pieces import Piece
from stilema.learn.folds import splits
from stilema.learn.metrics import balanced_accuracy
from stilema.playing.methods import Bayes, Ensemble

PAPER_METHODS = ("bayes", "linear", "cascade")
LEVELS = {"windows": "window_balanced_accuracy", "files": "balanced_accuracy"}


def run(data: Path) -> list[Figure]:
    corpora = {task: stilema.load_corpus(data / f"{task}.csv") for task in TASKS}
    figures = [figure for task, corpus in corpora.items() for figure in task_figures(task, corpus)]
    figures += task_figures("drums by drummer", by_drummer(corpora["drums"]))
    figures += as_shipped("drums as shipped", corpora["drums"], corpora["drums"])
    figures += as_shipped(
        "drums as shipped, by drummer", by_drummer(corpora["drums"]), corpora["drums"]
    )
    return figures + five_minutes(corpora["one-drummer"])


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
    return [
        *figures,
        Figure(f"{task}, calibration error of windows", ours["window_calibration_error"], ""),
        Figure(f"{task}, calibration error of files", ours["calibration_error"], ""),
        *naming(task, ours),
        Figure(f"{task}, files named", 100 * ours["sure_verdicts"], "%"),
        Figure(f"{task}, those files wrong", 100 * (ours["sure_verdicts_wrong"] or 0), "%"),
    ]


def naming(task: str, measures: dict) -> list[Figure]:
    return [
        Figure(f"{task}, windows named", 100 * measures["windows_named"], "%"),
        Figure(f"{task}, those windows wrong", 100 * (measures["named_windows_wrong"] or 0), "%"),
    ]


def as_shipped(task: str, corpus: Corpus, published: Corpus) -> list[Figure]:
    """The recipe of the built-in model, tested on the takes as they were recorded.

    The folds are those of `corpus`, but training has the `published` groups, as the recipe does.
    """
    method, rng, found = Ensemble(), np.random.default_rng(0), {}
    altered = [method.prepare(on_another_kit(piece, rng).music) for piece in published.pieces]
    for seen, unseen in splits(corpus.folds(seed=0)):
        fitted = method.fit([altered[row] for row in seen], published.labels.select(seen), seed=0)
        found |= {row: fitted.judge(method.prepare(corpus.pieces[row].music)) for row in unseen}
    judgements = [found[row] for row in sorted(found)]
    measures = method.measures(judgements, corpus.labels)
    files = balanced_accuracy(corpus.labels.style, np.array([j.probabilities for j in judgements]))
    return [
        Figure(f"{task}, windows", 100 * measures[LEVELS["windows"]], "%"),
        Figure(f"{task}, files", 100 * files, "%"),
        *naming(task, measures),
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
            tested = [judged(model, corpus.pieces[row].music).details["windows"] for row in unseen]
            found += [windows.logits for windows in tested]
        truth.append(style[unseen].repeat([len(windows.logits) for windows in tested]))
    scores = {
        name: 100 * balanced_accuracy(np.concatenate(truth), np.concatenate(found))
        for name, found in logits.items()
    }
    best = max(PAPER_METHODS, key=scores.get)
    name = "one-drummer from five minutes of takes, windows"
    return [Figure(name, scores["default"], "%", best, scores[best])]
