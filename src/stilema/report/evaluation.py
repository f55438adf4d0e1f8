"""An evaluation as a page."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from stilema.corpus.corpus import Corpus
from stilema.models.kinds import KINDS
from stilema.report import window_figures as figures
from stilema.report.page import render
from stilema.results import Table, percent


def evaluation_page(
    corpus: Corpus,
    method: Any,
    measures: dict[str, Any],
    tables: list[Table],
    provenance: Mapping[str, Any] = {},
) -> str:
    """The tables; for windows also histograms, a scatter plot and errors against confidence."""
    has_windows = "windows" in KINDS[corpus.kind].parts
    return render(
        "evaluation.html",
        title=Path(corpus.name).name or corpus.name,
        styles=corpus.styles,
        provenance=provenance,
        tables=tables,
        has_windows=has_windows,
        **_window_charts(corpus, method, measures) if has_windows else {},
    )


def _window_charts(corpus: Corpus, method: Any, measures: dict[str, Any]) -> dict[str, Any]:
    """The charts of features show the paper's 13, whichever method was evaluated."""
    paper = KINDS[corpus.kind].part("windows")(method.window_seconds, method.hop_seconds)
    tables = [paper.prepare(piece.music).features for piece in corpus.pieces]
    features, style = np.concatenate(tables), corpus.labels.style.repeat(list(map(len, tables)))
    columns = figures.telling_features(features, style)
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
        "scatter": figures.scatter(features, style, columns) if len(columns) > 1 else None,
        "histograms": [figures.histogram(features, style, column) for column in columns],
    }
