"""Where a pattern occurs.

Each of its voices is aligned with every line at once, interval by interval, so that transposition
costs nothing. The voices of a module are then paired where they sound together. Rhythm is judged
last, on the notes that were aligned.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple, TypeVar

import numpy as np

from stilema.material.melodies import Melodies, spans
from stilema.material.pattern import INFLECTION, OTHER_LENGTH, REPEAT, Pattern, meeting_notes
from stilema.music.score import TOLERANCE_QUARTERS, Score

# So many notes are searched at a time, which then stay in the processor's cache.
BLOCK_NOTES = 100_000
# A cell of the alignment is a byte, which counts the distance in quarters.
_UNIT, _FAR, _NO_INTERVAL = 0.25, np.uint8(200), -128


class _Move(NamedTuple):
    """A step of an alignment: some intervals of the pattern against some of a line.

    They must span the `same` interval; or a step more or less, which is the `turn` of a tonal
    answer; or any, at an `end` of the pattern, which nothing holds in place. In a `repeat` the
    further notes only strike the first again.
    """

    ours: int
    theirs: int
    distance: float
    rule: Literal["same", "turn", "end", "repeat"] = "same"


# A tie goes to the earlier.
_MOVES = (
    _Move(1, 1, 0),
    _Move(1, 2, REPEAT, "repeat"),
    _Move(1, 3, REPEAT, "repeat"),
    _Move(2, 1, REPEAT, "repeat"),
    _Move(2, 2, 1),
    _Move(1, 1, 1, "end"),
    _Move(3, 3, 2),
    _Move(2, 2, 2, "end"),
    _Move(1, 1, 1, "turn"),
    _Move(1, 2, 1),
    _Move(2, 1, 1),
)


class Hits(NamedTuple):
    """A table of occurrences.

    `rows` is hits × the pattern's notes: the row in its `piece` of each, or -1 if it is left out.
    `changed` marks those of another pitch. `transposition` is in semitones, `note_values` is 2
    where they are doubled, and `inverted_at_octave` says that a module's voices have swapped.
    """

    piece: np.ndarray
    rows: np.ndarray
    changed: np.ndarray
    form: np.ndarray
    distance: np.ndarray
    transposition: np.ndarray
    note_values: np.ndarray
    inverted_at_octave: np.ndarray


class _Aligned(NamedTuple):
    """A table of alignments.

    `notes` has the note of the lines for each of the pattern's, or -1. `distance` is that of the
    moves, and `inflections` counts the intervals that have other accidentals.
    """

    notes: np.ndarray
    distance: np.ndarray
    inflections: np.ndarray


_Table = TypeVar("_Table", Hits, _Aligned)


def find_pattern(pattern: Pattern, scores: Sequence[Score]) -> Hits:
    """All hits, the nearest first, and then in the order of the scores."""
    blocks = np.cumsum([len(score) for score in scores]) // BLOCK_NOTES
    found = []
    for pieces in np.split(np.arange(len(scores)), np.flatnonzero(np.diff(blocks)) + 1):
        lines = Melodies.of([scores[piece] for piece in pieces])
        hits = _joined([_hits(pattern, name, lines) for name in pattern.forms()])
        hits = _taken(hits, _distinct(hits, len(lines)))
        rows = np.where(hits.rows < 0, -1, lines.row[hits.rows])
        found.append(hits._replace(piece=pieces[hits.piece], rows=rows))
    hits = _joined(found)
    return _taken(hits, np.lexsort((hits.rows[:, 0], hits.piece, hits.distance)))


def _hits(pattern: Pattern, name: str, lines: Melodies) -> Hits:
    """Those of one form. Their `rows` are still those of the lines."""
    form, most = pattern.forms()[name], pattern.most_distance
    voices = [form.select(form.line == line) for line in range(form.line[-1] + 1)]
    # With more than a third of its notes changed, a voice would be found everywhere.
    limits = [min(most, max(len(voice) - 2, 0) // 3 + 3 * REPEAT) for voice in voices]
    aligned = [
        _Matcher(voice, lines, limit).alignments(with_rhythm=pattern.rhythm)
        for voice, limit in zip(voices, limits, strict=True)
    ]
    notes, distance, inflections = _paired(form, lines, *aligned) if aligned[1:] else aligned[0]
    note_values, other_lengths = _timing(form, lines, notes, with_rhythm=pattern.rhythm)
    distance = distance + INFLECTION * (inflections > 0) + OTHER_LENGTH * other_lengths
    near = distance <= most
    notes = notes[near]
    semitones, steps = lines.pitch[notes] - form.pitch, lines.step[notes] - form.step
    shifts, changed = [], np.zeros(notes.shape, bool)
    for own in (form.line == line for line in range(len(voices))):
        shifts.append(_median(semitones[:, own], notes[:, own] >= 0))
        changed[:, own] = (semitones[:, own] != shifts[-1][:, None]) & (
            steps[:, own] != _median(steps[:, own], notes[:, own] >= 0)[:, None]
        )
    height = voices[0].pitch.mean() - voices[-1].pitch.mean()
    return Hits(
        lines.piece[notes[:, 0]],
        notes,
        changed & (notes >= 0),
        np.full(len(notes), name),
        distance[near],
        shifts[0].astype(int),
        note_values[near].round(3) if pattern.rhythm else np.full(len(notes), None),
        height * (height + shifts[0] - shifts[-1]) < 0,
    )


class _Matcher:
    """A voice of the pattern against the lines, to be aligned up to the distance `most`."""

    def __init__(self, voice: Melodies, lines: Melodies, most: float) -> None:
        self._voice, self._lines, self._most = voice, lines, most
        self._moves = [move for move in _MOVES if move.distance <= most]
        self._intervals = {span: _intervals(lines, span) for span in (1, 2, 3)}

    def _to(self, note: int, at: np.ndarray | slice) -> Iterator[tuple[_Move, np.ndarray]]:
        """Each move that ends at this note of the voice, and which notes of the lines it misses."""
        voice = self._voice
        for move in self._moves:
            start, is_last = note - move.ours, note == len(voice) - 1
            if start < 0 or (move.rule == "end" and start > 0 and not is_last):
                continue
            if move.rule == "repeat" and np.ptp(voice.pitch[start:note]):
                continue
            steps, semitones = (each[at] for each in self._intervals[move.theirs])
            step, semitone = (int(each[note] - each[start]) for each in (voice.step, voice.pitch))
            if move.rule in ("same", "repeat"):
                misses = (steps != step) & (semitones != semitone)
            else:
                misses = steps == _NO_INTERVAL if move.rule == "end" else abs(steps - step) != 1
            for span in range(1, move.theirs) if move.rule == "repeat" else ():
                misses |= self._intervals[span][1][at] != semitones
            yield move, misses

    def alignments(self, *, with_rhythm: bool) -> _Aligned:
        """One for each note at which the voice can end."""
        cells = np.full((len(self._voice), len(self._lines)), _FAR)
        cells[0] = 0
        for note in range(1, len(cells)):
            for move, misses in self._to(note, slice(None)):
                reached = cells[note - move.ours, : -move.theirs] + int(move.distance / _UNIT)
                np.maximum(reached, misses[move.theirs :].view(np.uint8) * _FAR, out=reached)
                np.minimum(cells[note, move.theirs :], reached, out=cells[note, move.theirs :])
        ends = np.flatnonzero(cells[-1] <= int(self._most / _UNIT))
        return self._traced(cells, ends, OTHER_LENGTH if with_rhythm else 0)

    def _traced(self, cells: np.ndarray, ends: np.ndarray, pace_cost: float) -> _Aligned:
        """Back from the ends. Of moves that are about as good, one that keeps the pace wins."""
        voice, lines = self._voice, self._lines
        found = _Aligned(np.full((len(ends), len(voice)), -1), *np.zeros((2, len(ends))))
        notes, pace = found.notes, np.zeros(len(ends))
        notes[:, -1], waiting = ends, np.full(len(ends), len(voice) - 1)
        for note in range(len(voice) - 1, 0, -1):
            hits = np.flatnonzero(waiting == note)
            here = notes[hits, note]
            moves, misses = zip(*self._to(note, here), strict=True)
            ours, theirs, distance = (
                np.array([move[field] for move in moves]) for field in range(3)
            )
            start, there = (note - ours)[:, None], (here - theirs[:, None]).clip(0)
            paces = lines.onset_quarters[here] - lines.onset_quarters[there]
            paces /= (voice.onset_quarters[note] - voice.onset_quarters[start]).clip(
                TOLERANCE_QUARTERS
            )
            cost = cells[start, there] * _UNIT + distance[:, None]
            cost += pace_cost * (abs(paces - pace[hits]) > 0.01)
            best = np.where(misses, np.inf, cost).argmin(axis=0), np.arange(len(hits))
            move, start, there = best[0], note - ours[best[0]], there[best]
            notes[hits, start], waiting[hits], pace[hits] = there, start, paces[best]
            for back in (1, 2):
                between = (ours[move] > back) & (theirs[move] > back)
                notes[hits[between], note - back] = here[between] - back
            found.distance[hits] += distance[move]
            found.inflections[hits] += (
                lines.step[here] - lines.step[there] == voice.step[note] - voice.step[start]
            ) & (lines.pitch[here] - lines.pitch[there] != voice.pitch[note] - voice.pitch[start])
        return found


def _intervals(lines: Melodies, span: int) -> tuple[np.ndarray, np.ndarray]:
    """The steps and the semitones to each note from the one `span` notes earlier in its line."""
    steps, semitones = (
        (each - np.roll(each, span)).astype(np.int8) for each in (lines.step, lines.pitch)
    )
    across = (np.flatnonzero(lines.opens)[:, None] + np.arange(span)).clip(max=len(lines) - 1)
    steps[across] = semitones[across] = _NO_INTERVAL
    return steps, semitones


def _paired(form: Melodies, lines: Melodies, one: _Aligned, other: _Aligned) -> _Aligned:
    """Alignments of two voices that meet as in the pattern, at its interval in any octave."""
    count, meetings = one.notes.shape[1], meeting_notes(form)
    held, struck = meetings[len(meetings) // 2]
    sides = [one.notes, other.notes]
    holding, striking = (sides[form.line[n]][:, n - count * form.line[n]] for n in (held, struck))
    # One clock runs through all pieces.
    clock = lines.piece * (lines.release_quarters.max() + 1) + lines.onset_quarters
    order = np.argsort(clock[striking])
    first, stop = clock[striking[order]].searchsorted(
        clock[holding] + np.outer([0, 1], lines.duration_quarters[holding]) - TOLERANCE_QUARTERS
    )
    ours, theirs = spans(first, stop - first)
    pair = (ours, order[theirs]) if held < count else (order[theirs], ours)
    one, other = _taken(one, pair[0]), _taken(other, pair[1])
    notes = np.hstack([one.notes, other.notes])
    steps, semitones = (
        _median(apart[:, :count], one.notes >= 0) - _median(apart[:, count:], other.notes >= 0)
        for apart in (lines.step[notes] - form.step, lines.pitch[notes] - form.pitch)
    )
    is_exact = semitones % 12 == 0
    paired = _Aligned(
        notes, one.distance + other.distance, one.inflections + other.inflections + ~is_exact
    )
    is_apart = lines.line[notes[:, 0]] != lines.line[notes[:, -1]]
    return _taken(paired, is_apart & (is_exact | (steps % 7 == 0)))


def _timing(
    form: Melodies, lines: Melodies, notes: np.ndarray, *, with_rhythm: bool
) -> tuple[np.ndarray, np.ndarray]:
    """Each alignment's note values, and how often its time from one note to the next differs.

    Without rhythm only the order of the onsets counts. Nothing is found across a long silence.
    """
    order = np.argsort(form.onset_quarters, kind="stable")
    # A note that is left out stands where the one before it does.
    latest = order[np.maximum.accumulate((notes[:, order] >= 0) * np.arange(len(order)), axis=1)]
    notes = np.take_along_axis(notes, latest, axis=1)
    ours, theirs = np.diff(form.onset_quarters[latest]), np.diff(lines.onset_quarters[notes])
    note_values = _median(theirs / ours.clip(TOLERANCE_QUARTERS), ours > TOLERANCE_QUARTERS)
    if with_rhythm:
        differs = abs(theirs - note_values[:, None] * ours) > 10 * TOLERANCE_QUARTERS
    else:
        differs = np.sign(theirs.round(4)) != np.sign(ours.round(4))
    silence = _silent_share(theirs, lines.duration_quarters[notes])
    silence -= _silent_share(ours, form.duration_quarters[latest])
    return note_values, np.where(silence > 0.5, np.inf, differs.sum(axis=1))


def _silent_share(gaps: np.ndarray, durations: np.ndarray) -> np.ndarray:
    """The longest rest of each row, as a share of its whole time."""
    return (gaps - durations[:, :-1]).max(axis=1).clip(0) / (
        abs(gaps).sum(axis=1) + durations[:, -1]
    )


def _distinct(hits: Hits, note_count: int) -> np.ndarray:
    """The hits to keep. One with changes gives way to nearer ones that hold most of its notes."""
    order = np.argsort(hits.distance, kind="stable")
    notes = np.where(hits.rows < 0, hits.rows[:, :1], hits.rows)[order]
    rank, holder = np.arange(len(order))[:, None], np.full(note_count, len(order))
    np.minimum.at(holder, notes.ravel(), rank.repeat(notes.shape[1]))
    kept = (hits.distance[order] <= INFLECTION) | ((holder[notes] == rank).mean(axis=1) >= 0.5)
    ends = notes.min(axis=1) * note_count + notes.max(axis=1)
    return order[kept][np.unique(ends[kept], return_index=True)[1]]


def _median(values: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """Of each row's values that count, the lower middle one."""
    ordered = np.sort(np.where(counts, values, np.inf), axis=1)
    return ordered[np.arange(len(values)), (counts.sum(axis=1) - 1) // 2]


def _taken(table: _Table, rows: np.ndarray) -> _Table:
    return type(table)(*(column[rows] for column in table))


def _joined(tables: list[Hits]) -> Hits:
    return Hits(*map(np.concatenate, zip(*tables, strict=True)))
