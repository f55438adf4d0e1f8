"""The paper's case, from music21's corpus: is the closing chorale of BWV 43 by Bach?"""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any, cast

from stilema.api.explain import Explanation, explain
from stilema.attribution.reasons.expert_findings import sign_test_words
from stilema.corpus.listing import music21_folder
from stilema.corpus.pieces import file_digest
from stilema.evidence import shown_name
from stilema.models.inputs import read_one
from stilema.models.model import load_model
from stilema.report.explanation import explanation_page, passages_table, rules_table
from stilema.report.page import Report
from stilema.results import Table, percent, probability

DOUBTED, GENUINE = "BWV 43.11", "BWV 11.6"
TITLES = {DOUBTED: "Du Lebensfürst, Herr Jesu Christ", GENUINE: "Nun lieget alles unter dir"}
RULES_SHOWN = 5


@dataclass(frozen=True, eq=False, repr=False)
class Demo(Report):
    """Both chorales by the paper's two experts, and by our built-in model of five styles."""

    paper: dict[str, Explanation]
    ours: dict[str, Explanation]

    def to_json(self) -> dict[str, Any]:
        return {
            side: {name: explanation.to_json() for name, explanation in explanations.items()}
            for side, explanations in (("paper", self.paper), ("ours", self.ours))
        }

    def tables(self) -> list[Table]:
        rows = [
            (
                name,
                f"{one.classification.headline}\n{one.classification.reason}",
                "\n".join(f"{s.label} {probability(s.chance)}" for s in one.classification.shares),
            )
            for name, one in self.ours.items()
        ]
        note = (
            f"{DOUBTED} is thought to be by Christoph Peter (1655), who is not among the "
            f"candidates. {GENUINE} is Bach's own setting of the same tune."
        )
        title = "Our answer: the built-in model 'chorales'"
        return [
            *self.paper_tables(),
            Table(title, ("chorale", "verdict", "chances"), rows, note),
        ]

    def paper_tables(self) -> list[Table]:
        doubted = self.paper[DOUBTED].findings
        rows = []
        for name, one in self.paper.items():
            experts = one.findings.details["experts"].values()
            rates = [percent(expert["classification_rate"]) for expert in experts]
            fits = [f"{expert['log_likelihood']:.1f}" for expert in experts]
            rows.append((name, *rates, *fits, one.classification.headline))
        measures = [
            f"{shown_name(s)} {m}" for m in ("rate", "log-likelihood") for s in doubted.styles
        ]
        note = f"Praetorius stands in for Scheidt. In {DOUBTED}, "
        ranked = [*doubted.rules[:RULES_SHOWN]]
        ranked += [rule for rule in doubted.rules[RULES_SHOWN:] if rule.details["rejected"]][:1]
        return [
            Table(
                "The paper's Table 1: two experts, trained on major chorales in triple time",
                ("chorale", *measures, "verdict"),
                rows,
                note + sign_test_words(doubted.details["sign_test"]),
            ),
            passages_table(doubted)._replace(title=f"Table 2: expected harmonies in {DOUBTED}"),
            rules_table(replace(doubted, rules=ranked))._replace(
                title=f"Table 3: {len(ranked)} of the {len(doubted.rules)} rules from {DOUBTED}",
            ),
        ]

    def html(self) -> str:
        from markupsafe import Markup

        *tables, ours = self.tables()
        one, paper = self.ours[DOUBTED], self.paper[DOUBTED].findings
        return explanation_page(
            replace(one.findings, glossary=one.findings.glossary | paper.glossary),
            one.classification,
            one.model,
            self.provenance,
            extra=Markup("<h2>Beside the paper</h2>") + Markup().join([ours, *tables]),
        )


def demo() -> Demo:
    """Put BWV 43.11 and BWV 11.6, which no built-in model was trained on, to both methods.

    Returns
    -------
    Demo
        Its `paper` and `ours` have the `Explanation` of each chorale, by the chorale's number.

    Examples
    --------
    >>> stilema.demo().ours["BWV 11.6"].classification.likeliest
    'bach'
    """
    paths = {name: music21_folder() / "bach" / f"bwv{name[4:]}.mxl" for name in TITLES}
    scores = {
        name: replace(cast(Any, read_one(path, "score").music), title=f"{name}: {TITLES[name]}")
        for name, path in paths.items()
    }
    paper, ours = (
        {name: explain(model, score) for name, score in scores.items()}
        for model in map(load_model, ("bach-praetorius", "chorales"))
    )
    files = [{"file": f"bach/{path.name}", "sha256": file_digest(path)} for path in paths.values()]
    result = Demo(paper, ours)
    made = {"files": files, "command": "stilema demo"}
    vars(result)["provenance"] = {**ours[DOUBTED].provenance, **made}
    return result
