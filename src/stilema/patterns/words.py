"""A pattern as a sentence for musicians, and as a short name for a column.

Not every pattern can be said as a musician would say it. One that cannot is never a rule.
"""

from collections.abc import Sequence
from itertools import groupby

import numpy as np

from stilema.patterns.events import HELD, NO_STEP, WIDEST_RATIO, WIDEST_STEP
from stilema.patterns.viewpoints import Viewpoint, viewpoint_of

Events = list[dict[str, int]]


def _listed(words: str) -> list[str]:
    return words.split("|")


_SAYABLE = [
    set(names.split())
    for names in (
        "step size role part ratio",
        "step over_bass",
        "ratio rest",
        "bass_step top_step sonority",
        "bass_step top_step bass_size top_size outer",
        "upper_step lower_step upper_size lower_size interval",
    )
]
_INTERVALS = _listed(
    "a unison|a semitone|a tone|a minor third|a major third|a fourth|a tritone|a fifth|"
    "a minor sixth|a major sixth|a minor seventh|a major seventh|an octave|more than an octave"
)
_HARMONIC = [*_INTERVALS[:1], "a minor second", "a major second", *_INTERVALS[3:]]
_ENTERS, _HOLDS, _REPEATS = "enters", "holds", "repeats its note"
_SIZES = _listed(
    f"falls a sixth or more|falls a fourth or fifth|falls a third|falls a step|{_REPEATS}|"
    f"rises a step|rises a third|rises a fourth or fifth|rises a sixth or more|{_ENTERS}|{_HOLDS}"
)
_TIMES = ["", "", " twice", " three times", " four times"]
_SUBJECTS = {
    "role": ["An inner voice", "The top voice", "The bass", "A voice on its own"],
    "part": ["The top part", "A middle part", "The lowest part"],
}
_RATIOS = _listed("1/10|1/8|1/6|1/5|1/4|1/3|3/8|1/2|2/3|3/4|1|4/3|3/2|2|8/3|3|4|5|6|8|10")
_PLAIN_VALUES = _listed("long|breve|semibreve|minim|crotchet|quaver|semiquaver|demisemiquaver")
_VALUES = {
    round(16 / 2**halvings * stretch, 3): prefix + name
    for halvings, name in enumerate(_PLAIN_VALUES)
    for prefix, stretch in (("", 1), ("dotted ", 1.5), ("triplet ", 2 / 3))
}
# By their semitones over the bass: in tonal words, and in modal ones where there are any.
_CHORDS = {
    (): ("", "a bare octave"),
    (3,): ("", "a bare minor third"),
    (4,): ("", "a bare major third"),
    (7,): ("an open fifth", "an open fifth"),
    (4, 7): ("a major triad", "a major five-three"),
    (3, 7): ("a minor triad", "a minor five-three"),
    (3, 8): ("a major triad in first inversion", "a six-three (both minor)"),
    (4, 9): ("a minor triad in first inversion", "a six-three (both major)"),
    (3, 9): ("a diminished triad in first inversion", "a six-three (minor third, major sixth)"),
    (3, 6): ("a diminished triad", "a third with a diminished fifth"),
    (5, 9): ("a major six-four", "a major six-four"),
    (5, 8): ("a minor six-four", "a minor six-four"),
    (5, 7): ("a five-four", "a five-four"),
    (4, 7, 10): ("a dominant seventh", ""),
    (3, 7, 10): ("a minor seventh chord", ""),
    (4, 7, 9): ("a minor seventh chord in first inversion", ""),
    (3, 6, 8): ("a dominant six-five", ""),
    (3, 5, 9): ("a dominant four-three", ""),
    (2, 6, 9): ("a dominant four-two", ""),
    (3, 6, 9): ("a diminished seventh", ""),
}


def is_sayable(viewpoint: Viewpoint) -> bool:
    return any(names.issuperset(viewpoint.attributes) for names in _SAYABLE)


def are_sayable(keys: np.ndarray, viewpoints: Sequence[Viewpoint]) -> np.ndarray:
    return np.array(list(map(is_sayable, viewpoints)))[viewpoint_of(keys)]


def pattern_words(
    key: int, viewpoints: Sequence[Viewpoint], quarters: Sequence[float], *, modal: bool
) -> str:
    """Such as "The bass rises a fourth, then falls a semitone"; or nothing, if it cannot be said.

    `quarters` are the lengths of the notes of one occurrence, which lend a rhythm its note values.
    """
    viewpoint = viewpoints[viewpoint_of(key)]
    if not is_sayable(viewpoint):
        return ""
    events = viewpoint.values(key)
    if viewpoint.stream == "line":
        return _line(events, quarters)
    if "sonority" in events[0]:
        return _chords(events, modal)
    if viewpoint.stream == "pair":
        return _duet(events, "upper", "lower")
    if "top_step" in events[0] or "top_size" in events[0]:
        return _duet(events, "top", "bass")
    motions = _motions(events, "bass_")
    return "" if {_ENTERS, _HOLDS} & set(motions) else f"The bass {_melody(motions)}"


def _members(mask: int) -> tuple[int, ...]:
    return tuple(bit for bit in range(12) if mask >> bit & 1)


def _motions(events: Events, voice: str = "") -> list[str]:
    def motion(step: int) -> str:
        if step in (NO_STEP, HELD, WIDEST_STEP):
            return {NO_STEP: _ENTERS, HELD: _HOLDS, WIDEST_STEP: _REPEATS}[step]
        return f"{'rises' if step > WIDEST_STEP else 'falls'} {_INTERVALS[abs(step - WIDEST_STEP)]}"

    if f"{voice}step" in events[0]:
        return [motion(event[f"{voice}step"]) for event in events]
    return [_SIZES[event[f"{voice}size"]] for event in events if f"{voice}size" in event]


def _in_turn(clauses: Sequence[str]) -> str:
    *earlier, last = clauses
    return f"{', '.join(earlier)} and then {last}" if earlier else last


def _melody(motions: Sequence[str]) -> str:
    """Like motions are counted, and two in one direction share their verb."""
    clauses = [m if m == _HOLDS else m + _TIMES[len(list(run))] for m, run in groupby(motions)]
    if len(clauses) == 2:
        clauses[1] = clauses[1].removeprefix(f"{clauses[0].split()[0]} ")
    return _in_turn(clauses)


def _line(events: Events, quarters: Sequence[float]) -> str:
    first, motions, subject = events[0], _motions(events), "A voice"
    for name in _SUBJECTS.keys() & first.keys():
        if any(event[name] != first[name] for event in events):
            return ""
        subject = _SUBJECTS[name][first[name]]
    if _ENTERS in motions or any(event.get("rest") for event in events):
        return ""
    if "over_bass" in first:
        if not all(event["over_bass"] for event in events):
            return ""
        goals = [
            f"{m} to {_HARMONIC[e['over_bass']]}" for m, e in zip(motions, events, strict=True)
        ]
        return "" if _REPEATS in motions else f"{subject} {_in_turn(goals)} above the bass"
    if "ratio" not in first:
        return f"{subject} {_melody(motions)}"
    values = [_VALUES.get(round(length, 3), "") for length in quarters]
    # Without a motion, a first note as long as the last cannot be told from one after a rest.
    is_vague = not motions and first["ratio"] == WIDEST_RATIO
    if len(values) != len(events) + 1 or not all(values) or is_vague:
        return ""
    rhythm = f"even {values[0]}s" if len(set(values)) == 1 else f"the rhythm {', '.join(values)}"
    return f"{subject} {_melody(motions)}, in {rhythm}" if motions else f"A voice has {rhythm}"


def _chords(events: Events, modal: bool) -> str:
    chords = [_CHORDS.get(_members(e["sonority"] << 1), ("", ""))[modal] for e in events]
    bass, top = _motions(events, "bass_"), _motions(events, "top_")
    if not all(chords) or _ENTERS in bass + top:
        return ""
    if not bass:
        if len(set(chords)) == 1:
            return f"{chords[0].capitalize()} is repeated, or followed by another"
        return " is followed by ".join(chords).capitalize()
    if top:
        return f"The bass {bass[0]} and the top voice {top[0]}, to make {chords[0]}"
    goals = [
        f"{motion} {'under' if motion in (_HOLDS, _REPEATS) else 'to'} {chord}"
        for motion, chord in zip(bass, chords, strict=True)
    ]
    return f"The bass {_in_turn(goals)}"


def _duet(events: Events, high: str, low: str) -> str:
    upper, lower = _motions(events, f"{high}_"), _motions(events, f"{low}_")
    if not upper or _ENTERS in upper + lower:
        return ""
    is_outer = low == "bass"
    both = "The outer voices" if is_outer else "Two voices"
    sizes = [event.get("interval", event.get("outer") or 12) for event in events]
    has_intervals = bool({"interval", "outer"} & events[0].keys())
    goals = _in_turn([_HARMONIC[size] for size in sizes])
    if upper == lower and _HOLDS not in upper:
        apart = _in_turn([_HARMONIC[size] for size, _ in groupby(sizes)])
        together = f", {apart} apart, move" if has_intervals else " move"
        return "" if _REPEATS in upper else f"{both}{together} in parallel: each {_melody(upper)}"
    # Two lines that both wander are more than a sentence can hold.
    if len(set(upper)) + len(set(lower)) > (3 if len(events) == 2 else 2):
        return ""
    one, other = ("The top voice", "the bass") if is_outer else ("One voice", "a lower one")
    words = f"{one} {_melody(upper)} while {other} {_melody(lower)}"
    return f"{words}, making {goals}" if has_intervals else words


def pattern_name(key: int, viewpoints: Sequence[Viewpoint]) -> str:
    """Such as ``line.step:+5/-1``: the attributes, then their values event by event."""
    viewpoint = viewpoints[viewpoint_of(key)]
    events = (
        "_".join(_short(name, event[name]) for name in viewpoint.attributes)
        for event in viewpoint.values(key)
    )
    return f"{viewpoint.stream}.{'.'.join(viewpoint.attributes)}:{'/'.join(events)}"


def _short(name: str, value: int) -> str:
    if name.endswith("step"):
        return {NO_STEP: "enter", HELD: "hold"}.get(value, f"{value - WIDEST_STEP:+}")
    if name.endswith(("size", "exit")):
        return _listed("d6|d4|d3|d2|same|u2|u3|u4|u6|enter|hold")[value]
    if name in ("ratio", "pace"):
        return "x" + _RATIOS[value].replace("/", ":")
    if name in ("sonority", "degrees", "doubled"):
        members = _members(value << 1 | 1 if name == "sonority" else value)
        return f"({' '.join(map(str, members))})"
    return str(value)
