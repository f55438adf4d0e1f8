"""The patches for Pure Data and SuperCollider that come with the package."""

from __future__ import annotations

from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path

from stilema.errors import blaming
from stilema.formats.atomic import write_atomically
from stilema.results import Result, Table


@dataclass(frozen=True)
class Patches(Result):
    """The patches that were `copied` into a `folder`, and the files there that were `kept`."""

    folder: Path
    copied: list[str]
    kept: list[str]

    def to_json(self) -> dict[str, object]:
        return vars(self) | {"folder": str(self.folder)}

    def tables(self) -> list[Table]:
        rows = [(name, "copied") for name in self.copied]
        rows += [(name, "was there already, and is left as it is") for name in self.kept]
        advice = "Each says at its top how to start stilema for it."
        return [Table(f"Patches in {self.folder}", (), sorted(rows), advice)]


def copy_patches(folder: str | Path = "patches") -> Patches:
    """Copy the patches for Pure Data and SuperCollider into a folder. No file is overwritten.

    Parameters
    ----------
    folder : str or Path
        It is made if it does not exist.

    Returns
    -------
    Patches
        The names that were `copied`, and those that were `kept` as they stood.

    Examples
    --------
    >>> "cues.pd" in stilema.copy_patches("mine").copied
    True
    >>> stilema.copy_patches("mine").copied
    []
    """
    done = Patches(Path(folder), [], [])
    for patch in sorted((files("stilema") / "patches").iterdir(), key=lambda patch: patch.name):
        target = done.folder / patch.name
        with blaming(target):
            is_taken = target.exists() or target.is_symlink()
        if not is_taken:
            write_atomically(target, patch.read_bytes())
        (done.kept if is_taken else done.copied).append(patch.name)
    return done
