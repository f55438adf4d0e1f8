"""Which pieces of a corpus may be misattributed, and what else is wrong with it?"""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from stilema.api.provenance import cited
from stilema.corpus.corpus import Corpus
from stilema.learn.folds import inner_folds, linked_groups, splits
from stilema.models.inputs import as_corpus
from stilema.models.training import Study
from stilema.report.page import Report
from stilema.results import Table, counted, probability

FOLDS = 5
FEW_GROUPS = 5
SHOWN_SUSPECTS = 15
# An edition coincides with a style when each has this share of the other's pieces.
COINCIDING_SHARE = 0.9


@dataclass(frozen=True)
class AuditedPiece:
    """A piece as a model blind to it sees it. `suggested` is the likeliest style, mostly its own.

    `suspicion` is the log-odds of the best other style against the label.
    """

    file: str
    style: str
    suggested: str
    suspicion: float
    probabilities: dict[str, float]


@dataclass(frozen=True, eq=False, repr=False)
class Audit(Report):
    """The pieces, most suspect first; the pairs of copies; and warnings about the corpus."""

    corpus: Corpus
    suspects: list[AuditedPiece]
    duplicates: list[tuple[str, str, str, str]]
    warnings: list[str]

    def __repr__(self) -> str:
        return f"<Audit of {self.name}: {len(self.doubted)} of {len(self.suspects)} doubted>"

    @property
    def name(self) -> str:
        return self.corpus.name

    @property
    def styles(self) -> list[str]:
        return self.corpus.styles

    @property
    def doubted(self) -> list[AuditedPiece]:
        return [suspect for suspect in self.suspects if suspect.suggested != suspect.style]

    def to_json(self) -> list[dict[str, Any]]:
        copies: dict[str, list[str]] = {}
        for one, _, other, _ in self.duplicates:
            copies.setdefault(one, []).append(other)
            copies.setdefault(other, []).append(one)
        return [asdict(s) | {"duplicates": copies.get(s.file, [])} for s in self.suspects]

    def tables(self) -> list[Table]:
        rows = [
            (
                rank,
                suspect.file,
                f"{suspect.style} {probability(suspect.probabilities[suspect.style])}",
                f"{suspect.suggested} {probability(suspect.probabilities[suspect.suggested])}",
            )
            for rank, suspect in enumerate(self.shown(), start=1)
        ]
        tables = [Table("Most suspect", ("", "file", "labelled", "likeliest"), rows, self.summary)]
        if self.duplicates:
            columns = ("file", "style", "is a copy of", "style")
            tables.append(Table("Duplicates", columns, self.duplicates))
        if self.warnings:
            tables.append(Table("About the corpus", (), [(warning,) for warning in self.warnings]))
        return tables

    @property
    def summary(self) -> str:
        return (
            f"{len(self.doubted)} of {counted(len(self.suspects), 'piece')} fit another style "
            "better than their own. Each was judged by a model that never saw it or its group."
        )

    def shown(self) -> list[AuditedPiece]:
        return self.suspects[: max(SHOWN_SUSPECTS, min(len(self.doubted), 200))]

    def html(self) -> str:
        from stilema.report.page import render

        title = Path(self.name).name or self.name
        return render(
            "audit.html", title=title, audit=self, styles=self.styles, provenance=self.provenance
        )


@cited
def audit(
    corpus: Corpus | str | Path,
    *,
    method: str | None = None,
    background: Corpus | str | Path | None = None,
    without: Sequence[str] | None = None,
    seed: int = 0,
) -> Audit:
    """Rank the pieces by how badly they fit their labels, each judged by a model blind to it.

    Parameters
    ----------
    corpus : Corpus, str or Path
        A folder of styles, a CSV manifest, ``music21:NAME,NAME``, or what `load_corpus` gave.
    method, background, without, seed
        As for `train`.

    Returns
    -------
    Audit
        Its `suspects` are in order of the log-odds against their label.

    Examples
    --------
    >>> stilema.audit("music21:bach/bwv25,palestrina/Benedictus_0").doubted
    []
    """
    study = Study.of(as_corpus(corpus), method, background=background, without=without, seed=seed)
    analysis, corpus = study.of_styles, study.of_styles.corpus
    # Copies would vouch for each other, so they share a group here whatever the manifest says.
    links = [*enumerate(corpus.labels.group.tolist()), *corpus.copies]
    labels = replace(corpus.labels, group=linked_groups(len(corpus.pieces), links))
    if any(piece.entry.fold for piece in corpus.pieces):
        folds = corpus.folds(seed=seed)[labels.group]
    else:
        folds = inner_folds(labels, count=FOLDS, seed=seed)
    suspects = []
    judged = analysis._replace(labels=labels).cross_validated(splits(folds))
    for row, (judgement,) in judged.items():
        piece, odds = corpus.pieces[row], np.log(judgement.probabilities + 1e-300)
        suspects.append(
            AuditedPiece(
                piece.name,
                piece.entry.style,
                corpus.styles[odds.argmax()],
                float(np.delete(odds, labels.style[row]).max() - odds[labels.style[row]]),
                dict(zip(corpus.styles, judgement.probabilities.tolist(), strict=True)),
            )
        )
    suspects.sort(key=lambda suspect: -suspect.suspicion)
    pairs = [(corpus.pieces[one], corpus.pieces[other]) for one, other in corpus.copies]
    duplicates = [(a.name, a.entry.style, b.name, b.entry.style) for a, b in pairs]
    duplicates.sort(key=lambda pair: pair[1] == pair[3])
    warnings = corpus_warnings(corpus) + [f"Skipped {problem}" for problem in corpus.skipped]
    return Audit(corpus, suspects, duplicates, warnings)


def corpus_warnings(corpus: Corpus) -> list[str]:
    """What should make a reader wary of any model of this corpus."""
    return _small_styles(corpus) + (_editions(corpus) if len(corpus.styles) > 1 else [])


def _small_styles(corpus: Corpus) -> list[str]:
    group = corpus.labels.group
    counts = [len(set(group[corpus.labels.style == index])) for index in range(len(corpus.styles))]
    return [
        f"{style} has too few pieces to judge by: {counted(count, 'independent work')}, where "
        f"{FEW_GROUPS} are needed."
        for style, count in zip(corpus.styles, counts, strict=True)
        if count < FEW_GROUPS
    ]


def _editions(corpus: Corpus) -> list[str]:
    """The styles that a model could tell by the habits of their edition alone."""
    sizes = Counter(piece.entry.style for piece in corpus.pieces)
    traits = {
        "file format": [piece.entry.path.suffix.lower() for piece in corpus.pieces],
        "encoder": [getattr(piece.music, "encoder", "") for piece in corpus.pieces],
    }
    warnings = []
    for trait, values in traits.items():
        totals = Counter(values)
        styles = (piece.entry.style for piece in corpus.pieces)
        for (style, value), count in Counter(zip(styles, values, strict=True)).items():
            if value and count >= COINCIDING_SHARE * max(sizes[style], totals[value]):
                warnings.append(
                    f"{style} coincides with one {trait} ({value}), so what sets it apart may "
                    "partly be its edition."
                )
    return warnings
