"""Asking the player for one style after another, and recording each as a take."""

from __future__ import annotations

import threading
import time
from collections.abc import Callable, Sequence
from typing import Any

from stilema.errors import InputError
from stilema.session.prompts import kept_span, shuffled_rounds
from stilema.studio.broadcast import Broadcast
from stilema.studio.ear import Ear

COUNT_IN_SECONDS = 3
CHECK_EVERY_SECONDS = 0.1


class Prompting:
    """The clock is the server's, since a browser slows the timers of a tab that it hides.

    `on_change` is called at each new prompt, and `on_complete` if the last one ran its course.
    """

    def __init__(
        self,
        ear: Ear,
        broadcast: Broadcast,
        styles: Sequence[str],
        *,
        rounds: int,
        seconds: float,
        on_change: Callable[[], object],
        on_complete: Callable[[], object],
    ) -> None:
        self._ear, self._broadcast = ear, broadcast
        self._order = shuffled_rounds(styles, rounds, seed=None)
        self._seconds, self._kept_seconds = seconds, kept_span(seconds, None, None)
        self._on_change, self._on_complete = on_change, on_complete
        self._count_in_seconds = min(COUNT_IN_SECONDS, seconds / 3)
        self.prompt: dict[str, Any] | None = self._prompt(0, self._count_in_seconds)
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._run, daemon=True)
        self._thread.start()

    def stop(self) -> None:
        """End the run. The unfinished take is kept."""
        self._stopping.set()
        self._thread.join()

    def _run(self) -> None:
        complete = False
        try:
            complete = self._wait(self._count_in_seconds) and all(
                self._take(number) for number in range(1, len(self._order) + 1)
            )
        except InputError as error:
            self._broadcast.notice(str(error))
        finally:
            self.prompt = None
            if complete:
                self._on_complete()
            self._on_change()

    def _take(self, number: int) -> bool:
        listener = self._ear.listener
        listener.start_take(self._order[number - 1], kept_seconds=self._kept_seconds)
        self.prompt = self._prompt(number, self._seconds)
        self._on_change()
        whole = self._wait(self._seconds)
        saved = listener.finish_take()
        if whole and not saved:
            self._broadcast.notice(f"No note was heard in take {number}. Check the input.")
        elif saved and not saved.usable:
            self._broadcast.notice(f"Take {number} has too little playing to learn from.")
        return whole

    def _wait(self, seconds: float) -> bool:
        """Whether that time passed without the run being stopped or the device going away."""
        end = time.monotonic() + seconds
        while (left := end - time.monotonic()) > 0:
            if (
                self._stopping.wait(min(left, CHECK_EVERY_SECONDS))
                or not self._ear.inputs.connected
            ):
                return False
        return True

    def _prompt(self, number: int, seconds: float) -> dict[str, Any]:
        """Number 0 is the count-in."""
        return {
            "number": number,
            "order": self._order,
            "since": time.time(),
            "seconds": seconds,
        }
