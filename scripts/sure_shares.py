"""The shares from which verdicts are sure: ``python -m scripts.sure_shares DATA``.

Models of one, two or three of the background's composers judge their other works and those of
absent composers. The rounds are those of `likelihood_trials`, and every case weighs as its prior
says. Run this when the likelihood ratio changes. Its module must ask for no less than this prints.
"""

import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np

import stilema
from scripts.likelihood_trials import ANONYMOUS, Round, labels_of, rounds_of
from scripts.train_background import background_corpus
from stilema.attribution.attributor import Attributor
from stilema.attribution.committee import Committee
from stilema.attribution.likelihood_ratio import MISSING_GENRE_PRIOR
from stilema.attribution.prepared import PreparedScore
from stilema.corpus.hold_out import column_values
from stilema.learn.method import Labels
from stilema.learn.verdict import ERROR_RATE, doubt_of, shares, someone_else_prior

WORKS_KNOWN = (1, 3, 8)
DRAWS = 4
TESTED_WORKS = 24


def cases(
    corpus: stilema.Corpus, examples: list[PreparedScore], rounds: list[Round], candidates: int
) -> Iterator[tuple[int, bool, bool, float, float]]:
    """The round's genre, whether the author is absent and is named, their prior, the top share."""
    labels, collection = labels_of(corpus), column_values(corpus, "collection")
    rng = np.random.default_rng(0)
    for genre, left_out, background in rounds:
        for name in sorted(set(collection[left_out]) - set(ANONYMOUS)):
            for count in WORKS_KNOWN * (DRAWS * 3 // candidates):
                rows = rng.permutation(np.flatnonzero(left_out & (collection == name)))
                works = rows[np.sort(np.unique(labels.group[rows], return_index=True)[1])]
                composers, counts = np.unique(labels.style[works], return_counts=True)
                chosen = rng.permutation(composers[counts >= max(count + 2, 5)])
                chosen = chosen[: min(candidates, len(composers) - 1)]
                if len(chosen) < min(candidates, 2):
                    continue
                known = np.concatenate([works[labels.style[works] == c][:count] for c in chosen])
                style = np.arange(len(chosen)).repeat(count)
                taught = Labels(style, labels.group[known], np.eye(len(chosen))[style])
                model = Attributor.fit([examples[row] for row in known], taught, background, ())
                rows = rows[~np.isin(labels.group[rows], labels.group[known])]
                prior = someone_else_prior(len(chosen))
                for is_absent in (False, True):
                    for row in rows[np.isin(labels.style[rows], chosen) != is_absent][
                        :TESTED_WORKS
                    ]:
                        found = model.judge(examples[row])
                        is_right = chosen[found.probabilities.argmax()] == labels.style[row]
                        share = 0 if doubt_of(found, threshold=0) else shares(found)[:-1].max()
                        yield genre, is_absent, is_right, prior if is_absent else 1 - prior, share


def sure_share(found: np.ndarray) -> float:
    """The least whole percentage from which no more than the `ERROR_RATE` is wrong."""
    genre, is_absent, is_right, prior, share = found.T
    cell, missing = (2 * (genre + 1) + is_absent).astype(int), len(set(genre)) - 1
    weight = np.where(genre < 0, 1 - MISSING_GENRE_PRIOR, MISSING_GENRE_PRIOR / missing)
    weight *= prior / np.bincount(cell)[cell]
    steps = np.arange(50, 100) / 100
    is_sure = share >= steps[:, None]
    return steps[np.argmax(is_sure @ (weight * (1 - is_right - ERROR_RATE)) <= 0)]


if __name__ == "__main__":
    corpus, examples = background_corpus(Path(sys.argv[1])).prepared(Committee())
    rounds = rounds_of(corpus, examples)
    for name, candidates in (("SURE_ALONE", 1), ("SURE_AMONG", 3)):
        print(name, "=", sure_share(np.array([*cases(corpus, examples, rounds, candidates)])))
