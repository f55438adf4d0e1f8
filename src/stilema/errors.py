"""The one exception that means "the input is at fault, not the program"."""

import errno
from collections.abc import Iterator
from contextlib import contextmanager

_DISK_FAULTS = {
    errno.ENOSPC: "the disk is full; free some space, or write to another disk",
    errno.EDQUOT: "your quota on the disk is full; free some space, or write to another disk",
    errno.EFBIG: "the file is larger than the disk or your limits allow; write to another disk",
    errno.EROFS: "the disk is read-only; write to another disk",
    errno.EACCES: "permission is denied; change its or its folder's permissions, or use another",
    errno.EIO: "the disk failed or was unplugged; check it, and try again",
}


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
        raise InputError(f"{source}: {cause_and_cure(error)}") from error


def cause_and_cure(error: OSError) -> str:
    # The standard library reports this as a missing file.
    if "No usable temporary directory" in str(error):
        return "the disk for temporary files is full or read-only; free some space, or set TMPDIR"
    return _DISK_FAULTS.get(error.errno or 0, f"{error.strerror or error}; check the path")


def message_of(error: Exception) -> str:
    """The line for a user, also of a file-system error that nothing was blamed for."""
    if not isinstance(error, OSError) or error.errno is None:
        return str(error)
    return f"{error.filename}: {cause_and_cure(error)}" if error.filename else cause_and_cure(error)


def printable(text: str) -> str:
    """Text that cannot steer a terminal."""
    return "".join(character if character.isprintable() else " " for character in text)
