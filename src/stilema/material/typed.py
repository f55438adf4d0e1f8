"""A few notes as people type them, in ABC or kern and without a file's headers, to a score."""

from __future__ import annotations

import re
from dataclasses import replace

import numpy as np

from stilema.errors import InputError
from stilema.formats.abc.reader import read_abc
from stilema.formats.kern.reader import read_kern
from stilema.music.score import NOTE_COLUMNS, Score

_PLAIN_SIGNS = str.maketrans("♯♭♮’‘–", "#-n''-")
_NOTE_NAMES = re.compile(r"(?:[A-Ga-g][#b]?(?:[\s,&]+|$))+")
# With an accidental, or numbers such as 4 and 5, these are no lengths.
_NAMES_WITH_OCTAVES = re.compile(r"(?=.*[#b5]|.*3.*4|.*4.*3)(?:[A-G][#b]?\d(?:[\s,]+|$))+")
_KERN_TOKEN = re.compile(
    r"[(\[{]*(?:\d+(?:%\d+)?\.*)?(?:r|([A-Ga-g])\1*(?:#+|-+|n)?)[LJKk/\\;)\]}_'~^XqyTt]*"
    r"|=\S*|\||\*\S*|\."
)
# A length before its note, a sign after it, or a letter repeated for its octave.
_ONLY_KERN = re.compile(r"^[(\[{]*\d|[#n-]|^([A-Ga-g])\1+$|^r$|^\*")
_ABC_FIELD = re.compile(
    r"\[[A-Z]:[^\]]*\]|^[XTCRQ]:.*|\b[LMV]: ?\S+"
    r"|\bK: ?[A-G][#b]?(?: ?(?i:maj|min|mix|dor|phr|lyd|loc|aeo|ion)[a-z]*|m)?",
    re.MULTILINE,
)
_ABC_REMARK = re.compile(r'"[^"]*"|![^!]*!|%.*')
_NOT_ABC = re.compile(r"[^A-Ga-gzxZ0-9^_=,'/|:\[\](){}<>.~&HTuv\s-]|^\s*\d")
_HELP = "write ABC, as in 'G2 A B ^c4', or kern, as in '4g 8a 8b 2cc#'"


def read_typed(text: str) -> tuple[Score, bool]:
    """The notes, and whether they were given any lengths. ``&`` begins a second voice."""
    text = text.replace("\\n", "\n").replace("\\t", "\t").translate(_PLAIN_SIGNS).strip()
    if "**kern" in text:
        return _read_spines(text), True
    if _NOTE_NAMES.fullmatch(text):
        # In ABC a comma lowers a capital by an octave, so only after a small letter is it a gap.
        text = re.sub(r"(?<=[a-g]),", " ", re.sub(r"(?<=[A-Gac-g])b", "-", text))
    if _NAMES_WITH_OCTAVES.fullmatch(text):
        raise InputError(f"a number is a length here, not an octave; {_HELP}")
    tokens = re.findall(r"[^\s,&]+", text)
    if all(map(_KERN_TOKEN.fullmatch, tokens)) and any(map(_ONLY_KERN.search, tokens)):
        has_lengths = any(re.match(r"[(\[{]*\d", token) for token in tokens)
        if "\t" in text and "\n" in text:
            return _read_spines(text), has_lengths
        return _together([_read_kern(voice) for voice in text.split("&")]), has_lengths
    music = _ABC_REMARK.sub("", _ABC_FIELD.sub("", text))
    if stray := _NOT_ABC.search(music):
        raise InputError(f"{stray[0].strip()!r} cannot be read here; {_HELP}")
    if not re.search("[A-Ga-g]", music):
        raise InputError(f"there are no notes; {_HELP}")
    return _read_abc(text), "L:" in text or bool(re.search(r"[0-9/<>]", music))


def _read_spines(text: str) -> Score:
    lines = [line for line in text.splitlines() if line.strip() and line[0] != "!"]
    if len(lines) == 1:
        return _read_kern(text)
    spines = len(lines[0].split("\t"))
    body = [line for line in lines if not line.startswith(("**", "*-"))]
    whole = ["\t".join(["**kern"] * spines), *body, "\t".join(["*-"] * spines)]
    return read_kern("\n".join(whole).encode())[0]


def _read_kern(voice: str) -> Score:
    """A length holds until the next one."""
    lines, length = [], "4"
    for token in re.findall(r"[^\s,]+", voice.replace("|", "=")):
        if given := re.match(r"[(\[{]*(\d[\d%.]*)", token):
            length = given[1]
        if token not in ("**kern", "*-"):
            lines.append(token if given or token[0] in "=*." else length + token)
    return read_kern("\n".join(["**kern", *lines, "*-"]).encode())[0]


def _read_abc(text: str) -> Score:
    """Each field gets a line of its own. Those before the first note hold for every voice."""
    text = _ABC_FIELD.sub(lambda field: f"\n{field[0].strip('[]')}\n", text)
    lines = [line for line in map(str.strip, text.splitlines()) if line and line[:2] != "X:"]
    music = next(row for row, line in enumerate(lines) if not re.match(r"[A-UW-Z]:|%", line))
    head = "\n".join(["X:1", "L:1/8", "K:C", *lines[:music]])
    voices = "\n".join(lines[music:]).split("&")
    return _together([read_abc(f"{head}\n{voice}\n".encode())[0] for voice in voices])


def _together(parts: list[Score]) -> Score:
    if len(parts) == 1:
        return parts[0]
    columns = {name: np.concatenate([getattr(p, name) for p in parts]) for name in NOTE_COLUMNS}
    columns["voice"] = columns["staff"] = np.repeat(range(len(parts)), list(map(len, parts)))
    return replace(max(parts, key=lambda part: part.end_quarters), **columns)
