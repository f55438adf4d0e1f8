"""The findings on a score as tables, in the shape of the paper's Tables 1 to 3."""

from typing import Any

from stilema.attribution.findings import Findings
from stilema.report.table import Table, percent

MOST_FUNCTIONS = 16


def span_words(span: dict[str, Any]) -> str:
    """Such as "bar 10, beat 3 to bar 11, beat 3"."""
    start, end = (
        f"bar {span[f'{side}_bar']}, beat {span[f'{side}_beat']:g}" for side in ("start", "end")
    )
    return start if start == end else f"{start} to {end}"


def function_words(functions: list[str]) -> str:
    return " ".join(functions[:MOST_FUNCTIONS]) + " …" * (len(functions) > MOST_FUNCTIONS)


def experts_table(findings: Findings) -> Table:
    rows = [
        (
            style,
            percent(expert["classification_rate"]),
            f"{expert['log_likelihood']:.1f}",
            expert["dependent_transitions"],
            expert["typical_transitions"],
        )
        for style, expert in findings.experts().items()
    ]
    columns = ("expert", "classification rate", "log-likelihood", "dependent", "typical")
    return Table("The harmonic experts", columns, rows, sign_test_words(findings))


def sign_test_words(findings: Findings) -> str:
    test = findings.sign_test()
    (one, other), (wins, losses) = test["styles"], test["beats"]
    chance = "could well be chance" if test["p_value"] > 0.05 else "is unlikely to be chance"
    return (
        f"{one} alone of the two predicts {wins} harmonies and {other} alone {losses}; that gap "
        f"{chance} (sign test, p = {test['p_value']:.2g})."
    )


def sections_table(findings: Findings) -> Table:
    rows = [(span_words(span), span["style"]) for span in map(findings.span, findings.sections)]
    change = findings.strongest_change
    note = f"The strongest change is at bar {change['bar']}." if change else ""
    return Table("Along the piece", ("section", "leading style"), rows, note)


def passages_table(findings: Findings, *, title: str = "Passages") -> Table:
    records = [findings.passage_record(passage) for passage in findings.passages]
    if not findings.by_paper:
        rows = [
            (span_words(r), r["style"], ", ".join(str(index + 1) for index in r["rules"]))
            for r in records
        ]
        return Table(title, ("position", "speaks for", "rules"), rows)
    columns = ("position", "typical of", "written", *(f"{s} expects" for s in findings.styles))
    expected = [
        (span_words(r), r["style"], *map(function_words, [r["functions"], *r["expected"].values()]))
        for r in records
    ]
    note = "" if records else f"No transition is typical at θ = {findings.theta:g}."
    return Table(title, columns, expected, note)


def rules_table(findings: Findings, *, title: str = "Rules") -> Table:
    numbered = list(enumerate(findings.rules, start=1))
    note = "" if numbered else "No rule was found."
    if not findings.by_paper:
        rows = [(n, findings.styles[rule.style], rule.sentence) for n, rule in numbered]
        return Table(title, ("", "for", "pattern"), rows, note)
    columns = ("for", "rule x → y", *(f"P(y|x) {style}" for style in findings.styles), "J")
    measured = [
        (
            findings.styles[rule.style],
            f"{rule.notation}\n{rule.sentence}",
            *(f"{value:.2f}" for value in rule.figures),
            "0, rejected" if rule.details["rejected"] else f"{rule.details['j_measure']:.4f}",
        )
        for _, rule in numbered
    ]
    return Table(title, columns, measured, note)
