"""The page on an unlabelled corpus: its map, its tree and each work's nearest."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np

from stilema.learn.tree import Tree
from stilema.report.charts import Axis, markers
from stilema.report.page import render

MAP_WIDTH, MAP_HEIGHT, MARGIN = 760, 520, 16
TREE_WIDTH, ROW_HEIGHT = 300, 16
LEAST_SUPPORT = 0.5


def exploration_page(
    title: str, summary: str, works: list[dict[str, Any]], tree: Tree, provenance: Mapping[str, Any]
) -> str:
    """Works are coloured by their label if they all have one, and else by their cluster."""
    is_labelled = all(work["style"] for work in works) and len({w["style"] for w in works}) > 1
    keys = [work["style" if is_labelled else "cluster"] for work in works]
    legend = sorted(set(keys))
    hues = [legend.index(key) for key in keys]
    xs = _placed(np.array([work["x"] for work in works]), MAP_WIDTH)
    ys = _placed(np.array([work["y"] for work in works]), MAP_HEIGHT)
    return render(
        "exploration.html",
        title=title,
        summary=summary,
        provenance=provenance,
        styles=legend if is_labelled else (),
        works=works,
        rows={work["file"]: row for row, work in enumerate(works)},
        order=tree.order(),
        hues=hues,
        legend=[
            (key if is_labelled else f"cluster {key}", markers(hue, [6], [6]))
            for hue, key in enumerate(legend)
        ],
        points=[markers(hue, [x], [y]) for hue, x, y in zip(hues, xs, ys, strict=True)],
        size=(MAP_WIDTH, MAP_HEIGHT),
        tree=_drawn(tree),
    )


def _placed(values: np.ndarray, size: float) -> list[float]:
    return Axis(values.min(), values.max() + 1e-9, MARGIN, size - MARGIN).place(values).tolist()


def _drawn(tree: Tree) -> dict[str, Any]:
    """Each merge as a bracket, with the root on the left and a row for each leaf."""
    leaves = ((np.argsort(tree.order()) + 0.5) * ROW_HEIGHT).tolist()
    # By rank, since unrelated works all lie at nearly one distance.
    x = [TREE_WIDTH] * len(leaves) + np.linspace(TREE_WIDTH - 24, 24, len(tree.merges)).tolist()
    y, brackets = list(leaves), []
    for node, (one, other) in enumerate(tree.merges[:, :2].astype(int).tolist(), len(leaves)):
        y.append((y[one] + y[other]) / 2)
        path = f"M{x[one]:.1f} {y[one]:g}H{x[node]:.1f}V{y[other]:g}H{x[other]:.1f}"
        support = tree.support[node - len(leaves)]
        is_firm = support >= LEAST_SUPPORT and node < len(x) - 1
        brackets.append((path, round(100 * support) * is_firm, round(x[node], 1), y[node]))
    height = len(leaves) * ROW_HEIGHT
    return {"brackets": brackets, "leaves": leaves, "width": TREE_WIDTH, "height": height}
