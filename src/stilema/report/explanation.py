"""Findings as tables and as a page, whatever the kind of music."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import partial
from pkgutil import resolve_name
from typing import Any

from stilema.evidence import BarPlaces, Findings, Passage, Rule, shown_name
from stilema.models.classification import Classification
from stilema.models.model import Model
from stilema.report.colours import style_colours
from stilema.report.page import render, short_path
from stilema.report.profile import profile_charts, profile_tables
from stilema.report.weight_chart import weight_chart
from stilema.results import Table

# Under each heading, places in words with the rows that the picture marks there.
Links = list[tuple[str, list[tuple[str, list[int]]]]]
NO_RULES = " None was found; a model of few works cannot tell a habit from chance."
# What draws the music, by the unit of its places. Each has a template of the same name.
_PICTURES = {"bar": "notation", "second": "piano_roll"}


def finding_tables(findings: Findings) -> list[Table]:
    tables = [passages_table(findings), rules_table(findings)]
    tables += [*profile_tables(findings), *findings.tables]
    rows = [(findings.where(section), findings.label(section)) for section in findings.sections]
    if len(rows) > 1 and findings.sections is not findings.passages:
        columns = ("section", "leading style")
        tables.insert(0, Table(f"Along the {findings.noun}", columns, rows, _change(findings)))
    # A terminal has room only for the symbols that its tables use.
    used = " ".join(text for each in findings.passages for text in each.remarks.values()).split()
    symbols = {term: meaning for term, meaning in findings.glossary.items() if term in used}
    return [*tables, glossary_table(symbols)] if symbols else tables


def passages_table(findings: Findings) -> Table:
    labels, remarks = _remarks(findings.passages)
    rows = [
        (findings.where(p), findings.label(p), *cells, _numbers(findings.rules_of(p)))
        for p, cells in zip(findings.passages, remarks, strict=True)
    ]
    note = findings.legends[0] + ("" if rows else " There are none.")
    return Table("Passages", ("position", "speaks for", *labels, "rules"), rows, note)


def rules_table(findings: Findings) -> Table:
    labels, remarks = _remarks(findings.rules)
    rows = [
        (number, shown_name(findings.styles[rule.style]), rule.sentence, *cells)
        for number, (rule, cells) in enumerate(zip(findings.rules, remarks, strict=True), start=1)
    ]
    note = findings.legends[1] + ("" if rows else NO_RULES)
    return Table("Rules", ("no.", "for", "rule", *labels), rows, note)


def glossary_table(glossary: Mapping[str, str]) -> Table:
    return Table("Key to the symbols and terms", ("term", "meaning"), list(glossary.items()))


def explanation_page(
    findings: Findings,
    classification: Classification,
    model: Model,
    provenance: Mapping[str, Any],
    *,
    extra: str = "",
) -> str:
    """`extra` is more HTML. All the model's styles fix the colours, whichever are compared."""
    name = _PICTURES[findings.evidence.places.unit]
    styles = list(dict.fromkeys([*model.styles, *findings.styles]))
    hues, colours = [styles.index(style) for style in findings.styles], style_colours(styles)
    draw = resolve_name(f"stilema.report.{name}:draw")
    picture = draw(findings, [colours[hue] for hue in hues])
    title = picture.get("title") or short_path(classification.file)
    rules = rules_table(findings)
    links = list(map(partial(_links, findings), findings.rules, picture["rule_rows"]))
    placed = [(*row, _listed(places)) for row, places in zip(rules.rows, links, strict=True)]
    return render(
        f"{name}.html",
        title=f"{title}, {classification.span}" if classification.span else title,
        file_stem=classification.file_stem,
        styles=styles,
        provenance=provenance,
        findings=findings,
        classification=classification,
        weight_chart=classification.weight and weight_chart(classification.weight),
        hues=hues,
        credit=model.credit,
        extra=extra,
        change=_change(findings),
        links=links,
        picture=picture,
        passages_table=passages_table(findings),
        rules_table=rules,
        saved_rules=rules._replace(columns=(*rules.columns, "places"), rows=placed),
        profile_tables=profile_tables(findings),
        profile_charts=profile_charts(findings),
        glossary=glossary_table(findings.glossary),
    )


def _remarks(found: Sequence[Passage | Rule]) -> tuple[list[str], list[list[str]]]:
    labels = list(dict.fromkeys(label for each in found for label in each.remarks))
    return labels, [[each.remarks.get(label, "") for label in labels] for each in found]


def _numbers(indices: list[int]) -> str:
    return ", ".join(str(index + 1) for index in indices)


def _change(findings: Findings) -> str:
    if not (change := findings.details.get("strongest_change")):
        return ""
    place = ", ".join(f"{unit} {change[unit]}" for unit in ("movement", "bar") if unit in change)
    return f"The strongest change is at {place}."


def _links(findings: Findings, rule: Rule, marks: list[list[int]]) -> Links:
    """Every place of a rule, briefly, under the name of its movement."""
    rows: dict[int, list[int]] = {place: [] for place in sorted(rule.places)}
    for place, marked in zip(rule.places, marks, strict=True):
        rows[place] += marked
    places = findings.evidence.places
    if not isinstance(places, BarPlaces):  # It is about whole passages.
        return [("At", [(findings.where(findings.passages[n]), [n]) for n, *_ in rows.values()])]
    groups: dict[str, list[tuple[str, list[int]]]] = {}
    for place, marked in rows.items():
        at = places.at(place)
        heading = f"In movement {at['movement']}, at" if "movement" in at else "At"
        words = f"{at['bar']} ({at['beat']:.3g})"
        groups.setdefault(f"{heading} bar (beat)", []).append((words, marked))
    return list(groups.items())


def _listed(links: Links) -> str:
    return " ".join(f"{head} {', '.join(words for words, _ in under)}." for head, under in links)
