"""What sets these styles apart?"""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from stilema.api.provenance import cited
from stilema.corpus.corpus import Corpus
from stilema.errors import blaming
from stilema.evidence import Contrasts, effect_record, marked
from stilema.models.inputs import as_corpus
from stilema.models.kinds import KINDS
from stilema.models.learnable import check_learnable
from stilema.report.comparison import comparison_page, contrast_tables
from stilema.report.page import Report
from stilema.results import Table


@dataclass(frozen=True, eq=False, repr=False)
class Comparison(Report):
    """What each style of a corpus favours and avoids."""

    corpus: Corpus
    contrasts: Contrasts

    def __repr__(self) -> str:
        return f"<Comparison of {', '.join(self.corpus.styles)}: {len(self.rules)} rules>"

    @property
    def works(self) -> dict[str, int]:
        return dict(zip(self.corpus.styles, map(int, self.contrasts.works), strict=True))

    @property
    def patterns_tested(self) -> int:
        return self.contrasts.tested

    @property
    def habits(self) -> list[dict[str, Any]]:
        """For scores, the four harmonic habits of Hörnel and Olbrich."""
        return self.contrasts.details.get("habits", [])

    @cached_property
    def rules(self) -> list[dict[str, Any]]:
        styles, pieces = self.corpus.styles, self.corpus.pieces
        return [
            {
                "style": styles[contrast.style],
                "favours": contrast.favours,
                "rule": contrast.name,
                "pattern": contrast.words,
                "sentence": marked(contrast.sentence, contrast.effect),
                "values": dict(zip(styles, map(float, contrast.values), strict=True)),
                "unit": contrast.unit,
                "significant": contrast.effect.beyond_chance,
                "example": pieces[contrast.piece].name,
                "example_style": pieces[contrast.piece].entry.style,
            }
            | effect_record(contrast.effect)
            | contrast.details
            for contrast in self.contrasts.found
        ]

    def to_json(self) -> dict[str, Any]:
        names = ("works", "patterns_tested", "rules", "habits")
        own = {name: getattr(self, name) for name in names}
        return self.contrasts.details | own | {"skipped": self.corpus.skipped}

    def tables(self) -> list[Table]:
        return [*contrast_tables(self.contrasts, self.corpus.styles), *self.contrasts.tables]

    def html(self) -> str:
        return comparison_page(self.contrasts, self.corpus, provenance=self.provenance)


@cited
def compare(corpus: Corpus | str | Path) -> Comparison:
    """What each style of a corpus favours and avoids most, and whether chance could explain it.

    For scores these are named habits, such as cadence types, suspensions and imitation, and
    patterns of melody, rhythm and harmony. Each is tested by work, at a false discovery rate of 5%.
    Where fewer than four pass, the strongest of the rest follow, with `beyond_chance` false.

    Parameters
    ----------
    corpus
        A corpus of two or more styles, or its folder or manifest.

    Returns
    -------
    Comparison
        Its `rules` have a `sentence`, each style's `values` in their `unit`, an `effect_size`
        with its `effect_interval`, and a `p_value`.

    Examples
    --------
    >>> comparison = stilema.compare("music21:beach,corelli")
    >>> comparison.works, {rule["beyond_chance"] for rule in comparison.rules}
    ({'beach': 1, 'corelli': 1}, {False})
    """
    corpus = as_corpus(corpus)
    check_learnable(corpus)
    with blaming(corpus.name):
        corpus.need_styles(2)
        kind = KINDS[corpus.kind]
        search = kind.part("compare")
    return Comparison(*search(corpus, kind.method(None)[1]))
