"""The command that starts the studio."""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from stilema.cli.output import tell


def studio(
    *,
    port: Annotated[int, Parameter(help="The port on this computer; 0 takes a free one.")] = 8743,
    workspace: Annotated[
        Path | None, Parameter(help="The folder for your work. Default: Stilema, in Documents.")
    ] = None,
    no_browser: Annotated[
        bool, Parameter(help="Only print the address.", show_default=False)
    ] = False,
) -> None:
    """Attribute scores and play live, in your browser."""
    import webbrowser
    from threading import Thread

    from stilema.studio.server import serve
    from stilema.workspace.folder import default_folder

    folder = workspace or default_folder()

    def announce(address: str, doorway: str) -> None:
        tell(f"The studio is at {address} and keeps your work in {folder}. Ctrl-C stops it.")
        if not no_browser:
            # Some browsers hold on to their caller until they are closed.
            Thread(target=webbrowser.open, args=[doorway], daemon=True).start()

    serve(folder, port=port, on_ready=announce)
