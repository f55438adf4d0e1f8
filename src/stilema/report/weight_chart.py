"""A questioned piece among works of known authorship, on the scale of likelihood ratios."""

from __future__ import annotations

from itertools import pairwise
from typing import Any

import numpy as np

from stilema.evidence import shown_name
from stilema.models.weight import VERBAL_SCALE, Weight
from stilema.report.charts import Axis, thinned

MOST_DOTS = 100
_REACH = 3


def weight_chart(weight: Weight) -> dict[str, Any]:
    """Places are in % of the width. A row has its label, whether it is the author's, and dots."""
    axis, name = Axis(-_REACH, _REACH, 3, 97), shown_name(weight.style)
    rows = [
        (f"Known works of {name}, each held out ({len(weight.own):,})", True, weight.own),
        (f"The model's works by others ({len(weight.others):,})", False, weight.others),
        ("Background trials: a candidate's own works", True, weight.own_in_trials),
        ("Background trials: other composers' works", False, weight.others_in_trials),
    ]
    limits = np.log10([1, *VERBAL_SCALE.values()])
    return {
        "piece": axis.place(weight.log10_ratio),
        "rows": [(*head, axis.place(thinned(of, MOST_DOTS))) for *head, of in rows if len(of)],
        "ticks": [
            (axis.place(power), f"{10**power}" if power >= 0 else f"1/{10**-power}")
            for power in range(-_REACH, _REACH + 1)
        ],
        "bands": [
            (axis.place(side * (low + high) / 2), word)
            for word, (low, high) in zip(VERBAL_SCALE, pairwise(limits), strict=True)
            for side in (-1, 1)
            if 0 < low < _REACH
        ],
    }
