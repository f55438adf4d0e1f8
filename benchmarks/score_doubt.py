"""What the default method says of wrong labels, and of music of another kind."""

from dataclasses import replace
from pathlib import Path

import numpy as np

import stilema
from benchmarks.blind import blind_figures, blind_suspects
from benchmarks.figures import Figure
from stilema.corpus.listing import music21_folder
from stilema.corpus.pieces import Piece

SWAPPED_SHARE = 0.02
SWAP_SEEDS = 3


def part(corpus, rows):
    return replace(corpus, pieces=[corpus.pieces[row] for row in rows])


def relabelled(corpus, styles):
    pieces = [
        piece._replace(entry=replace(piece.entry, style=corpus.styles[style]))
        for piece, style in zip(corpus.pieces, styles, strict=True)
    ]
    return replace(corpus, pieces=pieces)


def verdicts(model, corpus, rows):
    return stilema.classify(model, *(corpus.pieces[row].music for row in rows))


def swaps_found(data, corpus, seed):
    rng = np.random.default_rng(seed)
    style = corpus.labels.style.copy()
    rows = rng.choice(len(style), round(SWAPPED_SHARE * len(style)), replace=False)
    style[rows] = (style[rows] + rng.integers(1, len(corpus.styles), len(rows))) % len(
        corpus.styles
    )
    top = blind_suspects(data, relabelled(corpus, style))[: 2 * len(rows)]
    return np.mean([corpus.pieces[row].name in top for row in rows])


def run(data: Path) -> list[Figure]:
    corpora = {
        task: stilema.load_corpus(data / f"{task}.csv") for task in ("chorales", "renaissance")
    }
    figures = []
    for task, corpus in corpora.items():
        found = np.mean([swaps_found(data, corpus, seed) for seed in range(SWAP_SEEDS)])
        figures.append(Figure(f"{task}: swapped labels among the top suspects", 100 * found, "%"))

    chorales = corpora["chorales"]
    shuffled = relabelled(chorales, np.random.default_rng(0).permutation(chorales.labels.style))
    chance = 100 * blind_figures(data, shuffled)["balanced_accuracy"]
    figures.append(Figure("chorales with shuffled labels", chance, "%", "chance", 20))

    path = data / "chorales" / "questioned" / "bwv43.11.krn"
    entry = replace(chorales.pieces[0].entry, path=path, style="bach", group="questioned")
    pieces = [*chorales.pieces, Piece(path.name, *stilema.read(path), entry)]
    suspects = blind_suspects(data, replace(chorales, pieces=pieces))
    figures.append(
        Figure("rank of BWV 43.11 as Bach", suspects.index(path.name) + 1, f"of {len(pieces)}")
    )

    for name, files in {
        "piano sonatas": sorted((data / "sonatas").glob("*/*.krn")),
        "reels": sorted((music21_folder() / "ryansMammoth").glob("*Reel.abc")),
    }.items():
        unlike = np.mean([c.verdict == "unlike_any" for c in stilema.classify("chorales", *files)])
        figures.append(Figure(f"{name} that `chorales` calls unlike any", 100 * unlike, "%"))
    return figures
