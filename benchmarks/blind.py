"""Cross-validation in which the chord, key and phrase networks are blind to the test fold too.

The shipped networks learned from the chorales and sonatas, so a benchmark that tests on those
trains them again for each fold, without its tunes.
"""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from functools import cache
from pathlib import Path
from unittest.mock import patch

import numpy as np
from joblib.externals.loky import get_reusable_executor
from threadpoolctl import threadpool_limits

import stilema
from scripts import train_theory
from stilema.learn.folds import splits
from stilema.learn.network import Network
from stilema.theory.weights import WEIGHTS_VARIABLE

_examples = cache(train_theory.load_examples)


@contextmanager
def analysing_with(networks: dict[str, Network]) -> Iterator[None]:
    """These networks stand in for the shipped ones, in this process and in its workers."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "weights.safetensors")
        train_theory.save_networks(networks, path)
        with patch.dict(os.environ, {WEIGHTS_VARIABLE: str(path)}):
            # A worker keeps the environment that it began with.
            get_reusable_executor(reuse=True).shutdown()
            try:
                yield
            finally:
                get_reusable_executor(reuse=True).shutdown()


@cache
def networks_without(data: Path, groups: frozenset[str]) -> dict[str, Network]:
    with threadpool_limits(1):
        return train_theory.fit_networks([e for e in _examples(data) if e.group not in groups])


def blind_splits(data: Path, corpus: stilema.Corpus) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Each fold's training and test rows. Until the next, no network knows the test's groups."""
    learned = {example.group for example in _examples(data)}
    for training, test in splits(corpus.folds(seed=0)):
        groups = frozenset(learned & {corpus.pieces[row].entry.group for row in test})
        with analysing_with(networks_without(data, groups)) if groups else nullcontext():
            yield training, test


def blind_figures(data: Path, corpus: stilema.Corpus, **options) -> dict:
    """The figures of `stilema.evaluate`, with each fold judged under its own networks."""
    judgements = {}
    for _, test in blind_splits(data, corpus):
        found = stilema.evaluate(corpus, **options)
        assert len(found.corpus.pieces) == len(corpus.pieces), "a skipped piece shifts the rows"
        cases = np.flatnonzero(np.isin(found.piece_rows, test))
        judgements |= {case: found.judgements[case] for case in cases}
    return replace(found, judgements=[judgements[case] for case in sorted(judgements)]).figures


def blind_suspects(data: Path, corpus: stilema.Corpus) -> list[str]:
    """The files as `stilema.audit` ranks them, with each fold judged under its own networks."""
    suspects = []
    for _, test in blind_splits(data, corpus):
        names = {corpus.pieces[row].name for row in test}
        suspects += [suspect for suspect in stilema.audit(corpus).suspects if suspect.file in names]
    return [suspect.file for suspect in sorted(suspects, key=lambda suspect: -suspect.suspicion)]
