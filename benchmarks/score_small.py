"""Small and unequal corpora, drawn from each collection of composers, beside cosine Delta."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

import stilema
from benchmarks.cosine_delta import delta_scores
from benchmarks.figures import Figure
from benchmarks.score_doubt import part
from stilema.attribution.committee import Committee
from stilema.learn.metrics import balanced_accuracy

SOURCES = {
    "the closed tasks": ("chorales", "renaissance", "sonatas", "schumanns"),
    "composers outside the background": ("strangers",),
    "composers in the background": ("background",),
}
DRAWS, STYLES, WORKS, TESTED = 8, (2, 4), (5, 14), 12
LEAST_WORKS, LEAST_GROUPS = 10, 3


def drawn(
    corpus: stilema.Corpus, composers: list[np.ndarray], rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Training and test rows of some composers, which share no group."""
    group, training, test = corpus.labels.group, [], []
    for number in rng.permutation(len(composers))[: rng.integers(*STYLES, endpoint=True)]:
        rows = composers[number]
        rows = np.concatenate(
            [rows[group[rows] == g] for g in rng.permutation(np.unique(group[rows]))]
        )
        seen = rows[group[rows] != group[rows[-1]]][: rng.integers(*WORKS, endpoint=True)]
        training += list(seen)
        test += list(rows[~np.isin(group[rows], group[seen])][:TESTED])
    return np.array(training), np.array(test)


def accuracies(corpus: stilema.Corpus) -> Iterator[tuple[float, float]]:
    """Ours and the peer's, on each draw."""
    method, rng, labels = Committee(), np.random.default_rng(0), corpus.labels
    collection = np.array([piece.entry.columns.get("collection", "") for piece in corpus.pieces])
    for name in np.unique(collection):
        works = (
            np.flatnonzero((labels.style == s) & (collection == name)) for s in set(labels.style)
        )
        composers = [
            rows
            for rows in works
            if len(rows) >= LEAST_WORKS and len(set(labels.group[rows])) >= LEAST_GROUPS
        ]
        for _ in range(DRAWS * (len(composers) > 1)):
            training, test = (part(corpus, rows) for rows in drawn(corpus, composers, rng))
            known, unseen = ([method.prepare(p.music) for p in c.pieces] for c in (training, test))
            classifier = method.fit(known, training.labels, seed=0)
            ours = np.array([classifier.judge(example).probabilities for example in unseen])
            bags = [np.array([one.bag for one in examples]) for examples in (known, unseen)]
            peer = delta_scores(bags[0], training.labels.style, bags[1])
            yield (
                balanced_accuracy(test.labels.style, ours),
                balanced_accuracy(test.labels.style, peer),
            )


def run(data: Path) -> Iterator[Figure]:
    for name, tasks in SOURCES.items():
        corpora = (stilema.load_corpus(data / f"{task}.csv") for task in tasks)
        found = [pair for corpus in corpora for pair in accuracies(corpus)]
        ours, peer = 100 * np.mean(found, axis=0)
        yield Figure(f"{len(found)} corpora of {name}", ours, "%", "cosine Delta", peer)
