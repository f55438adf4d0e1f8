"""The method of Hörnel and Olbrich on Bach against Praetorius: accuracy and cost."""

from pathlib import Path

import stilema
from benchmarks.blind import blind_figures
from benchmarks.figures import Figure, command_cost, cpu_seconds


def run(data: Path) -> list[Figure]:
    task = data / "bach-praetorius.csv"
    cost = command_cost("evaluate", task, "--method", "harmonet", "--json")
    found = blind_figures(data, stilema.load_corpus(task), method="harmonet")
    chorale = data / "chorales" / "questioned" / "bwv43.11.krn"
    shares = {
        "next harmony, Bach in major": found["next_harmony_accuracy_by_style"][0]["major"],
        "Bach or Praetorius, by the verdict": found["balanced_accuracy"],
        "the same, by functions alone": found["balanced_accuracy_by_functions_alone"],
        "the same, by classification rate": found["balanced_accuracy_by_classification_rate"],
    }
    rules = {
        "two styles": lambda: stilema.explain(
            "chorales", chorale, method="harmonet", styles=["bach", "praetorius"]
        ),
        "five styles": lambda: stilema.explain("chorales", chorale, method="harmonet"),
    }
    return [
        *(Figure(name, 100 * share, "%") for name, share in shares.items()),
        Figure("evaluate, wall time", cost.wall_seconds, "s"),
        Figure("evaluate, peak memory", cost.peak_megabytes, "MB"),
        *(Figure(f"all rules of a chorale, {n}", cpu_seconds(f), "s") for n, f in rules.items()),
    ]
