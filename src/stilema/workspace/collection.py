"""A folder of scores or takes: its pieces, their groups, and what is known of its models."""

from __future__ import annotations

import os
import re
from contextlib import suppress
from dataclasses import replace
from functools import cached_property, lru_cache, reduce
from pathlib import Path
from typing import Any

from stilema.corpus.columns import RATING_PREFIX, VALUE_PREFIX
from stilema.corpus.listing import comparable, corrected_groups, list_corpus
from stilema.corpus.manifest import GROUPS_NAME, MANIFEST_NAME, Entry, read_manifest
from stilema.corpus.pieces import file_of
from stilema.corpus.sheet import Row, read_rows, write_rows
from stilema.corpus.takes import checked_style
from stilema.errors import InputError
from stilema.models.model import load_model
from stilema.patterns.viewpoints import FAMILIES
from stilema.report.colours import style_colours
from stilema.workspace.contents import Contents, changes, content_of, contents_of
from stilema.workspace.folder import Workspace, fit_name, namesake
from stilema.workspace.history import ModelHistory, record_of, summary_of
from stilema.workspace.listing import Listing
from stilema.workspace.memo import digest, recall, remember

TABLE_NAMES = (MANIFEST_NAME, GROUPS_NAME)
MAX_DEPTH = 8
_OUR_COLUMNS = re.compile(rf"path|style|group|fold|({RATING_PREFIX}|{VALUE_PREFIX}).*")
_SWITCHES = {"without": "feature families switched", "background_works": "the background"}


class Collection:
    """A corpus in the workspace, whose styles are its subfolders or are named by its manifest.

    It lists its files once, so make a new one after a change.
    """

    def __init__(self, workspace: Workspace, folder: Path) -> None:
        self.folder, self.workspace = folder, workspace
        self.place, self.history = workspace.place_of(folder), ModelHistory(workspace, folder)
        self.listing = Listing(folder)
        self.has_manifest = folder.parent == workspace.takes or (folder / MANIFEST_NAME).exists()
        self._problems: list[str] = []

    @cached_property
    def entries(self) -> list[Entry]:
        """Those without a style too."""
        try:
            return list_corpus(self.folder, labelled=False)
        except InputError as error:
            if (self.folder / MANIFEST_NAME).exists():
                self._problems.append(str(error))
            return []

    @cached_property
    def contents(self) -> Contents:
        corrected = {}
        try:
            corrected = corrected_groups(self.folder)
        except InputError as error:
            self._problems.append(str(error))
        return contents_of(self.entries, corrected)

    @property
    def version(self) -> str:
        """Changes with anything that a page about the collection could show."""
        pieces = [(self.name_of(e.path), content_of(e.path), e.columns) for e in self.entries]
        return digest([*pieces, self.contents["given"]])

    @property
    def without(self) -> list[str] | None:
        """The families of features that are switched off."""
        off = recall(self.folder).get("without", [])
        return [name for name in FAMILIES if name in off] or None

    def switch_family(self, family: str, *, on: bool) -> None:
        without = {*(self.without or []), family} - ({family} if on else set())
        if without >= set(FAMILIES):
            raise InputError(f"{family} is the last family that is on; switch another on first")
        remember(self.folder, without=sorted(without))

    @cached_property
    def background(self) -> Collection | None:
        """The collection that stands in for the built-in background. It may have been deleted."""
        name = recall(self.folder).get("background")
        return Collection(self.workspace, self.folder.with_name(name)) if name else None

    @property
    def setting(self) -> dict[str, Any]:
        """What a model records of the choices that it was trained with."""
        others = self.background
        works = others and digest(sorted((content_of(e.path), e.style) for e in others.entries))
        return {
            "without": self.without,
            "background": others and others.folder.name,
            "background_works": works,
        }

    def name_of(self, piece: Path | str) -> str:
        return _within(self.folder, piece)

    def add(self, folders: list[str], name: str, content: bytes) -> Path:
        """`folders` are the style's and those inside it, which say what is one work."""
        manifest, path = self.folder / MANIFEST_NAME, comparable("/".join([*folders, name]))
        if self.has_manifest and path not in _listed(manifest, content_of(manifest)):
            raise InputError(f"{name}: is not in this collection's {MANIFEST_NAME}; list it")
        folder = reduce(self.workspace.subfolder, folders[:MAX_DEPTH], self.folder)
        return self.workspace.keep(folder, name, content)

    def move_piece(self, file: str, style: str, name: str) -> Path:
        """Give a piece another style, or none, and another name. It keeps its extension.

        Of a manifest's piece, only the style changes.
        """
        if self.has_manifest:
            self.listing.relabel(file, self.listing.spelled(style) or checked_style(style))
            return self.folder / file
        path = self.workspace.find(self.folder, file)
        within = path.relative_to(self.folder).parts[1:-1]
        folder = namesake(self.folder, style).joinpath(*within) if style.strip() else self.folder
        name = fit_name(name.strip().removesuffix(path.suffix)) + path.suffix
        moved = self.workspace.move(path, folder / name)
        self._regroup(path, moved)
        return moved

    def style_folder(self, style: str) -> Path | None:
        """Folders that differ only in their capitals are one style, and are joined first."""
        own = (e.path for e in self.entries if e.style and comparable(e.style) == comparable(style))
        folders = sorted({self.folder / path.relative_to(self.folder).parts[0] for path in own})
        for other in folders[1:]:
            self._regroup(other, self.workspace.merge(other, folders[0]))
        return next(iter(folders), None)

    def rename_style(self, style: str, name: str) -> tuple[str, str]:
        """Gives its name before and after, as the collection spells them."""
        if self.has_manifest and (old := self.listing.spelled(style)):
            other = self.listing.spelled(name)
            new = checked_style(name) if other in (None, old) else str(other)
            was_fresh = self.standing()["changes"] == []
            if classes := self.listing.rename_style(old, new):
                self._rename_classes(classes, was_fresh=was_fresh)
            return old, new
        if self.has_manifest or not (folder := self.style_folder(style)):
            raise InputError(f"{style}: is no style here; it may have been renamed or deleted")
        target = namesake(self.folder, name)
        target = self.folder / fit_name(name) if target == folder else target
        self._regroup(folder, moved := self.workspace.merge(folder, target))
        return folder.name, moved.name

    def correct_group(self, pieces: list[dict[str, Any]], file: str, group: str) -> None:
        """Put one of the `pieces` into the group of that name, or with no name into its own."""
        old = next((piece["group"] for piece in pieces if piece["file"] == file), None)
        if old is None:
            raise InputError(f"{file}: is not in the collection; it may have been deleted")
        group = comparable(group) or f"{comparable(file)} alone"
        rows = {row["path"]: row for row in self._group_rows()}
        # The other members are written too, or they would be found and joined to it again.
        for piece in pieces:
            if piece["group"] in (old, group):
                name = piece["file"]
                row = rows.setdefault(name, {"path": name, "style": piece["style"]})
                row["group"] = group if name == file else piece["group"]
        write_rows(self.folder / GROUPS_NAME, list(rows.values()))

    def take_groups(self, path: Path) -> list[Row]:
        """Remove the corrected groups of what leaves a path. Their rows then count from there."""
        name = self.name_of(path)
        with suppress(InputError):  # The collection's page says what is wrong with the table.
            rows = self._group_rows()
            if own := [row for row in rows if re.match(rf"{re.escape(name)}($|[/#])", row["path"])]:
                write_rows(self.folder / GROUPS_NAME, [row for row in rows if row not in own])
                return [row | {"path": row["path"].removeprefix(name)} for row in own]
        return []

    def give_groups(self, path: Path, rows: list[Row]) -> None:
        for row in rows:
            row["path"] = self.name_of(path) + row["path"]
            style, is_inside, _ = row["path"].partition("/")
            row["style"] = style if is_inside else row["style"]
        if rows:
            write_rows(self.folder / GROUPS_NAME, [*self._group_rows(), *rows])

    def to_json(self) -> dict[str, Any]:
        files: dict[str, list[str]] = {}
        for entry in self.entries:
            files.setdefault(entry.style, []).append(self.name_of(entry.path))
        unlabelled, current = files.pop("", []), self.history.current
        memo, version, without = recall(self.folder), self.version, self.without
        styles = sorted(files, key=comparable)
        columns = {name: None for e in self.entries for name, cell in e.columns.items() if cell}
        return {
            "name": self.folder.name,
            "version": version,
            "styles": [
                {"name": style, "colour": colour, "files": files[style]}
                for style, colour in zip(styles, style_colours(styles), strict=True)
            ],
            "unlabelled": unlabelled,
            "has_manifest": self.has_manifest,
            "has_values": any(entry.values for entry in self.entries),
            "columns": [name for name in columns if not _OUR_COLUMNS.fullmatch(name)],
            "families": [
                {"name": name, "about": about, "on": name not in (without or [])}
                for name, about in FAMILIES.items()
            ],
            "background": memo.get("background"),
            "model": current and self._model(current) | self.standing(),
            "history": [self._model(file) for file in self.history.files() if file != current],
            "problems": [*map(self.workspace.plain, self._problems), *self._missing()],
            "pages": {
                study: made
                | {"is_stale": (made["of"], made.get("without", without)) != (version, without)}
                for study, made in memo.get("pages", {}).items()
                if (self.workspace.reports / made["page"]).is_file()
            },
        }

    def standing(self) -> dict[str, Any]:
        """Of the current model. `changes` is None where training left no record of the contents."""
        record = record_of(current) if (current := self.history.current) else {}
        then, setting = record.get("contents"), self.setting
        switched = [words for name, words in _SWITCHES.items() if record.get(name) != setting[name]]
        return {
            "changes": then and changes(then, self.contents, record.get("groups", [])) + switched,
            "warnings": record.get("warnings", []),
            "skipped": [
                reason
                for file, content, reason in record.get("skipped", [])
                if content and content_of(self.folder / file) == content
            ],
        }

    def traced(self, reasons: list[str]) -> list[tuple[str, str, str]]:
        """Each reason for skipping a file, after that file's name and content."""
        found = []
        for reason in reasons:
            paths = (file_of(str(entry.path)) for entry in self.entries)
            if path := next((path for path in paths if reason.startswith(str(path))), None):
                reason = self.name_of(path) + reason.removeprefix(str(path))
                found.append((self.name_of(path), content_of(path), self.workspace.plain(reason)))
        return found

    def _missing(self) -> list[str]:
        paths = (entry.path for entry in self.entries if not content_of(entry.path))
        return [f"{self.name_of(path)}: is listed, but is not there; add it" for path in paths]

    def _model(self, file: Path) -> dict[str, Any]:
        return {"file": self.workspace.name_of(file)} | summary_of(record_of(file))

    def _rename_classes(self, names: dict[str, str], *, was_fresh: bool) -> None:
        """A model that kept a style's old name would give a patch another number for it."""
        if current := self.history.current:
            with suppress(InputError), self.workspace.draft(current.name) as draft:
                model, record = load_model(current), record_of(current)
                styles = [names.get(comparable(style), style) for style in model.styles]
                numbers = {names.get(comparable(s), s): n for s, n in model.class_numbers.items()}
                replace(model, styles=styles, class_numbers=numbers).save(draft)
                if was_fresh:
                    record["contents"] = Collection(self.workspace, self.folder).contents
                self.history.add(draft.read_bytes(), record)

    def _group_rows(self) -> list[Row]:
        path = self.folder / GROUPS_NAME
        return list(read_rows(path).values()) if path.exists() else []

    def _regroup(self, old: Path, new: Path) -> None:
        self.give_groups(new, self.take_groups(old))


@lru_cache(maxsize=1)
def _listed(manifest: Path, _content: str) -> set[str]:
    paths = (entry.path for entry in read_manifest(manifest, labelled=False))
    return {comparable(re.sub(r"#\d+$", "", _within(manifest.parent, path))) for path in paths}


def _within(folder: Path, path: Path | str) -> str:
    return os.path.relpath(path, folder).replace(os.sep, "/")
