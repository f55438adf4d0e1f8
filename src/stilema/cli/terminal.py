"""Standard streams that may be closed or full, and that text cannot steer."""

from __future__ import annotations

import os
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout, suppress
from typing import Any, TextIO

_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


class OutputError(Exception):
    """A failure of standard output. It is no OSError, lest some file be blamed for it."""


@contextmanager
def guarded_output() -> Iterator[None]:
    """Raise `OutputError` if what is printed in the block does not all arrive."""
    with redirect_stdout(_Output(sys.stdout)) as output:
        try:
            yield
        finally:
            output.flush()


def plain_errors() -> redirect_stderr[Any]:
    """Blank the control characters on standard error, whoever writes, and never fail over it."""
    return redirect_stderr(_Errors(sys.stderr))


def fill_closed_streams() -> None:
    """Or else the next file that is opened would take a closed stream's number, and its text."""
    for name, access, mode in (
        ("stdin", os.O_RDONLY, "r"),
        ("stdout", os.O_RDONLY, "w"),  # Writing must still fail.
        ("stderr", os.O_WRONLY, "w"),
    ):
        if getattr(sys, name) is None:
            descriptor = os.open(os.devnull, access)
            os.set_inheritable(descriptor, True)
            setattr(sys, name, os.fdopen(descriptor, mode, errors="backslashreplace"))


class _GuardedFile:
    """A text file that drops what it cannot write."""

    def __init__(self, stream: TextIO) -> None:
        self._stream = stream

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)

    def write(self, text: str) -> int:
        try:
            self._stream.write(text)
        except OSError as error:
            self._give_up(error)
        return len(text)

    def flush(self) -> None:
        try:
            self._stream.flush()
        except OSError as error:
            self._give_up(error)

    def _give_up(self, error: OSError) -> None:
        """What is still in the buffer would fail again at exit."""
        with suppress(OSError), open(os.devnull, "wb") as nowhere:  # noqa: PTH123
            os.dup2(nowhere.fileno(), self._stream.fileno())


class _Output(_GuardedFile):
    """Standard output, whose failure ends the command."""

    def _give_up(self, error: OSError) -> None:
        super()._give_up(error)
        raise OutputError(error.strerror) from error


class _Errors(_GuardedFile):
    """Standard error, with control characters blanked."""

    def write(self, text: str) -> int:
        return super().write(_CONTROLS.sub(" ", text))
