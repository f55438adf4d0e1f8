"""Few works, one author and no labels, beside cosine Delta.

Each collection of ``strangers.csv`` has three candidates with numbered works, and absent composers.
"""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
from sklearn.metrics import adjusted_rand_score, roc_curve

import stilema
from benchmarks.cosine_delta import delta_scores, delta_vectors
from benchmarks.figures import Figure
from benchmarks.score_doubt import part, verdicts
from stilema.attribution.committee import Committee
from stilema.corpus.hold_out import column_values

WORKS_KNOWN = (1, 3, 8)
PEER = "cosine Delta"


def recalls(truth: np.ndarray, named: np.ndarray) -> list[float]:
    return [np.mean(named[truth == style] == style) for style in np.unique(truth)]


def equal_error_rate(same: list[bool], scores: list[float]) -> float:
    accepted, found, _ = roc_curve(same, scores, drop_intermediate=False)
    return 100 * float(np.maximum(accepted, 1 - found).min())


class Collection:
    def __init__(self, corpus: stilema.Corpus) -> None:
        self.corpus, examples = corpus.prepared(Committee())
        self.bags = np.array([example.bag for example in examples])
        self.composer = np.array([piece.entry.style for piece in self.corpus.pieces])
        self.number = np.array([int(p.entry.columns["work_number"] or 0) for p in corpus.pieces])
        self.candidates = np.unique(self.composer[self.number > 0])
        self.test = np.flatnonzero((self.number == 0) | (self.number > max(WORKS_KNOWN)))

    def known(self, works: int) -> np.ndarray:
        return np.flatnonzero((self.number > 0) & (self.number <= works))

    def judged(self, rows: np.ndarray) -> stilema.Classifications:
        return verdicts(stilema.train(part(self.corpus, rows)), self.corpus, self.test)

    def delta(self, works: int) -> np.ndarray:
        rows = self.known(works)
        style = self.candidates.searchsorted(self.composer[rows])
        return delta_scores(self.bags[rows], style, self.bags[self.test])


def attribution(collections: list[Collection], works: int) -> Iterator[Figure]:
    truth = np.concatenate([one.composer[one.test] for one in collections])
    present = np.concatenate([one.number[one.test] > 0 for one in collections])
    found = [verdict for one in collections for verdict in one.judged(one.known(works))]
    likeliest = np.array([verdict.likeliest for verdict in found])
    peer = np.concatenate([one.candidates[one.delta(works).argmax(axis=1)] for one in collections])
    ours, theirs = (100 * np.mean(recalls(truth[present], n[present])) for n in (likeliest, peer))
    yield Figure(f"k = {works}: balanced accuracy", ours, "%", PEER, theirs)


def verification(collections: list[Collection], works: int) -> Iterator[Figure]:
    """The peer is given the other candidates' works too, since it needs some to standardize by."""
    same, found, peer = [], [], []
    for one in collections:
        known = one.known(works)
        for candidate, scores in zip(one.candidates, one.delta(works).T, strict=True):
            same += list(one.composer[one.test] == candidate)
            found += one.judged(known[one.composer[known] == candidate])
            peer += list(scores)
    ours = equal_error_rate(same, [-verdict.shares[-1].chance for verdict in found])
    yield Figure("verification: equal error rate", ours, "%", PEER, equal_error_rate(same, peer))


def exploration(collections: list[Collection]) -> Iterator[Figure]:
    ours, peer, agreement = [], [], []
    for one in collections:
        works = stilema.explore(one.corpus).works
        composer = {work["file"]: work["style"] for work in works}
        ours += [composer[work["nearest"][0]] != work["style"] for work in works]
        agreement.append(adjusted_rand_score(one.composer, [work["cluster"] for work in works]))
        vectors = delta_vectors(one.bags, one.bags)
        nearest = (vectors @ vectors.T - 2 * np.eye(len(works))).argmax(axis=1)
        peer += list(one.composer[nearest] != one.composer)
    name = "explore: nearest work by another composer"
    yield Figure(name, 100 * np.mean(ours), "%", PEER, 100 * np.mean(peer))
    yield Figure("explore: adjusted Rand index of clusters and composers", np.mean(agreement), "")


def run(data: Path) -> Iterator[Figure]:
    corpus = stilema.load_corpus(data / "strangers.csv")
    names = column_values(corpus, "collection")
    parts = {name: part(corpus, np.flatnonzero(names == name)) for name in np.unique(names)}
    contemporaries = [piece.music for piece in parts.pop("1400s").pieces]
    collections = list(map(Collection, parts.values()))
    for works in WORKS_KNOWN:
        yield from attribution(collections, works)
    yield from verification(collections, max(WORKS_KNOWN))
    yield from exploration(collections)
    found = stilema.classify(stilema.train(data / "renaissance.csv"), *contemporaries)
    sure = 100 * np.mean([verdict.verdict == "sure" for verdict in found])
    yield Figure("renaissance: absent contemporaries' works sure", sure, "%")
