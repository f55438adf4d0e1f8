"""What the studio remembers about a folder, in hidden files that the commands pass over."""

import hashlib
import json
import threading
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

from stilema.formats.atomic import write_atomically

_writing = threading.Lock()


def memo_file(folder: Path, topic: str = "studio") -> Path:
    return folder / f".{topic}.json"


def recall(folder: Path, topic: str = "studio") -> dict[str, Any]:
    """Nothing in a memo is precious, so one that is missing or damaged is empty."""
    with suppress(OSError, ValueError, TypeError):
        return dict(json.loads(memo_file(folder, topic).read_bytes()))
    return {}


def remember(folder: Path, topic: str = "studio", /, **values: object) -> None:
    with _writing:
        if folder.is_dir():
            content = json.dumps(recall(folder, topic) | values).encode()
            write_atomically(memo_file(folder, topic), content)


def digest(things: Iterable[object]) -> str:
    """The same for the same things in any order."""
    return hashlib.sha256(json.dumps(sorted(map(str, things))).encode()).hexdigest()
