"""The requests of the Play screens."""

from typing import Annotated, Any, Literal

from fastapi import APIRouter, Body, Query

from stilema.api.ports import midi_names
from stilema.errors import InputError
from stilema.studio.routes.workspace import Text, Upload
from stilema.studio.stage import Source, Stage

# A request about takes may name its set, which need not be the open one any more.
Set = Annotated[str | None, Body(embed=True, alias="set", max_length=1000)]
InSet = Annotated[str | None, Query(alias="set")]
Names = Annotated[list[str], Body(embed=True)]
Numbers = Annotated[dict[str, float], Body(embed=True)]
Maybe = Annotated[str | None, Body(embed=True, max_length=1000)]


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
    def list_ports(direction: Literal["input", "output"] = "input") -> list[str]:
        try:
            return midi_names(direction)
        except InputError:  # They are an extra, and the browser has ports of its own.
            return []

    @router.post("/set")
    def open_set(name: Text) -> None:
        stage.open_set(name)

    @router.post("/example")
    def open_example() -> None:
        stage.open_example()

    @router.post("/source")
    def choose_source(kind: Annotated[Source, Body()], port: Maybe = None) -> None:
        stage.choose_source(kind, port)

    @router.post("/file")
    def play_file(name: str, content: Upload) -> None:
        stage.play_file(name, content)

    @router.post("/record")
    def record(
        styles: Names,
        values: Numbers,
        rounds: Annotated[int, Body(embed=True)],
        seconds: Annotated[float, Body(embed=True)],
    ) -> None:
        stage.record(styles, values, rounds=rounds, seconds=seconds)

    @router.post("/stop")
    def stop_recording() -> None:
        stage.stop_recording()

    @router.post("/train")
    def train(name: Set = None) -> None:
        with stage.changing(name) as take_set:
            if not take_set.train_if_possible():
                raise InputError("record two styles or more first, or two settings of a value")

    @router.post("/correct")
    def correct(style: Text) -> dict[str, str]:
        with stage.changing() as take_set:
            return {"take": take_set.correct(style)}

    @router.post("/threshold")
    def set_threshold(threshold: Annotated[float | None, Body(embed=True)] = None) -> None:
        with stage.changing() as take_set:
            take_set.set_threshold(threshold)

    @router.post("/send/{protocol}")
    def send(protocol: Literal["osc", "midi"], to: Maybe = None) -> None:
        stage.send(protocol, to)


def _add_take_routes(router: APIRouter, stage: Stage) -> None:
    @router.post("/styles")
    def add_styles(styles: Names, name: Set = None) -> None:
        with stage.changing(name) as take_set:
            for style in styles:
                take_set.style(style)

    @router.post("/values")
    def add_values(values: Names, name: Set = None) -> None:
        with stage.changing(name) as take_set:
            for value in values:
                take_set.values.name(value)

    @router.post("/values/rename")
    def rename_value(value: Text, to: Text, name: Set = None) -> None:
        with stage.changing(name) as take_set:
            take_set.values.rename(value, to)
            take_set.train_if_possible()

    @router.post("/values/forget")
    def forget_value(value: Text, name: Set = None) -> None:
        with stage.changing(name) as take_set:
            take_set.values.forget(value)

    @router.post("/takes/values")
    def set_values(take: Text, values: Numbers, name: Set = None) -> None:
        with stage.changing(name) as take_set:
            take_set.set_values(take, values)

    @router.get("/takes/sketch")
    def sketch(take: str, within: InSet = None) -> dict[str, Any]:
        with stage.opened(within) as take_set:
            pass
        return take_set.sketch(take)

    @router.post("/takes/rate")
    def rate(take: Text, ratings: Numbers, name: Set = None) -> None:
        with stage.changing(name) as take_set:
            take_set.takes.rate(take, {take_set.style(s): r for s, r in ratings.items()})

    @router.post("/takes/use")
    def use_whole(take: Text, name: Set = None) -> None:
        with stage.changing(name) as take_set:
            take_set.use_whole(take)
