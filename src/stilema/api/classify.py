"""Which style is this?"""

from __future__ import annotations

import logging
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from stilema.api.provenance import cited
from stilema.corpus.pieces import Named, with_notes
from stilema.errors import InputError, blaming
from stilema.evidence import shown_name
from stilema.learn.verdict import check_probability, pooled
from stilema.models.inputs import Source, read_named, with_given
from stilema.models.kinds import KINDS
from stilema.models.model import Model, load_model
from stilema.models.verdict import Classification, candidates, conclude
from stilema.parallel.progress import track
from stilema.results import Result, Table, probability

Bars = tuple[int, int] | str
NAMED_STYLES = 2
logger = logging.getLogger("stilema")


class Classifications(list[Classification], Result):
    """A list of verdicts. `skipped` says why each unreadable file has none."""

    skipped: list[str]

    def to_json(self) -> list[dict[str, Any]]:
        return [classification.to_json() for classification in self]

    def tables(self) -> list[Table]:
        if len(self) == 1:
            return self[0].tables()
        cells = {
            "file": [one.file for one in self],
            "verdict": [
                one.headline
                + (f" (in training as {shown_name(one.trained_as)})" if one.trained_as else "")
                for one in self
            ],
        }
        tables = [one.leading_shares(NAMED_STYLES) for one in self]
        cells["styles"] = [
            ", ".join(f"{share.label} {probability(share.chance)}" for share in table[:-1])
            for table in tables
        ]
        cells["someone else"] = [
            probability(table[-1].chance) + (" (cannot tell)" if one.someone_else is None else "")
            for one, table in zip(self, tables, strict=True)
        ]
        return [Table("", list(cells), list(zip(*cells.values(), strict=True)))]


@cited
def classify(
    model: Model | str | Path,
    *sources: Source,
    styles: Sequence[str] | None = None,
    threshold: float | None = None,
    bars: Bars | None = None,
    together: bool = False,
    key: str | None = None,
    analysis: str | Path | None = None,
) -> Classifications:
    """A verdict on each piece. An unreadable file is logged, and the rest goes on.

    Parameters
    ----------
    model : Model, str or Path
        A model, its file, or the name of a built-in one.
    *sources
        Files, note tables or music21 Streams.
    styles : list of str, optional
        Choose among these candidates only. The others then count as someone else.
    threshold : float, optional
        The share, from 0 to 1, that a style needs for a sure verdict, with someone else counted.
    bars : (int, int) or str, optional
        Judge only these bars of a score, as printed and both included: ``(12, 40)`` or ``"12-40"``.
    together : bool
        Give one verdict on all the pieces, as the parts of one work.
    key, analysis : optional
        A home key such as ``"g minor"``, and a RomanText file, in place of ours.

    Returns
    -------
    Classifications
        Each has `probabilities`, given that a candidate wrote it, the chance of `someone_else`,
        and `shares`, which joins them in one table.

    Examples
    --------
    >>> from music21 import corpus
    >>> (mass,) = stilema.classify("chorales", corpus.getWork("palestrina/Agnus_01.krn"))
    >>> mass.style, mass.someone_else > 0.5
    (None, True)
    """
    model = load_model(model)
    chosen = candidates(model, styles)
    check_probability("threshold", threshold or 0)
    judged, problems = [], []
    for source in track(sources, "Classifying", len(sources)):
        try:
            pieces = read_named(source, model.kind)
        except InputError as error:
            problems.append(error)
            continue
        for found in pieces:
            try:
                piece = with_given(with_notes(found), key=key, analysis=analysis)
                span = in_bars(piece, bars).music
                with blaming(piece.name):
                    judged.append((piece, span, model.classifier.judge(model.method.prepare(span))))
            except InputError as error:
                problems.append(error)
    # A verdict on a work must not rest on a part of it unasked.
    fatal = problems.pop() if problems and (together or not judged) else None
    for problem in problems:
        logger.warning("skipped %s", problem)
    if fatal:
        raise fatal
    results = Classifications()
    results.skipped = [str(problem) for problem in problems]
    for work in [judged] if together and judged else ([one] for one in judged):
        parts, spans, judgements = zip(*work, strict=True)
        names, music = zip(*parts, strict=True)
        whole = pooled(judgements, list(map(len, spans)))
        results.append(
            conclude(model, " + ".join(names), music, whole, chosen, threshold=threshold)
        )
    return results


def in_bars(piece: Named, bars: Bars | None) -> Named:
    if bars is None:
        return piece
    with blaming(piece.name):
        cut = KINDS[piece.music.kind].part("span", wanted_for="--bars")
        return Named(piece.name, cut(piece.music, bars))
