"""Commands that study a whole corpus."""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

import stilema
from stilema.cli import options
from stilema.cli.output import complain, show_and_save, tell


def audit(
    corpus: options.CorpusName,
    /,
    *,
    output: options.Report = None,
    method: options.MethodName = None,
    selection: options.Selection = options.EVERYTHING,
    seed: options.Seed = 0,
    json: options.Json = False,
) -> None:
    """Find the pieces of a corpus that may be misattributed."""
    result = stilema.audit(selection.load(corpus), method=method, seed=seed)
    show_and_save(result, output, as_json=json)
    for warning in result.warnings if json else ():
        complain(warning)


def compare(
    corpus: options.CorpusName,
    /,
    *,
    output: options.Report = None,
    selection: options.Selection = options.EVERYTHING,
    json: options.Json = False,
) -> None:
    """Say what sets the styles of a corpus apart."""
    show_and_save(stilema.compare(selection.load(corpus)), output, as_json=json)


def features(
    corpus: options.CorpusName,
    /,
    *,
    output: Annotated[Path, Parameter(name=["--output", "-o"], help="The CSV file to write.")],
    selection: options.Selection = options.EVERYTHING,
) -> None:
    """Export a table of named features, for R or pandas."""
    table = stilema.features(selection.load(corpus))
    table.save(output)
    tell(f"Wrote {output}: {len(table.values)} pieces, {len(table.names)} features")
