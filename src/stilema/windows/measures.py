"""Figures of merit over held-out windows, each judged alone and before any steadying."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from stilema.learn import metrics
from stilema.learn.calibration import softmax
from stilema.learn.method import Judgement, Labels
from stilema.windows.classifier import WindowJudgements

THRESHOLDS = np.arange(20) / 20


def stacked(judgements: Sequence[Judgement], labels: Labels) -> tuple[WindowJudgements, Labels]:
    """All windows of all takes, and the labels of each one's take."""
    windows = [judgement.details["windows"] for judgement in judgements]
    take = np.arange(len(windows)).repeat([len(one.scores) for one in windows])
    return WindowJudgements(*map(np.concatenate, zip(*windows, strict=True))), labels.select(take)


def window_measures(
    windows: WindowJudgements, named: np.ndarray, labels: Labels, yes: np.ndarray
) -> dict[str, Any]:
    """`yes` is windows × styles: the method's answer to "is it this style?"."""
    truth, probabilities = labels.style, softmax(windows.logits)
    top, wrong = probabilities.max(axis=1), probabilities.argmax(axis=1) != truth
    return {
        "window_balanced_accuracy": metrics.balanced_accuracy(truth, probabilities),
        "window_accuracy": float(1 - wrong.mean()),
        "window_calibration_error": metrics.calibration_error(truth, probabilities),
        "window_yes_no_accuracy": float((yes == (labels.ratings >= 0.5)).mean()),
        "windows_named": float(named.mean()),
        "named_windows_wrong": _answered(named, wrong)["error"],
        "windows_unlike_any": float(1 - windows.familiar.any(axis=1).mean()),
        "windows": len(truth),
        "errors_against_coverage": [
            {"threshold": threshold} | _answered(top >= threshold, wrong)
            for threshold in THRESHOLDS.tolist()
        ],
    }


def errors_against_ratio(windows: WindowJudgements, labels: Labels) -> list[dict[str, Any]]:
    """The paper's Figure 4, for scores that are negative log distances."""
    ordered = np.sort(windows.scores[:, 0], axis=1)
    ratio = np.exp(ordered[:, -2] - ordered[:, -1])
    wrong = windows.logits.argmax(axis=1) != labels.style
    return [
        {"distance_ratio": fraction} | _answered(ratio <= fraction, wrong)
        for fraction in (1 - THRESHOLDS).round(2).tolist()
    ]


def _answered(answered: np.ndarray, wrong: np.ndarray) -> dict[str, float | None]:
    """The share of windows that get an answer, and the share of those answers that is wrong."""
    error = float(wrong[answered].mean()) if answered.any() else None
    return {"coverage": float(answered.mean()), "error": error}
