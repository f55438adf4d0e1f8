"""The requests of the Play screens."""

from typing import Annotated, Any, Literal

from fastapi import APIRouter, Body, Query

from stilema.api.ports import midi_names
from stilema.errors import InputError
from stilema.studio.routes.workspace import Text, Upload
from stilema.studio.stage import Stage

# A request about takes may name its set, which need not be the open one any more.
Set = Annotated[str | None, Body(embed=True, alias="set", max_length=1000)]
InSet = Annotated[str | None, Query(alias="set")]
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
            return midi_names("input")
        except InputError:  # They are an extra, and the browser has ports of its own.
            return []

    @router.post("/set")
    def open_set(name: Text) -> None:
        stage.open_set(name)

    @router.post("/example")
    def open_example() -> None:
        stage.open_example()

    @router.post("/source")
    def choose_source(
        kind: Annotated[Literal["page", "microphone", "improviser"], Body(embed=True)],
    ) -> None:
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
    def train(name: Set = None) -> None:
        with stage.changing(name) as take_set:
            if not take_set.train_if_possible():
                raise InputError("two styles or more need a take each; record them first")

    @router.post("/cancel")
    def cancel() -> None:
        with stage.changing() as take_set:
            take_set.cancel()

    @router.post("/correct")
    def correct(style: Text) -> dict[str, str]:
        with stage.changing() as take_set:
            return {"take": take_set.correct(style)}

    @router.post("/threshold")
    def set_threshold(threshold: Annotated[float | None, Body(embed=True)] = None) -> None:
        with stage.changing() as take_set:
            take_set.set_threshold(threshold)

    @router.post("/osc")
    def send_osc(address: Annotated[str | None, Body(embed=True)] = None) -> None:
        stage.send_osc(address)


def _add_take_routes(router: APIRouter, stage: Stage) -> None:
    @router.post("/styles")
    def add_styles(styles: Names, name: Set = None) -> None:
        with stage.changing(name) as take_set:
            for style in styles:
                take_set.style(style)

    @router.post("/takes")
    def add_take(style: str, name: str, content: Upload, within: InSet = None) -> None:
        with stage.changing(within) as take_set:
            take_set.add_file(style, name, content)

    @router.get("/takes/sketch")
    def sketch(take: str, within: InSet = None) -> dict[str, Any]:
        with stage.opened(within) as take_set:
            pass
        return take_set.sketch(take)

    @router.post("/takes/rate")
    def rate(
        take: Text, ratings: Annotated[dict[str, float], Body(embed=True)], name: Set = None
    ) -> None:
        with stage.changing(name) as take_set:
            take_set.takes.rate(take, {take_set.style(s): r for s, r in ratings.items()})

    @router.post("/takes/use")
    def use_whole(take: Text, name: Set = None) -> None:
        with stage.changing(name) as take_set:
            take_set.use_whole(take)
