"""Which style is this?"""

from __future__ import annotations

import logging
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from stilema.api.provenance import cited
from stilema.corpus.sheet import table_bytes
from stilema.errors import InputError
from stilema.evidence import shown_name
from stilema.learn.verdict import check_probability
from stilema.models.classification import Classification
from stilema.models.inputs import Focus, Source, read_named
from stilema.models.model import Model, load_model
from stilema.models.value_words import estimate_words
from stilema.models.verdict import candidates, conclude, judge
from stilema.music.excerpt import BarSpan, Voices
from stilema.parallel.progress import track
from stilema.report.page import Report
from stilema.report.verdicts import verdicts_page
from stilema.results import Table, probability

NAMED_STYLES = 2
logger = logging.getLogger("stilema")


class Classifications(list[Classification], Report):
    """A list of one `model`'s verdicts. `skipped` says why each unreadable file has none."""

    skipped: list[str]
    model: Model

    def to_json(self) -> list[dict[str, Any]]:
        return [classification.to_json() for classification in self]

    def tables(self) -> list[Table]:
        if len(self) == 1:
            return [*self[0].tables(), *_summary(self[0].parts, "Each part alone")]
        return _summary(self)

    def html(self) -> str:
        return verdicts_page(self, self.model, self.provenance)

    def csv(self) -> bytes:
        """A header, and a row for each verdict."""
        tables = [one.csv_rows() for one in self]
        return table_bytes(tables[0][0], [row for table in tables for row in table[1:]])


def _summary(verdicts: Sequence[Classification], title: str = "") -> list[Table]:
    rows = []
    for one in verdicts:
        trained = f" (in training as {shown_name(one.trained_as)})" if one.trained_as else ""
        cells = {"file": one.title}
        if one.probabilities:
            *styles, other = one.leading_shares(NAMED_STYLES)
            untold = " (cannot tell)" if one.someone_else is None else ""
            cells |= {
                "verdict": one.headline + trained,
                "styles": ", ".join(f"{s.label} {probability(s.chance)}" for s in styles),
                "someone else": probability(other.chance) + untold,
            }
        elif one.in_training:
            cells["file"] += " (in training)"
        rows.append(cells | {f"{n} (80%)": estimate_words(e) for n, e in one.estimates.items()})
    return [Table(title, list(rows[0]), [list(row.values()) for row in rows])] if rows else []


@cited
def classify(
    model: Model | str | Path,
    *sources: Source,
    styles: Sequence[str] | None = None,
    threshold: float | None = None,
    bars: BarSpan | None = None,
    voices: Voices | None = None,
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
        ``"2:12-40"`` lies in the second movement.
    voices : str, int or list, optional
        Judge only these voices, as in `load_corpus`. By default those that the model was trained
        on; ``"all"`` is the whole score.
    together : bool
        Give one verdict on all the pieces, as the parts of one work.
    key, analysis : optional
        A home key such as ``"g minor"``, and a RomanText file, in place of ours.

    Returns
    -------
    Classifications
        Each has `probabilities`, given that a candidate wrote it, the chance of `someone_else`,
        and `shares`, which joins them in one table. `values` are those that the model was taught.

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
    focus = Focus(bars, model.voices if voices is None else voices, key, analysis)
    judged, problems = [], []
    for source in track(sources, "Classifying", len(sources)):
        try:
            pieces = read_named(source, model.kind)
        except InputError as error:
            problems.append(error)
            continue
        for found in pieces:
            try:
                judged.append(judge(model, focus.on(found)))
            except InputError as error:
                problems.append(error)
    # A verdict on a work must not rest on a part of it unasked.
    fatal = problems.pop() if problems and (together or not judged) else None
    for problem in problems:
        logger.warning("skipped %s", problem)
    if fatal:
        raise fatal
    works = [judged] if together and judged else [[one] for one in judged]
    results = Classifications(conclude(model, work, chosen, threshold) for work in works)
    results.skipped, results.model = [str(problem) for problem in problems], model
    return results
