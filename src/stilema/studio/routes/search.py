"""The requests of the screen that finds patterns and borrowings."""

from typing import Annotated, Any, Literal

from fastapi import APIRouter, Body, Depends

from stilema.studio.routes.workspace import Text
from stilema.workspace import searching
from stilema.workspace.collection import Collection
from stilema.workspace.folder import Workspace
from stilema.workspace.searching import Query
from stilema.workspace.workers import Workers

View = Literal["choose", "search", "borrowings"]
Switch = Annotated[bool, Body()]


def routes(workspace: Workspace, workers: Workers) -> APIRouter:
    router = APIRouter(prefix="/api/material")

    def query(
        folder: Text,
        score: Text = "",
        piece: Annotated[int, Body(ge=1)] = 1,
        bars: Text = "",
        notes: Annotated[tuple[int, ...], Body()] = (),
        typed: Annotated[str, Body(max_length=2000)] = "",
        any_rhythm: Switch = False,
        exact: Switch = False,
        inversion: Switch = False,
        retrograde: Switch = False,
    ) -> Query:
        scores = Collection(workspace, workspace.find(workspace.root, folder))
        score = score and f"{workspace.find(workspace.root, score)}#{piece}"
        switches = any_rhythm, exact, inversion, retrograde
        return Query(scores.folder, scores.version, score, bars, notes, typed, *switches)

    asked = Depends(query)

    @router.post("/{view}")
    def answer(view: View, query: Query = asked) -> dict[str, Any]:
        made = workers.ask(getattr(searching, view), query)
        return {"page": workspace.keep_page(made["title"], made["page"])}

    @router.post("/{view}/cancel")
    def cancel(view: View, query: Query = asked) -> None:
        workers.cancel(getattr(searching, view), query)

    return router
