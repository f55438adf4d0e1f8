"""The calls of the public API that run in a worker. Each yields its results as it has them."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import stilema
from stilema.corpus.pieces import with_notes
from stilema.errors import InputError
from stilema.models.inputs import read_named
from stilema.models.model import EXTENSION, Model
from stilema.parallel.progress import track
from stilema.session.retraining import new_model_path

Results = Iterator[dict[str, Any]]


def warm_up(model: str, example: Path) -> Iterator[None]:
    """Pay for the imports and the built-in model before the first score is dropped."""
    stilema.explain(_model(model), example)
    yield None


def check_score(path: Path) -> Iterator[None]:
    with_notes(max(read_named(path, "score"), key=lambda piece: len(piece.music)))
    yield None


def describe_model(source: str | Path) -> Results:
    from stilema.api.harmonize import four_part_styles

    model = _model(source)
    yield {"kind": model.kind, "styles": model.styles, "harmonizes": bool(four_part_styles(model))}


def explain(model: str | Path, score: Path, piece: int) -> Results:
    source, pieces = _piece(score, piece)
    yield {"page": stilema.explain(_model(model), source).html(), "pieces": pieces}


def harmonize(model: str | Path, score: Path, piece: int, seed: int) -> Results:
    source, pieces = _piece(score, piece)
    settings = stilema.harmonize_in_each_style(_model(model), source, seed=seed)
    yield {"page": settings.html(), "pieces": pieces}


def learn_scores(folder: Path) -> Results:
    corpus = stilema.load_corpus(folder, kind="score")
    with TemporaryDirectory() as drafts:
        _train(corpus).save(draft := Path(drafts, f"model{EXTENSION}"))
        yield {"model": draft.read_bytes(), "skipped": corpus.skipped}
    if _can_test(corpus):
        yield {"evaluation": _summary(stilema.evaluate(corpus))}


def audit(folder: Path) -> Results:
    yield {"page": stilema.audit(stilema.load_corpus(folder, kind="score")).html()}


def compare(folder: Path) -> Results:
    yield {"page": stilema.compare(stilema.load_corpus(folder, kind="score")).html()}


def groups(folder: Path) -> Iterator[list[dict[str, Any]]]:
    yield stilema.groups(stilema.load_corpus(folder, kind="score")).to_json()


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


def _piece(score: Path, number: int) -> tuple[str, int]:
    """How to name a piece of a file, and how many the file has: a tune book has many."""
    pieces = len(stilema.read(score, kind="score"))
    return f"{score}#{number}" if pieces > 1 else str(score), pieces


def _model(source: str | Path) -> Model:
    return _loaded(source, source.stat().st_mtime_ns if isinstance(source, Path) else 0)


@lru_cache(maxsize=3)
def _loaded(source: str | Path, _version: int) -> Model:
    return stilema.load_model(source)
