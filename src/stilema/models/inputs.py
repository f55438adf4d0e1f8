"""Whatever a user hands over, read as one kind of music: a piece, or a corpus."""

from __future__ import annotations

import logging
import os
import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial
from io import IOBase
from pathlib import Path
from typing import Any, Literal, NamedTuple

from stilema.corpus.corpus import Corpus, CorpusReader, read_corpus, style_indices
from stilema.corpus.listing import list_corpus
from stilema.corpus.pieces import Music, Named, file_of, read_file, with_notes
from stilema.corpus.takes import check_takes
from stilema.errors import InputError, blaming
from stilema.formats.extensions import is_music_file
from stilema.formats.files import score_from_stream
from stilema.models.classification import Span
from stilema.models.kinds import KINDS, Kind, commonest_kind, kind_named, kind_of
from stilema.music.excerpt import BarSpan, Voices, bars_text, span_words, voices_text

# A path, a note table or a music21 Stream, whose type cannot be named without a slow import.
Source = str | os.PathLike[str] | Music | Any
logger = logging.getLogger("stilema")


def read_named(source: Source, kind: str | None) -> list[Named]:
    if isinstance(source, str | os.PathLike):
        name = os.fspath(source)
        return read_file(name, (kind_named(kind) if kind else kind_of(file_of(name))).part("read"))
    if _is_collection(source):
        return [piece for one in each_source(source) for piece in read_named(one, kind)]
    if not (isinstance(source, Music) or _is_from_music21(source)):
        cure = "give a file's path, or music as stilema.read returns it"
        if hasattr(source, "dtype"):
            cure = "for sound, give stilema.Recording.from_samples(samples, rate)"
        raise InputError(f"an object of type {type(source).__name__} is no piece of music; {cure}")
    music = source if isinstance(source, Music) else score_from_stream(source)
    if kind not in (None, music.kind):
        raise InputError(f"a {kind} is needed here, not a {music.kind}")
    return [Named(getattr(music, "title", "") or f"untitled {music.kind}", music)]


def each_source(sources: Any) -> list[Source]:
    """The sources, with those of any list or generator among them in its place."""
    return [s for one in sources for s in (each_source(one) if _is_collection(one) else [one])]


def _is_collection(source: Source) -> bool:
    is_numbers = getattr(getattr(source, "dtype", None), "kind", "O") not in "OU"
    is_one = isinstance(source, str | bytes | IOBase | Music) or _is_from_music21(source)
    return isinstance(source, Iterable) and not (is_one or is_numbers)


def _is_from_music21(source: Source) -> bool:
    return any(kind.__module__.startswith("music21.") for kind in type(source).__mro__)


def read_one(source: Source, kind: str | None) -> Named:
    """One piece that has notes."""
    pieces = read_named(source, kind)
    if len(pieces) != 1 and _is_collection(source):
        raise InputError(f"{len(pieces)} pieces were given; give one at a time")
    if len(pieces) != 1:
        raise InputError(f"{source}: holds {len(pieces)} pieces; choose one, as in {source}#1")
    return with_notes(pieces[0])


class Questioned(NamedTuple):
    """The `span` of a named piece that is to be judged, as `music`.

    `sources` are what it was cut from, by which a copy is known.
    """

    name: str
    music: Music
    span: Span
    sources: Sequence[Music]


class Focus(NamedTuple):
    """What a user says of a score: its bars and voices to judge, its key and its analysis."""

    bars: BarSpan | None = None
    voices: Voices | None = None
    key: str | None = None
    analysis: str | Path | None = None

    def on(self, piece: Named) -> Questioned:
        name, music = with_notes(piece)
        kind, sources = KINDS[music.kind], [music]
        bars, voices = None if self.bars is None else bars_text(self.bars), voices_text(self.voices)
        with blaming(name):
            if self.key or self.analysis:
                apply = kind.part("analysis", wanted_for="a key or an analysis")
                music = apply(music, self.key, self.analysis)
            if voices:
                sources.append(music := kind.part("voices", wanted_for="--voices")(music, voices))
            if bars is not None:
                music = kind.part("span", wanted_for="--bars")(music, bars)
        span = Span(bars, voices, span_words(music, of_bars=bool(bars), of_voices=bool(voices)))
        return Questioned(name, music, span, sources)


def load_corpus(
    source: str | Path,
    *,
    kind: str | None = None,
    styles: Sequence[str] | None = None,
    metre: str | None = None,
    mode: Literal["major", "minor"] | None = None,
    voices: Voices | None = None,
    labelled: bool = True,
    most_pieces: int | None = None,
) -> Corpus:
    """Read a corpus, or part of one.

    Parameters
    ----------
    source : str or Path
        A folder with a subfolder per style, a CSV manifest or ``music21:NAME,NAME``.
    kind : str, optional
        ``"score"`` reads MIDI as a score. By default the extension decides.
    styles : list of str, optional
        Only these styles.
    metre : str, optional
        Only scores in ``"duple"`` or ``"triple"`` metre, or in a signature such as ``"3/4"``.
    mode : {"major", "minor"}, optional
        Only scores in this mode.
    voices : str, int or list, optional
        Only these voices of each score: by number from 0, as `notes` gives it, by the name of their
        part, or ``"top"`` or ``"bottom"``. A model remembers them.
    labelled : bool
        If false, pieces without a style are read too.
    most_pieces : int, optional
        Refuse a larger corpus, as soon as that is known.

    Returns
    -------
    Corpus
        A file that cannot be read is logged, and listed in its `skipped`.

    Examples
    --------
    >>> stilema.load_corpus("music21:bach/bwv25,corelli", metre="duple").styles
    ['bach/bwv25', 'corelli']
    """
    if not isinstance(source, str | os.PathLike):
        raise InputError(
            f"an object of type {type(source).__name__} is no corpus; give the path of a folder "
            "with a subfolder per style, or of a CSV file with the columns path and style"
        )
    entries = list_corpus(source, warn=logger.warning, labelled=labelled)
    with blaming(source):
        if styles:
            known = sorted({entry.style for entry in entries})
            wanted = {known[index] for index in style_indices(styles, known)}
            entries = [entry for entry in entries if entry.style in wanted]
        files = [file_of(str(entry.path)) for entry in entries]
        chosen = kind_named(kind) if kind else commonest_kind(filter(is_music_file, files))
        voices = voices_text(voices)
        select = _selector(chosen, metre and metre.lower(), mode, voices)
    if chosen.is_played:
        check_takes(entries)
    reading = CorpusReader(chosen.name, chosen.part("read"), select, most_pieces)
    corpus = read_corpus(str(source), entries, reading)
    options = {"kind": kind, "styles": styles and corpus.styles, "metre": metre, "mode": mode}
    options["voices"] = voices
    return replace(corpus, selection={name: value for name, value in options.items() if value})


def _selector(kind: Kind, metre: str | None, mode: str | None, voices: str | None) -> Any:
    if metre or mode:
        kind.part("select", wanted_for="--metre or --mode, without --as score,")
    if metre and not re.fullmatch(r"duple|triple|\d+/\d+", metre):
        raise InputError(f"{metre!r} is not a metre; write duple, triple or a signature like 3/4")
    if voices:
        kind.part("voices", wanted_for="--voices, without --as score,")
    return partial(_selected, metre, mode, voices) if metre or mode or voices else None


def _selected(metre: str | None, mode: str | None, voices: str | None, music: Music) -> Any:
    kind = KINDS[music.kind]
    if (metre or mode) and not kind.part("select")(music, metre=metre, mode=mode):
        return None
    return kind.part("voices")(music, voices) if voices else music


def as_corpus(
    corpus: Corpus | str | Path, *, least_styles: int = 2, or_values: bool = False
) -> Corpus:
    """With no `least_styles`, pieces need no label; `or_values`, they may have those instead."""
    if not isinstance(corpus, Corpus):
        corpus = load_corpus(corpus, labelled=bool(least_styles))
    if not least_styles or (or_values and corpus.value_names):
        return corpus
    if corpus.value_names and any(corpus.styles):
        corpus = corpus.only(lambda piece: piece.entry.style)
    corpus.need_styles(least_styles)
    return corpus
