"""Opening a collection of version 0.3, whose models lay only in ``models/``. No file is moved."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import Any

from stilema.corpus.manifest import GROUPS_NAME
from stilema.workspace.collection import Collection
from stilema.workspace.folder import Workspace
from stilema.workspace.memo import digest, recall, remember


def upgrade(
    workspace: Workspace, collection: Collection, describe: Callable[[Path], dict[str, Any]]
) -> None:
    """Give the collection its model, that model's forerunners and its pages, once."""
    memo = recall(collection.folder)
    if "pages" in memo or not memo.keys() & {"model", "audit", "compare"}:
        return
    # It kept a digest of the entries, with their absolute paths and without their contents.
    entries = [entry for entry in collection.entries if entry.style]
    corrections = collection.folder / GROUPS_NAME
    paths = digest([*entries, corrections.read_bytes()] if corrections.is_file() else entries)
    model, evaluation = workspace.models / memo.get("model", ""), memo.get("evaluation")
    styles = set(describe(model)["styles"]) if model.is_file() else set()
    # The name may since have gone to another collection's model.
    if styles == set(evaluation["styles"]) if evaluation else styles & {e.style for e in entries}:

        def adopt(file: Path, **record: Any) -> None:
            record["pieces"] = describe(file)["pieces"]
            collection.history.add(file.read_bytes(), record, at_ns=file.stat().st_mtime_ns)

        for file in collection.history.namesakes():
            is_anothers = file.stem != collection.folder.name and (
                (workspace.corpora / file.stem).exists()
            )
            if file != model and not is_anothers and set(describe(file)["styles"]) == styles:
                adopt(file)
        is_unchanged = memo.get("trained_on") == paths and all(
            entry.path.stat().st_mtime <= model.stat().st_mtime
            for entry in entries
            if entry.path.exists()
        )
        adopt(
            model,
            evaluation=evaluation,
            skipped=collection.traced((evaluation or memo).get("skipped", [])),
            contents=collection.contents if is_unchanged else None,
        )
    pages = {
        study: made | {"of": collection.version}
        for study in ("audit", "compare")
        if (made := memo.get(study)) and made["of"] == paths
    }
    remember(collection.folder, pages=pages)
