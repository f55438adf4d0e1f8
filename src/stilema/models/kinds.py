"""The table of the kinds of music. No other module asks which kind it has.

A new kind is one row here and one package. Rows name their parts as ``module:name``, so that only
what a command needs is imported.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from itertools import permutations
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, NamedTuple

from stilema.errors import InputError
from stilema.formats.extensions import (
    AUDIO_EXTENSIONS,
    MIDI_EXTENSIONS,
    NOTATION_EXTENSIONS,
    STREAM_EXTENSIONS,
)
from stilema.learn.method import Method


class Kind(NamedTuple):
    """A kind of music: its files, its methods and its parts.

    `extensions` are the files read as this kind unless the user says otherwise, and
    `also_reads` those that ``--as`` can make this kind.

    The first of the `methods` is the default; each names its own extractor. `parts` are:

    - ``read``: a path to its pieces;
    - ``explain``: a piece to its `Findings`, whose places are bars or seconds;
    - ``values``: the default method to a regressor, which fits, judges and gives `Pulls`;
    - ``upgrade``, of a kind that earlier formats had: see `models.upgrade`;
    - ``features``: a table of named numbers for other tools;
    - ``input``, ``take`` and ``sketch``, of a kind that is played: its `LiveInput`, its `Take`,
      and what the studio draws of a take;
    - ``train``, if a model needs more than its method's `fit`;
    - optional, and refused where absent: ``compare``, ``kinship`` (to explore), ``search``,
      ``span``, ``voices``, ``excerpt``, ``select`` (by metre and mode),
      ``analysis`` (the user's own), ``experts`` (to harmonize), ``transcribe`` (to notes)
      and ``windows`` (to chart and
      to listen).

    Pieces of a kind that `is_played` are takes, which cannot be had again.
    """

    name: str
    extensions: set[str]
    is_played: bool
    methods: dict[str, str]
    parts: dict[str, str]
    also_reads: frozenset[str] = frozenset()

    def part(self, name: str, *, wanted_for: str = "") -> Any:
        if name not in self.parts:
            able = " or ".join(f"{kind.name}s" for kind in KINDS.values() if name in kind.parts)
            raise InputError(f"{wanted_for or name} is for {able}, not {self.name}s")
        return resolve_name(f"stilema.{self.parts[name]}")

    def method(self, name: str | None, **options: Any) -> tuple[str, Method]:
        """The method's name and the method, with those options that are not None."""
        name = next(iter(self.methods)) if name in (None, "default") else str(name).lower()
        if name not in self.methods:
            others = [k.name for k in _ROWS if name in k.methods and k.also_reads & self.extensions]
            cure = f", or read the files with --as {others[0]}" if others else ""
            known = ", ".join(self.methods)
            raise InputError(f"{name!r} is no method for {self.name}s; choose {known}{cure}")
        given = {option: value for option, value in options.items() if value is not None}
        if given.keys() & {"window_seconds", "hop_seconds"}:
            self.part("windows", wanted_for="a window or a hop")
        return name, resolve_name(f"stilema.{self.methods[name]}")(**given)


_ROWS = (
    Kind(
        "score",
        NOTATION_EXTENSIONS,
        is_played=False,
        methods={
            "committee": "attribution.committee:Committee",
            "harmonet": "experts.harmonet:Harmonet",
        },
        parts={
            "read": "formats.files:read_scores",
            "upgrade": "models.upgrade.scores:upgrade",
            "values": "attribution.values:ScoreRegressor",
            "explain": "attribution.reasons.rules:find",
            "features": "attribution.features:commonest_patterns",
            "habits": "attribution.features:named_habits",
            "compare": "attribution.reasons.contrasts:compare",
            "span": "music.excerpt:in_bars",
            "voices": "music.excerpt:in_voices",
            "kinship": "attribution.kinship:Kinship",
            "search": "material.occurrences:find_pattern",
            "excerpt": "music.excerpt:random_excerpt",
            "select": "attribution.features:is_selected",
            "analysis": "formats.romantext.reader:with_given",
            "experts": "experts.networks:experts_of",
        },
        also_reads=frozenset(MIDI_EXTENSIONS),
    ),
    Kind(
        "performance",
        MIDI_EXTENSIONS,
        is_played=True,
        methods={
            "ensemble": "playing.methods:Ensemble",
            "bayes": "playing.methods:Bayes",
            "linear": "playing.methods:Linear",
            "cascade": "playing.methods:Cascade",
        },
        parts={
            "read": "formats.files:read_performances",
            "upgrade": "models.upgrade.takes:upgrade",
            "input": "playing.live:NoteInput",
            "take": "playing.live:MidiTake",
            "sketch": "music.sketches:of_performance",
            "train": "models.teaching:teach",
            "values": "windows.values:TakeRegressor",
            "explain": "windows.findings:find",
            "features": "playing.methods:Linear.mean_features",
            "windows": "playing.methods:Linear",
            "compare": "windows.contrasts:compare",
        },
    ),
    Kind(
        "recording",
        AUDIO_EXTENSIONS,
        is_played=True,
        methods={
            "ensemble": "models.recordings:Ensemble",
            "bayes": "models.recordings:Bayes",
            "linear": "models.recordings:Linear",
            "cascade": "models.recordings:Cascade",
        },
        parts={
            "read": "formats.files:read_recordings",
            "upgrade": "models.upgrade.takes:upgrade",
            "input": "sound.live:SoundInput",
            "take": "sound.live:WaveTake",
            "sketch": "music.sketches:of_recording",
            "train": "models.teaching:teach",
            "values": "windows.values:TakeRegressor",
            "transcribe": "sound.notes:transcribe",
            "explain": "windows.findings:find",
            "features": "models.recordings:mean_features",
            "compare": "windows.contrasts:compare",
            "windows": "models.recordings:Charted",
        },
    ),
    Kind(
        "stream",
        STREAM_EXTENSIONS,
        is_played=True,
        methods={"ensemble": "streams.method:Ensemble"},
        parts={
            "read": "formats.files:read_streams",
            "input": "streams.live:StreamInput",
            "take": "streams.live:TableTake",
            "sketch": "music.sketches:of_stream",
            "train": "models.teaching:teach",
            "values": "windows.values:TakeRegressor",
            "explain": "windows.findings:find",
            "features": "streams.method:Ensemble.mean_features",
            "compare": "windows.contrasts:compare",
            "windows": "streams.method:Outline",
        },
    ),
)
KINDS = {kind.name: kind for kind in _ROWS}


def kind_named(name: str) -> Kind:
    if name not in KINDS:
        raise InputError(f"{name!r} is no kind of music; choose {' or '.join(KINDS)}")
    return KINDS[name]


def kind_of(path: Path) -> Kind:
    """How a file is read by default. The first kind's reader explains an unknown extension."""
    return next((kind for kind in _ROWS if path.suffix.lower() in kind.extensions), _ROWS[0])


def commonest_kind(files: Iterable[Path]) -> Kind:
    """Reading names each file of another kind. Where one kind could read both, the user chooses."""
    counts = Counter(kind_of(file).name for file in files)
    for one, other in permutations(map(kind_named, counts), 2):
        if one.also_reads & other.extensions:
            raise InputError(
                f"mixes {one.name}s and {other.name}s; add --as {one.name} to read all so"
            )
    return KINDS[max(KINDS, key=counts.__getitem__)]
