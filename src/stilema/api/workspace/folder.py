"""The private folder that holds a user's work, which is never overwritten or removed."""

from __future__ import annotations

import itertools
import os
import re
import secrets
import shutil
import stat
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path, PurePath
from tempfile import NamedTemporaryFile, TemporaryDirectory

import platformdirs

from stilema.corpus.listing import comparable
from stilema.corpus.takes import WINDOWS_DEVICES
from stilema.errors import InputError, blaming
from stilema.formats.atomic import write_atomically

MAX_NAME_BYTES = 150
_OTHERS = stat.S_IRWXG | stat.S_IRWXO
_UNFIT = re.compile(r'[<>:"/\\|?*\x00-\x1f\x7f-\x9f\ud800-\udfff]')


def default_folder() -> Path:
    return platformdirs.user_documents_path() / "Stilema"


class Workspace:
    def __init__(self, folder: Path) -> None:
        self.root = folder.expanduser().resolve()
        self.scores = self.root / "scores"
        self.corpora = self.root / "corpora"
        self.models = self.root / "models"
        self.reports = self.root / "reports"
        self.takes = self.root / "takes"
        self.deleted = self.root / "deleted"
        self._naming = threading.Lock()
        with blaming(folder):
            _make_private(self.root)
            for part in (self.scores, self.corpora, self.models, self.reports, self.takes):
                part.mkdir(parents=True, exist_ok=True)

    def write_private(self, name: str, content: bytes) -> Path:
        """Replace one of the studio's own files with one that only its owner can read."""
        with blaming(self.root / name):
            with NamedTemporaryFile(prefix=".", dir=self.root, delete=False) as file:
                file.write(content)
            return Path(file.name).replace(self.root / name)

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

    def plain(self, message: str) -> str:
        """A message without the folders that lie between the workspace and a file."""
        parts = rf"{re.escape(str(self.root))}[/\\](\.upload-\w+[/\\]|[a-z]+[/\\])?"
        return re.sub(parts, "", message)

    def subfolder(self, folder: Path, name: str) -> Path:
        """The folder of this name, however it is capitalized; made if it is missing."""
        name = fit_name(name)
        with self._naming:
            same = (path for path in listed(folder) if comparable(path.name) == comparable(name))
            path = next(same, folder / name)
            path.mkdir(exist_ok=True)
        return self.find(folder, path.name)

    def new_folder(self, folder: Path, name: str) -> Path:
        with self._naming:
            path = _free(folder, fit_name(name), "")
            path.mkdir()
        return path

    def keep(self, folder: Path, name: str, content: bytes) -> Path:
        """Store a file, unless it is there already. If another has its name, it is numbered."""
        stem, suffix = _split(name)
        with self._naming:
            path = _free(folder, stem, suffix, unless_holding=content)
            if not path.exists():
                write_atomically(path, content)
        return path

    @contextmanager
    def draft(self, name: str, content: bytes = b"") -> Iterator[Path]:
        """A file that lasts as long as the block, to be looked at before it is kept."""
        with TemporaryDirectory(prefix=".upload-", dir=self.root) as folder:
            path = Path(folder, "".join(_split(name)))
            path.write_bytes(content)
            yield path

    def delete(self, name: str) -> str:
        """Move a file or folder into ``deleted/``, and give the ticket that brings it back."""
        path = self.find(self.root, name)
        if not {self.scores, self.corpora, self.models} & set(path.parents):
            raise InputError(f"{name}: cannot be deleted here; use your file manager")
        moment = f"{time.strftime('%Y%m%d-%H%M%S')}-{secrets.token_hex(2)}"
        grave = self.deleted / moment / self.name_of(path)
        grave.parent.mkdir(parents=True)
        shutil.move(path, grave)
        return grave.relative_to(self.deleted).as_posix()

    def restore(self, ticket: str) -> Path:
        grave = self.find(self.deleted, ticket)
        _, *parts = grave.relative_to(self.deleted).parts
        if len(parts) < 2:
            raise InputError(f"{ticket}: names nothing that was deleted")
        home = self.root.joinpath(*parts)
        home.parent.mkdir(parents=True, exist_ok=True)
        stem, suffix = (home.name, "") if grave.is_dir() else (home.stem, home.suffix)
        with self._naming:
            return grave.rename(_free(home.parent, stem, suffix))


def listed(folder: Path) -> list[Path]:
    """What is visible in a folder, the newest first."""
    paths = [path for path in folder.glob("[!.]*") if path.exists()]
    return sorted(paths, key=lambda path: (-path.stat().st_mtime, path.name))


def fit_name(name: str) -> str:
    """As much of a name as every file system takes."""
    fitted = _UNFIT.sub("_", " ".join(name.split()))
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
    path = PurePath(_UNFIT.sub("_", name))
    return fit_name(path.stem), path.suffix[:20]


def _free(folder: Path, stem: str, suffix: str, *, unless_holding: bytes | None = None) -> Path:
    numbered = (f"{stem} ({number}){suffix}" for number in itertools.count(2))
    paths = (folder / name for name in itertools.chain([stem + suffix], numbered))
    return next(
        path
        for path in paths
        if not os.path.lexists(path) or (path.is_file() and path.read_bytes() == unless_holding)
    )
