"""An evaluation as a page."""

from pathlib import Path
from typing import Any

import numpy as np

from stilema.corpus.corpus import Corpus
from stilema.models.kinds import KINDS
from stilema.report import window_figures as figures
from stilema.report.page import render
from stilema.report.values import errors_chart
from stilema.results import Table, percent

MOST_FEATURES = 13


def evaluation_page(evaluation: Any) -> str:
    """The tables; for windows also histograms, a scatter plot and errors against confidence."""
    corpus = evaluation.corpus
    has_windows = evaluation.judgements and "windows" in KINDS[corpus.kind].parts
    return render(
        "evaluation.html",
        title=Path(corpus.name).name or corpus.name,
        styles=corpus.styles,
        provenance=evaluation.provenance,
        tables=evaluation.tables(),
        values={name: errors_chart(test) for name, test in evaluation.values.items()},
        has_windows=has_windows,
        **_window_charts(corpus, evaluation.method, evaluation.figures) if has_windows else {},
    )


def _window_charts(corpus: Corpus, method: Any, measures: dict[str, Any]) -> dict[str, Any]:
    """The charts of features show a few broad ones, whichever method was evaluated."""
    paper = KINDS[corpus.kind].part("windows")(method.window_seconds, method.hop_seconds)
    paper = paper.suited_to([piece.music for piece in corpus.pieces])
    tables = [paper.prepare(piece.music).features for piece in corpus.pieces]
    features, style = np.concatenate(tables), corpus.labels.style.repeat(list(map(len, tables)))
    columns = figures.telling_features(features, style)[:MOST_FEATURES]
    names = [name.replace("_", " ") for name in paper.feature_names]
    curve = measures["errors_against_coverage"]
    rejections = [figures.rejection(curve, "threshold")]
    if by_ratio := measures.get("errors_against_distance_ratio"):
        rejections.append(figures.rejection(by_ratio, "distance_ratio"))
    coverage = [
        (f"{point['threshold']:g}", percent(point["coverage"]), percent(point["error"]))
        for point in curve
        if point["threshold"] in (0, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95)
        and point["coverage"] >= figures.LEAST_COVERAGE
    ]
    return {
        "window_seconds": method.window_seconds,
        "rejections": rejections,
        "coverage": Table("", ("threshold", "windows answered", "answers wrong"), coverage),
        "scatter": figures.scatter(features, style, columns, names) if len(columns) > 1 else None,
        "histograms": [figures.histogram(features, style, c, names[c]) for c in columns],
    }
