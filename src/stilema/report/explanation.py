"""Findings as tables and as a page, whatever the kind of music."""

from __future__ import annotations

from collections.abc import Sequence
from pkgutil import resolve_name
from typing import Any

from stilema.evidence import Findings, Passage, Rule
from stilema.report.page import render, short_path
from stilema.results import Table

MOST_LINKS = 12
# What draws the music, by the unit of its places. Each has a template of the same name.
_PICTURES = {"bar": "notation", "second": "piano_roll"}


def finding_tables(findings: Findings) -> list[Table]:
    rows = [(findings.where(section), findings.label(section)) for section in findings.sections]
    divided = len(rows) > 1 and findings.sections is not findings.passages
    sections = Table("Along the piece", ("section", "leading style"), rows, _change(findings))
    return [
        *[sections] * divided,
        passages_table(findings),
        rules_table(findings),
        *findings.tables,
    ]


def passages_table(findings: Findings) -> Table:
    labels, remarks = _remarks(findings.passages)
    rows = [
        (findings.where(p), findings.label(p), *cells, _numbers(findings.rules_of(p)))
        for p, cells in zip(findings.passages, remarks, strict=True)
    ]
    note = findings.legends[0] + " There are none in this piece." * (not rows)
    return Table("Passages", ("position", "speaks for", *labels, "rules"), rows, note)


def rules_table(findings: Findings) -> Table:
    labels, remarks = _remarks(findings.rules)
    rows = [
        (number, findings.styles[rule.style], rule.sentence, *cells)
        for number, (rule, cells) in enumerate(zip(findings.rules, remarks, strict=True), start=1)
    ]
    note = findings.legends[1] + " None was found." * (not rows)
    return Table("Rules", ("", "for", "rule", *labels), rows, note)


def explanation_page(
    findings: Findings,
    classification: Any,
    *,
    styles: list[str],
    credit: str,
    appendix: Sequence[Table] = (),
) -> str:
    """`styles` are all the model's, which fixes their colours whichever of them are compared."""
    name = _PICTURES[findings.evidence.places.unit]
    hues = [styles.index(style) for style in findings.styles]
    picture = resolve_name(f"stilema.report.{name}:draw")(findings, hues)
    return render(
        f"{name}.html",
        title=picture.get("title") or short_path(classification.file),
        findings=findings,
        classification=classification,
        styles=styles,
        hues=hues,
        credit=credit,
        appendix=appendix,
        change=_change(findings),
        links=[_links(findings, rule) for rule in findings.rules],
        most_links=MOST_LINKS,
        picture=picture,
    )


def _remarks(found: Sequence[Passage | Rule]) -> tuple[list[str], list[list[str]]]:
    labels = list(dict.fromkeys(label for each in found for label in each.remarks))
    return labels, [[each.remarks.get(label, "") for label in labels] for each in found]


def _numbers(indices: list[int]) -> str:
    return ", ".join(str(index + 1) for index in indices)


def _change(findings: Findings) -> str:
    change = findings.details.get("strongest_change")
    return f"The strongest change is at bar {change['bar']}." if change else ""


def _links(findings: Findings, rule: Rule) -> list[tuple[str, list[int]]]:
    """Each place of a rule in words, with the rows of its notes."""
    rows: dict[int, list[int]] = {place: [] for place in rule.places}
    for place, notes in zip(rule.places, rule.notes, strict=False):
        rows[place] += notes.tolist()
    return [(findings.evidence.places.words(place, place), notes) for place, notes in rows.items()]
