"""The page on an unlabelled corpus: its map, its tree and each work's nearest."""

from __future__ import annotations

import os
import re
import shlex
from collections import Counter
from collections.abc import Mapping
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np

from stilema.corpus.corpus import Corpus
from stilema.learn.tree import Tree
from stilema.models.kinds import KINDS
from stilema.report.charts import Axis, markers
from stilema.report.page import render, short_path

MAP_WIDTH, MAP_HEIGHT, MARGIN = 760, 520, 16
LABEL_LETTERS, LETTER_WIDTH = 24, 6.2
# A tall tree is cut into pictures that each fit a printed page.
TREE_WIDTH, ROW_HEIGHT, PAGE_ROWS = 300, 16, 45
LEAST_SUPPORT = 0.5


def exploration_page(
    corpus: Corpus,
    summary: str,
    works: list[dict[str, Any]],
    tree: Tree,
    provenance: Mapping[str, Any],
) -> str:
    """Works are marked by their label if they all have one, and else by their cluster."""
    is_labelled = all(work["style"] for work in works) and len({w["style"] for w in works}) > 1
    keys = [work["style" if is_labelled else "cluster"] for work in works]
    legend = {key: key if is_labelled else f"cluster {key}" for key in sorted(set(keys))}
    xs = _placed(np.array([work["x"] for work in works]), MAP_WIDTH)
    ys = _placed(np.array([work["y"] for work in works]), MAP_HEIGHT)
    numbers, titles = np.argsort(tree.order()) + 1, _titles(corpus)
    shown = {
        work["file"]: work
        | {"number": number, "title": title, "group": legend[key], "hue": list(legend).index(key)}
        | {"x": x, "y": y}
        for work, number, title, key, x, y in zip(works, numbers, titles, keys, xs, ys, strict=True)
    }
    return render(
        "exploration.html",
        title=Path(corpus.name).name or corpus.name,
        summary=summary,
        provenance=provenance,
        styles=list(legend) if is_labelled else (),
        works=sorted(shown.values(), key=lambda work: work["number"]),
        by_file=shown,
        legend=legend.values(),
        labels=_labels(list(shown.values())),
        markers=markers,
        size=(MAP_WIDTH, MAP_HEIGHT),
        tree=_drawn(tree),
        borrowings=partial(_borrowings, corpus) if "search" in KINDS[corpus.kind].parts else None,
    )


def _borrowings(corpus: Corpus, file: str) -> str:
    """The command, without the folders above the corpus, since a page gets passed on."""
    above = f"{Path(corpus.name).parent}{os.sep}" if Path(corpus.name).is_absolute() else ""
    names = (name.removeprefix(above) for name in (corpus.name, file))
    names = (short_path(name) if Path(name).is_absolute() else name for name in names)
    return shlex.join(["stilema", "borrowings", *names, "-o", "borrowings.html"])


def _titles(corpus: Corpus) -> list[str]:
    """A file's name stands in for a title, or tells two works with one title apart."""
    titles = [getattr(piece.music, "title", "") for piece in corpus.pieces]
    holders = Counter(titles)
    names = [re.sub(r"\.\w+(?=#\d+$|$)", "", Path(piece.name).name) for piece in corpus.pieces]
    return [
        name if not title else title if holders[title] == 1 else f"{title} ({name})"
        for title, name in zip(titles, names, strict=True)
    ]


def _labels(works: list[dict[str, Any]]) -> list[tuple[float, float, str, str]]:
    """Each point's number where there is room beside it, and its title where there is more."""
    points = np.array([(work["x"], work["y"]) for work in works])
    # The left, top, right and bottom of each point, and then of each label.
    boxes = np.vstack([np.hstack([points - 3, points + 3]), np.zeros((len(works), 4))])
    labels = {}
    for with_title, (row, work) in product((False, True), enumerate(works)):
        title = work["title"] if with_title else ""
        title = f"{title[: LABEL_LETTERS - 1]}…" if len(title) > LABEL_LETTERS else title
        text, own = f"{work['number']} {title}".strip(), len(works) + row
        width, top = LETTER_WIDTH * len(text), work["y"] - 5
        for anchor, x, left in ("start", work["x"] + 5, 0), ("end", work["x"] - 5, -width):
            left += x
            box = np.array([left, top, left + width, top + 10])
            covered = ((boxes[:, :2] < box[2:]) & (boxes[:, 2:] > box[:2])).all(axis=1)
            if 0 <= left <= MAP_WIDTH - width and set(np.flatnonzero(covered)) <= {own}:
                boxes[own], labels[row] = box, (round(x, 1), round(top + 8.5, 1), anchor, text)
                break
    return list(labels.values())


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
        brackets.append((path, round(100 * support) * is_firm, round(x[node], 1), y[one], y[other]))
    return {"brackets": brackets, "width": TREE_WIDTH, "row": ROW_HEIGHT, "page_rows": PAGE_ROWS}
