"""Contrasts between styles as tables and as a page, whatever the kind of music."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, cast

from stilema.corpus.corpus import Corpus
from stilema.evidence import BY_CHANCE, Contrast, Contrasts, effect_remarks, marked, shown_name
from stilema.music.score import Score
from stilema.report.colours import style_colours
from stilema.report.examples import MusicExample, engrave_examples
from stilema.report.page import render
from stilema.results import Table, counted

MOST_ENGRAVED = 120
_USES = ("avoids", "favours")
_EFFECT = ("effect size", "corrected p")
NOTHING = "Nothing sets it apart by more than chance could. More works may show more."


def contrast_tables(contrasts: Contrasts, styles: Sequence[str]) -> list[Table]:
    tables = []
    for style, (name, works) in enumerate(zip(styles, contrasts.works, strict=True)):
        rows = [
            (_USES[each.favours], marked(each.sentence, each.effect), *_effect(each))
            for each in contrasts.found
            if each.style == style
        ]
        title = f"{shown_name(name)} ({counted(works, 'work')})"
        tables.append(Table(title, ("", "rule", *_EFFECT), rows, _doubt(contrasts, style)))
    return [*tables, Table("", (), [], contrasts.legend)]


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
        effect_remarks=effect_remarks,
        doubts=[_doubt(contrasts, style) for style in range(len(names))],
        by_chance=BY_CHANCE,
    )


def _effect(contrast: Contrast) -> list[str]:
    return list(effect_remarks(contrast.effect).values())


def _doubt(contrasts: Contrasts, style: int) -> str:
    is_shown = any(c.style == style and c.effect.beyond_chance for c in contrasts.found)
    return "" if is_shown else NOTHING


def _summary(contrasts: Contrasts, names: Sequence[str]) -> Table:
    rows = []
    for each in contrasts.found:
        what = names[each.style], _USES[each.favours], marked(each.words, each.effect), each.unit
        rows.append((*what, *each.figures, *_effect(each)))
    return Table("All rules", ("style", "use", "rule", "unit", *names, *_EFFECT), rows)
