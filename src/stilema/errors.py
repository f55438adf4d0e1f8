"""The one exception that means "the input is at fault, not the program"."""

from collections.abc import Iterator
from contextlib import contextmanager


class InputError(ValueError):
    """Bad input. The message is one line that names the file, the place and the cure."""


@contextmanager
def blaming(source: object) -> Iterator[None]:
    """Put the name of `source` before any input or file-system error raised inside."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{source}: {error}") from error
    except OSError as error:
        raise InputError(f"{source}: {error.strerror or error}; check the path") from error


def printable(text: str) -> str:
    """Text that cannot steer a terminal."""
    return "".join(character if character.isprintable() else " " for character in text)
