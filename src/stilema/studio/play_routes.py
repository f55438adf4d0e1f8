"""The requests of the Play screens."""

from typing import Annotated, Any, Literal

from fastapi import APIRouter, Body

import stilema
from stilema.errors import InputError
from stilema.studio.stage import Stage
from stilema.studio.workspace_routes import Text, Upload

Names = Annotated[list[str], Body(embed=True, min_length=1)]


def routes(stage: Stage) -> APIRouter:
    router = APIRouter(prefix="/api/stage")
    _add_stage_routes(router, stage)
    _add_take_routes(router, stage)
    return router


def _add_stage_routes(router: APIRouter, stage: Stage) -> None:
    @router.get("")
    def describe() -> dict[str, Any]:
        return stage.to_json()

    @router.get("/ports")
    def list_ports() -> list[str]:
        try:
            return stilema.ports().inputs
        except InputError:  # They are an extra, and the browser has ports of its own.
            return []

    @router.post("/set")
    def open_set(name: Text) -> None:
        stage.open_set(name)

    @router.post("/example")
    def open_example() -> None:
        stage.open_example()

    @router.post("/source")
    def choose_source(kind: Annotated[Literal["page", "improviser"], Body(embed=True)]) -> None:
        stage.choose_source(kind)

    @router.post("/port")
    def choose_port(name: Text) -> None:
        stage.choose_source("port", name)

    @router.post("/file")
    def play_file(name: str, content: Upload) -> None:
        stage.play_file(name, content)

    @router.post("/record")
    def record(
        styles: Names,
        rounds: Annotated[int, Body(embed=True)],
        seconds: Annotated[float, Body(embed=True)],
    ) -> None:
        stage.record(styles, rounds=rounds, seconds=seconds)

    @router.post("/stop")
    def stop_recording() -> None:
        stage.stop_recording()

    @router.post("/train")
    def train() -> None:
        stage.train()

    @router.post("/correct")
    def correct(style: Text) -> dict[str, str]:
        return {"take": stage.correct(style)}

    @router.post("/threshold")
    def set_threshold(threshold: Annotated[float, Body(embed=True)]) -> None:
        stage.set_threshold(threshold)

    @router.post("/osc")
    def send_osc(address: Annotated[str | None, Body(embed=True)] = None) -> None:
        stage.send_osc(address)


def _add_take_routes(router: APIRouter, stage: Stage) -> None:
    @router.post("/styles")
    def add_styles(styles: Names) -> None:
        with stage.changing() as (take_set, _):
            for style in styles:
                take_set.style(style)

    @router.post("/styles/remove")
    def remove_style(style: Text) -> dict[str, list[str]]:
        with stage.changing() as (take_set, _):
            return {"takes": take_set.remove_style(style)}

    @router.post("/takes")
    def add_take(style: str, name: str, content: Upload) -> None:
        with stage.changing() as (take_set, _):
            take_set.add_file(style, name, content)

    @router.get("/takes/notes")
    def list_notes(take: str) -> list[list[float]]:
        with stage.opened() as (take_set, _):
            return take_set.notes(take)

    @router.post("/takes/rate")
    def rate(take: Text, ratings: Annotated[dict[str, float], Body(embed=True)]) -> None:
        with stage.changing() as (take_set, _):
            take_set.takes.rate(take, {take_set.style(s): r for s, r in ratings.items()})

    @router.post("/takes/delete")
    def delete(take: Text) -> None:
        with stage.changing() as (take_set, _):
            take_set.takes.delete(take)

    @router.post("/takes/restore")
    def restore(take: Text) -> None:
        with stage.changing() as (take_set, _):
            take_set.takes.restore(take)
