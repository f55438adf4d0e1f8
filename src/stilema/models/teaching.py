"""Teaching a model its takes: all at once, or only those that are new to an earlier model."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, cast

import numpy as np

from stilema.corpus.classes import class_numbers_of
from stilema.corpus.corpus import Corpus
from stilema.corpus.listing import comparable, first_spellings
from stilema.corpus.manifest import Entry
from stilema.corpus.pieces import Piece, file_digest
from stilema.errors import InputError, blaming
from stilema.models.model import Model
from stilema.models.model_file import FORMAT_VERSION
from stilema.parallel.spreading import map_files
from stilema.windows.follower import Follower
from stilema.windows.lesson import Allowance, Example, Lesson
from stilema.windows.method import WindowMethod
from stilema.windows.syllabus import Course, Syllabus, TaughtTake

_DIGEST_LETTERS = 16


class _Described(NamedTuple):
    """A take, with its windows by the model's method."""

    take: TaughtTake
    piece: Piece
    example: Example


def teach(
    method: WindowMethod, corpus: Corpus, examples: Sequence[Example], *, seed: int
) -> Follower:
    """`examples` are the method's own of the corpus."""
    courses = [Course([], scale.anything_else()) for scale in method.scales]
    empty = Syllabus([], courses, method.reach(examples, corpus.labels))
    described = list(map(_Described, _takes(corpus), corpus.pieces, examples))
    return Follower.fit(method, _extended(empty, method, described, seed), corpus.styles, seed=seed)


def teach_more(
    model: Model, corpus: Corpus, inherits: Callable[[TaughtTake], bool]
) -> tuple[Model, list[str]]:
    """A model of the corpus, and of those of the model's own takes that it `inherits`.

    The model must have a syllabus. With the new one come the reasons why takes were left out.
    """
    method = cast(WindowMethod, model.method)
    earlier = Syllabus.unpacked(cast(Any, model.classifier).syllabus)
    listed = [_take(piece.entry) for piece in corpus.pieces]
    digests = {take.digest for take in listed}
    kept = [
        (row, take._replace(inherited=True))
        for row, take in enumerate(earlier.takes)
        if take.digest not in digests and inherits(take)
    ]
    new, skipped = [], list(corpus.skipped)
    if set(map(comparable, corpus.styles)) <= set(map(comparable, model.styles)):
        known = {take.source: row for row, take in enumerate(earlier.takes)}
        for take, piece in zip(listed, corpus.pieces, strict=True):
            if (row := known.get(take.source)) is not None:
                old = earlier.takes[row]
                group, rest_seconds = piece.entry.group or old.group, old.longest_rest_seconds
                kept.append((row, take._replace(group=group, longest_rest_seconds=rest_seconds)))
                continue
            try:
                new.append(_Described(take, piece, method.prepare(piece.music)))
            except InputError as error:
                skipped.append(f"{piece.name}: {error}")
    else:
        # A new style may differ in just what the earlier copies varied, so all are made anew.
        corpus, examples = corpus.prepared(method)
        new, skipped = (
            list(map(_Described, _takes(corpus), corpus.pieces, examples)),
            corpus.skipped,
        )
        reach = map(min, earlier.reach, method.reach(examples, corpus.labels))
        earlier = earlier._replace(reach=list(reach))
    syllabus = earlier.select([row for row, _ in kept])._replace(takes=[take for _, take in kept])
    if new:
        syllabus = _extended(syllabus, method, new, model.seed)
    return _refitted(model, syllabus, corpus), skipped


def take_digest(entry: Entry) -> str:
    return (file_digest(entry.path) or "")[:_DIGEST_LETTERS]


def _refitted(model: Model, syllabus: Syllabus, corpus: Corpus) -> Model:
    spelled = first_spellings([*corpus.styles, *(take.style for take in syllabus.takes)])
    takes = [take._replace(style=spelled[comparable(take.style)]) for take in syllabus.takes]
    syllabus, styles = (
        syllabus._replace(takes=takes),
        sorted({t.style for t in takes}, key=comparable),
    )
    with blaming(corpus.name):
        if len(styles) < 2:
            raise InputError("needs takes of two styles or more; record another")
        follower = Follower.fit(cast(WindowMethod, model.method), syllabus, styles, seed=model.seed)
    digest = hashlib.sha256(json.dumps([take[1:-1] for take in takes]).encode()).hexdigest()
    return replace(
        model,
        classifier=follower,
        styles=styles,
        trained_styles=syllabus.labels(styles).style.astype(np.int32),
        credit=model.credit if any(take.inherited for take in takes) else "",
        trained_on={"name": Path(corpus.name).name, "pieces": len(takes), "sha256": digest},
        class_numbers=class_numbers_of(corpus.source) if corpus.source else {},
        format_version=FORMAT_VERSION,
        source="",
        sha256=None,
    )


def _extended(
    syllabus: Syllabus, method: WindowMethod, new: Sequence[_Described], seed: int
) -> Syllabus:
    """The syllabus with these takes too."""
    takes, pieces, examples = zip(*new, strict=True)
    lessons = [method.lessons(examples, syllabus.reach, seed=seed)]
    windows = np.array([len(example.features) for example in examples])
    seconds = (windows - 1) * method.hop_seconds + method.window_seconds
    for scale in method.scales[1:]:
        # Each take is thinned as soon as it is described, or all would fill the memory.
        allowances = scale.allowances(np.ceil(seconds / scale.hop_seconds).astype(int), seed)
        work = list(zip(pieces, allowances, strict=True))
        describe = partial(_lesson, scale, syllabus.reach)
        lessons.append(map_files(describe, work, "Listening", local=True))
    rests = (round(method.longest_rest(example), 2) for example in examples)
    return Syllabus(
        [
            *syllabus.takes,
            *(t._replace(longest_rest_seconds=s) for t, s in zip(takes, rests, strict=True)),
        ],
        [
            course._replace(lessons=[*course.lessons, *more])
            for course, more in zip(syllabus.courses, lessons, strict=True)
        ],
        syllabus.reach,
    )


def _lesson(method: WindowMethod, reach: list[float], work: tuple[Piece, Allowance]) -> Lesson:
    piece, allowance = work
    with blaming(piece.name):
        return method.lesson(method.prepare(piece.music), allowance, reach)


def _take(entry: Entry) -> TaughtTake:
    digest, span = take_digest(entry), list(entry.kept_seconds or ())
    group = entry.group or digest or entry.path.name
    return TaughtTake(entry.path.name, digest, span, entry.style, entry.ratings, group)


def _takes(corpus: Corpus) -> list[TaughtTake]:
    """With the groups that the corpus finds, which a correction has no time to look for."""
    takes = [_take(piece.entry) for piece in corpus.pieces]
    firsts = corpus.labels.group.tolist()
    return [take._replace(group=takes[row].group) for take, row in zip(takes, firsts, strict=True)]
