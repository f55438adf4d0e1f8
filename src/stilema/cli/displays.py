"""What a player sees from the music stand: a live picture in a terminal, or else plain lines."""

from __future__ import annotations

import json
import math
import sys
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from rich.console import Console, Group, RenderableType
from rich.live import Live
from rich.panel import Panel
from rich.progress_bar import ProgressBar
from rich.table import Table
from rich.text import Text

from stilema.cli.output import error_console, tell
from stilema.cli.terminal import plain_errors
from stilema.errors import printable

if TYPE_CHECKING:
    from stilema import Band, Decision
    from stilema.session.prompts import Prompt

COLOURS = ("cyan", "red", "green", "magenta", "yellow", "blue", "dark_orange", "medium_purple1")
# For a decision that names no style. Only a model without styles is then sure.
ANSWERS = {
    "sure": "playing",
    "silence": "silence",
    "unsure": "unsure",
    "unlike_any": "unlike any style",
}
TIMELINE_MARKS = {"sure": "·", "silence": " ", "unsure": "?", "unlike_any": "!"}
WIDTH = 78
Remark = Callable[[float], str]


@contextmanager
def showing_decisions(
    band: Band, *, as_json: bool, live: bool, remark: Remark | None = None
) -> Iterator[Callable[[str, Decision], object]]:
    """A callback for the band. `remark` says, for a time, what to write beside a decision."""
    recent: dict[str, deque[Decision]] = {name: deque(maxlen=WIDTH - 4) for name in band.listeners}

    def picture() -> Group:
        return Group(*(_decisions(band, name, list(recent[name]), remark) for name in recent))

    def write(name: str, decision: Decision) -> None:
        if as_json:
            player = {"player": name} if name else {}
            line = json.dumps(player | decision.to_json(), allow_nan=False)
        else:
            line = f"{name:<{max(map(len, recent))}}{_decision_line(decision, remark)}"
        print(f"{line}\n", end="", flush=True)  # In one piece, since players have threads.

    if live and not as_json and _can_draw(Console()):
        with _drawing(Console(), picture):
            yield lambda name, decision: recent[name].append(decision)
    else:
        yield write


@contextmanager
def showing_prompts(*, live: bool) -> Iterator[Callable[[Prompt], object]]:
    latest: deque[Prompt] = deque(maxlen=1)

    def announce(prompt: Prompt) -> None:
        is_new = not latest or latest[0].paused or latest[0].number != prompt.number
        if is_new and not prompt.paused:
            tell(f"Take {prompt.number} of {prompt.total}: play {printable(prompt.title)}")
        latest.append(prompt)

    console = error_console()
    if live and _can_draw(console):
        with _drawing(console, lambda: _prompt(latest[0]) if latest else "", transient=True):
            yield latest.append
    else:
        yield announce


def _can_draw(console: Console) -> bool:
    return console.file.isatty() and not console.is_dumb_terminal


@contextmanager
def _drawing(
    console: Console, picture: Callable[[], RenderableType], *, transient: bool = False
) -> Iterator[None]:
    live = Live(
        console=console,
        get_renderable=picture,
        refresh_per_second=10,
        transient=transient,
        redirect_stdout=False,
        redirect_stderr=sys.stderr.isatty(),
    )
    with live, plain_errors():
        yield


def _percent(share: float) -> str:
    return f"{min(share, 0.99):.0%}"  # Never rounded to certainty.


def _heard(peak: float | None, count: int, unit: str) -> str:
    if peak is None:
        return f"{count:,} {unit}"
    decibels = 20 * math.log10(max(peak, 1e-4))
    return f"{'▮' * round(max(decibels + 60, 0) / 6):▯<10} {decibels:.0f} dB"


def _answer(decision: Decision) -> str:
    return printable(decision.style or ANSWERS[decision.state])


def _decision_line(decision: Decision, remark: Remark | None) -> str:
    shares, detail = decision.probabilities, ""
    if shares and decision.state not in ("silence", "unlike_any"):
        likeliest = max(shares, key=shares.__getitem__)
        share = _percent(shares[likeliest])
        detail = share if decision.style == likeliest else f"({printable(likeliest)} {share})"
    parts = [
        f"{decision.time_seconds:7.2f} s",
        f"{_answer(decision)} {detail}".ljust(28 if shares else 8),
    ]
    parts += [f"{printable(name)} = {value:.4g}" for name, value in decision.values.items()]
    return "  ".join([*parts, remark(decision.time_seconds) if remark else ""]).rstrip()


def _decisions(band: Band, name: str, decisions: list[Decision], remark: Remark | None) -> Panel:
    listener, inputs = band.listeners[name], band.inputs[name]

    def colour(style: str | None) -> str:
        return COLOURS[(listener.classes.number(style) - 1) % len(COLOURS)] if style else "dim"

    headline = Text("listening" if listener.model else "no model yet: record, then train", "dim")
    bars = Table.grid(padding=(0, 1), expand=True)
    for ratio in (None, None, 1, None):
        bars.add_column(ratio=ratio, no_wrap=True)
    if decisions:
        latest = decisions[-1]
        emphasis = f"bold reverse {colour(latest.style)}" if latest.style else "dim"
        headline = Text.assemble((f"  {_answer(latest)}  ", emphasis))
        for style, share in latest.probabilities.items():
            bar = _bar(share, 1, colour(style))
            number = str(listener.classes.number(style))
            bars.add_row(number, Text(printable(style)[:30]), bar, _percent(share).rjust(3))
        ranges = listener.model.value_ranges if listener.model else {}
        for knob, value in latest.values.items():
            low, high = ranges.get(knob, (value, value))
            bar = _bar(value - low, high - low or 1, "white")
            bars.add_row("", Text(printable(knob)[:30]), bar, f"{value:9.4g}")
    headline.justify = "center"
    timeline = Text()
    for decision in decisions:
        digit = str(listener.classes.number(decision.style))[-1]
        mark = digit if decision.style else TIMELINE_MARKS[decision.state]
        timeline.append(mark, colour(decision.style))
    facts = [
        f"{inputs.now_seconds:.0f} s",
        _heard(inputs.source.level, inputs.source.count, inputs.source.unit),
        remark(inputs.now_seconds) if remark else "",
        "" if inputs.connected else "waiting for the device",
        f"recording {listener.recording}" if listener.recording else "",
        "training" if listener.training else "",
        "" if listener.sending else "held",
    ]
    title = f"{name}: {inputs.name}" if name else inputs.name
    status = Text(printable(" · ".join(filter(None, facts))), "dim")
    return _panel(Group(headline, "", bars, "", timeline, status), title, "Ctrl-C stops")


def _bar(filled: float, whole: float, colour: str) -> ProgressBar:
    return ProgressBar(whole, filled, complete_style=colour, finished_style=colour)


def _prompt(prompt: Prompt) -> Panel:
    start, end = prompt.kept_seconds
    kept = start <= prompt.elapsed_seconds < end
    colour = "red" if kept else "yellow"
    phase = "recording" if kept else "settle in" if prompt.elapsed_seconds < start else "get ready"
    left = prompt.seconds - prompt.elapsed_seconds
    heard = _heard(prompt.level, prompt.notes, prompt.unit)
    status = f"{phase} · {heard} · {left:.0f} s left"
    picture = Group(
        "",
        Text.assemble((f"   {printable(prompt.title)}   ", "bold reverse"), justify="center"),
        "",
        ProgressBar(prompt.seconds, prompt.elapsed_seconds, complete_style=colour),
        "",
        Text("waiting for the device" if prompt.paused else status, colour, justify="center"),
    )
    return _panel(picture, f"Take {prompt.number} of {prompt.total}", "Ctrl-C stops and keeps all")


def _panel(content: RenderableType, title: str, hint: str) -> Panel:
    return Panel(content, title=Text(printable(title)), subtitle=hint, width=WIDTH)
