"""The private folder that holds a user's work, which is never overwritten or removed."""

from __future__ import annotations

import itertools
import os
import re
import shutil
import stat
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path, PurePath
from tempfile import TemporaryDirectory
from typing import Any

import platformdirs

from stilema.corpus.listing import comparable
from stilema.corpus.takes import WINDOWS_DEVICES
from stilema.errors import InputError, blaming
from stilema.formats.atomic import write_atomically
from stilema.formats.limits import MAX_BYTES
from stilema.report.colours import PALETTE
from stilema.workspace.take_words import in_players_words

MAX_FILE_BYTES = MAX_BYTES
MAX_NAME_BYTES = 150
_OTHERS = stat.S_IRWXG | stat.S_IRWXO
UNFIT = re.compile(r'[<>:"/\\|?*\x00-\x1f\x7f-\x9f\ud800-\udfff]')
# The names that lead to a thing, as ("corpora", "Masses", "Josquin").
Place = tuple[str, ...]


def default_folder() -> Path:
    return platformdirs.user_documents_path() / "Stilema"


class Workspace:
    """The folder of a user's work. Its `shelves` are the two subfolders that hold collections."""

    def __init__(self, folder: Path) -> None:
        self.root = folder.expanduser().resolve()
        self.scores = self.root / "scores"
        self.corpora = self.root / "corpora"
        self.models = self.root / "models"
        self.reports = self.root / "reports"
        self.takes = self.root / "takes"
        self.deleted = self.root / "deleted"
        self.shelves = self.corpora, self.takes
        self._naming = threading.Lock()
        with blaming(folder):
            _make_private(self.root)
            for part in (self.scores, self.corpora, self.models, self.reports, self.takes):
                part.mkdir(parents=True, exist_ok=True)

    def to_json(self) -> dict[str, Any]:
        return {"folder": str(self.root), "palette": PALETTE, "limit": MAX_FILE_BYTES}

    def write_private(self, name: str, content: bytes) -> Path:
        """Replace one of the studio's own files with one that only its owner can read."""
        write_atomically(self.root / name, content, mode=0o600)
        return self.root / name

    def read_private(self, name: str) -> bytes:
        """Nothing, unless the file is as `write_private` left it: others may have known it."""
        path = self.root / name
        with suppress(OSError):
            found = path.lstat()
            if os.name == "nt" or (found.st_uid == os.getuid() and not found.st_mode & _OTHERS):
                return path.read_bytes()
        return b""

    def find(self, folder: Path, name: str) -> Path:
        """The file or folder that a page names, which must be within `folder`."""
        path = Path(os.path.normpath(folder / name))
        if not (folder in path.parents and os.path.exists(path)):  # noqa: PTH110 (never raises)
            raise InputError(f"{name}: is not in the workspace; it may have been moved or deleted")
        if not path.resolve().is_relative_to(self.root):
            raise InputError(f"{name}: is a link that leaves the workspace; copy it in instead")
        return path

    def name_of(self, path: Path) -> str:
        return path.relative_to(self.root).as_posix()

    def place_of(self, path: Path) -> Place:
        return path.relative_to(self.root).parts

    def plain(self, message: str) -> str:
        """A message without the folders that lie between the workspace and a file."""
        parts = rf"{re.escape(str(self.root))}[/\\](\.upload-\w+[/\\]|[a-z]+[/\\])?"
        return re.sub(parts, "", in_players_words(message, self.takes))

    def subfolder(self, folder: Path, name: str) -> Path:
        """The folder of this name, however it is capitalized; made if it is missing."""
        with self._naming:
            path = namesake(folder, name)
            path.mkdir(exist_ok=True)
        return self.find(folder, path.name)

    def new_folder(self, folder: Path, name: str) -> Path:
        """A folder with nothing in it, so that asking twice makes one."""
        with self._naming:
            paths = (folder / each for each in numbered(fit_name(name)))
            path = next(p for p in paths if not os.path.lexists(p) or _is_empty(p))
            path.mkdir(exist_ok=True)
        return path

    def keep(self, folder: Path, name: str, content: bytes) -> Path:
        """Store a file, unless it is there already. If another has its name, it is numbered."""
        stem, suffix = _split(name)
        with self._naming:
            path = free_path(folder, stem, suffix, unless_holding=content)
            if not path.exists():
                write_atomically(path, content)
        return path

    def keep_page(self, title: str, page: str) -> str:
        return self.keep(self.reports, f"{title}.html", page.encode()).name

    @contextmanager
    def draft(self, name: str, content: bytes = b"") -> Iterator[Path]:
        """A file that lasts as long as the block, to be looked at before it is kept."""
        with TemporaryDirectory(prefix=".upload-", dir=self.root) as folder:
            path = Path(folder, "".join(_split(name)))
            path.write_bytes(content)
            yield path

    def move(self, path: Path, target: Path) -> Path:
        """Move a file or folder. If another has its new name, it is numbered."""
        target.parent.mkdir(parents=True, exist_ok=True)
        stem, suffix = (target.name, "") if path.is_dir() else (target.stem, target.suffix)
        with self._naming:
            # Some file systems take a name in other capitals for the same one.
            if not (target.exists() and target.samefile(path)):
                target = free_path(target.parent, stem, suffix)
            shutil.move(path, target)
        return target

    def merge(self, path: Path, target: Path) -> Path:
        """Like `move`, but a folder joins its namesake, and a file is not doubled."""
        if target.exists() and target.samefile(path):
            return self.move(path, target)
        if path.is_dir() and target.is_dir() and not path.is_symlink():
            for child in list(path.iterdir()):
                self.merge(child, target / child.name)
            path.rmdir()
        elif path.is_file() and target.is_file() and path.read_bytes() == target.read_bytes():
            path.unlink()
        else:
            return self.move(path, target)
        return target


def listed(folder: Path) -> list[Path]:
    """What is visible in a folder, the newest first."""
    ages = {}
    for path in folder.glob("[!.]*"):
        with suppress(OSError):  # A broken link, or moved this moment.
            ages[path] = -path.stat().st_mtime, path.name
    return sorted(ages, key=ages.__getitem__)


def has_files(folder: Path) -> bool:
    return any(not path.is_dir() for path in folder.rglob("[!.]*"))


def namesake(folder: Path, name: str) -> Path:
    """The path of this name, as the folder capitalizes it if it has one."""
    name = fit_name(name)
    same = (path for path in listed(folder) if comparable(path.name) == comparable(name))
    return next(same, folder / name)


def numbered(name: str) -> Iterator[str]:
    """``NAME``, ``NAME (2)`` and so on, without end."""
    yield name
    yield from (f"{name} ({number})" for number in itertools.count(2))


def free_path(folder: Path, stem: str, suffix: str, *, unless_holding: bytes | None = None) -> Path:
    return next(
        path
        for path in (folder / (name + suffix) for name in numbered(stem))
        if not os.path.lexists(path) or (path.is_file() and path.read_bytes() == unless_holding)
    )


def fit_name(name: str) -> str:
    """As much of a name as every file system takes."""
    fitted = UNFIT.sub("_", " ".join(name.split()))
    fitted = fitted.encode()[:MAX_NAME_BYTES].decode(errors="ignore").strip(". ")
    if not fitted:
        raise InputError(f"{name[:40]!r} cannot be a name; use some letters or digits")
    return f"_{fitted}" if WINDOWS_DEVICES.fullmatch(fitted.lower().partition(".")[0]) else fitted


def _make_private(folder: Path) -> None:
    folder.mkdir(stat.S_IRWXU, parents=True, exist_ok=True)
    mode = stat.S_IMODE(folder.stat().st_mode)
    # The sticky bit marks a folder such as /tmp, which everybody needs.
    if not mode & stat.S_ISVTX:
        with suppress(PermissionError):
            return folder.chmod(mode & ~_OTHERS)
    raise InputError("is shared and cannot be made private; give --workspace a folder of your own")


def _split(name: str) -> tuple[str, str]:
    path = PurePath(UNFIT.sub("_", name))
    return fit_name(path.stem if path.stem.strip().strip(". ") else "_"), path.suffix[:20]


def _is_empty(path: Path) -> bool:
    return path.is_dir() and not any(path.iterdir())
