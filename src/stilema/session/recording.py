"""Collecting takes by prompting a player, as Dannenberg, Thom and Watson did."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from stilema.corpus.listing import comparable, style_names
from stilema.devices.midi_ports import OutputPort
from stilema.devices.playback import looped, playing
from stilema.errors import InputError
from stilema.formats.files import read_events
from stilema.results import Result, Table
from stilema.session.inputs import open_inputs
from stilema.session.listener import Listener
from stilema.session.prompts import PAPER_STYLES, Prompt
from stilema.session.recorder import SavedTake, check_kind


@dataclass(frozen=True)
class RecordedTakes(Result):
    """The takes of one run, and how many of each style the folder now lists."""

    folder: Path
    takes: list[SavedTake]
    totals: dict[str, int]

    def to_json(self) -> dict[str, Any]:
        takes = [take._asdict() for take in self.takes]
        return {"folder": str(self.folder), "takes": takes, "totals": self.totals}

    def tables(self) -> list[Table]:
        new = Counter(take.style for take in self.takes if take.usable)
        rows = [
            (style or "values alone", new[style], total) for style, total in self.totals.items()
        ]
        return [Table(f"Takes in {self.folder}", ("style", "new", "in all"), rows)]


def record(
    folder: str | Path,
    *,
    styles: Sequence[str] | None = None,
    values: Mapping[str, float] | Sequence[Mapping[str, float]] = (),
    rounds: int = 5,
    seconds: float = 15,
    keep_from_seconds: float | None = None,
    keep_to_seconds: float | None = None,
    backing: str | Path | None = None,
    midi_out: str | None = None,
    seed: int | None = None,
    on_prompt: Callable[[Prompt], object] | None = None,
    **sources: Any,
) -> RecordedTakes:
    """Prompt each style in shuffled rounds, and add the takes to a folder.

    This is the procedure of section 2 of Dannenberg, Thom and Watson. Ctrl-C ends the run as the
    last take would.

    Parameters
    ----------
    folder : str or Path
        The folder of takes.
    styles : sequence of str, optional
        By default those of the folder, or the paper's four; with `values`, none.
    values : dict or list of dict, optional
        Numbers by name, which the takes are to teach. Each of several settings is prompted.
    rounds : int
        Takes of each style and setting.
    seconds : float
        The length of a take, which is stored whole.
    keep_from_seconds, keep_to_seconds : float, optional
        The span that is trained on: 4 to 14 of 15.
    port, audio_in, replay, fast, osc_in, channels
        As for `Inputs`. With none named, the only MIDI port is taken.
    backing : str or Path, optional
        A MIDI file that is looped to `midi_out`.
    midi_out : str, optional
        A MIDI output.
    seed : int, optional
        The same seed repeats the order.
    on_prompt : callable, optional
        Is told, many times a second, what to show the player.

    Returns
    -------
    RecordedTakes
        The new `takes`, and the folder's `totals` by style.

    Examples
    --------
    >>> import mido
    >>> file = mido.MidiFile()
    >>> file.add_track().extend(mido.Message("note_on", note=n, time=960) for n in range(50, 80))
    >>> file.save("solo.mid")
    >>> stilema.record("takes", styles=["calm", "wild"], replay="solo.mid", fast=True).totals
    {'calm': 1, 'wild': 1}
    """
    if midi_out is not None and backing is None:
        raise InputError("--midi-out is where a backing is played; add --backing FILE")
    listener = Listener(None, takes=folder, deciding=False)
    takes = listener.takes
    own = [*takes.styles(), *takes.awaited_styles()] or list(listener.classes.numbers)
    settings = [values] if isinstance(values, Mapping) else values
    named = style_names(styles or (), own) or (() if settings else own or PAPER_STYLES)
    if not (styles or own or settings) and (names := takes.value_names()):
        raise InputError(f"{folder}: teaches values; give a setting, as in --values {names[0]}=1")
    with ExitStack() as stack:
        inputs = stack.enter_context(open_inputs(**sources))
        listener.check_inputs(inputs)
        check_kind(takes, inputs.kind)
        if backing is not None:
            accompaniment = looped(read_events(Path(backing)))
            output = stack.enter_context(closing(OutputPort(midi_out)))
        listener.prompt_for(
            named,
            rounds=rounds,
            seconds=seconds,
            values=settings,
            kept_seconds=(keep_from_seconds, keep_to_seconds),
            seed=seed,
            on_prompt=on_prompt,
            on_complete=listener.stop,
        )
        prompted = {listener.label(style).style for style in named}
        takes.await_styles(sorted(prompted))
        takes.prepare()
        if backing is not None:
            stack.enter_context(playing(accompaniment, output.send_patiently))
        with suppress(KeyboardInterrupt):
            listener.run(inputs)
    listed = Counter(comparable(row["style"]) for row in takes.rows())
    styles = sorted({*prompted, *takes.styles()} | listed.keys() & {""})
    totals = {style: listed[comparable(style)] for style in styles}
    return RecordedTakes(takes.path, listener.recorder.saved, totals)
