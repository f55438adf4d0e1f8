"""The requests of the screen that finds patterns and borrowings."""

from dataclasses import replace
from typing import Any, Literal

from fastapi import APIRouter

from stilema.workspace import searching
from stilema.workspace.collection import Collection
from stilema.workspace.folder import Workspace
from stilema.workspace.searching import Query
from stilema.workspace.workers import Workers

View = Literal["choose", "search", "borrowings"]


def routes(workspace: Workspace, workers: Workers) -> APIRouter:
    router = APIRouter(prefix="/api/material")

    def checked(query: Query) -> Query:
        """Its paths must lie in the workspace, from which the workers read them."""
        scores = Collection(workspace, workspace.find(workspace.root, query.folder))
        score = query.score and workspace.name_of(workspace.find(workspace.root, query.score))
        folder = workspace.name_of(scores.folder)
        return replace(query, folder=folder, version=scores.version, score=score)

    @router.post("/{view}")
    def answer(view: View, query: Query) -> dict[str, Any]:
        made = workers.ask(getattr(searching, view), checked(query))
        return {"page": workspace.keep_page(made["title"], made["page"])}

    @router.post("/{view}/cancel")
    def cancel(view: View, query: Query) -> None:
        workers.cancel(getattr(searching, view), checked(query))

    return router
