"""Cutting a run of evidence into stretches of one style each."""

import numpy as np


def best_path(evidence: np.ndarray, change_cost: float) -> np.ndarray:
    """Viterbi's path through places × styles: that with the most evidence, less its changes."""
    totals = evidence.copy()
    for row in range(1, len(totals)):
        totals[row] += np.maximum(totals[row - 1], totals[row - 1].max() - change_cost)
    path, least = totals.argmax(axis=1), totals.max(axis=1) - change_cost
    for row in range(len(totals) - 2, -1, -1):
        if totals[row, path[row + 1]] >= least[row]:
            path[row] = path[row + 1]
    return path
