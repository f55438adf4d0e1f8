"""Starting from one half-minute take a style, and playing on at another tempo, key or touch."""

import tempfile
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

import stilema
from benchmarks.figures import Figure
from benchmarks.replaying import TASKS, fold_models, part, seconds_of, window_shares
from stilema.corpus.corpus import Corpus
from stilema.corpus.pieces import Piece
from stilema.models.model import Model
from stilema.playing.alterations import changed, is_drumming
from stilema.playing.simulation import write_simulated_takes

SECONDS, DRAWS, STYLES, TESTED_TAKES = 30, 8, 4, 8
CHANGES = {
    "15% faster": {"tempo": 1.15},
    "15% slower": {"tempo": 0.85},
    "a minor third higher": {"semitones": 3},
    "20% softer": {"loudness": 0.8},
}
Trials = list[tuple[Model, list[Piece]]]


def run(data: Path) -> list[Figure]:
    corpora = {task: stilema.load_corpus(data / f"{task}.csv") for task in TASKS}
    with tempfile.TemporaryDirectory() as folder:
        manners = ("lyrical", "frantic", "syncopated", "pointillistic")
        takes = write_simulated_takes(Path(folder), manners=manners, takes=9, seconds=SECONDS + 5)
        trials = {"four simulated manners": list(one_take_each(stilema.load_corpus(takes)))}
    trials["four grooves, played on"] = list(played_on(corpora["one-drummer"]))
    trials |= {task: list(one_take_each(corpus)) for task, corpus in corpora.items()}
    figures = []
    for name, found in trials.items():
        likeliest, rightly, wrongly = shares(found)
        figures += [
            Figure(f"one take, {name}, windows by forced choice", likeliest, "%"),
            Figure(f"one take, {name}, named rightly", rightly, "%", "wrongly", wrongly),
            *costs(f"one take, {name}", found),
        ]
    for task, corpus in corpora.items():
        figures += costs(task, [(model, takes[::2]) for model, takes in fold_models(corpus)])
    return figures


def stretch(take: Piece, number: int = 0) -> Piece:
    start = take.music.onset_seconds[0] + number * SECONDS
    return take._replace(music=replace(take.music.between(start, start + SECONDS)))


def draws(corpus: Corpus, least_seconds: float) -> Iterator[list[list[Piece]]]:
    """Each time, the shuffled takes of some of the styles."""
    rng = np.random.default_rng(0)
    long = [take for take in corpus.pieces if seconds_of(take) >= least_seconds]
    for _ in range(DRAWS):
        takes = [long[row] for row in rng.permutation(len(long))]
        styles = rng.permutation(corpus.styles)[:STYLES]
        yield [[take for take in takes if take.entry.style == style] for style in styles]


def one_take_each(corpus: Corpus) -> Iterator[tuple[Model, list[Piece]]]:
    """New material is takes of other groups."""
    for by_style in draws(corpus, SECONDS):
        taught = [takes[0] for takes in by_style]
        groups = {take.entry.group for take in taught} - {None, ""}
        new = [[t for t in takes[1:] if t.entry.group not in groups] for takes in by_style]
        tested = [stretch(take) for takes in new for take in takes[:TESTED_TAKES]]
        yield stilema.train(part(corpus, map(stretch, taught))), tested


def played_on(corpus: Corpus) -> Iterator[tuple[Model, list[Piece]]]:
    """New material is the next minute of the same takes."""
    for by_style in draws(corpus, 3 * SECONDS):
        taught = [takes[0] for takes in by_style]
        tested = [stretch(take, number) for take in taught for number in (1, 2)]
        yield stilema.train(part(corpus, map(stretch, taught))), tested


def shares(trials: Trials, **change: float) -> np.ndarray:
    return np.mean(
        [
            window_shares(model, ((t.entry.style, changed(t.music, **change)) for t in takes))
            for model, takes in trials
        ],
        axis=0,
    )


def costs(name: str, trials: Trials) -> Iterator[Figure]:
    usual, has_keys = shares(trials), not is_drumming(trials[0][1][0].music)
    for what, change in CHANGES.items():
        if has_keys or "semitones" not in change:
            likeliest, rightly, _ = usual - shares(trials, **change)
            yield Figure(f"{name}, cost of {what}", likeliest, "points", "named rightly", rightly)
