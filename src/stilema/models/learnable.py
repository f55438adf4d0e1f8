"""Corpora from which no style can be learned, whatever the method."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable

from stilema.corpus.corpus import Corpus
from stilema.corpus.pieces import Piece, file_digest, file_of
from stilema.errors import InputError
from stilema.music.score import Score


def check_learnable(corpus: Corpus) -> None:
    """A few copies or scraps among other pieces do no harm, and `audit` names them."""
    if all(len(piece.music) == 1 for piece in corpus.pieces):
        raise InputError(
            f"{corpus.name}: every piece is a single note, which shows no style; use whole pieces"
        )
    contents = [_content(piece) for piece in corpus.pieces]
    holders: dict[Hashable, dict[str, str]] = defaultdict(dict)
    for content, piece in zip(contents, corpus.pieces, strict=True):
        holders[content][piece.entry.style] = piece.name
    distinct = {style for names in holders.values() if len(names) == 1 for style in names}
    for names in holders.values():
        if (style := min(names.keys() - distinct, default="")) and "" not in names:
            other = min(names.keys() - {style})
            raise InputError(
                f"{corpus.name}: every piece of {style!r} is also under another style, as "
                f"{names[style]} is under {other!r}; give each style pieces of its own"
            )


def _content(piece: Piece) -> Hashable:
    """A score's notes in any key. Takes of the same notes may still differ in touch or sound."""
    name, music, entry = piece
    if isinstance(music, Score):
        return music.steps().tobytes(), music.duration_quarters.tobytes()
    return file_digest(file_of(name)) or id(music), entry.kept_seconds
