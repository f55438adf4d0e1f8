"""The method of Hörnel and Olbrich: a committee of harmonic experts, and nothing else."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from stilema.evidence import BarPlaces, Evidence
from stilema.experts.contexts import Contexts, contexts_of
from stilema.experts.networks import MODES, Experts, ExpertTraining
from stilema.learn.calibration import Calibration, length_factor, softmax
from stilema.learn.folds import inner_folds, splits
from stilema.learn.method import Classifier, Judgement, Labels, Method, State
from stilema.learn.metrics import balanced_accuracy
from stilema.music.score import Score
from stilema.theory.harmony import Harmony, analyse
from stilema.theory.weights import extractor_facts

TYPICAL_BEATS = 50
INNER_FOLDS = 2
# The experts that only serve calibration stop early, which halves the time of training.
INNER_TRAINING = ExpertTraining(hidden=32, epochs=30, harmonizes=False)


@dataclass(frozen=True, eq=False)
class HarmonetClassifier(Classifier):
    """The `experts`, and the `calibration` of their mean log-likelihoods."""

    experts: Experts
    calibration: Calibration

    def judge(self, example: Contexts) -> Judgement:
        predicted = self.experts.predict(example)
        fit = predicted.log_likelihood.mean(axis=0)
        probabilities = softmax(_length_factor(len(example)) * self.calibration.logits(fit[None]))
        details = {
            "correct": predicted.correct.sum(axis=0),
            "of_functions": np.log(predicted.expectation + 1e-9).sum(axis=0),
            "beats": len(example),
            "minor": example.minor,
        }
        familiar = np.ones(len(probabilities), bool)
        return Judgement(probabilities, familiar, details=details, cannot_tell="closed_set")

    def evidence(self, harmony: Harmony) -> Evidence:
        piece = contexts_of(harmony)
        log_likelihood = self.experts.predict(piece).log_likelihood
        by_beat = np.zeros((len(harmony.beats), log_likelihood.shape[1]))
        by_beat[piece.beat] = self.calibration.logits(log_likelihood[:, None])
        by_beat *= _length_factor(len(piece)) / len(piece)
        return Evidence(BarPlaces(**harmony.places()), by_beat)

    def state(self) -> State:
        return State.nest(**{name: part.state() for name, part in vars(self).items()})


@dataclass(frozen=True)
class Harmonet(Method):
    """The paper's method for scores."""

    sure_threshold: ClassVar[float] = 0.95

    extractor_version: int = 1

    @property
    def extractor(self) -> dict[str, Any]:
        return extractor_facts("harmonies", self.extractor_version)

    def prepare(self, music: Score) -> Contexts:
        return contexts_of(analyse(music))

    def fit(self, examples: Sequence[Contexts], labels: Labels, *, seed: int) -> HarmonetClassifier:
        fold = inner_folds(labels, count=INNER_FOLDS, seed=seed)
        fits = np.zeros((len(examples), labels.style_count))
        for seen, unseen in splits(fold):
            pieces = [examples[row] for row in seen]
            experts = Experts.fit(pieces, labels.select(seen), INNER_TRAINING, seed=seed)
            fits[unseen] = [
                experts.predict(examples[n]).log_likelihood.mean(axis=0) for n in unseen
            ]
        rows, beats = fold >= 0, np.array(list(map(len, examples)))
        return HarmonetClassifier(
            Experts.fit(examples, labels, ExpertTraining(), seed=seed),
            Calibration.fit(
                fits[rows, None], labels.style[rows], strength=_length_factor(beats[rows])
            ),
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


def _length_factor(beats: Any) -> Any:
    return length_factor(beats, TYPICAL_BEATS, most=np.inf)
