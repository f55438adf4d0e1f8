"""Bringing the public score collections to this machine, laid out as corpora."""

from __future__ import annotations

import logging
import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Any

from stilema.corpus.archives import announced_bytes, fetch_members
from stilema.corpus.listing import comparable
from stilema.corpus.manifest import MANIFEST_NAME
from stilema.corpus.registry import COLLECTIONS, KnownFile, checksum, known_files
from stilema.corpus.sheet import table_bytes
from stilema.errors import InputError, blaming
from stilema.formats.atomic import write_atomically
from stilema.parallel.progress import track
from stilema.results import Result, Table, counted

GITHUB = "https://github.com"
_CREDIT_COLUMNS = ("folder", "credit", "licence", "GitHub repository")
logger = logging.getLogger("stilema")


@dataclass(frozen=True)
class PublicCorpora(Result):
    """Some of the collections, with their licences and credit."""

    names: list[str]

    def to_json(self) -> list[dict[str, Any]]:
        return [
            {
                "name": name,
                "summary": COLLECTIONS[name].summary,
                "files": len(_files(name)),
                "tasks": _tasks(name),
                "sources": [source._asdict() for source in COLLECTIONS[name].sources],
            }
            for name in self.names
        ]

    def tables(self) -> list[Table]:
        return [
            Table(
                f"{name}: {COLLECTIONS[name].summary} ({counted(len(_files(name)), 'file')})",
                _CREDIT_COLUMNS,
                _credits(name),
                ", ".join(f"{task}.csv" for task in _tasks(name)),
            )
            for name in self.names
        ]


def public_corpora(*names: str) -> PublicCorpora:
    """Describe the collections that `get_corpus` can bring. Nothing is downloaded.

    Parameters
    ----------
    *names : str
        Only these; by default all.

    Returns
    -------
    PublicCorpora
        With their licences and credit.

    Examples
    --------
    >>> "sonatas" in stilema.public_corpora().names
    True
    """
    for name in names:
        if comparable(name) not in COLLECTIONS:
            known = ", ".join(COLLECTIONS)
            raise InputError(f"there is no public corpus {name!r}; choose from {known}")
    return PublicCorpora(list(dict.fromkeys(map(comparable, names or COLLECTIONS))))


def get_corpus(
    name: str, *, folder: str | Path = "corpora", mirror: str | None = None
) -> list[Path]:
    """Download a public collection, and lay it out as corpora.

    The size of the download is logged first. Every file is checked against its checksum. Files
    already there are kept and never overwritten, so a second call resumes the first.

    Parameters
    ----------
    name : str
        One of `public_corpora`, which gives the licences.
    folder : str or Path
        Where to put it.
    mirror : str, optional
        A server to ask in place of GitHub, for ``OWNER/REPOSITORY/archive/COMMIT.tar.gz``.

    Returns
    -------
    list of Path
        The manifests of its tasks.

    Examples
    --------
    >>> (manifest,) = stilema.get_corpus("sonatas")  # doctest: +SKIP
    """
    (name,) = public_corpora(name).names
    folder, server = Path(folder), (mirror or GITHUB).rstrip("/")
    if not server.startswith(("http://", "https://")):
        raise InputError(f"{mirror!r} is not a web address; begin it with https://")
    tables = _tables(name)
    checksums = {file.path: file.checksum for file in _files(name)}
    checksums |= {path: checksum(content) for path, content in tables.items()}
    absent = {path for path, known in checksums.items() if _is_absent(folder / path, known)}
    with blaming(folder):
        folder.mkdir(parents=True, exist_ok=True)
    archives = {
        f"{server}/{source.repository}/archive/{source.commit}.tar.gz": wanted
        for source in COLLECTIONS[name].sources
        if (wanted := [file for file in known_files(source) if file.path in absent])
    }
    if archives:
        logger.warning("%s: %s", name, _download_size([announced_bytes(url) for url in archives]))
    for url, wanted in track(archives.items(), f"Fetching {name}", len(archives)):
        _fetch(url, wanted, folder)
    # The manifests come last, so that part of a collection never passes for the whole.
    for path in tables.keys() & absent:
        write_atomically(folder / path, tables[path])
    return [folder / f"{task}.csv" for task in _tasks(name)]


def _download_size(sizes: Sequence[int | None]) -> str:
    megabytes = math.ceil(sum(filter(None, sizes)) / 10**6)
    told = f"will download {counted(len(sizes), 'archive')}"
    if None not in sizes:
        return f"{told}, {megabytes:,} MB in all"
    least = f", over {megabytes:,} MB in all" if megabytes else ""
    return (
        f"{told}{least}; the server gives no size for {sizes.count(None)} of them, and a "
        "repository's archive may have hundreds of MB"
    )


def _fetch(url: str, wanted: Sequence[KnownFile], folder: Path) -> None:
    found = fetch_members(url, {file.checksum for file in wanted})
    for file in wanted:
        # The download may have been long, so look again before writing.
        if file.checksum in found and _is_absent(folder / file.path, file.checksum):
            write_atomically(folder / file.path, found[file.checksum])
    if lacking := [file.path for file in wanted if file.checksum not in found]:
        raise InputError(
            f"{url}: {counted(len(lacking), 'file')} missing or altered, first {lacking[0]}; "
            "try again, or give a --mirror"
        )


def _is_absent(path: Path, known_checksum: str) -> bool:
    """Whether the file is still to be written. Another file in its place is the user's."""
    with blaming(path):
        if not (path.exists() or path.is_symlink()):
            return True
        if not path.is_file() or checksum(path.read_bytes()) != known_checksum:
            raise InputError("another file has this name; move it away, or choose another folder")
    return False


def _files(name: str) -> list[KnownFile]:
    return [file for source in COLLECTIONS[name].sources for file in known_files(source)]


def _tasks(name: str) -> list[str]:
    return list(dict.fromkeys(task for file in _files(name) for task in file.folds))


def _credits(name: str) -> list[tuple[str, ...]]:
    return [
        (", ".join(s.folders), s.credit, s.licence, f"{s.repository} @ {s.commit[:8]}")
        for s in COLLECTIONS[name].sources
    ]


def _tables(name: str) -> dict[PurePosixPath, bytes]:
    """The CSV files that go with the music."""
    tables = {PurePosixPath(name, "credits.csv"): table_bytes(_CREDIT_COLUMNS, _credits(name))}
    manifests = {PurePosixPath(f"{task}.csv"): task for task in _tasks(name)}
    if name in _tasks(name):
        # Given as a corpus, the folder would else lose its groups and train on questioned pieces.
        manifests[PurePosixPath(name, MANIFEST_NAME)] = name
    for path, task in manifests.items():
        rows = [
            (file.path.relative_to(path.parent), file.path.parent.name, file.group, fold)
            for file in _files(name)
            if (fold := file.folds.get(task)) is not None
        ]
        tables[path] = table_bytes(("path", "style", "group", "fold"), rows)
    return tables
