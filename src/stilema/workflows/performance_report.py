"""An evaluation on performances as a page."""

from pathlib import Path

import numpy as np

from stilema.live.methods import Bayes, WindowMethod
from stilema.music.performance import Performance
from stilema.report import performance_figures as figures
from stilema.report.page import render
from stilema.report.table import Table, percent
from stilema.workflows.evaluation import Evaluation


def evaluation_report(evaluation: Evaluation) -> str:
    """The evaluation's tables, with histograms, a scatter plot and errors against confidence.

    The charts of features show the paper's 13, whichever method was evaluated.
    """
    method, corpus = evaluation.method, evaluation.corpus
    assert isinstance(method, WindowMethod)
    paper = Bayes(method.window_seconds, method.hop_seconds)
    takes = [piece.music for piece in corpus.pieces if isinstance(piece.music, Performance)]
    tables = [paper.prepare(take).features for take in takes]
    features, style = np.concatenate(tables), corpus.labels.style.repeat(list(map(len, tables)))
    columns = figures.telling_features(features, style)

    curve = evaluation.figures["errors_against_coverage"]
    rejections = [figures.rejection(curve, "threshold")]
    if by_ratio := evaluation.figures.get("errors_against_distance_ratio"):
        rejections.append(figures.rejection(by_ratio, "distance_ratio"))
    coverage = [
        (f"{point['threshold']:g}", percent(point["coverage"]), percent(point["error"]))
        for point in curve
        if point["threshold"] in (0, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95)
        and point["coverage"] >= figures.LEAST_COVERAGE
    ]
    return render(
        "performance_evaluation.html",
        title=Path(corpus.name).name or corpus.name,
        styles=corpus.styles,
        tables=evaluation.tables(),
        window_seconds=method.window_seconds,
        threshold=method.sure_threshold,
        rejections=rejections,
        coverage=Table("", ("threshold", "windows answered", "answers wrong"), coverage),
        scatter=figures.scatter(features, style, columns) if len(columns) > 1 else None,
        histograms=[figures.histogram(features, style, column) for column in columns],
    )
