"""How well a value is told on held-out pieces."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np

from stilema.models.training import Prepared, Split


class ValueTest(NamedTuple):
    """Held-out cases of one value: each one's file, `truth` and estimate with its interval.

    `guess` is the median of the pieces that its model was trained on.
    """

    files: Sequence[str]
    truth: np.ndarray
    guess: np.ndarray
    estimate: np.ndarray
    low: np.ndarray
    high: np.ndarray

    def figures(self) -> dict[str, Any]:
        return {
            "mean_absolute_error": float(np.abs(self.estimate - self.truth).mean()),
            "constant_guess_error": float(np.abs(self.guess - self.truth).mean()),
            "interval_coverage": float(
                np.mean((self.low <= self.truth) & (self.truth <= self.high))
            ),
            "mean_interval_width": float((self.high - self.low).mean()),
            "cases": len(self.files),
        }

    def predictions(self) -> list[dict[str, Any]]:
        rows = np.c_[self.truth, self.estimate, self.low, self.high].tolist()
        return [
            {"file": file, "value": truth, "estimate": estimate, "interval": interval}
            for file, (truth, estimate, *interval) in zip(self.files, rows, strict=True)
        ]


def value_tests(
    analysis: Prepared, divided: Iterable[Split], cases: Sequence[Sequence[Any]]
) -> dict[str, ValueTest]:
    """Of each value that lies in two folds or more."""
    divided, (names, table, _) = list(divided), analysis.corpus.targets
    judged, tests = analysis.cross_validated(divided, cases), {}
    for name, value in zip(names, table.T, strict=True):
        rows = [
            (row, value[row], guess, *estimates[name])
            for training, test in divided
            if np.isfinite(value[training]).any()
            for guess in [np.nanmedian(value[training])]
            for row in test[np.isfinite(value[test])].tolist()
            for estimates in judged[row]
        ]
        if rows:
            pieces, *columns = np.array(sorted(rows)).T
            files = [analysis.corpus.pieces[row].name for row in pieces.astype(int)]
            tests[name] = ValueTest(files, *columns)
    return tests
