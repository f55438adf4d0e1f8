"""Taking a batch of files into a set of takes."""

from __future__ import annotations

from collections import defaultdict
from contextlib import suppress
from functools import cache
from pathlib import Path

from stilema.corpus.listing import comparable
from stilema.corpus.manifest import MANIFEST_NAME
from stilema.corpus.sheet import Row
from stilema.errors import InputError, blaming
from stilema.models.kinds import KINDS, kind_of
from stilema.results import counted
from stilema.workspace.folder import Workspace
from stilema.workspace.take_set import TakeSet, sketch_of

ADDED_FOLDER = "added"


class TakeIntake:
    """Files on their way into a set. Its manifest is read once, and written once, by `finish`."""

    def __init__(self, workspace: Workspace, take_set: TakeSet) -> None:
        self._workspace, self._set, self._folder = workspace, take_set, take_set.folder
        self._style, self._width = cache(take_set.style), cache(_channel_count)
        self._listed = take_set.takes.rows()
        self._new: list[Row] = []
        self._by_size: defaultdict[int, list[Row]] = defaultdict(list)
        for row in self._listed:
            with suppress(OSError):
                self._by_size[(self._folder / row["path"]).stat().st_size].append(row)

    def add(self, style: str, name: str, content: bytes) -> None:
        """Without a style, it waits for its values."""
        alike = self._by_size[len(content)]
        twin = next((r for r in alike if (self._folder / r["path"]).read_bytes() == content), None)
        if twin and comparable(twin["style"]) == comparable(style):
            return
        if twin:
            raise InputError(
                f"{name}: is already a take of {twin['style'] or 'the values'}; "
                "delete it there first, or rate it there if it mixes styles"
            )
        rows = self._listed or self._new
        with self._workspace.draft(name, content) as draft:
            self._check_file(draft, self._folder / rows[0]["path"] if rows else None)
        cells = {} if style else self._set.values.cells({})
        style = "" if cells else self._style(style)
        # Names are unique in the whole set, since that is how its manifest knows a file.
        unique = f"{style} - {name}" if style else name
        path = self._workspace.keep(self._folder / ADDED_FOLDER, unique, content)
        self._new.append(self._set.takes.row_for(path, style) | cells)
        alike.append(self._new[-1])

    def finish(self) -> bool:
        """List the new takes. Gives whether they are the set's first."""
        self._set.takes.add_rows(self._new)
        return bool(self._new) and not self._listed

    def _check_file(self, path: Path, first_take: Path | None) -> None:
        kind, held = kind_of(path), kind_of(first_take).name if first_take else None
        held = model.kind if (model := self._set.listener.model) else held
        with blaming(path.name):
            if path.name == MANIFEST_NAME:
                raise InputError("is a list, not a take; here its takes are filed as you drop them")
            if not kind.is_played:
                is_music = path.suffix.lower() in kind.extensions
                cure = "drop a score on Attribute" if is_music else "give MIDI, audio or a CSV file"
                raise InputError(f"is no take; {cure}")
            if held not in (None, kind.name):
                raise InputError(f"is a {kind.name}, and this set holds {held}s; use another set")
        sketch_of(path, None)
        own = self._width(kind.name, path)
        theirs = first_take and self._width(kind.name, first_take)
        if theirs and own != theirs:
            raise InputError(
                f"{path.name}: has {counted(own, 'channel')}, and this set's takes have {theirs}; "
                "use another set"
            )


def _channel_count(kind: str, take: Path) -> int:
    return len(KINDS[kind].part("take").channels_of(take))
