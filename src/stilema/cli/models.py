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
    method: options.MethodName = None,
    background: options.Background = None,
    without: options.Without = None,
    selection: options.Selection = options.EVERYTHING,
    scheduler: options.Scheduler = None,
    window: options.Window = None,
    hop: options.Hop = None,
    seed: options.Seed = 0,
    json: options.Json = False,
) -> None:
    """Learn the styles of a corpus and save the model."""
    from stilema.api.output import check_model_path

    with stilema.cluster(scheduler):
        pieces = selection.load(corpus)
        check_model_path(output, pieces.kind)
        model = stilema.train(
            pieces,
            method=method,
            background=background,
            without=without,
            seed=seed,
            window_seconds=window,
            hop_seconds=hop,
        )
    model.save(output)
    show(model, as_json=json)
    tell(f"Wrote {output}")


def evaluate(
    corpus: options.CorpusName,
    /,
    *,
    output: options.Report = None,
    method: options.MethodName = None,
    excerpt: Annotated[
        int | None, Parameter(help="Test five stretches of this many notes from each score.")
    ] = None,
    hold_out: Annotated[
        str | None, Parameter(help="Leave out each value of this column of the manifest in turn.")
    ] = None,
    background: options.Background = None,
    without: options.Without = None,
    selection: options.Selection = options.EVERYTHING,
    scheduler: options.Scheduler = None,
    window: options.Window = None,
    hop: options.Hop = None,
    seed: options.Seed = 0,
    json: options.Json = False,
) -> None:
    """Measure, on held-out pieces, how well the styles can be told apart."""
    with stilema.cluster(scheduler):
        evaluation = stilema.evaluate(
            selection.load(corpus),
            method=method,
            excerpt_notes=excerpt,
            hold_out=hold_out,
            background=background,
            without=without,
            seed=seed,
            window_seconds=window,
            hop_seconds=hop,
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
