"""Requests about the workspace as a whole: downloads, deleting and its undoing, and jobs."""

from typing import Annotated, Any

from fastapi import APIRouter, Body, Depends, Request
from fastapi.responses import FileResponse, HTMLResponse

from stilema.errors import InputError
from stilema.report.page import PALETTE
from stilema.studio.broadcast import Broadcast
from stilema.studio.guards import MAX_UPLOAD_BYTES, REPORT_HEADERS
from stilema.studio.jobs import Jobs
from stilema.studio.workspace import Workspace

_PASS_DROPS_ON = b"""<script>
ondragover = (event) => (event.preventDefault(), parent.postMessage("dragover", "*"));
ondrop = (event) => event.preventDefault();
</script>"""


async def _body(request: Request) -> bytes:
    return await request.body()


Upload = Annotated[bytes, Depends(_body)]
Text = Annotated[str, Body(embed=True, max_length=1000)]


def routes(workspace: Workspace, jobs: Jobs, broadcast: Broadcast) -> APIRouter:
    router = APIRouter()

    @router.get("/api/workspace")
    def describe() -> dict[str, Any]:
        return {"folder": str(workspace.root), "palette": PALETTE, "limit": MAX_UPLOAD_BYTES}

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

    @router.post("/api/delete")
    def delete(path: Text) -> dict[str, str]:
        jobs.cancel(workspace.find(workspace.root, path))
        ticket = workspace.delete(path)
        broadcast.send("library")
        return {"ticket": ticket}

    @router.post("/api/restore")
    def restore(ticket: Text) -> dict[str, str]:
        path = workspace.restore(ticket)
        broadcast.send("library")
        return {"name": path.name}

    @router.get("/api/jobs")
    def list_jobs() -> dict[str, dict[str, Any]]:
        return jobs.to_json()

    @router.post("/api/jobs/cancel")
    def cancel(folder: Text) -> None:
        jobs.cancel(workspace.find(workspace.root, folder))

    return router
