"""Fitting a method to a corpus."""

from __future__ import annotations

import logging
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from stilema.corpus.classes import class_numbers_of
from stilema.corpus.corpus import Corpus
from stilema.corpus.listing import comparable, style_names
from stilema.errors import InputError, blaming
from stilema.learn.method import Method
from stilema.models.inputs import load_corpus
from stilema.models.kinds import KINDS
from stilema.models.learnable import check_learnable
from stilema.models.model import Model
from stilema.music.fingerprint import Fingerprints
from stilema.results import counted

logger = logging.getLogger("stilema")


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
    if (background or without) and not hasattr(method, "with_background"):
        raise InputError(
            "--background and --without are for the default method for scores; leave them out"
        )
    if without:
        method = replace(method, without=sorted(set(map(comparable, style_names(without)))))
    if background:
        method = method.with_background(_strangers(background, corpus))
    return name, method


def fit_model(corpus: Corpus, method: str | None, *, seed: int, **options: Any) -> Model:
    kind = KINDS[corpus.kind]
    learner: Any
    name, learner = method_for(corpus, method, **options)
    has_background = hasattr(learner, "with_background")
    # A single style can only be set against a background.
    corpus.need_styles(1 if has_background else 2)
    corpus, examples = corpus.prepared(learner)
    with blaming(corpus.name):
        if "train" in kind.parts:
            classifier = kind.part("train")(learner, corpus, examples, seed=seed)
        else:
            classifier = learner.fit(examples, corpus.labels, seed=seed)
    credit = ""
    if has_background:
        credit, learner = learner.credit, replace(learner, background=None)
    # Only a written piece can come again note for note.
    fingerprints = None if kind.is_played else Fingerprints.of(corpus.hashes, for_excerpts=True)
    trained_styles = corpus.labels.style.astype(np.int32)
    parts = (kind.name, name, learner, classifier, corpus.styles, trained_styles, fingerprints)
    numbers = class_numbers_of(corpus.source) if kind.is_played and corpus.source else {}
    return Model(*parts, seed, credit, trained_on=corpus.identity, class_numbers=numbers)


def _strangers(background: Corpus | str | Path, corpus: Corpus) -> Corpus:
    """The background without the candidates' works, which would cancel their own habits."""
    if not isinstance(background, Corpus):
        background = load_corpus(background, kind=corpus.kind, labelled=False)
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
