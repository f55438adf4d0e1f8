"""Invented tunes, in styles that are easy to tell apart."""

import random

MARKUP = "<img src=x onerror=alert(1)>"
STEPS, LEAPS = [1], [3, 4]
_SCALE = [*"cdefgab", *(2 * letter for letter in "cdefgab")]


def tune(moves, seed, *, length=48, first_bar=1):
    """It wanders over two octaves by these numbers of scale steps."""
    chance, place, notes = random.Random(seed), 7, []
    for number in range(length):
        places = [place + sign * move for move in moves for sign in (1, -1)]
        place = chance.choice([to for to in places if 0 <= to < len(_SCALE)])
        notes += [f"={number // 4 + first_bar}"] * (number % 4 == 0) + [f"4{_SCALE[place]}"]
    return "\n".join([f"!!!OTL: {MARKUP}", "**kern", "*M4/4", *notes, "*-"])


def write_tunes(folder, moves, *, count=5):
    folder.mkdir(parents=True)
    for number in range(count):
        (folder / f"{number}.krn").write_text(tune(moves, f"{folder.name} {number}"))
    return folder


def write_styles(folder, *, count=5):
    write_tunes(folder / "steps", STEPS, count=count)
    write_tunes(folder / "leaps", LEAPS, count=count)
    return folder
