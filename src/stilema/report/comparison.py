"""Contrasts between styles as tables and as a page, whatever the kind of music."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, cast

from stilema.corpus.corpus import Corpus
from stilema.evidence import Contrasts, shown_name
from stilema.music.score import Score
from stilema.report.examples import MusicExample, engrave_examples
from stilema.report.page import render, style_colours
from stilema.results import Table, counted

MOST_ENGRAVED = 120
_USES = ("avoids", "favours")
NOTHING = "Nothing sets it apart by more than chance could. More works may show more."


def contrast_tables(contrasts: Contrasts, styles: Sequence[str]) -> list[Table]:
    tables = []
    for style, (name, works) in enumerate(zip(styles, contrasts.works, strict=True)):
        rows = [
            (_USES[each.favours], each.sentence, p_words(each.p_value))
            for each in contrasts.found
            if each.style == style
        ]
        title = f"{shown_name(name)} ({counted(works, 'work')})"
        tables.append(Table(title, ("", "rule", "corrected p"), rows, NOTHING * (not rows)))
    return tables


def comparison_page(contrasts: Contrasts, corpus: Corpus, *, provenance: Mapping[str, Any]) -> str:
    colours, names = style_colours(corpus.styles), list(map(shown_name, corpus.styles))
    examples = {
        row: MusicExample.around(
            cast(Score, corpus.pieces[each.piece].music),
            each.notes,
            colours[corpus.labels.style[each.piece]],
        )
        for row, each in enumerate(contrasts.found[:MOST_ENGRAVED])
        if each.notes is not None
    }
    return render(
        "comparison.html",
        title=(" against " if len(names) == 2 else ", ").join(names),
        styles=corpus.styles,
        provenance=provenance,
        contrasts=contrasts,
        pieces=corpus.pieces,
        examples=dict(zip(examples, engrave_examples(list(examples.values())), strict=True)),
        summary=_summary(contrasts, names),
        p_words=p_words,
        nothing=NOTHING,
    )


def p_words(p_value: float) -> str:
    return "< 0.001" if p_value < 0.001 else f"{p_value:.2g}"


def _summary(contrasts: Contrasts, names: Sequence[str]) -> Table:
    rows = [
        (names[c.style], _USES[c.favours], c.words, c.unit, *c.figures, p_words(c.p_value))
        for c in contrasts.found
    ]
    return Table("All rules", ("style", "use", "rule", "unit", *names, "corrected p"), rows)
