"""The requests that bring files, several at a time, and the list of those that were refused."""

import io
import json
from pathlib import Path

from fastapi import APIRouter

from stilema.errors import InputError
from stilema.studio.routes.workspace import Text, Upload
from stilema.studio.stage import Stage
from stilema.workspace.library import Library
from stilema.workspace.store import Store
from stilema.workspace.uploads import Arrival, receive, refusals


def routes(store: Store, library: Library, stage: Stage) -> APIRouter:
    router = APIRouter(prefix="/api")

    def keep_take(folder: Path, arrival: Arrival) -> None:
        stage.add_file(folder.name, arrival.style, arrival.name, arrival.content)

    @router.post("/uploads")
    def upload(folder: str, since: float, body: Upload) -> list[dict[str, object]]:
        arrivals = _unpacked(body)
        if folder.partition("/")[0] == store.workspace.takes.name:
            with stage.changing():
                return receive(store, folder, arrivals, keep_take, since_seconds=since)
        return receive(store, folder, library.checked(arrivals), library.keep, since_seconds=since)

    @router.get("/refusals")
    def list_refusals() -> dict[str, list[str]]:
        return refusals(store)

    @router.post("/refusals/clear")
    def clear(folder: Text) -> None:
        store.clear_refusals(folder)

    return router


def _unpacked(body: bytes) -> list[Arrival]:
    """A line of JSON lists the files, each with its ``size``. Their contents follow."""
    stream = io.BytesIO(body)
    try:
        files = json.loads(stream.readline())
        return [Arrival(content=stream.read(file.pop("size")), **file) for file in files]
    except (ValueError, TypeError, LookupError, AttributeError) as error:
        raise InputError("the files did not arrive whole; drop them again") from error
