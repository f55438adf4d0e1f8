"""The requests of the Attribute screens."""

from typing import Annotated, Any, Literal

from fastapi import APIRouter, Body, Depends

from stilema.studio.routes.workspace import Text
from stilema.workspace.judging import View
from stilema.workspace.library import Library
from stilema.workspace.tasks import Question

Count = Annotated[int, Body(ge=0)]
Texts = Annotated[list[str], Body(min_length=1)]


def routes(library: Library) -> APIRouter:
    router = APIRouter(prefix="/api")

    def question(
        model: Text, scores: Texts, piece: Count = 1, bars: Text = "", seed: Count = 0
    ) -> Question:
        return library.judges.question(model, scores, piece=piece, bars=bars or None, seed=seed)

    asked = Depends(question)

    @router.get("/library")
    def describe() -> dict[str, Any]:
        return library.to_json()

    @router.post("/scores/example")
    def add_example_score() -> dict[str, str]:
        return {"name": library.add_example_score().name}

    @router.post("/scores/rename")
    def rename_score(score: Text, name: Text) -> dict[str, str]:
        return {"name": library.rename_score(score, name).name}

    @router.post("/scores/{view}")
    def answer(view: View, question: Question = asked) -> dict[str, Any]:
        return library.judges.answer(view, question)

    @router.post("/scores/{view}/cancel")
    def cancel(view: View, question: Question = asked) -> None:
        library.judges.cancel(view, question)

    @router.post("/collections")
    def add_collection(name: Text) -> dict[str, str]:
        return {"name": library.add_collection(name).name}

    @router.post("/collections/example")
    def add_example_collection() -> dict[str, str]:
        return {"name": library.add_example_collection().name}

    @router.post("/collections/{collection}/pieces/move")
    def move_piece(collection: str, file: Text, style: Text, name: Text) -> dict[str, str]:
        return {"file": library.move_piece(collection, file, style, name)}

    @router.get("/collections/{collection}/groups")
    def groups(collection: str) -> list[dict[str, Any]]:
        return library.groups(collection)

    @router.post("/collections/{collection}/groups")
    def correct_group(collection: str, file: Text, group: Text) -> None:
        library.correct_group(collection, file, group)

    @router.post("/collections/{collection}/habits")
    def habits(collection: str) -> dict[str, str]:
        return {"name": library.habits(collection).name}

    @router.post("/collections/{collection}/train")
    def train(collection: str) -> None:
        library.train(collection)

    @router.post("/collections/{collection}/families")
    def switch_family(collection: str, family: Text, on: Annotated[bool, Body()]) -> None:
        library.switch_family(collection, family, on=on)

    @router.post("/collections/{collection}/background")
    def choose_background(collection: str, name: Text) -> None:
        library.choose_background(collection, name)

    @router.post("/collections/{collection}/model")
    def go_back(collection: str, file: Text) -> None:
        library.go_back(collection, file)

    @router.post("/collections/{collection}/hold_out")
    def hold_out(collection: str, column: Text) -> None:
        library.study(collection, "hold_out", column)

    @router.post("/collections/{collection}/{study}")
    def study(collection: str, study: Literal["audit", "compare", "explore"]) -> None:
        library.study(collection, study)

    return router
