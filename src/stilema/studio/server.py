"""Running the studio on the loopback address."""

import os
import socket
import sys
from collections.abc import Callable
from pathlib import Path

import uvicorn

from stilema.errors import InputError
from stilema.studio.access import Access
from stilema.studio.app import build_app
from stilema.workspace.folder import Workspace

LOOPBACK = "127.0.0.1"
MAX_SOCKET_MESSAGE_BYTES = 4096
# A decision lets go of the interpreter at many array operations, and each time would wait
# Python's usual 5 ms for a thread that is answering a request.
SWITCH_SECONDS = 0.0005


def serve(folder: Path, *, port: int, on_ready: Callable[[str, str], object]) -> None:
    """Serve until interrupted.

    As soon as they can be opened, `on_ready` is given the address, which holds the token, and
    that of a private file that leads there.
    """
    with _listening(port) as listening:
        workspace = Workspace(folder)
        access = Access(workspace)
        config = uvicorn.Config(
            build_app(workspace, access),
            log_level="warning",
            ws_max_size=MAX_SOCKET_MESSAGE_BYTES,
            ws_per_message_deflate=False,
            timeout_graceful_shutdown=2,
        )
        sys.setswitchinterval(SWITCH_SECONDS)
        address = f"http://{LOOPBACK}:{listening.getsockname()[1]}/?token={access.token}"
        on_ready(address, access.doorway(address))
        uvicorn.Server(config).run([listening])


def _listening(port: int) -> socket.socket:
    if not 0 <= port < 65_536:
        raise InputError(f"there is no port {port}; choose 1024 to 65535")
    try:
        listening = socket.create_server((LOOPBACK, port))
    except OSError as error:
        raise InputError(
            f"port {port} cannot be used ({os.strerror(error.errno or 0)}); if the studio is "
            "already running, open the address that it printed, or else choose another with --port"
        ) from error
    # A decision must not wait for the acknowledgement of the note before it.
    listening.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listening
