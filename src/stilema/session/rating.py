"""Rating takes by ear, blind and in random order."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from random import Random
from typing import NamedTuple

from stilema.corpus.listing import list_corpus
from stilema.corpus.manifest import read_manifest
from stilema.corpus.take_folder import TakeFolder
from stilema.corpus.takes import check_takes
from stilema.devices.midi_ports import OutputPort
from stilema.devices.osc import OscOutput
from stilema.devices.playback import Synthesizer, excerpt
from stilema.errors import InputError
from stilema.formats.files import read_events
from stilema.formats.midi_messages import Timed
from stilema.results import Result, Table, counted


class BlindTake(NamedTuple):
    """A take without its style. `name` is what `TakeFolder.rate` and `delete` take."""

    name: str
    file: Path
    kept_seconds: tuple[float, float] | None

    def messages(self) -> list[Timed]:
        """The span that is trained on, from time 0, ready to be played."""
        return excerpt(read_events(self.file), self.kept_seconds)


@dataclass(frozen=True)
class RatingProgress(Result):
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

    >>> takes = stilema.TakeFolder("takes")
    >>> for take in stilema.takes_to_rate(takes):
    ...     takes.rate(take.name, my_ratings(take.messages()))
    """
    if takes.path.is_dir():
        takes.prepare()
    if not takes.rows():
        raise InputError(f"{takes.path}: has no takes; make some with 'stilema record'")
    check_takes(list_corpus(takes.manifest))
    waiting = [
        BlindTake(row["path"], entry.path, entry.kept_seconds)
        for row, entry in zip(takes.rows(), read_manifest(takes.manifest), strict=True)
        if again or not entry.ratings
    ]
    Random(seed).shuffle(waiting)
    return waiting


@contextmanager
def synthesizer(*, midi_out: str | None, osc: str | None) -> Iterator[Synthesizer]:
    """Where takes are played: to a patch by OSC, to a named MIDI port or to the only one."""
    if osc is not None and midi_out is not None:
        raise InputError("give --midi-out or --osc, not both")
    try:
        output: Synthesizer = OutputPort(midi_out) if osc is None else OscOutput(osc)
    except InputError as error:
        if osc is not None or midi_out is not None:
            raise
        raise InputError(
            f"{error}. To hear the takes, start a synthesizer such as FluidSynth and name it with "
            "--midi-out, or play them to a patch with --osc PORT; or fill in the manifest's "
            "rating_STYLE columns in a spreadsheet"
        ) from error
    with closing(output):
        yield output
