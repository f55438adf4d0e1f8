"""The dialogue of ``stilema rate``. It goes line by line, so a script can answer it too."""

from __future__ import annotations

import math
import sys
from collections.abc import Callable

from stilema import TakeFolder
from stilema.cli.output import complain, tell
from stilema.errors import InputError, printable
from stilema.session.rating import BlindTake, Player

AGAIN, SKIP, BACK, DELETE, QUIT = COMMANDS = ("a", "s", "b", "d", "q")
HELP = (
    "How much of each style do you hear? Type 0 to 1 (Enter is 0), or several numbers at once.\n"
    "a: hear it again   s: skip   b: back one take   d: delete   q: quit (ratings are saved)"
)


def ask_for_ratings(takes: TakeFolder, waiting: list[BlindTake], play: Player) -> None:
    styles = takes.styles()
    heard: list[int] = []
    deleted: set[int] = set()
    place = 0
    tell(HELP)
    try:
        while place < len(waiting):
            take = waiting[place]
            try:
                playback = play(take.file, take.kept_seconds)
            except InputError as error:
                complain(f"skipped {error}")
                place += 1
                continue
            tell(f"\nTake {place + 1} of {len(waiting)}")
            with playback:
                answer = _ask(styles)
            if answer == QUIT:
                return
            if answer == BACK:
                place = heard.pop() if heard else place
                if place in deleted and _patiently(takes.restore, waiting[place].name):
                    deleted.remove(place)
                    tell("It is no longer deleted.")
            elif answer != AGAIN:
                if isinstance(answer, dict):
                    _patiently(takes.rate, take.name, answer)
                elif answer == DELETE and _patiently(takes.delete, take.name):
                    deleted.add(place)
                    tell("Deleted; b brings it back.")
                heard.append(place)
                place += 1
    except KeyboardInterrupt:
        tell("")


def _ask(styles: list[str]) -> dict[str, float] | str:
    """A rating for every style, or a command."""
    ratings: list[float] = []
    width = max(map(len, styles))
    while len(ratings) < len(styles):
        line = _read(f"  {printable(styles[len(ratings)]):>{width}}: ")
        if line in COMMANDS:
            return line
        numbers = [_number(word) for word in line.split() or ["0"]]
        if len(ratings) + len(numbers) <= len(styles) and all(0 <= n <= 1 for n in numbers):
            ratings += numbers
        else:
            tell(HELP)
    return dict(zip(styles, ratings, strict=True))


def _number(word: str) -> float:
    try:
        return float(word.rstrip(",").replace(",", "."))
    except ValueError:
        return math.nan


def _patiently(change: Callable[..., None], *arguments: object) -> bool:
    """Keep hold of an answer while the manifest cannot be written."""
    while True:
        try:
            change(*arguments)
        except InputError as error:
            complain(str(error))
            if _read("Enter tries again, s gives up: ") in (SKIP, QUIT):
                return False
        else:
            return True


def _read(question: str) -> str:
    print(question, end="", file=sys.stderr, flush=True)
    line = sys.stdin.readline()
    if not (line and sys.stdin.isatty()):
        tell(printable(line.strip()))
    return line.strip().lower() if line else QUIT
