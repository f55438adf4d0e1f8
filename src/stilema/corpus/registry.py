"""The public collections: where each comes from, whom to credit, and which files it holds.

``registry.json`` has an object per folder, in which each file's name leads to the start of its
SHA-256 checksum, a number for its group, and its fold in each task that uses it.
"""

from __future__ import annotations

import hashlib
import json
from pathlib import Path, PurePosixPath
from typing import NamedTuple

REGISTRY_PATH = Path(__file__).with_name("registry.json")
_CHECKSUM_DIGITS = 32


class Repository(NamedTuple):
    """A GitHub repository at a commit, and the folders that we fill from it."""

    folders: tuple[str, ...]
    repository: str
    commit: str
    credit: str
    licence: str


class PublicCollection(NamedTuple):
    """Public music that is fetched under one name."""

    summary: str
    sources: tuple[Repository, ...]


class KnownFile(NamedTuple):
    """A file of a collection, with its group and its fold in each task."""

    path: PurePosixPath
    checksum: str
    group: int
    folds: dict[str, int]


_SAPP = ("Craig Stuart Sapp", "CC BY-NC-SA 4.0")
_JOSQUIN_PROJECT = (
    "Josquin Research Project: Jesse Rodin, Craig Sapp and others",
    "Creative Commons; treat as non-commercial",
)
# fmt: off
COLLECTIONS = {
    "chorales": PublicCollection("Chorale and psalm settings by five composers", (
        Repository(("chorales/bach", "chorales/questioned"), "craigsapp/bach-370-chorales",
                   "0fd9e00542445a522c6030c80c687b874aa569d5", *_SAPP),
        Repository(("chorales/praetorius",), "DDMAL/Flexible_harmonic_chorale_annotations",
                   "87efd245d5ede4054af07bc8ab5b98929dd2500b",
                   "DDMAL, McGill University", "GPL-3.0"),
        Repository(("chorales/goudimel",), "Chorale-Corpus/Goudimel_C",
                   "2ed82af88555be1dd0c61991a2c978358786157a", "Mark Gotham", "CC0"),
        Repository(("chorales/gomolka",), "pl-wnifc/humdrum-polish-scores",
                   "c0403623c0da3f75f1bcd6041dc85098e0cabe02", "Fryderyk Chopin Institute",
                   "CC BY 4.0"),
        Repository(("chorales/apel",), "Chorale-Corpus/Apel_GC",
                   "428e3df6a30a2c9cdb41a845ceb954f31cc53304", "MusiCAU, Kiel University",
                   "CC BY-SA 4.0"),
    )),
    "renaissance": PublicCollection("Josquin (secure works), La Rue and Ockeghem", (
        Repository(("renaissance/josquin",), "josquin-research-project/Jos", "2fdf3ec9",
                   *_JOSQUIN_PROJECT),
        Repository(("renaissance/larue",), "josquin-research-project/Rue", "2db552b6",
                   *_JOSQUIN_PROJECT),
        Repository(("renaissance/ockeghem",), "josquin-research-project/Oke", "9c41d5e9",
                   *_JOSQUIN_PROJECT),
    )),
    "sonatas": PublicCollection("Keyboard sonatas by Haydn, Mozart and Scarlatti", (
        Repository(("sonatas/haydn",), "craigsapp/haydn-piano-sonatas", "299abc8f", *_SAPP),
        Repository(("sonatas/mozart",), "craigsapp/mozart-piano-sonatas", "0f1f49d9", *_SAPP),
        Repository(("sonatas/scarlatti",), "craigsapp/scarlatti-keyboard-sonatas",
                   "8f5e5a3f", *_SAPP),
    )),
    "analyses": PublicCollection("Roman-numeral analyses of the Bach chorales", (
        Repository(("analyses",), "MarkGotham/When-in-Rome",
                   "59dd9c88338dc086ff076c61c800d69f8d56c044",
                   "Dmitri Tymoczko and others, named in each file",
                   "CC BY-SA 4.0; converted analyses keep their source's terms"),
    )),
}
# fmt: on


def checksum(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:_CHECKSUM_DIGITS]


def known_files(source: Repository) -> list[KnownFile]:
    registry = json.loads(REGISTRY_PATH.read_bytes())
    return [
        KnownFile(PurePosixPath(folder, name), *facts)
        for folder in source.folders
        for name, facts in registry[folder].items()
    ]
