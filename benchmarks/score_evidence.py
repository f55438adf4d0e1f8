"""The weight of evidence for one author, and sure verdicts when the author is absent.

None of these composers is in the background, or in the trials that fitted the likelihood ratio,
but for Beethoven and the tune books. The background has no jazz at all.
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np

import stilema
from benchmarks.figures import Figure
from stilema.attribution.committee import Committee
from stilema.attribution.repertoire import repertoire
from stilema.corpus.hold_out import column_values
from stilema.learn.method import Labels
from stilema.learn.verdict import shares, verdict_of
from stilema.parallel.threads import one_thread

WORKS_KNOWN = (1, 3, 8)
DRAWS = 10
TESTED_WORKS = 12
TRAINING_FOLDS = 3
TUNES_PER_BOOK = 60


class Task:
    """A corpus, analysed once for all the models that are trained on parts of it."""

    def __init__(self, corpus: stilema.Corpus) -> None:
        self.corpus, self.examples = corpus.prepared(Committee())
        self.style, self.group = self.corpus.labels.style, self.corpus.labels.group

    def column(self, name: str) -> np.ndarray:
        return np.array([piece.entry.columns.get(name, "") for piece in self.corpus.pieces])

    @one_thread()
    def judged(self, known: np.ndarray, tested: np.ndarray) -> tuple[np.ndarray, ...]:
        """Each tested work's sure style or -1, its chance of someone else, and if that is null."""
        styles, style = np.unique(self.style[known], return_inverse=True)
        labels, method = Labels(style, self.group[known], np.eye(len(styles))[style]), Committee()
        classifier = method.fit([self.examples[row] for row in known], labels, seed=0)
        found = [classifier.judge(self.examples[row]) for row in tested]
        is_sure = [verdict_of(one, threshold=one.threshold) == "sure" for one in found]
        return (
            np.where(is_sure, styles[[one.probabilities.argmax() for one in found]], -1),
            np.array([shares(one)[-1] for one in found]),
            np.array([one.someone_else is None for one in found]),
        )


def from_music21(names: str, most: int) -> stilema.Corpus:
    """Each piece is a work. Those in the background, and a piano sonata, are left out."""
    corpus, prints, pieces = stilema.load_corpus(f"music21:{names}"), repertoire().fingerprints, []
    for style in corpus.styles:
        own = [
            piece._replace(entry=replace(piece.entry, group=piece.name))
            for piece, hashes in zip(corpus.pieces, corpus.hashes, strict=True)
            if piece.entry.style == style
            and "k545" not in piece.name
            and not len(prints.copies_of(hashes))
        ]
        pieces += own[:: max(len(own) // most, 1)]
    return replace(corpus, pieces=pieces)


@cache
def task(data: Path, name: str) -> Task:
    if name == "string quartets":
        return Task(from_music21("haydn,mozart,beethoven", 100))
    if name == "fiddle tunes":
        return Task(from_music21("airdsAirs,oneills1850,ryansMammoth", TUNES_PER_BOOK))
    return Task(stilema.load_corpus(data / f"{name}.csv", kind="score"))


def trials(one: Task, works: int, rng: np.random.Generator) -> Iterator[np.ndarray]:
    """For each draw of known works, rows of: same author, confirmed, someone else, null."""
    collection, number = one.column("collection"), one.column("work_number")
    for style in np.unique(one.style[(number != "") | (number == "").all()]).tolist() * DRAWS:
        rows = rng.permutation(np.flatnonzero(collection == collection[one.style == style][0]))
        own = rows[one.style[rows] == style]
        known = own[np.sort(np.unique(one.group[own], return_index=True)[1])][:-1][:works]
        rows = rows[~np.isin(one.group[rows], one.group[known])]
        by_style = (rows[one.style[rows] == each] for each in np.unique(one.style[rows]))
        tested = np.concatenate([each[:TESTED_WORKS] for each in by_style])
        named, someone_else, is_null = one.judged(known, tested)
        yield np.c_[one.style[tested] == style, named >= 0, someone_else, is_null]


def weight_of_evidence(name: str, one: Task) -> Iterator[Figure]:
    rng, cllr, own, others, null = np.random.default_rng(0), [], [], [], []
    for works in WORKS_KNOWN:
        same, confirmed, someone_else, is_null = np.concatenate([*trials(one, works, rng)]).T
        same = same > 0
        cllr.append(-(np.log2(1 - someone_else[same]).mean() + np.log2(someone_else[~same]).mean()))
        own.append(confirmed[same].mean())
        others.append(confirmed[~same].mean())
        null.append(is_null[same].mean())
    yield Figure(f"{name}: Cllr", np.mean(cllr) / 2, "")
    yield Figure(f"{name}: Cllr at the worst k", max(cllr) / 2, "")
    yield Figure(f"{name}: own works confirmed, k = 8", 100 * own[-1], "%")
    yield Figure(f"{name}: others' works confirmed, at the worst k", 100 * max(others), "%")
    yield Figure(f"{name}: own works that it cannot tell", 100 * np.mean(null), "%")


def absent_authors(one: Task) -> Iterator[Figure]:
    collection = one.column("collection")
    number = np.array([int(text or 0) for text in one.column("work_number")])
    for works in WORKS_KNOWN:
        named, rows = [], []
        for name in np.unique(collection[number > 0]):
            known = np.flatnonzero((collection == name) & (number > 0) & (number <= works))
            rows.append(np.flatnonzero((collection == name) & ((number == 0) | (number > 8))))
            named.append(one.judged(known, rows[-1])[0])
        named, rows = np.concatenate(named), np.concatenate(rows)
        sure, right, present = named >= 0, named == one.style[rows], number[rows] > 0
        for name, flags in {
            "candidates' works sure and right": right[present],
            "candidates' works sure and wrong": (sure & ~right)[present],
            "absent composers' works sure": sure[~present],
            "of all sure verdicts, wrong": ~right[sure],
        }.items():
            yield Figure(f"strangers, k = {works}: {name}", 100 * flags.mean(), "%")


def left_out(name: str, one: Task) -> Iterator[Figure]:
    """Models of all composers but one are trained on three folds, and judge the other two."""
    folds = column_values(one.corpus, "fold")
    is_training = np.isin(folds, np.unique(folds)[:TRAINING_FOLDS])
    truth, sure, right = one.style[~is_training], [], []
    for style, absent in enumerate(one.corpus.styles):
        known = np.flatnonzero(is_training & (one.style != style))
        named, *_ = one.judged(known, np.flatnonzero(~is_training))
        sure += list(named[truth != style] >= 0)
        right += list((named == truth)[truth != style])
        share = np.mean(named[truth == style] >= 0)
        yield Figure(f"{name}: {absent} left out, and sure", 100 * share, "%")
    yield Figure(f"{name}: known composers' works sure", 100 * np.mean(sure), "%")
    yield Figure(
        f"{name}: of those, wrong", 100 * (sum(sure) - sum(right)) / max(sum(sure), 1), "%"
    )


def run(data: Path) -> Iterator[Figure]:
    composers = {work.partition(":")[0] for work in repertoire().works}
    assert not composers & set(task(data, "strangers").corpus.styles)
    others = ("schumanns", "string quartets", "fiddle tunes", "jazz-players")
    for name in ("strangers", "chorales", "sonatas", "renaissance", *others):
        yield from weight_of_evidence(name, task(data, name))
    yield from absent_authors(task(data, "strangers"))
    for name in ("chorales", "renaissance", "sonatas", "jazz-players"):
        yield from left_out(name, task(data, name))
