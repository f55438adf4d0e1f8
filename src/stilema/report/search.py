"""The hits of a pattern, as tables and as a page."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from stilema.errors import InputError
from stilema.evidence import shown_name
from stilema.material.melodies import Melodies
from stilema.material.places import place_words
from stilema.music.score import Score
from stilema.report.examples import COLUMN_WIDTH, MusicExample, engrave_examples
from stilema.report.page import PALETTE, render, short_path
from stilema.results import Table, counted, percent

MOST_ENGRAVED, MOST_BARS, MOST_LISTED = 40, 32, 2000
MOST_CHOOSABLE_NOTES = 10_000
SHARED, VARIANT = PALETTE[:2]


def hit_table(hits: Sequence[dict[str, Any]], most: int) -> Table:
    rows = [
        (hit["file"], place_words(hit), f"{hit['beat']:g}", f"{hit['distance']:g}", how(hit))
        for hit in hits[:most]
    ]
    note = f"These are the nearest {most:,}; --json has all." if len(hits) > most else ""
    return Table("", ("file", "where", "from beat", "distance", "how"), rows, note)


def rate_table(rates: Sequence[dict[str, Any]]) -> Table:
    rows = [
        (
            shown_name(rate["style"]),
            f"{rate['pieces_with_hits']:,} of {rate['pieces']:,}",
            percent(rate["pieces_with_hits"] / rate["pieces"], digits=0),
            rate["hits"],
            f"{rate['hits_per_10000_notes']:.2f}",
        )
        for rate in rates
    ]
    note = "A fingerprint is in many works of one style; many hits in one work are its subject."
    return Table(
        "Rates", ("style", "pieces with it", "share", "hits", "per 10,000 notes"), rows, note
    )


def how(match: dict[str, Any]) -> str:
    """What has become of the material in a hit or a passage."""
    shift, values = match["transposition"], match["note_values"]
    words = [
        f"{counted(abs(shift), 'semitone')} {'up' if shift > 0 else 'down'}"
        if shift
        else "at pitch"
    ]
    if match.get("form", "original") != "original":
        words.append(match["form"])
    if values and abs(values - 1) > 0.01:
        words.append(f"note values × {values:.2g}")
    if match.get("inverted_at_octave"):
        words.append("inverted at the octave")
    return ", ".join(words)


def marked(score: Score, rows: np.ndarray, variants: np.ndarray) -> MusicExample:
    """The voices and bars of these notes. A variant has its own colour, and a star below."""
    voices, variants = np.unique(score.voice[rows]).tolist(), np.intersect1d(rows, variants)
    bars = score.bars.index_at(score.onset_quarters[rows])
    return MusicExample(
        score,
        range(bars.min(), bars.max() + 1)[:MOST_BARS],
        dict.fromkeys(rows.tolist(), SHARED) | dict.fromkeys(variants.tolist(), VARIANT),
        voices,
        [(onset, "*") for onset in np.unique(score.onset_quarters[variants]).tolist()],
        width=COLUMN_WIDTH,
    )


def search_page(result: Any) -> str:
    """Of `PatternSearch`. Every piece gets a hit engraved before any gets a second."""
    found, pattern, pieces = result.found, result.pattern, result.corpus.pieces
    seen: Counter[int] = Counter()
    turn = []
    for piece in found.piece[:MOST_LISTED].tolist():
        seen[piece] += 1
        turn.append(seen[piece])
    shown = sorted(np.argsort(turn, kind="stable")[:MOST_ENGRAVED].tolist())
    examples = [
        marked(pieces[found.piece[n]].music, rows[rows >= 0], rows[found.changed[n]])
        for n, rows in zip(shown, found.rows[shown], strict=True)
    ]
    sought, *engraved = engrave_examples(
        [marked(pattern.score, pattern.notes.row, np.zeros(0, int)), *examples]
    )
    hits = [hit | {"file": short_path(hit["file"])} for hit in result.hits[: MOST_LISTED + 1]]
    return render(
        "search.html",
        title=f"A pattern in {Path(result.corpus.name).name or result.corpus.name}",
        provenance=result.provenance,
        result=result,
        sought=sought,
        shown=[
            (result.hits[n], pieces[found.piece[n]].music.title, example)
            for n, example in zip(shown, engraved, strict=True)
        ],
        rates=rate_table(result.rates),
        table=hit_table(hits, MOST_LISTED),
        how=how,
    )


def choosing_page(title: str, score: Score) -> str:
    """The score, in which to choose a pattern. It tells the page that frames it the chosen rows."""
    if len(score) > MOST_CHOOSABLE_NOTES:
        raise InputError(f"{title}: is too long to engrave; give a span of bars, such as 1-40")
    first, last = score.bars.index_at(score.onset_quarters[[0, -1]])
    (engraved,) = engrave_examples([MusicExample(score, range(first, last + 1), id_prefix="n")])
    lines = Melodies.of([score])
    line_of_row = lines.line[np.argsort(lines.row)].tolist()
    return render("choosing.html", title=title, engraved=engraved, lines=line_of_row)
