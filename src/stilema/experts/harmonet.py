"""The method of Hörnel and Olbrich: a committee of harmonic experts, and nothing else."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from stilema.evidence import BarPlaces, Evidence
from stilema.experts.contexts import Contexts, contexts_of
from stilema.experts.held_out import held_out_likelihoods
from stilema.experts.networks import MODES, Experts, Training
from stilema.learn.calibration import Calibration, length_factor, softmax
from stilema.learn.method import Judgement, Labels, State
from stilema.learn.metrics import balanced_accuracy
from stilema.music.score import Score
from stilema.theory.harmony import Harmony, analyse
from stilema.theory.weights import networks_digest

TYPICAL_BEATS = 50
# The experts that only serve calibration stop early, which halves the time of training.
INNER_TRAINING = Training(hidden=32, epochs=30, harmonizes=False)


@dataclass(frozen=True, eq=False)
class HarmonetClassifier:
    experts: Experts
    calibration: Calibration

    def judge(self, example: Contexts) -> Judgement:
        predicted = self.experts.predict(example)
        fit = predicted.log_likelihood.mean(axis=0)
        probabilities = softmax(_strength(len(example)) * self.calibration.logits(fit[None]))
        details = {
            "correct": predicted.correct.sum(axis=0),
            "of_functions": np.log(predicted.expectation + 1e-9).sum(axis=0),
            "beats": len(example),
            "minor": example.minor,
        }
        familiar = np.ones(len(probabilities), bool)
        return Judgement(probabilities, familiar, details=details, cannot_tell="closed_set")

    def evidence(self, harmony: Harmony, piece: Contexts) -> Evidence:
        log_likelihood = self.experts.predict(piece).log_likelihood
        by_beat = np.zeros((len(harmony.beats), log_likelihood.shape[1]))
        by_beat[piece.beat] = self.calibration.logits(log_likelihood[:, None])
        by_beat *= _strength(len(piece)) / len(piece)
        return Evidence(BarPlaces(*harmony.locate_beats()), by_beat)

    def state(self) -> State:
        return State.nest(**{name: part.state() for name, part in vars(self).items()})


@dataclass(frozen=True)
class Harmonet:
    sure_threshold: ClassVar[float] = 0.95

    extractor_version: int = 1

    @property
    def extractor(self) -> dict[str, Any]:
        return {
            "name": "harmonies",
            "version": self.extractor_version,
            "networks": networks_digest(),
        }

    def prepare(self, music: Score) -> Contexts:
        return contexts_of(analyse(music))

    def fit(self, examples: Sequence[Contexts], labels: Labels, *, seed: int) -> HarmonetClassifier:
        held_out = held_out_likelihoods(examples, labels, INNER_TRAINING, seed=seed)
        rows = np.flatnonzero(held_out.tested)
        fits, truth, beats = held_out.means(rows), labels.style[rows], held_out.beats[rows]
        return HarmonetClassifier(
            Experts.fit(examples, labels, Training(), seed=seed),
            Calibration.fit(fits[:, None], truth, strength=_strength(beats)),
        )

    def restore(self, state: State) -> HarmonetClassifier:
        return HarmonetClassifier(
            Experts.restore(state.within("experts")),
            Calibration.restore(state.within("calibration")),
        )

    def measures(self, judgements: Sequence[Judgement], labels: Labels) -> dict[str, Any]:
        """The accuracy of the paper's own decision, and each expert's rate on its own style."""
        correct, of_functions, beats, minor = (
            np.array([judgement.details[name] for judgement in judgements])
            for name in ("correct", "of_functions", "beats", "minor")
        )
        own = correct[np.arange(len(correct)), labels.style]

        def rate(chosen: np.ndarray) -> float | None:
            return float(own[chosen].sum() / beats[chosen].sum()) if chosen.any() else None

        return {
            "balanced_accuracy_by_classification_rate": balanced_accuracy(labels.style, correct),
            "balanced_accuracy_by_functions_alone": balanced_accuracy(labels.style, of_functions),
            "next_harmony_accuracy": rate(np.ones(len(own), bool)),
            "next_harmony_accuracy_by_style": [
                {mode: rate((labels.style == style) & (minor == m)) for m, mode in enumerate(MODES)}
                for style in range(labels.style_count)
            ],
        }


def _strength(beats: Any) -> Any:
    return length_factor(beats, TYPICAL_BEATS, most=np.inf)
