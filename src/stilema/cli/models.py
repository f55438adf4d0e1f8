"""Commands that make, measure and describe models."""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

import stilema
from stilema.cli import options
from stilema.cli.output import show, show_and_save, tell


def train(
    corpus: options.CorpusName,
    /,
    *,
    output: Annotated[Path, Parameter(name=["--output", "-o"], help="The model file to write.")],
    training: options.Learning = options.USUAL_TRAINING,
    selection: options.Selection = options.EVERYTHING,
    scheduler: options.Scheduler = None,
    json: options.Json = False,
) -> None:
    """Learn the styles and values of a corpus and save the model."""
    with stilema.cluster(scheduler):
        pieces = selection.load(corpus)
        stilema.Model.check_path(output, pieces.kind)
        model = stilema.train(pieces, **vars(training))
    model.save(output)
    show(model, as_json=json)
    tell(f"Wrote {output}")


def evaluate(
    corpus: options.CorpusName,
    /,
    *,
    output: options.Report = None,
    training: options.Learning = options.USUAL_TRAINING,
    excerpt: Annotated[
        int | None, Parameter(help="Test five stretches of this many notes from each score.")
    ] = None,
    hold_out: Annotated[
        str | None, Parameter(help="Leave out each value of this column of the manifest in turn.")
    ] = None,
    selection: options.Selection = options.EVERYTHING,
    scheduler: options.Scheduler = None,
    json: options.Json = False,
) -> None:
    """Measure, on held-out pieces, how well the styles and values can be told."""
    with stilema.cluster(scheduler):
        evaluation = stilema.evaluate(
            selection.load(corpus), excerpt_notes=excerpt, hold_out=hold_out, **vars(training)
        )
    show_and_save(evaluation, output, as_json=json)


def info(
    model: options.ModelName,
    /,
    *,
    background: Annotated[
        bool, Parameter(help="List the works of its built-in background.", show_default=False)
    ] = False,
    json: options.Json = False,
) -> None:
    """Describe a model."""
    found = stilema.load_model(model)
    show(found.background_list() if background else found, as_json=json)
