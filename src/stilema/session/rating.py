"""Rating takes by ear, blind and in random order."""

from __future__ import annotations

from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path
from random import Random
from typing import NamedTuple

import numpy as np

from stilema.corpus.listing import list_corpus
from stilema.corpus.manifest import read_manifest
from stilema.corpus.takes import Player, Span, check_takes
from stilema.devices.playback import excerpt
from stilema.errors import InputError
from stilema.formats.files import read_events
from stilema.formats.midi.messages import Timed
from stilema.models.kinds import kind_of
from stilema.results import Result, Table, counted
from stilema.session.take_folder import TakeFolder
from stilema.sound.live import samples_in


class BlindTake(NamedTuple):
    """A take without its style. `name` is what `TakeFolder.rate` and `delete` take."""

    name: str
    file: Path
    kept_seconds: Span

    def messages(self) -> list[Timed]:
        """The span that is trained on, from time 0, ready to be played."""
        return excerpt(read_events(self.file), self.kept_seconds)

    def sound(self) -> tuple[np.ndarray, int]:
        """For a take of sound, the samples of that span and their rate."""
        return samples_in(self.file, self.kept_seconds)


@dataclass(frozen=True)
class RatingProgress(Result):
    """How many of a folder's `takes` are `rated`."""

    rated: int
    takes: int

    def to_json(self) -> dict[str, int]:
        return vars(self)

    def tables(self) -> list[Table]:
        title = f"Rated: {self.rated} of {counted(self.takes, 'take')}"
        finished = self.rated == self.takes
        advice = "Add --again to rate them anew." if finished else "Run it again to go on."
        return [Table(title, (), [], advice)]


def rating_progress(takes: TakeFolder) -> RatingProgress:
    entries = read_manifest(takes.manifest)
    return RatingProgress(sum(bool(entry.ratings) for entry in entries), len(entries))


def takes_to_rate(
    takes: TakeFolder, *, again: bool = False, seed: int | None = None
) -> list[BlindTake]:
    """The takes that have no rating yet, or `again` all of them, shuffled.

    Parameters
    ----------
    takes : TakeFolder
        The folder.
    again : bool
        Whether rated takes are given too.
    seed : int, optional
        The same seed repeats the order.

    Returns
    -------
    list of BlindTake
        Each has a `name` for `TakeFolder.rate`, and its `messages()` or `sound()` to be played.

    Examples
    --------
    >>> takes = stilema.TakeFolder("takes")
    >>> takes.prepare()
    >>> (takes.path / "solo.mid").touch()
    >>> takes.add(takes.path / "solo.mid", "calm")
    >>> [take.name for take in stilema.takes_to_rate(takes)]
    ['solo.mid']
    """
    if takes.path.is_dir():
        takes.prepare()
    if not takes.rows():
        raise InputError(f"{takes.path}: has no takes; make some with 'stilema record'")
    if not takes.styles():
        raise InputError(f"{takes.path}: has no styles to rate; its values are in the manifest")
    check_takes(list_corpus(takes.manifest))
    waiting = [
        BlindTake(row["path"], entry.path, entry.kept_seconds)
        for row, entry in zip(takes.rows(), read_manifest(takes.manifest), strict=True)
        if again or not entry.ratings
    ]
    Random(seed).shuffle(waiting)
    return waiting


def player(
    like: BlindTake, midi_out: str | None, osc: str | None
) -> AbstractContextManager[Player]:
    """For takes of this one's kind."""
    return kind_of(like.file).part("take").player(midi_out, osc)
