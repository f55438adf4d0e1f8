"""The parts of the studio, put together as one web application."""

from __future__ import annotations

import logging
import mimetypes
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, closing
from pathlib import Path

from fastapi import FastAPI, Request
from fastapi.responses import JSONResponse
from fastapi.staticfiles import StaticFiles

from stilema.errors import InputError, message_of
from stilema.studio.access import Access
from stilema.studio.broadcast import Broadcast, Warnings
from stilema.studio.guards import Guards
from stilema.studio.routes import attribute as attribute_routes
from stilema.studio.routes import play as play_routes
from stilema.studio.routes import search as search_routes
from stilema.studio.routes import socket as socket_route
from stilema.studio.routes import uploads as upload_routes
from stilema.studio.routes import workspace as workspace_routes
from stilema.studio.stage import Stage
from stilema.workspace.folder import Workspace
from stilema.workspace.library import Library
from stilema.workspace.store import Store

STATIC_FOLDER = Path(__file__).parent / "static"
# What the pages fetch again when something on a shelf has changed.
_TOPICS = {"takes": "stage", "jobs": "jobs"}
logger = logging.getLogger("stilema")


def build_app(workspace: Workspace, access: Access) -> FastAPI:
    broadcast = Broadcast()
    store = Store(workspace, lambda shelf: broadcast.send(_TOPICS.get(shelf, "library")))
    library, stage = Library(store), Stage(store, broadcast)

    @asynccontextmanager
    async def running(_: FastAPI) -> AsyncIterator[None]:
        warnings = Warnings(broadcast, workspace.plain)
        logger.addHandler(warnings)
        with closing(store.jobs), closing(library.judges), closing(stage):
            library.judges.warm_up()
            yield
        logger.removeHandler(warnings)

    def refuse(_: Request, error: Exception) -> JSONResponse:
        return JSONResponse({"error": workspace.plain(message_of(error))}, 400)

    app = FastAPI(lifespan=running, openapi_url=None)
    app.add_middleware(Guards, access)
    app.add_exception_handler(InputError, refuse)
    app.add_exception_handler(OSError, refuse)
    app.include_router(workspace_routes.routes(store, stage))
    app.include_router(upload_routes.routes(store, library, stage))
    app.include_router(attribute_routes.routes(library))
    app.include_router(search_routes.routes(workspace, library.judges.workers))
    app.include_router(play_routes.routes(stage))
    app.include_router(socket_route.routes(stage, broadcast))
    # Windows may have scripts registered as plain text, which browsers refuse as modules.
    mimetypes.add_type("text/javascript", ".js")
    app.mount("/", StaticFiles(directory=STATIC_FOLDER, html=True))
    return app
