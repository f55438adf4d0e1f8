"""Requests about the workspace as a whole: downloads, names, the bin and jobs."""

from pathlib import Path
from typing import Annotated, Any

from fastapi import APIRouter, Body, Depends, Request
from fastapi.responses import FileResponse, HTMLResponse

from stilema.errors import InputError
from stilema.studio.guards import REPORT_HEADERS
from stilema.studio.stage import Stage
from stilema.workspace.bin import NameTakenError
from stilema.workspace.store import Store

_FRAMED_SCRIPT = Path(__file__).parents[1] / "static/js/framed.js"


async def _body(request: Request) -> bytes:
    return await request.body()


Upload = Annotated[bytes, Depends(_body)]
Text = Annotated[str, Body(embed=True, max_length=1000)]


def routes(store: Store, stage: Stage) -> APIRouter:
    router, workspace, jobs = APIRouter(), store.workspace, store.jobs

    @router.get("/api/workspace")
    def describe() -> dict[str, Any]:
        return workspace.to_json()

    @router.get("/files/{name:path}")
    def file(name: str) -> FileResponse:
        path = workspace.find(workspace.root, name)
        if not path.is_file():
            raise InputError(f"{name}: is a folder; open it in your file manager")
        return FileResponse(path, headers=REPORT_HEADERS)

    @router.get("/paper/{name}")
    def framed_report(name: str) -> HTMLResponse:
        page = workspace.find(workspace.reports, name).read_bytes()
        script = b"<script>{%s}</script>" % _FRAMED_SCRIPT.read_bytes()
        return HTMLResponse(page + script, headers=REPORT_HEADERS)

    @router.post("/api/rename")
    def rename(folder: Text, name: Text) -> dict[str, str]:
        with stage.released(folder):
            return {"name": store.rename(folder, name).name}

    @router.post("/api/rename/style")
    def rename_style(folder: Text, style: Text, name: Text) -> None:
        with stage.released(folder):
            store.rename_style(folder, style, name)

    @router.post("/api/delete")
    def delete(path: Text) -> dict[str, str | None]:
        with stage.released(path):
            return {"ticket": store.delete(path)}

    @router.post("/api/delete/style")
    def delete_style(folder: Text, style: Text) -> dict[str, str | None]:
        return {"ticket": store.delete_style(folder, style)}

    @router.post("/api/delete/piece")
    def delete_piece(folder: Text, piece: Text) -> dict[str, str | None]:
        return {"ticket": store.delete_piece(folder, piece)}

    @router.get("/api/bin")
    def list_deleted() -> list[dict[str, Any]]:
        return store.deleted()

    @router.post("/api/restore")
    def restore(ticket: Text, join: Annotated[bool | None, Body()] = None) -> dict[str, str]:
        try:
            store.restore(ticket, join=join)
        except NameTakenError as error:
            return {"taken": str(error)}
        return {}

    @router.get("/api/jobs")
    def list_jobs() -> dict[str, dict[str, Any]]:
        return jobs.to_json()

    @router.post("/api/jobs/cancel")
    def cancel(folder: Text) -> None:
        jobs.cancel(workspace.find(workspace.root, folder))

    return router
