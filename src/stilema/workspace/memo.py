"""What the studio remembers about a folder, in a hidden file that the commands pass over."""

import hashlib
import json
import threading
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

from stilema.formats.atomic import write_atomically

MEMO_NAME = ".studio.json"
_writing = threading.Lock()


def recall(folder: Path) -> dict[str, Any]:
    """Nothing in a memo is precious, so one that is missing or damaged is empty."""
    with suppress(OSError, ValueError, TypeError):
        return dict(json.loads((folder / MEMO_NAME).read_bytes()))
    return {}


def remember(folder: Path, **values: object) -> None:
    with _writing:
        if folder.is_dir():
            write_atomically(folder / MEMO_NAME, json.dumps(recall(folder) | values).encode())


def digest(examples: Iterable[object]) -> str:
    """Tells whether a folder still holds the examples that a model was trained on."""
    return hashlib.sha256(json.dumps(sorted(map(str, examples))).encode()).hexdigest()
