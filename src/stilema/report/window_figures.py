"""Figures 2 to 4 of Dannenberg, Thom and Watson, drawn for the user's own takes."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import combinations
from typing import Any

import numpy as np

from stilema.learn.gaussian import LinearDiscriminant, inverse_spread
from stilema.learn.metrics import balanced_accuracy
from stilema.report.charts import Axis, line, markers, steps

BINS = 30
ROW_HEIGHT = 24
POINTS = 1200
# The error among fewer answers than this is noise.
LEAST_COVERAGE = 0.01


def telling_features(features: np.ndarray, style: np.ndarray) -> list[int]:
    """The features that vary and repeat no other, the one that best separates the styles first."""
    kept: list[int] = []
    for column in np.flatnonzero(inverse_spread(features)).tolist():
        if not any(np.allclose(features[:, column], features[:, other]) for other in kept):
            kept.append(column)
    return sorted(kept, key=lambda column: -separation(features[:, [column]], style))


def separation(features: np.ndarray, style: np.ndarray) -> float:
    """The balanced accuracy of straight boundaries, on the same windows that set them."""
    membership = np.eye(style.max() + 1)[style]
    return balanced_accuracy(style, LinearDiscriminant.fit(features, membership).scores(features))


def histogram(features: np.ndarray, style: np.ndarray, column: int, name: str) -> dict[str, Any]:
    """One feature's histogram in a row for each style."""
    values = features[:, column]
    axis = Axis.around(values, 130, 425)
    edges = np.linspace(axis.low, axis.high, BINS + 1)
    if np.array_equal(values, values.round()):
        # Counts in bins of a fractional width would look like a comb.
        width = np.ceil((axis.high - axis.low + 1) / BINS)
        edges = np.arange(np.floor(axis.low) - 0.5, axis.high + width, width)
        axis = axis._replace(low=edges[0], high=edges[-1])
    rows = []
    for index in range(style.max() + 1):
        counts = np.histogram(values[style == index].clip(axis.low, axis.high), edges)[0]
        base = (index + 1) * ROW_HEIGHT
        heights = base - (ROW_HEIGHT - 3) * counts / counts.max()
        rows.append({"base": base, "path": steps(axis.place(edges), heights, base)})
    accuracy = separation(features[:, [column]], style)
    return {"name": name, "axis": axis, "rows": rows, "accuracy": accuracy}


def scatter(
    features: np.ndarray, style: np.ndarray, columns: Sequence[int], names: Sequence[str]
) -> dict[str, Any]:
    """The pair of features that separates the styles best, with an even sample of each style."""
    pairs = {pair: separation(features[:, pair], style) for pair in combinations(columns, 2)}
    across, up = max(pairs, key=lambda pair: pairs[pair])
    x, y = Axis.around(features[:, across], 60, 680), Axis.around(features[:, up], 420, 12)
    paths = []
    for index in range(style.max() + 1):
        points = features[style == index]
        points = points[:: int(np.ceil(len(points) * (style.max() + 1) / POINTS))]
        paths.append(markers(index, x.place(points[:, across]), y.place(points[:, up])))
    return {
        "x": x,
        "y": y,
        "x_name": names[across],
        "y_name": names[up],
        "paths": paths,
        "keys": [markers(index, [712], [20 + 20 * index]) for index in range(len(paths))],
        "accuracy": pairs[across, up],
        "pairs": len(pairs),
    }


def rejection(curve: Sequence[dict[str, Any]], setting: str) -> dict[str, Any]:
    """How many windows are answered, and how many wrongly, as `setting` grows stricter."""
    x, y = Axis(0, 1, 60, 680), Axis(0, 100, 270, 12)
    answered = [point for point in curve if point["coverage"] >= LEAST_COVERAGE]
    at, coverage, error = (
        np.array([point[name] for point in answered]) for name in (setting, "coverage", "error")
    )
    shares = {
        "answered": coverage,
        "right, of those answered": 1 - error,
        "answered wrongly": coverage * error,
    }
    lines = {name: line(x.place(at), y.place(100 * share)) for name, share in shares.items()}
    return {"x": x, "y": y, "x_name": setting.replace("_", " "), "lines": lines}
