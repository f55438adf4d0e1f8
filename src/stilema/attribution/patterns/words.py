"""A pattern as a sentence for musicians, and as a short name for a column."""

from collections.abc import Callable, Sequence

from stilema.attribution.patterns.streams import (
    HELD,
    NO_STEP,
    RATIO_STEPS,
    WIDEST_RATIO,
    WIDEST_STEP,
)
from stilema.attribution.patterns.viewpoints import Viewpoint, viewpoint_of


def _listed(words: str) -> list[str]:
    return words.split("|")


_INTERVALS = _listed(
    "a unison|a semitone|a tone|a minor third|a major third|a fourth|a tritone|a fifth|"
    "a minor sixth|a major sixth|a minor seventh|a major seventh|an octave|more than an octave"
)
_SIZES = _listed(
    "falls a sixth or more|falls a fourth or fifth|falls a third|falls a step|repeats its note|"
    "rises a step|rises a third|rises a fourth or fifth|rises a sixth or more|enters|holds"
)
_RATIOS = _listed("1/10|1/8|1/6|1/5|1/4|1/3|3/8|1/2|2/3|3/4|1|4/3|3/2|2|8/3|3|4|5|6|8|10")
_SYLLABLES = _listed("do|do♯|re|mi♭|mi|fa|fa♯|sol|sol♯|la|si♭|si")
_FIGURES = _listed("1|♭2|2|♭3|3|4|♯4|5|♭6|6|♭7|7")
_LAGS = _listed("within the beat|1 beat|2 beats|3-4 beats|5-8 beats|9-16 beats|17-64 beats|long")
_CHORDS = {
    (): "a bare octave",
    (7,): "an open fifth",
    (4, 7): "a major triad",
    (3, 7): "a minor triad",
    (3, 8): "a major sixth chord",
    (4, 9): "a minor sixth chord",
    (3, 9): "a diminished sixth chord",
    (3, 6): "a diminished triad",
    (5, 9): "a major six-four",
    (5, 8): "a minor six-four",
    (5, 7): "a suspended fourth",
    (4, 7, 10): "a dominant seventh",
    (3, 7, 10): "a minor seventh chord",
    (3, 6, 8): "a dominant six-five",
    (2, 6, 9): "a dominant four-two",
    (3, 6, 9): "a diminished seventh",
}


def _members(mask: int) -> tuple[int, ...]:
    return tuple(bit for bit in range(12) if mask >> bit & 1)


def _motion(step: int) -> str:
    if step in (NO_STEP, HELD, WIDEST_STEP):
        return {NO_STEP: "enters", HELD: "holds", WIDEST_STEP: "repeats its note"}[step]
    return f"{'rises' if step > WIDEST_STEP else 'falls'} {_INTERVALS[abs(step - WIDEST_STEP)]}"


def _sonority(mask: int) -> str:
    above = _members(mask << 1)
    if len(above) == 1 and above not in _CHORDS:
        return f"only {_INTERVALS[above[0]]} over the bass"
    return _CHORDS.get(above) or f"the figures {' '.join(_FIGURES[i] for i in above)} over the bass"


def _length(ratio: int) -> str:
    words = {0: "as long", RATIO_STEPS: "twice as long", -RATIO_STEPS: "half as long"}
    return words.get(ratio - WIDEST_RATIO, f"{_RATIOS[ratio]} times as long")


def _wide(semitones: int) -> str:
    octaves, rest = divmod(semitones, 12)
    whole = ["", "an octave", "two octaves", "three octaves", "four octaves", "five octaves"]
    return " and ".join(
        filter(None, [whole[octaves], _INTERVALS[rest] * (rest > 0 or not octaves)])
    )


def _height(height: int) -> str:
    semitones = 3 * height - 24
    side = f"about {abs(semitones)} semitones {'above' if semitones > 0 else 'below'}"
    return f"{side if semitones else 'at'} the piece's middle pitch"


_WORDS: dict[str, Callable[[int], str]] = {
    "step": _motion,
    "size": _SIZES.__getitem__,
    "exit": lambda size: "then stops" if size == 9 else f"then {_SIZES[size]}",
    "ratio": lambda ratio: f"to a note {_length(ratio)}",
    "rest": ["", "before a rest"].__getitem__,
    "syllable": lambda degree: f"to {_SYLLABLES[degree]}",
    "role": ["inside the texture", "on top", "in the bass", "alone"].__getitem__,
    "part": ["in the top part", "in a middle part", "on the lowest staff"].__getitem__,
    "height": _height,
    "over_bass": lambda i: f"{_INTERVALS[i]} over the bass" if i else "as the bass or its octave",
    "clash": _listed(
        "as a consonance|as a dissonance that clears|turning dissonant while held|as a dissonance"
    ).__getitem__,
    "echo": [
        "plays a new figure",
        "repeats its own figure",
        "imitates another's figure",
    ].__getitem__,
    "echo_lag": lambda lag: f"from {_LAGS[lag]} before" if lag else "",
    "echo_shift": lambda shift: (
        f"{_INTERVALS[shift]} higher (or its inversion lower)" * (shift > 0)
    ),
    "sonority": lambda mask: f"making {_sonority(mask)}",
    "degrees": lambda mask: f"sounding {'-'.join(_SYLLABLES[i] for i in _members(mask))}",
    "doubled": lambda mask: (
        "doubling "
        + (" and ".join(_FIGURES[i] if i else "the bass" for i in _members(mask)) or "nothing")
    ),
    "bass_step": lambda step: f"the bass {_motion(step)}",
    "top_step": lambda step: f"the top voice {_motion(step)}",
    "bass_size": lambda size: f"the bass {_SIZES[size]}",
    "top_size": lambda size: f"the top voice {_SIZES[size]}",
    "outer": lambda interval: f"reaching {_INTERVALS[interval or 12]}",
    "span": lambda semitones: f"spanning {_wide(semitones)}",
    "parts": lambda count: f"{count + 1} {'voices sound' if count else 'voice sounds'}",
    "company": lambda count: f"{count + 1} with a new note",
    "pace": lambda ratio: f"lasting {_length(ratio)} as before",
    "upper_step": lambda step: f"the upper {_motion(step)}",
    "lower_step": lambda step: f"the lower {_motion(step)}",
    "upper_size": lambda size: f"the upper {_SIZES[size]}",
    "lower_size": lambda size: f"the lower {_SIZES[size]}",
    "interval": lambda interval: f"making {_INTERVALS[interval]}",
    "distance": lambda semitones: f"standing {_wide(semitones)} apart",
    "on_bass": ["above the bass", "with the lower as bass"].__getitem__,
    "lower_syllable": lambda degree: f"over {_SYLLABLES[degree]}",
}
# How a sentence opens when the viewpoint's first attribute has no subject of its own.
_OPENINGS = {
    "ratio": "moves ",
    "sonority": "the voices move, ",
    "degrees": "the voices move, ",
    "interval": "they move, ",
    "distance": "they move, ",
}
_SUBJECTS = {"line": "A voice ", "chord": "", "pair": "Of two voices, "}


def pattern_words(key: int, viewpoints: Sequence[Viewpoint]) -> str:
    """Such as "A voice rises a fourth; then falls a semitone", without a full stop."""
    viewpoint = viewpoints[viewpoint_of(key)]
    opening = _OPENINGS.get(viewpoint.attributes[0], "")
    events = [
        ", ".join(filter(None, (_WORDS[name](event[name]) for name in viewpoint.attributes)))
        for event in viewpoint.values(key)
    ]
    text = _SUBJECTS[viewpoint.stream] + opening + "; then ".join(events)
    text = text.replace("Of two voices, they move", "Two voices move")
    return text[0].upper() + text[1:]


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
