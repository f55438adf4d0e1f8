"""The groups that are found without a manifest's help, against those that it gives."""

from dataclasses import replace
from itertools import combinations
from pathlib import Path

import stilema
from benchmarks.figures import Figure

TASKS = ("chorales", "renaissance", "sonatas")


def pairs(corpus: stilema.Corpus) -> set[tuple[int, int]]:
    return {pair for group in corpus.groups for pair in combinations(group.rows, 2)}


def run(data: Path):
    for task in TASKS:
        corpus = stilema.load_corpus(data / f"{task}.csv")
        pieces = [piece._replace(entry=replace(piece.entry, group="")) for piece in corpus.pieces]
        given, found = pairs(corpus), pairs(replace(corpus, pieces=pieces))
        yield Figure(f"{task}: pairs in the manifest", len(given), "")
        yield Figure(f"{task}: of those, found", len(given & found), "")
        yield Figure(f"{task}: other pairs joined", len(found - given), "")
