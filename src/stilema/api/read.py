"""What was read from a file, row by row."""

from pathlib import Path
from typing import Any, cast

from stilema.corpus.pieces import Music, Named
from stilema.errors import blaming
from stilema.models.inputs import Focus, Source, read_named, read_one
from stilema.models.kinds import KINDS
from stilema.music.excerpt import Voices
from stilema.music.score import Score
from stilema.results import Result, Table
from stilema.theory.harmony import analyse


class Records(list[dict[str, Any]], Result):
    """A list of plain dictionaries with the same keys, ready for ``pandas.DataFrame``."""

    def to_json(self) -> list[dict[str, Any]]:
        return list(self)

    def tables(self) -> list[Table]:
        rows = [[f"{v:g}" if isinstance(v, float) else v for v in row.values()] for row in self]
        return [Table("", list(self[0]) if self else [], rows, "" if self else "No notes.")]


def read(source: Source, *, kind: str | None = None) -> list[Music]:
    """Read every piece in a file or a music21 Stream: one, except in a book of tunes.

    Parameters
    ----------
    source : str, Path, Score, Performance or music21 Stream
        ``FILE#3`` is the third piece of a book.
    kind : str, optional
        ``"score"`` reads MIDI as a score. By default the extension decides.

    Returns
    -------
    list of Score, Performance or Recording
        A score's times are in quarter notes, the others' in seconds.

    Examples
    --------
    >>> from music21.corpus import getWork
    >>> chorale = getWork("bach/bwv66.6")
    >>> (score,) = stilema.read(chorale)
    >>> len(score)
    163
    """
    return [piece.music for piece in read_named(source, kind)]


def notes(source: Source, *, kind: str | None = None, voices: Voices | None = None) -> Records:
    """List the notes of a file, with ties merged and at sounding pitch.

    Parameters
    ----------
    source : str, Path, Score, Performance or music21 Stream
        ``FILE#3`` is the third piece of a book.
    kind : str, optional
        ``"score"`` reads MIDI as a score. By default the extension decides.
    voices : optional
        Only these, as in `load_corpus`.

    Returns
    -------
    list of dict
        Times are in quarter notes for a score, else in seconds. In a book of tunes each row also
        has the number of its `piece`.

    Examples
    --------
    >>> from music21.corpus import getWork
    >>> chorale = getWork("bach/bwv66.6")
    >>> first = stilema.notes(chorale)[0]
    >>> first["bar"], first["beat"]
    (0, 4.0)
    """
    pieces = read_named(source, kind)
    if voices is not None:
        pieces = [Named(piece.name, Focus(voices=voices).on(piece).music) for piece in pieces]
    if len(pieces) == 1:
        return Records(_records(pieces[0]))
    return Records(
        {"piece": number} | record
        for number, piece in enumerate(pieces, start=1)
        for record in _records(piece)
    )


def _records(piece: Named) -> list[dict[str, Any]]:
    kind, music = KINDS[piece.music.kind], cast(Any, piece.music)
    with blaming(piece.name):
        return (kind.part("transcribe")(music) if "transcribe" in kind.parts else music).records()


def chords(
    source: Source,
    *,
    voices: Voices | None = None,
    key: str | None = None,
    analysis: str | Path | None = None,
) -> Records:
    """Name the chord on each beat of a score.

    Parameters
    ----------
    source : str, Path, Score, Performance or music21 Stream
        ``FILE#3`` is the third piece of a book.
    voices : optional
        Only these, as in `load_corpus`.
    key : str, optional
        The home key, such as ``"f# minor"``, in place of ours.
    analysis : str or Path, optional
        A RomanText file, in place of our chords.

    Returns
    -------
    list of dict
        Each beat's `root` (0 is C), `quality`, `function` and `numeral`.

    Examples
    --------
    >>> from music21.corpus import getWork
    >>> chorale = getWork("bach/bwv66.6")
    >>> last = stilema.chords(chorale)[-1]
    >>> last["root"], last["quality"]
    (6, 'major')
    """
    piece = Focus(None, voices, key, analysis).on(read_one(source, "score"))
    with blaming(piece.name):
        return Records(analyse(cast(Score, piece.music)).records())
