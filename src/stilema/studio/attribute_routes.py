"""The requests of the Attribute screens."""

from pathlib import Path
from typing import Annotated, Any

from fastapi import APIRouter, Body, Depends

from stilema.studio.library import Library, Study
from stilema.studio.workspace import Workspace
from stilema.studio.workspace_routes import Text, Upload

MAX_DEPTH = 8
Count = Annotated[int, Body(ge=0)]


def routes(workspace: Workspace, library: Library) -> APIRouter:
    router = APIRouter(prefix="/api")

    def find_collection(collection: str) -> Path:
        return workspace.find(workspace.corpora, collection)

    found = Depends(find_collection)

    @router.get("/library")
    def describe() -> dict[str, Any]:
        return library.to_json()

    @router.post("/scores")
    def add_score(name: str, content: Upload) -> dict[str, str]:
        return {"name": library.add_score(name, content).name}

    @router.post("/scores/example")
    def add_example_score() -> dict[str, str]:
        return {"name": library.add_example_score().name}

    @router.post("/scores/explain")
    def explain(score: Text, model: Text, piece: Count = 1) -> dict[str, Any]:
        return library.explain(workspace.find(workspace.scores, score), model, piece)

    @router.post("/scores/harmonize")
    def harmonize(score: Text, model: Text, piece: Count = 1, seed: Count = 0) -> dict[str, Any]:
        return library.harmonize(workspace.find(workspace.scores, score), model, piece, seed)

    @router.post("/models")
    def add_model(name: str, content: Upload) -> dict[str, str]:
        return {"name": library.add_model(name, content).name}

    @router.post("/collections")
    def add_collection(name: Text) -> dict[str, str]:
        return {"name": workspace.new_folder(workspace.corpora, name).name}

    @router.post("/collections/example")
    def add_example_collection() -> dict[str, str]:
        return {"name": library.add_example_collection().name}

    @router.post("/collections/{collection}/pieces")
    def add_piece(
        style: str, name: str, content: Upload, within: str = "", folder: Path = found
    ) -> dict[str, str]:
        folders = [style, *filter(None, within.split("/"))][:MAX_DEPTH]
        return {"name": library.add_piece(folder, folders, name, content).name}

    @router.get("/collections/{collection}/groups")
    def groups(folder: Path = found) -> list[dict[str, Any]]:
        return library.groups(folder)

    @router.post("/collections/{collection}/groups")
    def correct_group(file: Text, group: Text, folder: Path = found) -> list[dict[str, Any]]:
        return library.correct_group(folder, file, group)

    @router.post("/collections/{collection}/train")
    def train(folder: Path = found) -> None:
        library.train(folder)

    @router.post("/collections/{collection}/{study}")
    def study(study: Study, folder: Path = found) -> None:
        library.study(folder, study)

    return router
