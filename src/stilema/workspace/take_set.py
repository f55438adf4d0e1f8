"""A folder of takes as the Play screens see it, with the session that records and trains there."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from stilema.corpus.listing import comparable, corrected_groups, first_spellings
from stilema.corpus.manifest import Entry, read_manifest
from stilema.corpus.takes import check_takes, checked_style, is_take
from stilema.errors import InputError, blaming
from stilema.models.inputs import read_one
from stilema.models.kinds import kind_of
from stilema.music.recording import Recording
from stilema.session.listener import Listener
from stilema.session.recorder import check_kind, kind_of_takes
from stilema.session.retraining import Trained
from stilema.workspace.collection import Collection
from stilema.workspace.contents import contents_of
from stilema.workspace.memo import recall, remember
from stilema.workspace.store import Store

ADDED_FOLDER = "added"
MAX_STYLES = 24
SKETCH_POINTS = 60


class TakeSet:
    """A collection in ``takes/``, with the `listener` that records and trains there.

    Every change may be asked for twice. Styles keep their class numbers, and so their order.
    """

    def __init__(self, store: Store, folder: Path, on_change: Callable[[], object]) -> None:
        self.folder, self._store, self._workspace = folder, store, store.workspace
        self.listing = self.collection().listing
        self.listener = listener = Listener(None, takes=folder)
        self.takes = listener.takes
        self.takes.prepare()
        listener.on_change, listener.on_trained = on_change, self._trained
        listener.trainer.launch = partial(store.jobs.start, folder, "Training")
        listener.set_threshold(recall(folder).get("threshold"))

    def collection(self) -> Collection:
        return self._store.collection(self._workspace.name_of(self.folder))

    @property
    def kind(self) -> str | None:
        model = self.listener.model
        return model.kind if model else kind_of_takes(self.takes)

    def styles(self) -> list[str]:
        """Those that were named or have takes."""
        styles, classes = self.listing.styles(), self.listener.classes
        with self.listener.lock, self.listener.outputs.carrying_on():
            classes.claim(styles)
        return sorted(styles, key=classes.number)

    def style(self, name: str) -> str:
        """A style as this set spells it. A new one is added."""
        name, styles = checked_style(name), self.styles()
        if known := self.listing.spelled(name):
            return known
        if len(styles) >= MAX_STYLES:
            raise InputError(f"a set may have {MAX_STYLES} styles; start another set")
        self.listing.name(name)
        with self.listener.lock:
            self.listener.classes.claim([name])
        return name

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
        self.takes.add(path, self.style(self.listing.pieces().get(take, "")))

    def correct(self, style: str) -> str:
        """File the last seconds under this style and retrain. Gives the new take's name."""
        return self.listener.correct(self.style(style)).path

    def train_if_possible(self) -> bool:
        self.takes.prepare()
        if can_train := len(self.takes.styles()) > 1:
            self.listener.train()
        return can_train

    def cancel(self) -> None:
        self._store.jobs.cancel(self.folder)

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
            {"name": name, "style": spelled.get(comparable(style)), "ratings": {}, "is_short": True}
            for name, style in self.listing.unlisted().items()
            if not (running and running.path == self.folder / name)
        ]
        return {
            "name": self.folder.name,
            "folder": self._workspace.name_of(self.folder),
            "styles": styles,
            "classes": list(self.listener.classes.numbers.items()),
            "takes": sorted(takes, key=lambda take: Path(str(take["name"])).name),
        }

    def model_json(self) -> dict[str, Any] | None:
        recognizer, collection = self.listener.recognizer, self.collection()
        if not ((model := self.listener.model) and (path := collection.history.current)):
            return None
        standing, figures = collection.standing(), model.to_json()
        return {
            "file": self._workspace.name_of(path),
            "styles": recognizer.styles,
            "threshold": recognizer.threshold,
            "usual_threshold": recognizer.usual_threshold,
            "changed": standing["changes"] != [],
            "changes": standing["changes"],
            "skipped": standing["skipped"],
        } | {key: figures[key] for key in ("advice", "at_chance", "cues_by_threshold", "suspects")}

    def job_json(self) -> dict[str, Any] | None:
        return self._store.jobs.to_json().get(self._workspace.name_of(self.folder))

    def _trained(self, trained: Trained) -> None:
        collection = Collection(self._workspace, self.folder)
        contents = contents_of(trained.entries, corrected_groups(self.folder))
        skipped = collection.traced(trained.skipped)
        remember(trained.path.parent, trained.path.stem, contents=contents, skipped=skipped)

    def _trouble(self, entry: Entry) -> str | None:
        try:
            check_takes([entry])
        except InputError as error:
            return self._workspace.plain(str(error))
        return None

    def _entries(self, only: str | None = None) -> list[Entry]:
        return read_manifest(self.takes.manifest, only=only) if self.takes.manifest.exists() else []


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
