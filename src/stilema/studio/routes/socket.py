"""The WebSocket: playing comes in from the pages, and everything that happens goes out to them.

Notes are taken from every tab. The microphone is that of the tab that was last in front.
"""

import asyncio
import json
import time
from array import array
from collections import deque
from contextlib import suppress

from fastapi import APIRouter, WebSocket, WebSocketDisconnect

from stilema.studio.broadcast import Broadcast, Page
from stilema.studio.stage import Stage

MAX_AGE_SECONDS = 1
SAME_MOMENT_SECONDS = 0.04


class _Echoes:
    """Every tab hears the same MIDI device, so a message counts only from the first to send it."""

    def __init__(self) -> None:
        self._recent: deque[tuple[float, list[int], set[Page]]] = deque(maxlen=500)

    def is_new(self, page: Page, message: list[int], at: float) -> bool:
        for then, earlier, senders in self._recent:
            if earlier == message and abs(at - then) < SAME_MOMENT_SECONDS and page not in senders:
                senders.add(page)
                return False
        self._recent.append((at, message, {page}))
        return True

    def played_last(self, page: Page) -> bool:
        return bool(self._recent) and self._recent[-1][2] == {page}


def routes(stage: Stage, broadcast: Broadcast) -> APIRouter:
    router, echoes = APIRouter(), _Echoes()

    def line_up(pages: list[Page]) -> None:
        broadcast.pages = tuple(pages)
        for page in pages:
            page.send("lead", leads=page is pages[-1])

    def others(page: Page) -> list[Page]:
        return [other for other in broadcast.pages if other is not page]

    async def obey(page: Page, request: object) -> None:
        inputs = stage.inputs if stage.source == "page" else None
        match request:
            # A recording stays with the tab that began it.
            case {"kind": "lead"} if not stage.is_recording:
                line_up([*others(page), page])
            case {"kind": "release"} if inputs:
                inputs.release()
            case {"kind": "pause"} if page is broadcast.pages[-1]:
                await asyncio.to_thread(stage.restart_microphone)
            case {"kind": "midi", "message": [*message], "at": int(at) | float(at)} if inputs:
                if all(type(byte) is int for byte in message) and echoes.is_new(page, message, at):
                    age = time.time() - at
                    inputs.push(message, age_seconds=age if 0 < age < MAX_AGE_SECONDS else 0)

    async def take_sound(page: Page, content: bytes) -> None:
        """32-bit floats: the sample rate, then the samples."""
        numbers, inputs = array("f", content), stage.inputs
        if inputs and inputs.audio and page is broadcast.pages[-1]:
            if numbers[0] == inputs.audio.rate:
                inputs.push_samples(numbers[1:])
            else:
                await asyncio.to_thread(stage.restart_microphone, round(numbers[0]))

    @router.websocket("/api/events")
    async def events(socket: WebSocket) -> None:
        await socket.accept()
        page = Page()
        line_up([page, *broadcast.pages])
        sending = asyncio.create_task(_forward(page, socket))
        try:
            # After any of these, it is not our page that speaks.
            with suppress(ValueError, LookupError, OverflowError, RecursionError):
                while (frame := await socket.receive())["type"] == "websocket.receive":
                    if frame.get("bytes"):
                        await take_sound(page, frame["bytes"])
                    else:
                        await obey(page, json.loads(frame.get("text") or ""))
        finally:
            sending.cancel()
            led = page is broadcast.pages[-1]
            line_up(others(page))
            if echoes.played_last(page):  # A tab that is closed never lets go of its keys.
                await obey(page, {"kind": "release"})
            if led:
                await asyncio.to_thread(stage.abandon, by_all=not broadcast.pages)

    return router


async def _forward(page: Page, socket: WebSocket) -> None:
    with suppress(WebSocketDisconnect, RuntimeError):
        while True:
            await socket.send_text(await page.waiting.get())
