"""Both jobs, shown without any file or instrument of the user's."""

from pathlib import Path
from typing import Annotated, Literal

from cyclopts import Parameter

import stilema
from stilema.cli import options
from stilema.cli.output import show_and_save
from stilema.cli.stage import demo_live


def demo(
    job: Annotated[
        Literal["score", "live"], Parameter(help="A doubtful chorale, or a simulated improviser.")
    ] = "score",
    /,
    *,
    output: options.Report = Path("stilema-demo.html"),
    fast: Annotated[
        bool, Parameter(help="Run the live demo without waiting.", show_default=False)
    ] = False,
    seed: options.Seed = 0,
    json: options.Json = False,
) -> None:
    """Try it: is BWV 43.11 by Bach? Or, with 'live', follow a simulated improviser."""
    if job == "live":
        demo_live(fast=fast, seed=seed, json=json)
    else:
        show_and_save(stilema.demo(), output, as_json=json)
