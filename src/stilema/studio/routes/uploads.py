"""The requests that bring files, several at a time, and the list of those that were refused."""

import io
import json
from contextlib import ExitStack
from functools import cache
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

    def receive_takes(
        folder: str, arrivals: list[Arrival], since: float
    ) -> list[dict[str, object]]:
        # No style may be renamed or deleted before the new takes are listed.
        with stage.changing(), store.changing(folder), ExitStack() as adding:
            intake = cache(lambda name: adding.enter_context(stage.adding(name)))

            def keep(target: Path, arrival: Arrival) -> None:
                intake(target.name).add(arrival.style, arrival.name, arrival.content)

            return receive(store, folder, arrivals, keep, since_seconds=since)

    @router.post("/uploads")
    def upload(folder: str, since: float, body: Upload) -> list[dict[str, object]]:
        arrivals = _unpacked(body)
        if folder.partition("/")[0] == store.workspace.takes.name:
            return receive_takes(folder, arrivals, since)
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
