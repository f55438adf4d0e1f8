"""Why files were not taken in. Each reason is kept until its file arrives, or it is cleared."""

from __future__ import annotations

import threading
from pathlib import Path

from stilema.workspace.folder import Workspace, listed
from stilema.workspace.memo import recall, remember

MOST_KEPT = 2000
_lock = threading.Lock()


def refusals(workspace: Workspace) -> dict[str, dict[str, str]]:
    """By the folder that they were meant for, and then by file."""
    folders = [workspace.scores, *listed(workspace.corpora), *listed(workspace.takes)]
    return {workspace.name_of(f): found for f in folders if (found := recall(f).get("refused"))}


def note_refusal(folder: Path, file: str, reason: str) -> None:
    with _lock:
        refused = recall(folder).get("refused", {}) | {file: reason}
        remember(folder, refused=dict(list(refused.items())[-MOST_KEPT:]))


def clear_refusals(folder: Path, under: str = "") -> None:
    """Of one file, of all that were meant for one subfolder, or of all."""
    with _lock:
        if refused := recall(folder).get("refused"):
            kept = (file for file in refused if under and not Path(file).is_relative_to(under))
            remember(folder, refused={file: refused[file] for file in kept})
