"""The calls of the public API that run in a worker. Each yields its results as it has them."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import stilema
from stilema.errors import InputError
from stilema.models.model import Model
from stilema.parallel.progress import track
from stilema.session.retraining import new_model_path

Results = Iterator[dict[str, Any]]


def learn_takes(folder: Path) -> Results:
    corpus = stilema.load_corpus(folder)
    _train(corpus).save(path := new_model_path(folder))
    yield {"model": path, "skipped": corpus.skipped}
    # Ratings can leave a fold without a style. The model is good all the same.
    with suppress(InputError):
        if _can_test(corpus):
            yield {"evaluation": _summary(stilema.evaluate(corpus))}


def _train(corpus: stilema.Corpus) -> Model:
    (model,) = (stilema.train(each) for each in track([corpus], "Learning", 1))
    return model


def _can_test(corpus: stilema.Corpus) -> bool:
    """Whether each style has a piece to learn from while another is held out."""
    groups = set(zip(corpus.labels.style.tolist(), corpus.labels.group.tolist(), strict=True))
    return min(Counter(style for style, _ in groups).values()) > 1


def _summary(evaluation: stilema.Evaluation) -> dict[str, Any]:
    summary = evaluation.to_json()
    del summary["predictions"]
    return summary
