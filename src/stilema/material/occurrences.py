"""Where a pattern occurs.

Each of its voices is aligned with every line at once, interval by interval, so that transposition
costs nothing. The voices of a module are then paired where they sound together. Rhythm is judged
last, on the notes that were aligned.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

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

    def select(self, hits: np.ndarray) -> Hits:
        return Hits(*(column[hits] for column in self))


# For each alignment: the note of the lines for each of the pattern's, or -1; and its distance.
_Aligned = tuple[np.ndarray, np.ndarray]


def find_pattern(pattern: Pattern, scores: Sequence[Score]) -> Hits:
    """All hits, the nearest first, and then in the order of the scores."""
    blocks = np.cumsum([len(score) for score in scores]) // BLOCK_NOTES
    found = []
    for pieces in np.split(np.arange(len(scores)), np.flatnonzero(np.diff(blocks)) + 1):
        lines = Melodies.of([scores[piece] for piece in pieces])
        hits = _distinct(_joined([_hits(pattern, form, lines) for form in pattern.forms()]))
        rows = np.where(hits.rows < 0, -1, lines.row[hits.rows])
        found.append(hits._replace(piece=pieces[hits.piece], rows=rows))
    hits = _joined(found)
    return hits.select(np.lexsort((hits.rows[:, 0], hits.piece, hits.distance)))


def _hits(pattern: Pattern, name: str, lines: Melodies) -> Hits:
    """Those of one form. Their `rows` are still those of the lines."""
    form, most = pattern.forms()[name], pattern.most_distance
    voices = [form.select(form.line == line) for line in range(form.line[-1] + 1)]
    aligned = [_Matcher(voice, lines, most).alignments(pattern.rhythm) for voice in voices]
    notes, distance = _paired(form, lines, *aligned) if aligned[1:] else aligned[0]
    note_values, other_lengths = _timing(form, lines, notes, with_rhythm=pattern.rhythm)
    distance += OTHER_LENGTH * other_lengths
    notes, distance, note_values = (c[distance <= most] for c in (notes, distance, note_values))
    semitones, is_off_key = _shifts(lines.pitch[notes] - form.pitch, notes >= 0, form.line)
    steps, is_off_step = _shifts(lines.step[notes] - form.step, notes >= 0, form.line)
    # By how much more the first voice is moved than the last: whole octaves, in a module.
    apart, steps_apart = semitones[0] - semitones[-1], steps[0] - steps[-1]
    distance += INFLECTION * ((is_off_key & ~is_off_step).any(axis=1) | (apart % 12 != 0))
    # Odd spellings can make each interval agree in steps or in semitones, and the whole in neither.
    distance = np.maximum(distance, INFLECTION * is_off_key.any(axis=1))
    height = voices[0].pitch.mean() - voices[-1].pitch.mean()
    return Hits(
        lines.piece[notes[:, 0]],
        notes,
        is_off_key & is_off_step,
        np.full(len(notes), name),
        distance,
        semitones[0].astype(int),
        note_values.round(3) if pattern.rhythm else np.full(len(notes), None),
        height * (height + apart) < 0,
    ).select((distance <= most) & ((apart % 12 == 0) | (steps_apart % 7 == 0)))


def _shifts(moved: np.ndarray, is_found: np.ndarray, line: np.ndarray) -> tuple[np.ndarray, ...]:
    """By how much each voice is mostly moved, as voices × hits; and the notes moved otherwise."""
    shifts = np.array([_median(moved, is_found & (line == each)) for each in range(line[-1] + 1)])
    return shifts, is_found & (moved != shifts[line].T)


class _Matcher:
    """A voice of the pattern against the lines, to be aligned up to the distance `most`."""

    def __init__(self, voice: Melodies, lines: Melodies, most: float) -> None:
        self._voice, self._lines = voice, lines
        # With more than a third of its notes changed, a voice would be found everywhere.
        self._most = min(most, max(len(voice) - 2, 0) // 3 + 3 * REPEAT)
        self._moves = [move for move in _MOVES if move.distance <= self._most]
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

    def alignments(self, with_rhythm: bool) -> _Aligned:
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
        onset, own_onset = self._lines.onset_quarters, self._voice.onset_quarters
        notes, (distance, pace) = np.full((len(ends), len(cells)), -1), np.zeros((2, len(ends)))
        notes[:, -1], waiting = ends, np.full(len(ends), len(cells) - 1)
        for note in range(len(cells) - 1, 0, -1):
            hits = np.flatnonzero(waiting == note)
            here = notes[hits, note]
            moves, misses = zip(*self._to(note, here), strict=True)
            ours, theirs, added, _ = map(np.array, zip(*moves, strict=True))
            start, there = note - ours[:, None], (here - theirs[:, None]).clip(0)
            paces = (onset[here] - onset[there]) / (own_onset[note] - own_onset[start] + 1e-9)
            cost = cells[start, there] * _UNIT + added[:, None]
            cost += pace_cost * (abs(paces - pace[hits]) > 0.01)
            move = np.where(misses, np.inf, cost).argmin(axis=0)
            waiting[hits], pace[hits] = note - ours[move], paces[move, np.arange(len(hits))]
            notes[hits, waiting[hits]] = here - theirs[move]
            distance[hits] += added[move]
            for back in (1, 2):
                between = (ours[move] > back) & (theirs[move] > back)
                notes[hits[between], note - back] = here[between] - back
        return notes, distance


def _intervals(lines: Melodies, span: int) -> tuple[np.ndarray, np.ndarray]:
    """The steps and the semitones to each note from the one `span` notes earlier in its line."""
    steps, semitones = (
        (each - np.roll(each, span)).astype(np.int8) for each in (lines.step, lines.pitch)
    )
    across = (np.flatnonzero(lines.opens)[:, None] + np.arange(span)).clip(max=len(lines) - 1)
    steps[across] = semitones[across] = _NO_INTERVAL
    return steps, semitones


def _paired(form: Melodies, lines: Melodies, one: _Aligned, other: _Aligned) -> _Aligned:
    """Alignments of the two voices, in different lines, that meet as they do in the pattern."""
    count, meetings, sides = one[0].shape[1], meeting_notes(form), (one[0], other[0])
    held, struck = meetings[len(meetings) // 2]
    holding, striking = (sides[form.line[n]][:, n - count * form.line[n]] for n in (held, struck))
    # One clock runs through all pieces.
    clock = lines.piece * (lines.release_quarters.max() + 1) + lines.onset_quarters
    order = np.argsort(clock[striking])
    first, stop = clock[striking[order]].searchsorted(
        clock[holding] + np.outer([0, 1], lines.duration_quarters[holding]) - TOLERANCE_QUARTERS
    )
    ours, theirs = spans(first, stop - first)
    ours, theirs = (ours, order[theirs]) if held < count else (order[theirs], ours)
    notes = np.hstack([one[0][ours], other[0][theirs]])
    is_apart = lines.line[notes[:, 0]] != lines.line[notes[:, -1]]
    return notes[is_apart], (one[1][ours] + other[1][theirs])[is_apart]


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
    whole = abs(gaps).sum(axis=1) + durations[:, -1]
    return (gaps - durations[:, :-1]).max(axis=1).clip(0) / whole


def _distinct(hits: Hits) -> Hits:
    """A hit with changes gives way to nearer ones that hold most of its notes."""
    hits = hits.select(np.argsort(hits.distance, kind="stable"))
    notes = np.where(hits.rows < 0, hits.rows[:, :1], hits.rows)
    _, first, note = np.unique(notes.ravel(), return_index=True, return_inverse=True)
    is_own = (first[note] == np.arange(notes.size)).reshape(notes.shape)
    kept = np.flatnonzero((hits.distance <= INFLECTION) | (is_own.mean(axis=1) >= 0.5))
    ends = notes.min(axis=1) << 32 | notes.max(axis=1)
    return hits.select(kept[np.unique(ends[kept], return_index=True)[1]])


def _median(values: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """Of each row's values that count, the lower middle one."""
    ordered = np.sort(np.where(counts, values, np.inf), axis=1)
    return ordered[np.arange(len(values)), (counts.sum(axis=1) - 1) // 2]


def _joined(tables: list[Hits]) -> Hits:
    return Hits(*map(np.concatenate, zip(*tables, strict=True)))
