"""Commands that bring the public score collections."""

from pathlib import Path
from typing import Annotated

from cyclopts import App, Parameter

import stilema
from stilema.cli import options
from stilema.cli.output import show, tell

corpus = App(name="corpus", help="List and download public collections of scores.")


@corpus.command(name="list", sort_key=0)
def list_corpora(*, json: options.Json = False) -> None:
    """Show the collections, with their licences and credit."""
    show(stilema.public_corpora(), as_json=json)


@corpus.command(sort_key=1)
def get(
    name: Annotated[str, Parameter(help="chorales, renaissance, sonatas or analyses.")],
    /,
    *more: Annotated[str, Parameter(help="Further collections.")],
    output: Annotated[
        Path, Parameter(name=["--output", "-o"], help="The folder to put them in.")
    ] = Path("corpora"),
    mirror: Annotated[str | None, Parameter(help="A server to ask in place of GitHub.")] = None,
    json: options.Json = False,
) -> None:
    """Download collections and lay them out as corpora. Run it again to resume."""
    chosen = stilema.public_corpora(name, *more)
    show(chosen, as_json=json)
    for each in chosen.names:
        manifests = stilema.get_corpus(each, folder=output, mirror=mirror)
        tell(f"Ready: {', '.join(map(str, manifests or [output / each]))}")
