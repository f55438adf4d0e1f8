"""How the held-out windows fared in training, and what that says to record next."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from stilema.learn.windows.training_set import TrainingSet
from stilema.results import Table, percent

# A style is confused with another when this share of its windows is taken for it.
CONFUSED_SHARE = 0.1
MOST_CONFUSIONS = 5
ENOUGH_TAKES = 3


class Trial(NamedTuple):
    """`confusion` counts windows, as true × likeliest styles.

    `group_counts` are each style's takes that do not belong together. `named` is the share of the
    windows that reached the threshold, and `wrong` a share of those.
    """

    confusion: list[list[int]]
    group_counts: list[int]
    named: float
    wrong: float
    threshold: float

    @classmethod
    def of(
        cls, training: TrainingSet, likeliest: np.ndarray, is_named: np.ndarray, threshold: float
    ) -> Trial:
        weights, named = training.stands_for, training.stands_for * is_named
        confusion = np.zeros((training.ratings.shape[1],) * 2)
        np.add.at(confusion, (training.style, likeliest), weights)
        return cls(
            np.rint(confusion).astype(int).tolist(),
            training.group_counts.tolist(),
            round(float(named.sum() / weights.sum()), 3),
            round(float(named @ (likeliest != training.style) / (named.sum() + 1e-12)), 3),
            threshold,
        )

    def figures(self, styles: Sequence[str]) -> dict[str, Any]:
        return {
            "threshold": self.threshold,
            "windows_named": self.named,
            "named_windows_wrong": self.wrong,
            "confusions": self.confusions(styles),
            "advice": self.advice(styles),
        }

    def tables(self, styles: Sequence[str]) -> list[Table]:
        note = (
            f"It is sure from a probability of {self.threshold:.2f}. That names "
            f"{percent(self.named)} of held-out windows, {percent(self.wrong)} of them wrongly."
        )
        rows = [(c["style"], c["taken_for"], percent(c["share"])) for c in self.confusions(styles)]
        columns = ("style", "taken for", "share of its windows")
        return [Table("", (), [], note), Table("", columns, rows, self.advice(styles))]

    def confusions(self, styles: Sequence[str]) -> list[dict[str, Any]]:
        """Each `style` of which a large `share` is `taken_for` another, the worst first."""
        found = [
            (round(count / sum(row), 3), style, other)
            for style, row in zip(styles, self.confusion, strict=True)
            for other, count in zip(styles, row, strict=True)
            if other != style and count > CONFUSED_SHARE * sum(row)
        ]
        return [
            {"style": style, "taken_for": other, "share": share}
            for share, style, other in sorted(found, reverse=True)[:MOST_CONFUSIONS]
        ]

    def advice(self, styles: Sequence[str]) -> str:
        """What to record next."""
        counts = dict(zip(styles, self.group_counts, strict=True))
        if confusions := self.confusions(styles):
            pair = confusions[0]["style"], confusions[0]["taken_for"]
            scarcer, other = sorted(pair, key=counts.__getitem__)
            return (
                f"Record {scarcer} next, with new material and as unlike {other} as you would "
                "play it. If the two stay confused, make them one style."
            )
        scarcest = min(styles, key=counts.__getitem__)
        if counts[scarcest] < ENOUGH_TAKES:
            return (
                f"Record {scarcest} next, with new material. Under {ENOUGH_TAKES} takes a style, "
                "these figures are better than you will find on stage."
            )
        return "No styles are confused, and none is short of takes."
