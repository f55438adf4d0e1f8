"""Print the measured figures: ``python -m benchmarks DATA [TOPIC ...]``."""

import argparse
import compileall
from importlib import import_module
from pathlib import Path

import stilema
from benchmarks.figures import Figure

TOPICS = sorted(
    path.stem for path in Path(__file__).parent.glob("*.py") if "\ndef run(" in path.read_text()
)


def row(figure: Figure) -> str:
    peer = ratio = ""
    if figure.peer is not None:
        peer = f"{figure.peer_name}: {amount(figure.peer, figure.unit, figure.peer_megabytes)}"
        if figure.unit in ("s", "ms"):
            ratio = f"{figure.peer / figure.ours:.3g}×"
    ours = amount(figure.ours, figure.unit, figure.megabytes)
    return f"| {figure.name} | {ours} | {peer} | {ratio} |"


def amount(number: float, unit: str, megabytes: float | None) -> str:
    return f"{number:.4g} {unit}" + (f", {megabytes:,.0f} MB" if megabytes else "")


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("data", type=Path, help="the folder that holds the tasks' manifests")
parser.add_argument("topics", nargs="*", help=f"some of: {', '.join(TOPICS)}")
arguments = parser.parse_args()
# As pip does. In a checkout, each timed process might otherwise compile the source anew.
compileall.compile_dir(Path(stilema.__file__).parent, quiet=1)
for topic in arguments.topics or TOPICS:
    print(f"\n## {topic}\n\n| figure | stilema | peer | faster by |\n|---|---|---|---|")
    for figure in import_module(f"benchmarks.{topic}").run(arguments.data.resolve()):
        print(row(figure), flush=True)
