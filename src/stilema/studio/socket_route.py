"""The WebSocket: notes come in from the page, and everything that happens goes out to it.

Every tab hears the same MIDI device, so only the one that was last in front is listened to.
"""

import asyncio
import json
from contextlib import suppress

from fastapi import APIRouter, WebSocket, WebSocketDisconnect

from stilema.studio.broadcast import Broadcast, Page
from stilema.studio.stage import Stage

MAX_AGE_SECONDS = 1


def routes(stage: Stage, broadcast: Broadcast) -> APIRouter:
    router = APIRouter()

    def line_up(pages: list[Page]) -> None:
        broadcast.pages = tuple(pages)
        for page in pages:
            page.send("lead", leads=page is pages[-1])

    def others(page: Page) -> list[Page]:
        return [other for other in broadcast.pages if other is not page]

    def obey(page: Page, request: object) -> None:
        ear = stage.ear if stage.source == "page" else None
        leads = page is broadcast.pages[-1]
        match request:
            # A recording stays with the tab that began it.
            case {"kind": "lead"} if not (leads or stage.prompt):
                line_up([*others(page), page])
                if ear:
                    ear.release()
            case {"kind": "release"} if ear and leads:
                ear.release()
            case {"kind": "midi", "message": [*message], "age": int(age) | float(age)}:
                if ear and leads and all(type(byte) is int for byte in message):
                    ear.send(message, age_seconds=age if 0 < age < MAX_AGE_SECONDS else 0)

    @router.websocket("/api/events")
    async def events(socket: WebSocket) -> None:
        await socket.accept()
        page = Page()
        line_up([page, *broadcast.pages])
        sending = asyncio.create_task(_forward(page, socket))
        try:
            with suppress(ValueError, KeyError, RecursionError):  # It is not our page that speaks.
                async for text in socket.iter_text():
                    obey(page, json.loads(text))
        finally:
            sending.cancel()
            led = page is broadcast.pages[-1]
            line_up(others(page))
            if led:
                await asyncio.to_thread(stage.abandon, by_all=not broadcast.pages)

    return router


async def _forward(page: Page, socket: WebSocket) -> None:
    with suppress(WebSocketDisconnect, RuntimeError):
        while True:
            await socket.send_text(await page.waiting.get())
