"""Commands that study a whole corpus."""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

import stilema
from stilema.cli import options
from stilema.cli.output import complain, show, show_and_save, tell


def audit(
    corpus: options.CorpusName,
    /,
    *,
    output: options.Report = None,
    method: options.MethodName = None,
    background: options.Background = None,
    without: options.Without = None,
    selection: options.Selection = options.EVERYTHING,
    scheduler: options.Scheduler = None,
    seed: options.Seed = 0,
    json: options.Json = False,
) -> None:
    """Find the pieces of a corpus that may be misattributed."""
    with stilema.cluster(scheduler):
        result = stilema.audit(
            selection.load(corpus), method=method, background=background, without=without, seed=seed
        )
    show_and_save(result, output, as_json=json)
    for warning in result.warnings if json else ():
        complain(warning)


def compare(
    corpus: options.CorpusName,
    /,
    *,
    output: options.Report = None,
    selection: options.Selection = options.EVERYTHING,
    scheduler: options.Scheduler = None,
    json: options.Json = False,
) -> None:
    """Say what sets the styles of a corpus apart."""
    with stilema.cluster(scheduler):
        comparison = stilema.compare(selection.load(corpus))
    show_and_save(comparison, output, as_json=json)


def groups(
    corpus: options.CorpusName,
    /,
    *,
    output: Annotated[
        Path | None,
        Parameter(name=["--output", "-o"], help="Write them to this CSV file, to edit."),
    ] = None,
    selection: options.Selection = options.EVERYTHING,
    json: options.Json = False,
) -> None:
    """List the pieces that count as one work, and are never tested on each other."""
    found = stilema.groups(selection.load(corpus))
    if output:
        found.save(output)
        tell(f"Wrote {output}. Pieces with one name in its group column are one work.")
    if json or not output:
        show(found, as_json=json)


def features(
    corpus: options.CorpusName,
    /,
    *,
    output: Annotated[Path, Parameter(name=["--output", "-o"], help="The CSV file to write.")],
    habits: Annotated[
        bool, Parameter(negative=(), help="Give the named habits of scores, and their definitions.")
    ] = False,
    selection: options.Selection = options.EVERYTHING,
    scheduler: options.Scheduler = None,
) -> None:
    """Export a table of named features or habits, for R or pandas."""
    with stilema.cluster(scheduler):
        table = stilema.features(selection.load(corpus, labelled=False), habits=habits)
    written = " and ".join(map(str, table.save(output)))
    tell(f"Wrote {written}: {len(table.values)} pieces, {len(table.names)} features")
