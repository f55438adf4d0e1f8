"""Telling every open page what happens, from any thread."""

from __future__ import annotations

import asyncio
import json
import logging
from collections.abc import Callable
from contextlib import suppress

MAX_WAITING = 5000


class Page:
    """One tab's messages. A tab that the browser has frozen misses some, and holds up nobody."""

    def __init__(self) -> None:
        self.waiting: asyncio.Queue[str] = asyncio.Queue(MAX_WAITING)
        self._loop = asyncio.get_running_loop()

    def send(self, kind: str, **fields: object) -> None:
        self._loop.call_soon_threadsafe(self._put, json.dumps({"kind": kind, **fields}))

    def _put(self, text: str) -> None:
        with suppress(asyncio.QueueFull):
            self.waiting.put_nowait(text)


class Broadcast:
    """`pages` is replaced, never changed. The last of them is the one that is played through."""

    def __init__(self) -> None:
        self.pages: tuple[Page, ...] = ()

    def send(self, kind: str, **fields: object) -> None:
        for page in self.pages:
            page.send(kind, **fields)

    def notice(self, text: str) -> None:
        self.send("notice", text=text)


class Warnings(logging.Handler):
    """Shows the library's warnings, such as a device that has gone, on the pages."""

    def __init__(self, broadcast: Broadcast, plain: Callable[[str], str]) -> None:
        super().__init__(logging.WARNING)
        self._broadcast, self._plain = broadcast, plain

    def emit(self, record: logging.LogRecord) -> None:
        self._broadcast.notice(self._plain(record.getMessage()))
