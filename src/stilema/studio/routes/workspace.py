"""Requests about the workspace as a whole: downloads, names, the bin, refused files and jobs."""

from typing import Annotated, Any

from fastapi import APIRouter, Body, Depends, Request
from fastapi.responses import FileResponse, HTMLResponse

from stilema.errors import InputError
from stilema.studio.broadcast import Broadcast
from stilema.studio.guards import REPORT_HEADERS
from stilema.studio.stage import Stage
from stilema.workspace.bin import NameTakenError
from stilema.workspace.refusals import clear_refusals, note_refusal, refusals
from stilema.workspace.store import Store

_PASS_DROPS_ON = b"""<script>
ondragover = (event) => (event.preventDefault(), parent.postMessage("dragover", "*"));
ondrop = (event) => event.preventDefault();
</script>"""


async def _body(request: Request) -> bytes:
    return await request.body()


Upload = Annotated[bytes, Depends(_body)]
Text = Annotated[str, Body(embed=True, max_length=1000)]


def routes(store: Store, stage: Stage, broadcast: Broadcast) -> APIRouter:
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
        return HTMLResponse(page + _PASS_DROPS_ON, headers=REPORT_HEADERS)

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

    @router.get("/api/refusals")
    def list_refusals() -> dict[str, dict[str, str]]:
        return refusals(workspace)

    @router.post("/api/refusals")
    def note(folder: Text, file: Text, reason: Annotated[str, Body(max_length=10_000)]) -> None:
        note_refusal(workspace.find(workspace.root, folder), file, reason)
        broadcast.send("refusals")

    @router.post("/api/refusals/clear")
    def clear(folder: Text, file: Text = "") -> None:
        clear_refusals(workspace.find(workspace.root, folder), file)
        broadcast.send("refusals")

    @router.get("/api/jobs")
    def list_jobs() -> dict[str, dict[str, Any]]:
        return jobs.to_json()

    @router.post("/api/jobs/cancel")
    def cancel(folder: Text) -> None:
        jobs.cancel(workspace.find(workspace.root, folder))

    return router
