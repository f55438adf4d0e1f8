"""Corpora from which no style or value can be learned, whatever the method."""

from __future__ import annotations

import logging
from collections import defaultdict
from collections.abc import Hashable
from typing import Any

from stilema.corpus.corpus import Corpus
from stilema.errors import InputError
from stilema.models.kinds import KINDS
from stilema.results import counted

logger = logging.getLogger("stilema")


def check_learnable(corpus: Corpus) -> None:
    """A few copies or scraps among other pieces do no harm, and `audit` names them."""
    if all(len(piece.music) == 1 for piece in corpus.pieces):
        raise InputError(
            f"{corpus.name}: every piece is a single note, which shows no style; use whole pieces"
        )
    holders: dict[Hashable, dict[str, str]] = defaultdict(dict)
    for content, piece in zip(_contents(corpus), corpus.pieces, strict=True):
        holders[content][piece.entry.style] = piece.name
    distinct = {style for names in holders.values() if len(names) == 1 for style in names}
    for names in holders.values():
        if (style := min(names.keys() - distinct, default="")) and "" not in names:
            other = min(names.keys() - {style})
            raise InputError(
                f"{corpus.name}: every piece of {style!r} is also under another style, as "
                f"{names[style]} is under {other!r}; give each style pieces of its own"
            )


def with_values(corpus: Corpus, *, needed: bool) -> Corpus | None:
    """The pieces that have a value, if any value varies. A constant one is learned as such."""
    if idle := [p.name for p in corpus.pieces if not (p.entry.values or p.entry.style)]:
        logger.warning(
            "left out %s with neither style nor value, such as %s",
            counted(len(idle), "piece"),
            idle[0],
        )
    if corpus.targets.vary:
        return corpus.only(lambda piece: piece.entry.values)
    problem = f"{corpus.name}: value_{corpus.value_names[0]} never varies; add pieces with another"
    if needed:
        raise InputError(problem)
    logger.warning(problem)
    return None


def _contents(corpus: Corpus) -> list[Hashable]:
    """A score's notes in any key. Takes of the same notes may still differ in touch or sound."""
    pieces: list[Any] = corpus.pieces
    if KINDS[corpus.kind].is_played:
        files = zip(pieces, corpus.digests, strict=True)
        return [(digest or id(p.music), p.entry.kept_seconds) for p, digest in files]
    return [(p.music.steps().tobytes(), p.music.duration_quarters.tobytes()) for p in pieces]
