"""The command that needs no labels."""

from typing import Annotated

from cyclopts import Parameter

import stilema
from stilema.cli import options
from stilema.cli.output import show_and_save


def explore(
    corpus: Annotated[
        str, Parameter(help="A folder of pieces, or any corpus. Labels are not used.")
    ],
    /,
    *,
    output: options.Report = None,
    background: options.Background = None,
    without: options.Without = None,
    selection: options.Selection = options.EVERYTHING,
    scheduler: options.Scheduler = None,
    seed: options.Seed = 0,
    json: options.Json = False,
) -> None:
    """Draw a map and a tree of unlabelled works, and find each one's nearest."""
    from stilema.api.explore import MOST_WORKS

    with stilema.cluster(scheduler):
        pieces = selection.load(corpus, labelled=False, most_pieces=MOST_WORKS)
        exploration = stilema.explore(pieces, background=background, without=without, seed=seed)
    show_and_save(exploration, output, as_json=json)
