"""A folder of takes as the Play screens see it, with the session that records and trains there."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from stilema.corpus.listing import comparable, first_spellings
from stilema.corpus.manifest import Entry, read_manifest
from stilema.corpus.takes import check_takes, checked_style, is_take, label_of
from stilema.errors import InputError, blaming
from stilema.models.inputs import read_one
from stilema.models.kinds import kind_of
from stilema.music.recording import Recording
from stilema.session.listener import Listener
from stilema.session.recorder import check_kind, kind_of_takes
from stilema.session.retraining import Trained, newest_model
from stilema.workspace.folder import Workspace
from stilema.workspace.memo import digest, recall, remember

ADDED_FOLDER = "added"
MAX_STYLES = 24
SKETCH_POINTS = 60


class TakeSet:
    """Every change may be asked for twice. Styles keep their class numbers, and so their order."""

    def __init__(self, workspace: Workspace, folder: Path, on_change: Callable[[], object]) -> None:
        self.folder, self._workspace = folder, workspace
        self.listener = listener = Listener(None, takes=folder)
        self.takes = listener.takes
        self.takes.prepare()
        listener.on_change, listener.on_trained = on_change, self._trained
        listener.set_threshold(recall(folder).get("threshold"))

    @property
    def kind(self) -> str | None:
        model = self.listener.model
        return model.kind if model else kind_of_takes(self.takes)

    def styles(self) -> list[str]:
        """Those that were named or have takes."""
        styles = first_spellings([*recall(self.folder).get("styles", []), *self.takes.styles()])
        classes = self.listener.classes
        with self.listener.lock, self.listener.outputs.carrying_on():
            classes.claim(styles.values())
        return sorted(styles.values(), key=classes.number)

    def style(self, name: str) -> str:
        """A style as this set spells it. A new one is added."""
        name, styles = checked_style(name), self.styles()
        if known := first_spellings(styles).get(comparable(name)):
            return known
        if len(styles) >= MAX_STYLES:
            raise InputError(f"a set may have {MAX_STYLES} styles; start another set")
        remember(self.folder, styles=[*styles, name])
        with self.listener.lock:
            self.listener.classes.claim([name])
        return name

    def remove_style(self, style: str) -> None:
        if style in (styles := self.styles()):
            rows = self.takes.rows()
            takes = [row["path"] for row in rows if comparable(row["style"]) == comparable(style)]
            removed = recall(self.folder).get("removed", {}) | {style: takes}
            remember(self.folder, styles=[s for s in styles if s != style], removed=removed)
            for take in takes:
                self.takes.delete(take)

    def restore_style(self, style: str) -> None:
        """With the takes that went with it."""
        removed = recall(self.folder).get("removed", {})
        for take in removed.pop(style, []):
            self.takes.restore(take)
        self.style(style)
        remember(self.folder, removed=removed)

    def add_file(self, style: str, name: str, content: bytes) -> None:
        kind = kind_of(Path(name))
        if not kind.is_played:
            raise InputError(f"{name}: is no take; give a MIDI or an audio file")
        with self._workspace.draft(name, content) as draft:
            with blaming(name):
                check_kind(self.takes, kind.name)
            _sketch(draft, None)
        style = self.style(style)
        # Names are unique in the whole set, since that is how its manifest knows a file.
        path = self._workspace.keep(self.folder / ADDED_FOLDER, f"{style} - {name}", content)
        self.takes.add(path, style)

    def use_whole(self, take: str) -> None:
        """Train on a take that was too short, from its beginning."""
        path = self._workspace.find(self.folder, take)
        self.takes.add(path, self.style(label_of(path).get("style", "")))

    def correct(self, style: str) -> str:
        """File the last seconds under this style and retrain. Gives the new take's name."""
        return self.listener.correct(self.style(style)).path

    def train_if_possible(self) -> bool:
        self.takes.prepare()
        if can_train := len(self.takes.styles()) > 1:
            self.listener.train()
        return can_train

    def cancel(self) -> None:
        self.listener.cancel_training()

    def set_threshold(self, threshold: float | None) -> None:
        self.listener.set_threshold(threshold)
        remember(self.folder, threshold=threshold)

    def sketch(self, take: str) -> dict[str, Any]:
        """What it takes to draw and to play the part of a take that is trained on."""
        path = self._workspace.find(self.folder, take)
        span = next((entry.kept_seconds for entry in self._entries(only=take)), None)
        return _sketch(path, span) | {"file": self._workspace.name_of(path)}

    def to_json(self) -> dict[str, Any]:
        spelled = first_spellings(styles := self.styles())
        takes: list[dict[str, Any]] = [
            {
                "name": row["path"],
                "title": _title(entry),
                "style": spelled.get(comparable(entry.style)),
                "ratings": {spelled.get(comparable(s)): r for s, r in entry.ratings.items()},
                "trouble": self._trouble(entry),
            }
            for row, entry in zip(self.takes.rows(), self._entries(), strict=False)
        ]
        running = self.listener.recorder.take
        takes += [
            {"name": path.relative_to(self.folder).as_posix(), "ratings": {}, "is_short": True}
            | {"style": spelled.get(comparable(label_of(path).get("style", "")))}
            for path in self.takes.unlisted()
            if not (running and running.path == path)
        ]
        removed = recall(self.folder).get("removed", {})
        return {
            "name": self.folder.name,
            "folder": self._workspace.name_of(self.folder),
            "styles": styles,
            "classes": list(self.listener.classes.numbers.items()),
            "takes": sorted(takes, key=lambda take: Path(str(take["name"])).name),
            "deleted": [
                {"name": r["path"], "style": r["style"]} for r in self.takes.deleted_rows()
            ],
            "removed": [style for style in removed if comparable(style) not in spelled],
        }

    def model_json(self) -> dict[str, Any] | None:
        recognizer, path = self.listener.recognizer, newest_model(self.folder)
        if not ((model := self.listener.model) and path):
            return None
        memo, figures = recall(self.folder), model.to_json()
        memo = memo if memo.get("model") == path.name else {}
        return {
            "file": self._workspace.name_of(path),
            "styles": recognizer.styles,
            "threshold": recognizer.threshold,
            "usual_threshold": recognizer.usual_threshold,
            "changed": memo.get("trained_on") != _digest(self._entries()),
            "skipped": [self._workspace.plain(line) for line in memo.get("skipped", [])],
        } | {key: figures[key] for key in ("advice", "at_chance", "cues_by_threshold", "suspects")}

    def job_json(self) -> dict[str, Any] | None:
        if (job := self.listener.trainer.job) and (job.running or job.error):
            error = job.error and self._workspace.plain(job.error)
            return job.to_json() | {"title": "Training", "error": error}
        return None

    def _trained(self, trained: Trained) -> None:
        facts = {"trained_on": _digest(trained.entries), "skipped": trained.skipped}
        remember(self.folder, model=trained.path.name, **facts)

    def _trouble(self, entry: Entry) -> str | None:
        try:
            check_takes([entry])
        except InputError as error:
            return self._workspace.plain(str(error))
        return None

    def _entries(self, only: str | None = None) -> list[Entry]:
        return read_manifest(self.takes.manifest, only=only) if self.takes.manifest.exists() else []


def _digest(entries: list[Entry]) -> str:
    """Of the takes and their contents, wherever the folder lies."""

    def facts(entry: Entry) -> tuple[object, ...]:
        status = entry.path.stat() if entry.path.exists() else None
        content = status and (status.st_size, status.st_mtime_ns)
        return entry.path.name, entry.style, entry.ratings, entry.kept_seconds, content

    return digest(map(facts, entries))


def _title(entry: Entry) -> str | None:
    return None if is_take(entry.path) else entry.path.name.removeprefix(f"{entry.style} - ")


def _sketch(path: Path, span_seconds: tuple[float, float] | None) -> dict[str, Any]:
    """The peaks of sound, or the onset, duration, key and velocity of each note."""
    music = read_one(path, None).music
    if isinstance(music, Recording):
        start, end = span_seconds or (0, len(music) / music.rate)
        size = music.rate // 20
        with blaming(path):
            blocks = [np.abs(block) for block in music.blocks()]
        peaks = np.hstack([np.maximum.reduceat(b, np.arange(0, len(b), size)) for b in blocks])
        parts = np.array_split(peaks[round(20 * start) : round(20 * end)], SKETCH_POINTS)
        return {"peaks": [float(part.max(initial=0)) for part in parts], "span": [start, end]}
    start, end = span_seconds or (0, np.inf)
    notes = (list(note.values())[:4] for note in music.records())
    return {"notes": [[onset - start, *rest] for onset, *rest in notes if start <= onset < end]}
