"""Make the built-in background repertoire: ``python -m scripts.train_background DATA``.

``DATA/background.csv`` is a manifest with a ``collection`` column, which gathers composers of one
time and kind. What a likeness is worth is measured within collections, on composers that are left
out of the background in turn.
"""

import sys
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
from safetensors.numpy import save
from sklearn.linear_model import LogisticRegression

import stilema
from stilema.attribution.background import Background
from stilema.attribution.committee import Committee
from stilema.attribution.likeness import TERMS, Likeness
from stilema.attribution.repertoire import REPERTOIRE_FILE
from stilema.attribution.vote import Example
from stilema.corpus.hold_out import column_values
from stilema.corpus.pieces import Piece
from stilema.learn.method import Labels
from stilema.music.excerpt import random_excerpt

CREDIT = (
    "The background repertoire was learned from encodings by the Josquin Research Project (Jesse "
    "Rodin, Craig Sapp and others; CC BY-NC), the 1520s Project (Benjamin Ory; CC BY-NC 4.0), "
    "OpenScore Lieder and String Quartets (Mark Gotham, Peter Jonas and the OpenScore "
    "transcribers; CC0), the Fryderyk Chopin Institute (CC BY 4.0), Craig Stuart Sapp "
    "(CC BY-NC-SA 4.0), the DCML at EPFL (Johannes Hentschel, Martin Rohrmeier and others; "
    "CC BY-NC-SA 4.0), MusiCAU at Kiel University (CC BY-SA 4.0) and the Open Hymnal Project "
    "(Brian Dumont); and from the tune books and the Essen folk songs (Helmut Schaffrath, Ewa "
    "Dahlig-Turek, Seymour Shlien; non-commercial) in music21's corpus."
)
# The folk tunes of music21's corpus. A book or a region stands for an author.
FOLK_BOOKS = {
    "fiddle tunes": "airdsAirs oneills1850 ryansMammoth miscFolk/americanfifeopus "
    "miscFolk/northumbrianminstrelsyopus",
    "folk songs": "essenFolksong/altdeu10 essenFolksong/ballad40 essenFolksong/erk10 "
    "essenFolksong/han1 essenFolksong/irl essenFolksong/kinder0 essenFolksong/lot "
    "essenFolksong/lux",
}
TUNES_PER_BOOK = {"fiddle tunes": 40, "folk songs": 24}
FOLDS = 3
WORKS_KNOWN = (1, 2, 3, 5, 8)
LEAST_WORKS = 10
DRAWS = 6
STRANGERS = 50
EXCERPT_NOTES = (30, 480)
EXCERPT_WEIGHT = 0.25


def background_corpus(data: Path) -> stilema.Corpus:
    corpus = stilema.load_corpus(data / "background.csv")
    pieces = list(corpus.pieces)
    for collection, books in FOLK_BOOKS.items():
        for book in books.split():
            tunes = stilema.load_corpus(f"music21:{book}").pieces
            for row in np.linspace(0, len(tunes) - 2, TUNES_PER_BOOK[collection], dtype=int):
                name, music, entry = tunes[row]
                entry = replace(entry, group=name, columns={"collection": collection})
                pieces.append(Piece(name, music, entry))
    return replace(corpus, pieces=pieces)


def composer_folds(composer: np.ndarray, collection: np.ndarray) -> np.ndarray:
    """Each collection's composers are dealt out, the most prolific first."""
    _, first, works = np.unique(composer, return_index=True, return_counts=True)
    rank = np.argsort(np.lexsort((-works, collection[first])))
    return rank[composer] % FOLDS


def draws(
    rows: np.ndarray, labels: Labels, rng: np.random.Generator
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Among these works of one collection: some of one composer, and others to put to them."""
    for composer in np.unique(labels.style[rows]):
        own, others = rows[labels.style[rows] == composer], rows[labels.style[rows] != composer]
        for _ in range(DRAWS * (len(set(labels.group[own])) >= LEAST_WORKS and len(others) > 0)):
            own = rng.permutation(own)
            distinct = own[np.sort(np.unique(labels.group[own], return_index=True)[1])]
            known = distinct[: max(WORKS_KNOWN)]
            unknown = own[~np.isin(labels.group[own], labels.group[known])]
            yield known, np.r_[unknown, rng.permutation(others)[:STRANGERS]]


def likeness_weights(corpus: stilema.Corpus, examples: list[Example]) -> np.ndarray:
    """A logistic regression on trials of a work or an excerpt against a few works."""
    labels, collection = corpus.labels, column_values(corpus, "collection")
    fold, rng = composer_folds(labels.style, collection), np.random.default_rng(0)
    sizes = rng.permutation(np.geomspace(*EXCERPT_NOTES, len(examples), dtype=int))
    excerpts = [
        Committee().prepare(random_excerpt(example.score, size, rng))
        for example, size in zip(examples, sizes, strict=True)
    ]
    trials, same, weight = [], [], []
    for left_out in range(FOLDS):
        seen = np.flatnonzero(fold != left_out)
        background = Background.fit([examples[row].bag for row in seen], labels.style[seen])
        for name in np.unique(collection):
            rows = np.flatnonzero((fold == left_out) & (collection == name))
            for known, tested in draws(rows, labels, rng):
                # Each number of known works is a candidate of its own.
                style = np.repeat(np.arange(len(WORKS_KNOWN)), WORKS_KNOWN)
                works = np.concatenate([known[:count] for count in WORKS_KNOWN])
                likeness, _ = Likeness.fit(
                    background,
                    np.zeros((2, len(TERMS))),
                    [examples[row].against(background) for row in works],
                    Labels(style, works, np.eye(len(WORKS_KNOWN))[style]),
                    np.full(len(works), -1),
                )
                for cases, share in ((examples, 1), (excerpts, EXCERPT_WEIGHT)):
                    for row in tested:
                        terms = likeness.terms(cases[row].against(background))[0]
                        trials += list(np.c_[terms, terms / np.sqrt(likeness.works)[:, None]])
                        same += [labels.style[row] == labels.style[known[0]]] * len(terms)
                        weight += [share] * len(terms)
    # Both answers weigh the same, so that the log-odds are a likelihood ratio.
    weight = len(same) * np.array(weight) / np.bincount(same, weight)[np.array(same, int)]
    regression = LogisticRegression(C=100, fit_intercept=False, solver="newton-cholesky")
    return regression.fit(trials, same, weight).coef_.reshape(2, -1)


if __name__ == "__main__":
    corpus, examples = background_corpus(Path(sys.argv[1])).prepared(Committee())
    background = Background.fit([example.bag for example in examples], corpus.labels.style)
    arrays = background.state().arrays | {"weights": likeness_weights(corpus, examples)}
    facts = {"credit": CREDIT, "composers": "\n".join(corpus.styles)}
    arrays = {name: np.ascontiguousarray(array) for name, array in arrays.items()}
    REPERTOIRE_FILE.write_bytes(save(arrays, facts))
