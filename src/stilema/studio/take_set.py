"""A folder of takes as the Play screens see it: styles that may have no take yet, and results."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from stilema.corpus.listing import comparable, first_spellings
from stilema.corpus.manifest import Entry, read_manifest
from stilema.corpus.take_folder import TakeFolder
from stilema.corpus.takes import checked_style
from stilema.errors import InputError
from stilema.formats.files import read_events
from stilema.models.inputs import read_one
from stilema.studio.memo import digest, recall, remember
from stilema.studio.workspace import Workspace

ADDED_FOLDER = "added"
MAX_STYLES = 24


class TakeSet:
    def __init__(self, workspace: Workspace, folder: Path) -> None:
        self.folder = folder
        self.takes = TakeFolder(folder)
        self._workspace = workspace
        self.takes.prepare()

    def styles(self) -> list[str]:
        """In the order in which they were named, so that each keeps its colour."""
        named = [*recall(self.folder).get("styles", []), *self.takes.styles()]
        return list(first_spellings(named).values())

    def style(self, name: str) -> str:
        """A style as this set spells it. A new one is added."""
        name, styles = checked_style(name), self.styles()
        if known := first_spellings(styles).get(comparable(name)):
            return known
        if len(styles) >= MAX_STYLES:
            raise InputError(f"a set may have {MAX_STYLES} styles; start another set")
        remember(self.folder, styles=[*styles, name])
        return name

    def remove_style(self, style: str) -> list[str]:
        """Delete its takes, and give their names."""
        rows = [row for row in self.takes.rows() if comparable(row["style"]) == comparable(style)]
        for row in rows:
            self.takes.delete(row["path"])
        remember(self.folder, styles=[other for other in self.styles() if other != style])
        return [row["path"] for row in rows]

    def add_file(self, style: str, name: str, content: bytes) -> None:
        with self._workspace.draft(name, content) as draft:
            read_one(draft, "performance")
        style = self.style(style)
        # Names are unique in the whole set, since that is how its manifest knows a file.
        path = self._workspace.keep(self.folder / ADDED_FOLDER, f"{style} - {name}", content)
        self.takes.add(path, style)

    def notes(self, take: str) -> list[list[float]]:
        """Onset, duration, key and velocity of each note that is trained on."""
        path = self._workspace.find(self.folder, take)
        spans = {entry.path: entry.kept_seconds for entry in self._entries()}
        start, end = spans.get(path) or (0, float("inf"))
        notes = (list(note.values()) for note in read_events(path).performance().records())
        return [[onset - start, *rest] for onset, *rest in notes if start <= onset < end]

    def examples(self) -> str:
        return digest(self._entries())

    def to_json(self) -> dict[str, Any]:
        spelled = first_spellings(self.styles())
        takes = [
            {
                "name": row["path"],
                "style": spelled.get(comparable(entry.style)),
                "ratings": {spelled.get(comparable(s)): r for s, r in entry.ratings.items()},
            }
            for row, entry in zip(self.takes.rows(), self._entries(), strict=False)
        ]
        return {
            "name": self.folder.name,
            "folder": self._workspace.name_of(self.folder),
            "styles": list(spelled.values()),
            "takes": takes,
            "deleted": [
                {"name": r["path"], "style": r["style"]} for r in self.takes.deleted_rows()
            ],
        }

    def _entries(self) -> list[Entry]:
        return read_manifest(self.takes.manifest) if self.takes.manifest.exists() else []
