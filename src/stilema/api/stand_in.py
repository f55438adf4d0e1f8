"""Playing for those who have no instrument at hand: the simulated improviser, or a file."""

from __future__ import annotations

import itertools
import secrets
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path

from stilema.corpus.listing import comparable
from stilema.corpus.pieces import Named, with_notes
from stilema.devices.playback import looped, playing
from stilema.formats.files import read_events
from stilema.formats.midi.messages import Timed
from stilema.playing.simulation import MANNERS, improvise, write_simulated_takes
from stilema.session.inputs import Inputs
from stilema.session.prompts import PAPER_STYLES

TURN_SECONDS = 12
EXAMPLE_TAKES = 8


class StandIn:
    """A player for `inputs`. `name` is the file or the style; `on_turn` is told of a new one."""

    def __init__(self, on_turn: Callable[[], object]) -> None:
        self.inputs: Inputs
        self.name: str | None = None
        self._on_turn = on_turn
        self._playing, self._lock = ExitStack(), threading.RLock()

    @staticmethod
    def loop_of(file: Path) -> Iterator[Timed]:
        events = read_events(file)
        with_notes(Named(file.name, events.performance()))
        return looped(events)

    def play(self, messages: Iterable[Timed], name: str | None) -> None:
        with self._lock:
            self.stop()
            self.name = name
            self._playing.enter_context(playing(messages, self.inputs.push))
        self._on_turn()

    def improvise(self, styles: Sequence[str], *, asked: str | None = None) -> None:
        """The style that is `asked` for, or each in turn, without end."""
        self.play(self._turns(styles or PAPER_STYLES, asked), asked)

    def stop(self) -> None:
        with self._lock:
            self._playing.close()
            self.name = None

    def _turns(self, styles: Sequence[str], asked: str | None) -> Iterator[Timed]:
        # A style that is not one of the improviser's own manners is played in one that is free.
        free = itertools.cycle([m for m in MANNERS if m not in map(comparable, styles)] or MANNERS)
        manners = {s: comparable(s) if comparable(s) in MANNERS else next(free) for s in styles}
        for turn, style in enumerate(itertools.cycle([asked] if asked else styles)):
            self.name = style
            self._on_turn()
            for at, message in improvise(manners[style], TURN_SECONDS, seed=secrets.randbits(32)):
                yield turn * TURN_SECONDS + at, message


def write_example_takes(folder: Path) -> None:
    if not any(folder.glob("*/*.mid")):
        write_simulated_takes(folder, manners=PAPER_STYLES, takes=EXAMPLE_TAKES)
