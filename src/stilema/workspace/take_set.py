"""A folder of takes as the Play screens see it, with the session that records and trains there."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import Any

from stilema.corpus.listing import comparable, corrected_groups, first_spellings
from stilema.corpus.manifest import Entry, read_manifest
from stilema.corpus.takes import checked_style, is_take, label_of
from stilema.errors import InputError, blaming
from stilema.models.inputs import read_one
from stilema.models.kinds import kind_of
from stilema.session.listener import Listener
from stilema.session.recorder import kind_of_takes
from stilema.session.retraining import Trained
from stilema.workspace.collection import Collection
from stilema.workspace.contents import contents_of
from stilema.workspace.memo import recall, remember
from stilema.workspace.store import Store
from stilema.workspace.take_values import TakeValues
from stilema.workspace.take_words import time_of_take

MAX_STYLES = 24
_FIGURES = ("advice", "at_chance", "cues_by_threshold", "suspects")


class TakeSet:
    """A collection in ``takes/``, with the `listener` that records and trains there.

    Every change may be asked for twice. Styles keep their class numbers, and so their order.
    """

    def __init__(self, store: Store, folder: Path, on_change: Callable[[], object]) -> None:
        self.folder, self._store, self._workspace = folder, store, store.workspace
        self.listing = self.collection().listing
        self.listener = listener = Listener(None, takes=folder)
        self.takes, self.values = listener.takes, TakeValues(listener.takes)
        self.takes.prepare()
        listener.on_change, listener.on_trained = on_change, self._trained
        listener.trainer.launch = partial(store.jobs.start, folder, "Training")
        listener.set_threshold(recall(folder).get("threshold"))

    def collection(self) -> Collection:
        return self._store.collection(self._workspace.name_of(self.folder))

    @property
    def kind(self) -> str | None:
        if model := self.listener.model:
            return model.kind
        return kind_of_takes(self.takes) or recall(self.folder).get("reserved_for")

    def reserve_for(self, kind: str) -> None:
        remember(self.folder, reserved_for=kind)

    def styles(self) -> list[str]:
        """Those that were named or have takes."""
        styles, classes = self.listing.styles(), self.listener.classes
        with self.listener.lock, self.listener.outputs.carrying_on():
            classes.claim(styles)
        return sorted(styles, key=classes.number)

    def style(self, name: str) -> str:
        """A style as this set spells it. A new one is added."""
        if known := self.listing.spelled(name := checked_style(name)):
            return known
        if len(self.styles()) >= MAX_STYLES:
            raise InputError(f"a set may have {MAX_STYLES} styles; start another set")
        self.listing.name(name)
        with self.listener.lock:
            self.listener.classes.claim([name])
        return name

    def set_values(self, take: str, values: Mapping[str, float]) -> None:
        """The take loses those that are not given."""
        checked = self.listener.label(None, values=values).values if values else {}
        cells = self.values.cells(checked)
        self.listing.rewrite(lambda row: row | cells, only=[take])

    def use_whole(self, take: str) -> None:
        """Train on a take that was too short, from its beginning."""
        style = self.listing.pieces().get(take, "")
        self.takes.add(self._workspace.find(self.folder, take), style and self.style(style))

    def correct(self, style: str) -> str:
        """File the last seconds under this style and retrain. Gives the new take's name."""
        return self.listener.correct(self.style(style)).path

    def can_train(self) -> bool:
        """Whether two styles have takes, or a value has two settings."""
        settings = {pair for entry in self._entries() for pair in entry.values.items()}
        return len(self.takes.styles()) > 1 or len(settings) > len(dict(settings))

    def train_if_possible(self) -> bool:
        self.takes.prepare()
        if can_train := self.can_train():
            self.listener.train()
        return can_train

    def set_threshold(self, threshold: float | None) -> None:
        self.listener.set_threshold(threshold)
        remember(self.folder, threshold=threshold)

    def sketch(self, take: str) -> dict[str, Any]:
        """What it takes to draw and to play the part of a take that is trained on."""
        path = self._workspace.find(self.folder, take)
        span = next((entry.kept_seconds for entry in self._entries(only=take)), None)
        return sketch_of(path, span) | {"file": self._workspace.name_of(path)}

    def to_json(self) -> dict[str, Any]:
        spelled = first_spellings(styles := self.styles())
        takes: list[dict[str, Any]] = [
            {
                "name": row["path"],
                "title": _title(entry),
                "style": spelled.get(comparable(entry.style), ""),
                "ratings": {spelled.get(comparable(s)): r for s, r in entry.ratings.items()},
                "values": entry.values,
                "is_lost": not entry.path.exists(),
            }
            for row, entry in zip(self.takes.rows(), self._entries(), strict=False)
        ]
        running = self.listener.recorder.take
        takes += [
            {
                "name": name,
                "title": _title(Entry(self.folder / name, style)),
                "style": spelled.get(comparable(style), ""),
                "ratings": {},
                "values": label_of(self.folder / name).get("values", {}),
                "is_short": True,
            }
            for name, style in self.listing.unlisted().items()
            if not (running and running.path == self.folder / name)
        ]
        return {
            "name": self.folder.name,
            "folder": self._workspace.name_of(self.folder),
            "styles": styles,
            "values": self.values.names(),
            "classes": list(self.listener.classes.numbers.items()),
            "takes": sorted(takes, key=lambda take: Path(str(take["name"])).name),
            "can_train": self.can_train(),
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
            "values": [{"name": name} | facts for name, facts in figures["values"].items()],
            "skipped": standing["skipped"],
        } | {key: figures.get(key) for key in _FIGURES}

    def _trained(self, trained: Trained) -> None:
        collection = Collection(self._workspace, self.folder)
        contents = contents_of(trained.entries, corrected_groups(self.folder))
        skipped = collection.traced(trained.skipped)
        remember(trained.path.parent, trained.path.stem, contents=contents, skipped=skipped)

    def _entries(self, only: str | None = None) -> list[Entry]:
        manifest = self.takes.manifest
        return read_manifest(manifest, labelled=False, only=only) if manifest.exists() else []


def _title(entry: Entry) -> str:
    """A file's own name, or the time at which it was recorded."""
    name = entry.path.name
    return time_of_take(name) if is_take(entry.path) else name.removeprefix(f"{entry.style} - ")


def sketch_of(path: Path, span_seconds: tuple[float, float] | None) -> dict[str, Any]:
    take = read_one(path, None).music
    with blaming(path):
        return kind_of(path).part("sketch")(take, span_seconds)
