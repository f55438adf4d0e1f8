"""Rating takes by ear, blind and in random order."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from random import Random
from typing import NamedTuple

import numpy as np

from stilema.corpus.listing import list_corpus
from stilema.corpus.manifest import read_manifest
from stilema.corpus.take_folder import TakeFolder
from stilema.corpus.takes import check_takes
from stilema.devices.audio_devices import sounding
from stilema.devices.midi_ports import OutputPort
from stilema.devices.osc import OscOutput
from stilema.devices.playback import excerpt, playing
from stilema.errors import InputError, blaming
from stilema.formats.extensions import AUDIO_EXTENSIONS
from stilema.formats.files import read_events, read_recordings
from stilema.formats.midi.messages import Timed
from stilema.results import Result, Table, counted


class BlindTake(NamedTuple):
    """A take without its style. `name` is what `TakeFolder.rate` and `delete` take."""

    name: str
    file: Path
    kept_seconds: tuple[float, float] | None

    def messages(self) -> list[Timed]:
        """The span that is trained on, from time 0, ready to be played."""
        return excerpt(read_events(self.file), self.kept_seconds)

    def sound(self) -> tuple[np.ndarray, int]:
        """For a take of sound, the samples of that span and their rate."""
        (recording,) = read_recordings(self.file)
        with blaming(self.file):
            samples = np.concatenate(list(recording.blocks()))
        start, end = (round(s * recording.rate) for s in self.kept_seconds or (0, len(samples)))
        return samples[start:end], recording.rate


# Plays a take for as long as its block lasts.
Player = Callable[[BlindTake], AbstractContextManager[object]]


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
    check_takes(list_corpus(takes.manifest))
    waiting = [
        BlindTake(row["path"], entry.path, entry.kept_seconds)
        for row, entry in zip(takes.rows(), read_manifest(takes.manifest), strict=True)
        if again or not entry.ratings
    ]
    Random(seed).shuffle(waiting)
    return waiting


@contextmanager
def player(like: BlindTake, *, midi_out: str | None, osc: str | None) -> Iterator[Player]:
    """Notes go to a patch by OSC or to a MIDI port, and sound to the usual audio output."""
    if like.file.suffix.lower() in AUDIO_EXTENSIONS:
        if osc is not None or midi_out is not None:
            raise InputError(
                "takes of sound go to the audio output; leave out --midi-out and --osc"
            )
        yield lambda take: sounding(*take.sound())
        return
    if osc is not None and midi_out is not None:
        raise InputError("give --midi-out or --osc, not both")
    try:
        output = OutputPort(midi_out) if osc is None else OscOutput(osc)
    except InputError as error:
        if osc is not None or midi_out is not None:
            raise
        raise InputError(
            f"{error}. To hear the takes, start a synthesizer such as FluidSynth and name it with "
            "--midi-out, or play them to a patch with --osc PORT; or fill in the manifest's "
            "rating_STYLE columns in a spreadsheet"
        ) from error
    with closing(output):
        yield lambda take: playing(take.messages(), output.send)
