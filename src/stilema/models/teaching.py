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
from stilema.windows.ensemble_method import EnsembleMethod
from stilema.windows.follower import Follower
from stilema.windows.lesson import Allowance, Lesson, WindowTable
from stilema.windows.method import WindowMethod
from stilema.windows.syllabus import DIGEST_LETTERS, Course, Syllabus, TaughtTake
from stilema.windows.values import TakeRegressor

# Asked of a take with a `digest`, which may be `inherited` already.
Inherits = Callable[[Any], bool]


class _Described(NamedTuple):
    """A take, with its windows by the model's method."""

    take: TaughtTake
    piece: Piece
    example: WindowTable


def teach(
    method: WindowMethod, corpus: Corpus, examples: Sequence[WindowTable], *, seed: int
) -> Follower:
    """`examples` are the method's own of the corpus."""
    empty = _blank(method, method.reach(examples, corpus.labels))
    syllabus = _extended(empty, method, _described(corpus, examples), seed)
    return Follower.fit(method, syllabus, corpus.styles, seed=seed)


def teach_more(model: Model, corpus: Corpus, inherits: Inherits) -> tuple[Model, list[str]]:
    """A model of the corpus, and of those of the model's own takes that it `inherits`.

    The model must be able to learn more. With the new one come the reasons why takes were left out.
    """
    method, listed = (
        cast(WindowMethod, model.method),
        {d[:DIGEST_LETTERS] for d in corpus.digests if d},
    )

    def is_kept(take: Any) -> bool:
        return take.digest not in listed and inherits(take)

    skipped = list(corpus.skipped)
    syllabus = _syllabus(model, corpus, is_kept, skipped)
    regressor = _regressor(model, corpus, is_kept, skipped)
    spelled = first_spellings([*corpus.styles, *(take.style for take in syllabus.takes)])
    takes = [take._replace(style=spelled[comparable(take.style)]) for take in syllabus.takes]
    styles, follower = sorted({take.style for take in takes}, key=comparable), None
    with blaming(corpus.name):
        if len(styles) > 1:
            follower = Follower.fit(method, syllabus._replace(takes=takes), styles, seed=model.seed)
        elif regressor:
            styles, takes = [], []
        else:
            raise InputError("needs takes of two styles or more, or of two values; record another")
    rows: list[Any] = [take[1:-1] for take in takes]
    if regressor:
        values = zip(regressor.takes, regressor.targets.table.tolist(), strict=True)
        rows += [(take.digest, *row) for take, row in values]
    digest = hashlib.sha256(json.dumps(rows).encode()).hexdigest()
    taught: list[Any] = [*takes, *(regressor.takes if regressor else ())]
    pieces = max(len(takes), len({take.digest for take in taught}))
    return replace(
        model,
        classifier=follower,
        regressor=regressor,
        styles=styles,
        trained_styles=np.array([styles.index(take.style) for take in takes], np.int32),
        credit=model.credit if any(take.inherited for take in taught) else "",
        trained_on={"name": Path(corpus.name).name, "pieces": pieces, "sha256": digest},
        class_numbers=class_numbers_of(corpus.source) if corpus.source else {},
        format_version=FORMAT_VERSION,
        source="",
        sha256=None,
        stored=None,
    ), list(dict.fromkeys(skipped))


def take_digest(entry: Entry) -> str:
    return (entry.digest or file_digest(entry.path) or "")[:DIGEST_LETTERS]


def _syllabus(model: Model, corpus: Corpus, is_kept: Inherits, skipped: list[str]) -> Syllabus:
    """That of the takes with a style. What is known already is not analysed again."""
    method, styles = cast(WindowMethod, model.method), set(corpus.styles) - {""}
    earlier = Syllabus.unpacked(model.classifier.syllabus) if model.styles else Syllabus([], [], [])
    kept = [(row, t._replace(inherited=True)) for row, t in enumerate(earlier.takes) if is_kept(t)]
    new: list[_Described] = []
    if set(map(comparable, styles)) <= set(map(comparable, model.styles)):
        known = {take.source: row for row, take in enumerate(earlier.takes)}
        for piece in (piece for piece in corpus.pieces if piece.entry.style):
            if (row := known.get((take := _take(piece.entry)).source)) is not None:
                old = earlier.takes[row]
                group, rest_seconds = piece.entry.group or old.group, old.longest_rest_seconds
                kept.append((row, take._replace(group=group, longest_rest_seconds=rest_seconds)))
                continue
            try:
                new.append(_Described(take, piece, method.prepare(piece.music)))
            except InputError as error:
                skipped.append(f"{piece.name}: {error}")
    elif model.styles or len(styles) > 1:
        # A new style may differ in just what the earlier copies varied, so all are made anew.
        corpus, examples = corpus.only(lambda piece: piece.entry.style).prepared(method)
        new, reach = _described(corpus, examples), method.reach(examples, corpus.labels)
        earlier = earlier if model.styles else _blank(method, reach)
        earlier = earlier._replace(reach=list(map(min, earlier.reach, reach)))
        skipped += corpus.skipped
    syllabus = earlier.select([row for row, _ in kept])._replace(takes=[take for _, take in kept])
    return _extended(syllabus, method, new, model.seed) if new else syllabus


def _regressor(
    model: Model, corpus: Corpus, is_kept: Inherits, skipped: list[str]
) -> TakeRegressor | None:
    """That of the takes with values, if any value varies."""
    if not isinstance(model.method, EnsembleMethod):
        return None
    regressor = model.regressor or TakeRegressor(model.method)
    takes, targets = regressor.inherited(is_kept)
    if corpus.value_names:
        corpus, new = regressor.prepared(corpus.only(lambda piece: piece.entry.values))
        takes, targets = takes + new, targets.joined(corpus.targets)
        skipped += corpus.skipped
    return regressor.fit(takes, targets, seed=model.seed) if targets.vary else None


def _blank(method: WindowMethod, reach: list[float]) -> Syllabus:
    return Syllabus([], [Course([], scale.anything_else()) for scale in method.scales], reach)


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
        return method.lesson_of(piece.music, allowance, reach)


def _take(entry: Entry) -> TaughtTake:
    digest, span = take_digest(entry), list(entry.kept_seconds or ())
    group = entry.group or digest or entry.path.name
    return TaughtTake(entry.path.name, digest, span, entry.style, entry.ratings, group)


def _described(corpus: Corpus, examples: Sequence[WindowTable]) -> list[_Described]:
    """With the groups that the corpus finds, which a correction has no time to look for."""
    takes = [_take(piece.entry) for piece in corpus.pieces]
    firsts = zip(takes, corpus.labels.group.tolist(), strict=True)
    takes = [take._replace(group=takes[row].group) for take, row in firsts]
    return list(map(_Described, takes, corpus.pieces, examples))
