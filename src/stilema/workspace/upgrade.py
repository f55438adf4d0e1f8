"""Opening what earlier releases stored. Each step leaves nothing for a second one to do."""

from __future__ import annotations

import re
import shutil
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

from stilema.corpus.manifest import GROUPS_NAME, MANIFEST_NAME, Entry, read_manifest
from stilema.errors import InputError
from stilema.models.model import EXTENSION
from stilema.workspace.bin import Bin
from stilema.workspace.collection import Collection
from stilema.workspace.contents import content_of
from stilema.workspace.folder import Workspace, has_files, listed
from stilema.workspace.history import HIDDEN_FOLDER, piece_counts, summary_of
from stilema.workspace.memo import digest, recall, remember


def upgrade_bin(workspace: Workspace) -> None:
    """Deletions had paths for places, or no memo at all."""
    for moment in listed(workspace.deleted):
        memo = recall(moment)
        if "was" in memo or not (inside := memo.get("path") or _only_thing(moment)):
            continue
        was, thing, facts = inside.split("/"), moment / inside, dict[str, Any]()
        kind = {"scores": "score", "models": "model"}.get(was[0], "piece")
        if HIDDEN_FOLDER in was:
            kind, facts["model"] = "model", summary_of(_record(thing))
        elif was[0] == "corpora" and thing.is_dir():
            kind = "style" if was[2:] else "collection"
        with suppress(ValueError):
            facts["deleted_at"] = time.mktime(time.strptime(moment.name[:15], "%Y%m%d-%H%M%S"))
        remember(moment, was=was, place=memo.get("home", inside).split("/"), kind=kind, **facts)


def upgrade_collection(collection: Collection, bin: Bin) -> None:
    memo = recall(collection.folder)
    _unpack_models(collection)
    if collection.folder.parent == collection.workspace.takes:
        with suppress(InputError):  # Play says what is wrong with such a set.
            _upgrade_set(collection, memo, bin)
    elif "pages" not in memo and memo.keys() & {"model", "audit", "compare"}:
        _adopt_models_and_pages(collection, memo)


def _unpack_models(collection: Collection) -> None:
    """Each model had a folder, named by its time in nanoseconds, and a memo named the current."""
    history = collection.history
    files = sorted(history.folder.glob(f"[0-9]*/model{EXTENSION}"))
    if not files:
        return
    chosen = history.folder / recall(history.folder).get("current", "") / f"model{EXTENSION}"
    current = (chosen if chosen in files else history.current or files[-1]).read_bytes()
    for file in files:
        history.add(file.read_bytes(), _record(file.parent))
    history.add(current, {})
    # Any namesake that held one of its models was its copy.
    own = set(map(content_of, files))
    copies = (path.name for path in _namesakes(collection) if content_of(path) in own)
    copy = history.copy.name if history.copy else min(copies, key=len, default="")
    remember(history.folder, current="", copy=copy)
    history.publish()
    for file in files:
        shutil.rmtree(file.parent)


def _record(folder: Path) -> dict[str, Any]:
    return recall(folder) | {"trained_at": int(folder.name) / 1e9}


def _namesakes(collection: Collection) -> list[Path]:
    name = re.compile(rf"{re.escape(collection.folder.name)}( \(\d+\))?\{EXTENSION}")
    return [path for path in listed(collection.workspace.models) if name.fullmatch(path.name)]


def _upgrade_set(collection: Collection, memo: dict[str, Any], bin: Bin) -> None:
    """A set of takes kept its deleted styles, and a digest of what its model had learned."""

    def facts(entry: Entry) -> tuple[object, ...]:
        status = entry.path.stat() if entry.path.exists() else None
        content = status and (status.st_size, status.st_mtime_ns)
        return entry.path.name, entry.style, entry.ratings, entry.kept_seconds, content

    if memo.get("trained_on"):
        entries = read_manifest(collection.folder / MANIFEST_NAME)
        is_unchanged = memo["trained_on"] == digest(map(facts, entries))
        remember(
            collection.history.folder,
            Path(memo["model"]).stem,
            contents=collection.contents if is_unchanged else None,
            skipped=collection.traced(memo.get("skipped", [])),
        )
        remember(collection.folder, trained_on=None)
    if memo.get("removed"):
        deleted = collection.listing.deleted()
        bin.adopt(collection.folder)
        for style, takes in memo["removed"].items():
            # The takes of a style that is there again become deleted takes of that one.
            if not collection.listing.spelled(style):
                takes = [take for take in takes if take in deleted]
                bin.put_listed((*collection.place, style), takes, deleted_at=None)
        remember(collection.folder, removed=None)


def _adopt_models_and_pages(collection: Collection, memo: dict[str, Any]) -> None:
    """In version 0.3 the models lay only in ``models/``, and a digest covered absolute paths."""
    workspace, history = collection.workspace, collection.history
    entries = [entry for entry in collection.entries if entry.style]
    told = [
        f"Entry(path={e.path!r}, style={e.style!r}, group={e.group!r}, fold={e.fold!r}, "
        f"ratings={e.ratings!r}, kept_seconds={e.kept_seconds!r})"
        for e in entries
    ]
    corrections = collection.folder / GROUPS_NAME
    paths = digest([*told, corrections.read_bytes()] if corrections.is_file() else told)
    model, evaluation = workspace.models / memo.get("model", ""), memo.get("evaluation")
    styles = set(piece_counts(model))
    # The name may since have gone to another collection's model.
    if styles == set(evaluation["styles"]) if evaluation else styles & {e.style for e in entries}:
        forerunners = [
            file
            for file in reversed(_namesakes(collection))
            if file != model and set(piece_counts(file)) == styles
            if file.stem == collection.folder.name or not (workspace.corpora / file.stem).exists()
        ]
        times = (entry.path.stat().st_mtime for entry in entries if entry.path.exists())
        is_unchanged = memo.get("trained_on") == paths and max(times) <= model.stat().st_mtime
        records: dict[Path, dict[str, Any]] = {file: {} for file in forerunners}
        records[model] = {
            "evaluation": evaluation,
            "skipped": collection.traced((evaluation or memo).get("skipped", [])),
            "contents": collection.contents if is_unchanged else None,
        }
        for file, record in records.items():
            facts = {"pieces": piece_counts(file), "trained_at": file.stat().st_mtime}
            history.add(file.read_bytes(), record | facts)
        remember(history.folder, copy=model.name)
    pages = {
        study: made | {"of": collection.version}
        for study in ("audit", "compare")
        if (made := memo.get(study)) and made["of"] == paths
    }
    remember(collection.folder, pages=pages)


def _only_thing(moment: Path) -> str | None:
    """What a deletion without a memo holds: the deepest path that has all of it."""
    path = moment
    while path.is_dir() and len(children := list(path.iterdir())) == 1:
        (path,) = children
    inside = path.relative_to(moment)
    return inside.as_posix() if len(inside.parts) > 1 and has_files(moment) else None
