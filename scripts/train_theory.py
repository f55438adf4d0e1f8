"""Train the networks for chords, keys and phrase ends: ``python -m scripts.train_theory DATA``.

Chords are learned from the Roman-numeral analyses of Bach's chorales in When in Rome (Dmitri
Tymoczko and others), keys from the key labels of chorales and sonatas, and phrase ends from Bach's
fermatas (editions by Craig Stuart Sapp).
"""

import sys
from pathlib import Path
from typing import NamedTuple

import numpy as np
from safetensors.numpy import save_file

import stilema
from stilema.formats.romantext.reader import with_analysis
from stilema.learn.method import State
from stilema.learn.network import Hyperparameters, Network
from stilema.music.score import Score, row_at
from stilema.theory.beats import find_beats
from stilema.theory.chords import TRIAD_SEMITONES, chord_channels, name_chords
from stilema.theory.keys import key_inputs
from stilema.theory.phrases import phrase_inputs
from stilema.theory.slices import Slices, from_every_root
from stilema.theory.weights import WEIGHTS_FILE

MANIFESTS = ("chorales.csv", "sonatas.csv")


class Example(NamedTuple):
    score: Score
    style: str
    group: str
    fold: str


def load_examples(data: Path) -> list[Example]:
    examples = []
    for task in MANIFESTS:
        for piece in stilema.load_corpus(data / task).pieces:
            score = piece.music
            analysis = data / "analyses" / f"{piece.entry.path.stem}.rntxt"
            if analysis.is_file():
                try:
                    score = with_analysis(score, analysis)
                except stilema.InputError as error:
                    print(error, file=sys.stderr)
            examples.append(Example(score, piece.entry.style, piece.entry.group, piece.entry.fold))
    return examples


def analysed_chords(score: Score, quarters: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    given = score.given_chords
    row = np.maximum(row_at(given.onset_quarters, quarters), 0)
    return given.root[row], given.quality[row]


def is_aligned(score: Score) -> bool:
    """Whether the analysis numbers its bars as the score does, so that its triads really sound."""
    slices, onsets = Slices.of(score), find_beats(score).onset_quarters
    root, quality = analysed_chords(score, onsets)
    members = (root[:, None] + TRIAD_SEMITONES[quality]) % 12
    heard = np.take_along_axis(slices.sounding[slices.index_at(onsets)] > 0, members, axis=1)
    return (heard.sum(axis=1) >= 2).mean() > 0.9


def voices(score: Score, *kept: int) -> Score:
    return score.select(np.isin(score.voice, kept))


def fit_chords(examples: list[Example]) -> Network:
    scores = [e.score for e in examples if e.score.given_chords and is_aligned(e.score)]
    # Thinned copies teach it what to make of one, two and three voices.
    thinnings = [(0,), (0, 3), (0, 1, 3), (0, 2, 3)]
    scores += [voices(score, *thinnings[i % 4]) for i, score in enumerate(scores[::3])]
    inputs, targets = [], []
    for score in scores:
        beats = find_beats(score)
        notes = from_every_root(chord_channels(Slices.of(score), beats))
        stress = np.broadcast_to(beats.stressed[:, None, None], (len(beats), 12, 1))
        inputs.append(np.concatenate([notes, stress], axis=2, dtype=np.float32))
        root, quality = analysed_chords(score, beats.onset_quarters)
        targets.append(np.eye(48)[root * 4 + quality])
    return Network.fit(
        np.concatenate(inputs),
        [np.concatenate(targets)],
        Hyperparameters(hidden=32, epochs=150, decay=4),
    )


def tonic_inputs(score: Score, chords: Network) -> np.ndarray:
    slices = Slices.of(score)
    return key_inputs(slices, *name_chords(slices, find_beats(score), chords))


def fit_keys(examples: list[Example], chords: Network) -> Network:
    # Gomółka's psalms are modal, and their labels follow no one rule.
    scores = [e.score for e in examples if e.score.declared_key and e.style != "gomolka"]
    scores += [voices(e.score, 0) for e in examples if e.style == "bach"]
    inputs = np.array([tonic_inputs(score, chords) for score in scores])
    keys = [score.declared_key.tonic * 2 + score.declared_key.minor for score in scores]
    return Network.fit(inputs, [np.eye(24)[keys]], Hyperparameters(hidden=0, epochs=200, decay=1))


def fermata_beats(score: Score) -> np.ndarray:
    return find_beats(score).index_at(score.onset_quarters[score.fermata & (score.voice == 0)])


def fit_phrases(examples: list[Example]) -> Network:
    inputs, ends = [], []
    for score in (e.score for e in examples if e.style == "bach"):
        starts, features = phrase_inputs(Slices.of(score), find_beats(score))
        inputs.append(features)
        ends.append(np.isin(starts, fermata_beats(score)))
    targets = np.eye(2)[np.concatenate(ends).astype(int)]
    return Network.fit(
        np.concatenate(inputs), [targets], Hyperparameters(hidden=16, epochs=150, decay=5)
    )


def fit_networks(examples: list[Example]) -> dict[str, Network]:
    chords = fit_chords(examples)
    return {"chords": chords, "keys": fit_keys(examples, chords), "phrases": fit_phrases(examples)}


def save_networks(networks: dict[str, Network], path: Path) -> None:
    arrays = State.nest(**{name: network.state() for name, network in networks.items()}).arrays
    save_file({name: array.copy() for name, array in arrays.items()}, path)


if __name__ == "__main__":
    save_networks(fit_networks(load_examples(Path(sys.argv[1]))), WEIGHTS_FILE)
