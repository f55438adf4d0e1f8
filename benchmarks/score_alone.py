"""Each composer as the only candidate, and as the absent one, where the background is thin or not.

Models are trained on the first three of a task's folds, and judge the other two.
"""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

import stilema
from benchmarks.figures import Figure
from benchmarks.score_doubt import part, verdicts
from stilema.corpus.hold_out import column_values

TRAINING_FOLDS = 3


def run(data: Path) -> Iterator[Figure]:
    for task in ("sonatas", "chorales", "renaissance"):
        corpus = stilema.load_corpus(data / f"{task}.csv")
        for name in corpus.styles:
            others = [style for style in corpus.styles if style != name]
            yield from sure_shares(f"{task}, {name} alone", corpus, [name])
            yield from sure_shares(f"{task}, without {name}", corpus, others)


def sure_shares(title: str, corpus: stilema.Corpus, candidates: list[str]) -> Iterator[Figure]:
    folds, style = column_values(corpus, "fold"), np.array(corpus.styles)[corpus.labels.style]
    is_training = np.isin(folds, np.unique(folds)[:TRAINING_FOLDS])
    model = stilema.train(part(corpus, np.flatnonzero(is_training & np.isin(style, candidates))))
    found = verdicts(model, corpus, np.flatnonzero(~is_training))
    sure, style = np.array([one.verdict == "sure" for one in found]), style[~is_training]
    yield Figure(f"{title}: own works sure", 100 * sure[np.isin(style, candidates)].mean(), "%")
    for absent in sorted(set(corpus.styles) - set(candidates)):
        yield Figure(f"{title}: {absent} sure", 100 * sure[style == absent].mean(), "%")
