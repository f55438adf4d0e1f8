"""Train the built-in model ``drums``: ``python -m scripts.train_drums DATA``."""

import argparse
from dataclasses import replace
from pathlib import Path

import numpy as np

import stilema
from stilema.corpus.corpus import Corpus
from stilema.corpus.pieces import Piece
from stilema.models.model import BUILT_IN_FOLDER, EXTENSION, Model

CREDIT = (
    "Trained on the Groove MIDI Dataset by Gillick, Roberts, Engel, Eck and Bamman (CC BY 4.0)."
)
GATE_SECONDS = (0.002, 0.3)


def on_another_kit(piece: Piece, rng: np.random.Generator) -> Piece:
    """Kits differ in how long their notes last and in what their hi-hat pedals send."""
    gate = np.exp(rng.uniform(*np.log(GATE_SECONDS)))
    durations = np.full(len(piece.music), gate)
    return piece._replace(music=replace(piece.music, duration_seconds=durations, foot=0.0))


def train_for_any_kit(corpus: Corpus) -> Model:
    rng = np.random.default_rng(0)
    pieces = [on_another_kit(piece, rng) for piece in corpus.pieces]
    return replace(stilema.train(replace(corpus, pieces=pieces)), credit=CREDIT)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds drums.csv")
    corpus = stilema.load_corpus(parser.parse_args().data / "drums.csv")
    train_for_any_kit(corpus).save(BUILT_IN_FOLDER / f"drums{EXTENSION}")


if __name__ == "__main__":
    main()
