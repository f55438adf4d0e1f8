"""Held-out melodies of Bach and Praetorius, each set in both styles by the other folds' model."""

from collections import defaultdict
from dataclasses import replace
from pathlib import Path
from time import process_time

import numpy as np

import stilema
from benchmarks.blind import blind_splits
from benchmarks.figures import Figure
from stilema.api.harmonize import four_part_styles
from stilema.experts.contexts import contexts_of
from stilema.harmonizer.rules import RANGES, SOPRANO, parallels, sounding_at
from stilema.music.score import Score
from stilema.theory.functions import harmony_classes
from stilema.theory.harmony import Harmony, analyse
from stilema.theory.part_writing import (
    WIDEST_FIGURE,
    PartWriting,
    Skeleton,
    part_writing_counts,
)

# Each measure is a count and what it is counted among, so that both add up over pieces.
Shares = dict[str, tuple[float, float]]
PARALLELS = "parallel fifths and octaves"
OUT_OF_RANGE = "added notes out of range"
AGREEMENT = "beats with the composer's own function"
NAMED = "settings named as the intended style"


def craft(harmony: Harmony) -> Shares:
    """What is counted in the same way in a composer's setting and in ours."""
    score, writing = harmony.score, PartWriting.of(part_writing_counts(Skeleton.of(harmony)))
    added = score.select(score.voice != SOPRANO)
    low, high = RANGES[added.voice].T
    chords = sounding_at(score, np.unique(score.onset_quarters))
    figures = writing.figures[1:]
    return {
        OUT_OF_RANGE: (np.sum((added.pitch < low) | (added.pitch > high)), len(added)),
        PARALLELS: (parallels(chords), len(chords)),
        "inverted chords": (np.count_nonzero(harmony.inversion), len(harmony.beats)),
        "lower voices' beats with a figure": (
            figures.sum() - figures[:, :, WIDEST_FIGURE].sum(),
            figures.sum(),
        ),
        "lower voices' beats with a suspension": (writing.suspensions[1:].sum(), figures.sum()),
    }


def agreement(own: Harmony, ours: Harmony) -> tuple[int, int]:
    """Both settings are analysed alike, and their chords named in the composer's key."""
    beat = contexts_of(own).beat
    row = ours.beats.index_at(own.beats.onset_quarters[beat])
    classes = harmony_classes((ours.root[row] - own.key.tonic) % 12, ours.quality[row])
    return int(np.sum(classes == own.classes[beat])), len(beat)


def run(data: Path) -> list[Figure]:
    corpus = stilema.load_corpus(data / "bach-praetorius.csv")
    ours, theirs = (defaultdict(lambda: np.zeros(2)) for _ in range(2))
    seconds = []
    for training, test in blind_splits(data, corpus):
        model = stilema.train(replace(corpus, pieces=[corpus.pieces[row] for row in training]))
        four_part_styles(model)  # A model trains its experts when they are first needed.
        for piece in (corpus.pieces[row] for row in test):
            score: Score = piece.music
            own, melody = analyse(score), score.select(score.voice == SOPRANO)
            if len(np.unique(score.voice)) == len(RANGES):
                for name, share in craft(own).items():
                    theirs[name, piece.entry.style] += share
            for index, style in enumerate(model.styles):
                start = process_time()
                setting = stilema.harmonize(model, melody, style=style).score
                seconds.append(process_time() - start)
                heard = analyse(setting)
                for name, share in craft(heard).items():
                    ours[name, style] += share
                judgement = model.classifier.judge(model.method.prepare(setting))
                overall = {NAMED: (judgement.probabilities.argmax() == index, 1)}
                if style == piece.entry.style:
                    overall[AGREEMENT] = agreement(own, heard)
                for name, share in overall.items():
                    ours[name, style] += share
                    ours[name, "both styles"] += share

    figures = []
    for (name, style), (count, among) in sorted(ours.items()):
        unit = "per 100 chords" if name == PARALLELS else "%"
        own_share = theirs.get((name, style))
        peer = () if own_share is None else (style, 100 * own_share[0] / own_share[1])
        figures.append(Figure(f"{name}, {style}", 100 * count / among, unit, *peer))
    return [
        *figures,
        Figure("one setting, mean CPU time", float(np.mean(seconds)), "s"),
        Figure("one setting, longest CPU time", max(seconds), "s"),
    ]
