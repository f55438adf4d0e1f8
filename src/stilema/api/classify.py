"""Which style is this?"""

from __future__ import annotations

import logging
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from stilema.corpus.pieces import with_notes
from stilema.errors import InputError, blaming
from stilema.models.inputs import Source, read_named, with_given
from stilema.models.model import Model, load_model
from stilema.models.verdict import Classification, candidates, conclude, sure_threshold
from stilema.parallel.progress import track
from stilema.results import Result, Table, probability

logger = logging.getLogger("stilema")


class Classifications(list[Classification], Result):
    """A list of verdicts. `skipped` says why each unreadable file has none."""

    skipped: list[str]

    def to_json(self) -> list[dict[str, Any]]:
        return [classification.to_json() for classification in self]

    def tables(self) -> list[Table]:
        if len(self) == 1:
            return self[0].tables()
        rows = [
            (
                one.file,
                one.headline + (f" (in training as {one.trained_as})" if one.trained_as else ""),
                ", ".join(f"{style} {probability(value)}" for style, value in one.ranking[:2]),
            )
            for one in self
        ]
        return [Table("", ("file", "verdict", "likeliest"), rows)]


def classify(
    model: Model | str | Path,
    *sources: Source,
    styles: Sequence[str] | None = None,
    threshold: float | None = None,
    key: str | None = None,
    analysis: str | Path | None = None,
) -> Classifications:
    """A verdict on each piece in the files, note tables or music21 Streams.

    `styles` narrows the candidates. `threshold` is the probability from which a verdict is sure.
    `key` and a RomanText `analysis` stand in for ours.
    An unreadable file is logged and the rest goes on; if none can be read, that is an error.

    >>> stilema.classify("chorales", "chorale.krn")[0].probabilities
    """
    model = load_model(model)
    chosen, threshold = candidates(model, styles), sure_threshold(model, threshold)
    results = Classifications()
    problems = []
    for source in track(sources, "Classifying", len(sources)):
        try:
            pieces = read_named(source, model.kind)
        except InputError as error:
            problems.append(error)
            continue
        for found in pieces:
            try:
                piece = with_given(with_notes(found), key=key, analysis=analysis)
                with blaming(piece.name):
                    judgement = model.classifier.judge(model.method.prepare(piece.music))
                results.append(conclude(model, piece, judgement, chosen, threshold=threshold))
            except InputError as error:
                problems.append(error)
    fatal = problems.pop() if problems and not results else None
    results.skipped = [str(problem) for problem in problems]
    for problem in problems:
        logger.warning("skipped %s", problem)
    if fatal:
        raise fatal
    return results
