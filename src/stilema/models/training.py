"""Fitting a method to a corpus, and judging each piece by a fit that never saw it."""

from __future__ import annotations

import logging
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from stilema.corpus.classes import class_numbers_of
from stilema.corpus.corpus import Corpus
from stilema.corpus.listing import comparable, style_names
from stilema.errors import InputError, blaming
from stilema.learn.folds import splits
from stilema.learn.method import Labels, Method
from stilema.learn.metrics import confusion_matrix
from stilema.learn.regression import Targets
from stilema.models.inputs import load_corpus
from stilema.models.kinds import KINDS
from stilema.models.learnable import check_learnable, with_values
from stilema.models.model import NO_STYLE, Model
from stilema.music.fingerprint import Fingerprints
from stilema.parallel.spreading import map_folds
from stilema.results import counted

# The rows to train on, and those to test.
Split = tuple[np.ndarray, np.ndarray]
logger = logging.getLogger("stilema")


class Prepared(NamedTuple):
    """The pieces that a `learner` of styles or of values can use, as its `examples`."""

    corpus: Corpus
    learner: Any
    examples: Sequence[Any]
    labels: Labels | Targets
    seed: int

    def fit(self, rows: np.ndarray | None = None) -> Any:
        rows = np.arange(len(self.examples)) if rows is None else rows
        examples = [self.examples[row] for row in rows]
        with blaming(self.corpus.name):
            return self.learner.fit(examples, self.labels.select(rows), seed=self.seed)

    def cross_validated(
        self, divided: Iterable[Split], cases: Sequence[Sequence[Any]] = ()
    ) -> dict[int, list[Any]]:
        """The judgements of each tested piece's `cases`, or of itself, in the pieces' order."""
        outcomes = map_folds(partial(self._test, cases), list(divided), "Cross-validating")
        return dict(sorted(item for outcome in outcomes for item in outcome.items()))

    def _test(self, cases: Sequence[Sequence[Any]], split: Split) -> dict[int, list[Any]]:
        judge = self.fit(split[0]).judge
        return {
            row: list(map(judge, cases[row] if cases else [self.examples[row]]))
            for row in split[1].tolist()
        }


@dataclass(frozen=True, eq=False)
class Study:
    """A corpus under a method. It is analysed once, for its model and for every test.

    `styled` and `valued` are its pieces that teach styles and values, where there are enough.
    """

    corpus: Corpus
    styled: Corpus | None
    valued: Corpus | None
    method_name: str
    method: Any
    seed: int

    @classmethod
    def of(cls, corpus: Corpus, method: str | None, *, seed: int, **options: Any) -> Study:
        name, learner = method_for(corpus, method, **options)
        # A single style can only be set against a background, and the built-in one is whole scores.
        lacks_background = "voices" in corpus.selection and not options.get("background")
        least = 1 if learner.has_background and not lacks_background else 2
        if not corpus.value_names:
            if lacks_background and len(corpus.styles) == 1:
                raise InputError(
                    f"{corpus.name}: one style's --voices would pass for anyone's beside whole "
                    "scores; add works by others, as further styles or as --background"
                )
            corpus.need_styles(least)
            return cls(corpus, corpus, None, name, learner, seed)
        has_styles = len(set(corpus.styles) - {""}) >= least
        styled = corpus.only(lambda piece: piece.entry.style) if has_styles else None
        valued = None
        if name == next(iter(KINDS[corpus.kind].methods)):
            valued = with_values(corpus, needed=not styled)
        elif not styled:
            raise InputError(f"{corpus.name}: only the default method learns values; leave it out")
        else:
            logger.warning("only the default method learns values, so %s has none", name)
        return cls(corpus, styled, valued, name, learner, seed)

    @cached_property
    def of_styles(self) -> Prepared:
        corpus, examples = (self.styled or self.corpus).prepared(self.method)
        return Prepared(corpus, self.method, examples, corpus.labels, self.seed)

    @cached_property
    def of_values(self) -> Prepared:
        regressor = KINDS[self.corpus.kind].part("values")(self.method)
        corpus, examples = regressor.prepared(self.valued)
        return Prepared(corpus, regressor, examples, corpus.targets, self.seed)

    @cached_property
    def usual_test(self) -> dict[int, list[Any]]:
        """Whether a verdict can be sure rests on this, so its folds do not follow the seed."""
        return self.of_styles.cross_validated(splits(self.of_styles.corpus.folds(seed=0)))

    def model(self) -> Model:
        kind, method, credit = KINDS[self.corpus.kind], self.method, ""
        styled = self.of_styles.corpus.pieces if self.styled else []
        valued = self.of_values.corpus.pieces if self.valued else []
        used = {(piece.name, piece.entry.kept_seconds) for piece in styled + valued}
        corpus = self.corpus.only(lambda piece: (piece.name, piece.entry.kept_seconds) in used)
        styles = self.of_styles.corpus.styles if styled else []
        if method.has_background:
            credit, method = method.credit if styles else "", replace(method, background=None)
        index = {style: number for number, style in enumerate(styles)}
        return Model(
            kind.name,
            self.method_name,
            method,
            self._classifier() if styled else None,
            styles,
            np.array([index.get(p.entry.style, NO_STYLE) for p in corpus.pieces], np.int32),
            # Only a written piece can come again note for note.
            None if kind.is_played else Fingerprints.of(corpus.hashes, for_excerpts=True),
            self.seed,
            credit,
            corpus.identity,
            class_numbers_of(corpus.source) if kind.is_played and corpus.source else {},
            self.of_values.fit() if valued else None,
            corpus.selection.get("voices"),
        )

    def _classifier(self) -> Any:
        """One that can keep a confusion gets that which `evaluate` would show."""
        corpus, method, examples, _, seed = self.of_styles
        if "train" in (kind := KINDS[corpus.kind]).parts:
            with blaming(corpus.name):
                return kind.part("train")(method, corpus, examples, seed=seed)
        classifier = self.of_styles.fit()
        if len(corpus.styles) < 2 or not classifier.with_confusion:
            return classifier
        try:
            probabilities = np.array([one.probabilities for (one,) in self.usual_test.values()])
        except InputError:  # `evaluate` would refuse, so the figure of the inner folds stays.
            return classifier
        return classifier.with_confusion(confusion_matrix(corpus.labels.style, probabilities))


def fit_model(corpus: Corpus, method: str | None, *, seed: int, **options: Any) -> Model:
    return Study.of(corpus, method, seed=seed, **options).model()


def method_for(
    corpus: Corpus,
    name: str | None,
    *,
    background: Corpus | str | Path | None = None,
    without: Sequence[str] | None = None,
    **options: Any,
) -> tuple[str, Method]:
    """The method's name and the method, with the user's own background and feature families."""
    check_learnable(corpus)
    method: Any
    name, method = KINDS[corpus.kind].method(name, **options)
    if (background or without) and not method.has_background:
        raise InputError(
            "--background and --without are for the default method for scores; leave them out"
        )
    if without:
        method = replace(method, without=sorted(set(map(comparable, style_names(without)))))
    if background:
        method = method.with_background(_strangers(background, corpus))
    return name, method.suited_to([piece.music for piece in corpus.pieces])


def _strangers(background: Corpus | str | Path, corpus: Corpus) -> Corpus:
    """The background without the candidates' works, which would cancel their own habits."""
    if not isinstance(background, Corpus):
        voices = corpus.selection.get("voices")
        background = load_corpus(background, kind=corpus.kind, voices=voices, labelled=False)
    if background.kind != corpus.kind:
        raise InputError(f"{background.name}: a background must hold {corpus.kind}s")
    candidates, known = set(map(comparable, corpus.styles)) - {""}, Fingerprints.of(corpus.hashes)
    pieces = [
        piece
        for piece, hashes in zip(background.pieces, background.hashes, strict=True)
        if comparable(piece.entry.style) not in candidates and not len(known.copies_of(hashes))
    ]
    if not pieces:
        raise InputError(f"{background.name}: has only the corpus's own works; name others' works")
    if left_out := len(background.pieces) - len(pieces):
        logger.warning(
            "left the candidates' own %s out of the background", counted(left_out, "work")
        )
    return replace(background, pieces=pieces)
