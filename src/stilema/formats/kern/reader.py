"""Humdrum ``**kern`` files to scores.

Each line of a file is one moment, and each column (spine) one voice. The rightmost spine is the
top staff. The halves of a split spine share a staff, as do spines with one ``*staff`` number.
Of a spine's strophes, which are alternative readings, the first that is no ossia is the music.
"""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from math import inf

import numpy as np

from stilema.errors import InputError
from stilema.formats.kern.tokens import (
    parse_bar_number,
    parse_event,
    parse_key,
    parse_metre,
    parse_syllable,
    plain_text,
)
from stilema.formats.limits import MAX_NOTES, MAX_VOICES, check_limit
from stilema.formats.notation.bars import BarMarks, Metre
from stilema.formats.notation.texts import Texts
from stilema.formats.notation.written import FIELDS, STAFF, VOICE, build_score
from stilema.formats.text import decode
from stilema.music.key import Key
from stilema.music.score import TOLERANCE_QUARTERS, Score

_STAFF = re.compile(r"\*staff([0-9]{1,3})")
_MOST_NUMBERS = MAX_NOTES * len(FIELDS)
_PATH_CHANGES = {"*^", "*v", "*x", "*+", "*-"}
_RECORDS = ("!!!OTL", "!!!OPR", "!!!OMV:", "!!!OMD:", "!!!ENC:", "!!!EED:")
_INSTRUMENT = re.compile(r'\*I(?:"(?P<name>.+)|(?P<code>[a-z].*))')
_LYRICS = ("**text", "**silbe")
_STROPHE = re.compile(r"\*(?:S[/-]|Xstrophe)")
_STROPHE_ENDS = {"*S/fin", "*S-", "*Xstrophe"}


def read_kern(content: bytes) -> list[Score]:
    """Every piece in a kern file: one, unless several files were joined."""
    lines = enumerate(decode(content).replace("\r\n", "\n").replace("\r", "\n").split("\n"), 1)
    pieces: list[_Piece] = []
    records = upcoming = dict[str, str]()
    for number, line in lines:
        if line.startswith("**"):
            pieces.append(_Piece(line, upcoming))
            pieces[-1].read(lines)
            records, upcoming = upcoming, {}
        elif line.startswith("!"):
            # Between pieces, a title or segment name opens the next one's records.
            if line.startswith(("!!!!SEGMENT", "!!!COM", "!!!OPR", "!!!OTL")):
                records = upcoming
            _note_record(line, records)
        elif line.strip(" \t\x1a"):
            raise InputError(f"line {number} is outside any **kern spine; is this a kern file?")
    if not any(piece.has_kern for piece in pieces):
        raise InputError("there is no **kern spine; is this a kern file?")
    pieces[-1].records = upcoming | pieces[-1].records
    return [piece.score() for piece in pieces if piece.has_kern]


def _note_record(line: str, records: dict[str, str]) -> None:
    if line.startswith(_RECORDS) and (text := line.partition(":")[2].strip()):
        records.setdefault(line[3:6], plain_text(text))


@dataclass(slots=True)
class _Spine:
    """One column. The halves of a split spine share its `track`; `kind` is its ``**`` name."""

    track: int
    kind: str
    busy_until: float = 0.0
    voice: int = 0
    metre: Metre | None = None
    is_alternative: bool = False


class _Piece:
    """One piece as it is read, from its ``**kern`` line to its ``*-``."""

    def __init__(self, header: str, records: dict[str, str]) -> None:
        self.records = records
        self.spines = [_Spine(track, name) for track, name in enumerate(header.split())]
        self.tracks = len(self.spines)
        self.has_kern = "**kern" in header.split()
        self.staff_of_track: dict[int, int] = {}
        self.name_of_track: dict[int, str] = {}
        self.syllables: list[tuple[float, int, str]] = []
        self.notes: list[float] = []
        self.marks = BarMarks()
        self.key: Key | None = None
        self.now = self.last_onset = 0.0
        self._find_voices()

    def read(self, lines: Iterator[tuple[int, str]]) -> None:
        number = 0
        try:
            for number, line in lines:  # noqa: B007
                first = line[:1]
                if first == "!":
                    if line[:3] == "!!!":
                        _note_record(line, self.records)
                    continue
                tokens = line.split("\t")
                if len(tokens) != len(self.spines) or first in " \t":
                    if not line.strip():
                        continue
                    tokens = self._without_padding(tokens)
                    first = tokens[0][0]
                if first == "=":
                    self._read_barline(tokens)
                elif first != "*":
                    self._read_events(tokens)
                else:
                    self._read_interpretations(list(map(str.strip, tokens)))
                    if not self.spines:
                        return
        except InputError as error:
            raise InputError(f"line {number}: {error}") from None
        raise InputError(
            "the file ends before its closing *- line; if it is cut off, fetch it again"
        )

    def _without_padding(self, tokens: list[str]) -> list[str]:
        tokens = [token.strip() for token in tokens if token.strip()]
        if len(tokens) != len(self.spines):
            raise InputError(
                f"{len(tokens)} fields for {len(self.spines)} spines; "
                "separate fields by tabs, and check that the file is not cut off"
            )
        return tokens

    def _read_events(self, tokens: list[str]) -> None:
        now, notes = self.now, self.notes
        later = now + TOLERANCE_QUARTERS
        following = inf
        begun = False
        for column, spine in self.voices:
            token = tokens[column]
            if token != ".":
                held, chord = parse_event(token)
                if held:
                    begun = True
                    spine.busy_until = now + held
                    for note in chord:
                        notes += (now, spine.voice, spine.track)
                        notes += note
            if later < spine.busy_until < following:
                following = spine.busy_until
        if len(notes) > _MOST_NUMBERS:
            check_limit(len(notes) / len(FIELDS), MAX_NOTES, "notes")
        if begun:
            self.last_onset, self.now = now, following
            for column, track in self.verses:
                if tokens[column] != ".":
                    self.syllables.append((now, track, tokens[column]))
        elif all(tokens[column] == "." for column, _ in self.voices):
            self._move_barline_under_held_notes()

    def _read_barline(self, tokens: list[str]) -> None:
        number = parse_bar_number(tokens[self.voices[-1][0] if self.voices else 0])
        if number is not None or self.now not in self.marks.barlines:
            self.marks.barlines[self.now] = number

    def _move_barline_under_held_notes(self) -> None:
        """An empty line after a barline means that every voice holds a note across it."""
        barlines, metres = self.marks.barlines, self.marks.metres
        if self.now in barlines and metres:
            number = barlines.pop(self.now)
            due = next(reversed(barlines), 0.0) + next(reversed(metres.values())).quarters
            barlines[due if self.last_onset < due < self.now else self.now] = number

    def _read_interpretations(self, tokens: list[str]) -> None:
        if _STROPHE.search("".join(tokens)):
            self._choose_strophes(tokens)
        metre_changed = False
        for column, spine in self.voices:
            token = tokens[column]
            if token == "*":
                continue
            if token.startswith("*k["):
                fifths = token.count("#") - token.count("-")
                self.marks.key_fifths[self.now] = max(-7, min(7, fifths))
            elif token.startswith("*M") and (metre := parse_metre(token)):
                spine.metre, metre_changed = metre, True
            elif token.startswith("*staff") and (staff := _STAFF.match(token)):
                self.staff_of_track.setdefault(spine.track, int(staff[1]))
            elif token.startswith("*I") and (named := _INSTRUMENT.match(token)):
                known = self.name_of_track.get(spine.track)
                self.name_of_track[spine.track] = named["name"] or known or named["code"]
            elif self.key is None and not self.notes and ":" in token:
                self.key = parse_key(token)
        if metre_changed:
            # In mensural music the voices may differ: follow most of them, or the highest.
            metres = Counter(spine.metre for _, spine in reversed(self.voices) if spine.metre)
            self.marks.metres[self.now] = max(metres, key=metres.__getitem__)
        if not _PATH_CHANGES.isdisjoint(tokens) or "**kern" in tokens:
            self._change_paths(tokens)

    def _choose_strophes(self, tokens: list[str]) -> None:
        chosen: dict[int, str] = {}
        for spine, token in zip(self.spines, tokens, strict=True):
            if token in _STROPHE_ENDS:
                spine.is_alternative = False
            elif token.startswith("*S/"):
                ossia = token.lower().startswith("*s/ossia")
                spine.is_alternative = ossia or chosen.setdefault(spine.track, token) != token
        self._find_voices()

    def _change_paths(self, tokens: list[str]) -> None:
        exchanged = [column for column, token in enumerate(tokens) if token == "*x"]
        for left, right in zip(exchanged[::2], exchanged[1::2], strict=False):
            self.spines[left], self.spines[right] = self.spines[right], self.spines[left]
        spines: list[_Spine] = []
        for spine, token, before in zip(self.spines, tokens, ["", *tokens], strict=False):
            if token == before == "*v":
                spines[-1].busy_until = max(spines[-1].busy_until, spine.busy_until)
                spines[-1].is_alternative &= spine.is_alternative
            elif token != "*-":
                spines.append(spine)
            if token == "*^":
                spines.append(replace(spine))
            elif token == "*+":
                spines.append(_Spine(self.tracks, ""))
                self.tracks += 1
            elif token == "**kern":
                spine.kind, self.has_kern = token, True
        self.spines = spines
        self._find_voices()

    def _find_voices(self) -> None:
        check_limit(max(len(self.spines), self.tracks), MAX_VOICES, "spines")
        self.voices = [
            (column, spine)
            for column, spine in enumerate(self.spines)
            if spine.kind == "**kern" and not spine.is_alternative
        ]
        # Lyrics stand to the right of their notes, with the first verse first.
        verses, track = dict[int, int](), -1
        for column, spine in enumerate(self.spines):
            track = spine.track if spine.kind == "**kern" else track
            if spine.kind in _LYRICS and track >= 0:
                verses.setdefault(track, column)
        self.verses = [(column, track) for track, column in verses.items()]
        layers: dict[int, int] = {}
        for _, spine in self.voices:
            spine.voice = layers[spine.track] = layers.get(spine.track, -1) + 1

    def score(self) -> Score:
        table = np.fromiter(self.notes, np.float64, len(self.notes)).reshape(-1, len(FIELDS))
        layer, track = table[:, VOICE], table[:, STAFF].astype(int)
        from_top = np.arange(self.tracks)[::-1]
        names = [self.staff_of_track.get(t, -1 - t) for t in reversed(range(self.tracks))]
        staves = [names.index(name) for name in reversed(names)]
        table[:, STAFF] = np.array(staves)[track]
        table[:, VOICE] = (table[:, STAFF] * MAX_VOICES + from_top[track]) * MAX_VOICES + layer
        texts = self._texts(staves)
        return build_score(table, self.marks, texts, end_quarters=self.now, declared_key=self.key)

    def _texts(self, staves: list[int]) -> Texts:
        record = defaultdict(str, self.records)
        # Without a parent work, the title of a movement with a number and tempo is its work's.
        title, work = (record["OTL"], record["OPR"]) if record["OPR"] else ("", record["OTL"])
        return Texts(
            title,
            work,
            record["OMD"] and record["OMV"],
            record["ENC"] or record["EED"],
            {staves[track]: plain_text(name) for track, name in self.name_of_track.items()},
            {
                (onset, staves[track]): syllable
                for onset, track, token in self.syllables
                if (syllable := parse_syllable(token))
            },
        )
