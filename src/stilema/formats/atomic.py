"""Writing a file so that a crash leaves either the old one or the new one, whole."""

import os
import secrets
import sys
import time
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import BinaryIO

from stilema.errors import blaming

_ABANDONED_SECONDS = 3600


def write_atomically(path: Path, content: bytes, *, mode: int = 0o666) -> None:
    """The drafts that killed saves left in the same folder are removed."""
    draft = _new_draft(path.parent)
    with blaming(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        _remove_abandoned(path.parent)
        try:
            with open(draft, "xb", opener=partial(os.open, mode=mode)) as file:
                _lock(file)
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
                if sys.platform == "win32":  # It renames no open file.
                    file.close()
                draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)


def check_writable(path: Path) -> None:
    """Raise the OSError that writing would, if the disk or the folder takes not even a byte."""
    draft = _new_draft(next(folder for folder in path.absolute().parents if folder.exists()))
    try:
        draft.write_bytes(b"\0")
    finally:
        draft.unlink(missing_ok=True)


def _new_draft(folder: Path) -> Path:
    return folder / f".{secrets.token_hex(8)}.part"


def _remove_abandoned(folder: Path) -> None:
    """A writer holds its draft's lock from before the first byte. Without locks, age tells."""
    for draft in folder.glob(f".{'[0-9a-f]' * 16}.part"):
        with suppress(OSError):
            with draft.open("r+b") as file:
                found = draft.stat()
                is_free = found.st_size and _lock(file)
            if is_free or time.time() - found.st_mtime > _ABANDONED_SECONDS:
                draft.unlink()


def _lock(file: BinaryIO) -> bool:
    """Whether the file is now ours until it is closed."""
    if sys.platform != "win32":
        import fcntl

        with suppress(OSError):
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            return True
    return False
