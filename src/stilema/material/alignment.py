"""Local alignments of a work's lines with those of a corpus, weighed in bits against chance.

As in BLAST, short exact matches are looked up in an index, and the best of them are extended both
ways. A note in common earns its surprise; one that is added, left out or changed costs some bits.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from stilema.material.melodies import Melodies, spans
from stilema.material.surprise import OPENING, Expectation, interval_symbols, length_symbols
from stilema.music.score import TOLERANCE_QUARTERS

# Each note is tried against its neighbours in the index, however large the corpus is.
NEIGHBOURS, SEEDS_PER_NOTE, LONGEST_RUN = 8, 4, 24
MOST_NOTE_BITS, KEPT_BITS, CHANGED_BITS, ORNAMENT_BITS, SKIPPED_BITS = 6, 0.25, 4, 2, 4
# An extension ends this far below its best, or after so many notes, or that many out of step.
DROP_BITS, REACH, BAND = 10, 48, 5
# A borrowing tends to begin with a phrase, and above all with its source's first.
MOST_PHRASE_BITS, OPENING_BITS = 4, 5
# The chance that a note of a borrowing with its rhythm keeps its length.
KEPT_LENGTH, MOST_LENGTH_BITS = 0.75, 4
_NEVER = np.float32(-99)
_CHANGED, _SAME, _ADDED, _LEFT_OUT = range(4)


class Alignments(NamedTuple):
    """Two tables: the pairs of notes in common, in order, and the alignments that they make.

    A pair is in an `alignment`; `ours` is its note of the work, and `theirs` that of the corpus.
    An alignment has a `first` and a `last` pair, and the `bits` of its pitches.
    """

    alignment: np.ndarray
    ours: np.ndarray
    theirs: np.ndarray
    first: np.ndarray
    last: np.ndarray
    bits: np.ndarray

    def sums(self, values: np.ndarray) -> np.ndarray:
        """Of each alignment's pairs."""
        return np.bincount(self.alignment, values).astype(float)


class Side:
    """Lines without their repeated notes, with the columns that aligning them needs."""

    def __init__(self, lines: Melodies) -> None:
        self.lines = lines = lines.without_repeats()
        self.interval, self.length = interval_symbols(lines), length_symbols(lines)
        duration, moved = lines.duration_quarters, abs(np.diff(lines.step, prepend=0))
        is_short = duration <= np.minimum(np.roll(duration, 1), np.roll(duration, -1))
        is_ornament = (is_short & (moved == 1)) | (moved == 0)
        self.skip_bits = np.where(is_ornament, ORNAMENT_BITS, SKIPPED_BITS).astype(np.float32)
        # Where rests are many, it says little that a note follows one.
        phrases = np.bincount(lines.piece, lines.enters).clip(1)
        phrase_bits = np.log2(np.bincount(lines.piece).clip(1) / phrases).clip(0, MOST_PHRASE_BITS)
        self.phrase_bits = phrase_bits.astype(np.float32)[lines.piece]

    def keys(self) -> tuple[np.ndarray, np.ndarray]:
        """What follows each note, as one number: its intervals, and those with their lengths."""
        melody = rhythm = np.zeros(len(self.lines), np.int64)
        timed = self.interval.astype(np.int16) << 4 | np.roll(self.length, 1)
        for ahead in range(1, 13):
            melody = melody << 5 | np.roll(self.interval, -ahead)
        for ahead in range(1, 8):
            rhythm = rhythm << 9 | np.roll(timed, -ahead)
        return melody, rhythm


class Index:
    """The lines of a corpus, sorted by how they go on."""

    def __init__(self, lines: Melodies) -> None:
        self.side = Side(lines)
        self.lines = lines = self.side.lines
        self.log_size = np.log2(np.bincount(lines.piece).clip(1))
        keys, every = self.side.keys(), np.arange(len(lines))
        # Phrases and openings are sorted apart too, or the other notes would crowd them out.
        self._sorted = []
        for key, notes in (0, every), (1, every), (0, every[lines.enters]), (0, every[lines.opens]):
            notes = notes[np.argsort(keys[key][notes], kind="stable")]
            self._sorted.append((key, notes, keys[key][notes]))

    def neighbours(self, work: Side) -> np.ndarray:
        """For each note of the work, those of the corpus that go on most alike."""
        keys, around = work.keys(), np.arange(-NEIGHBOURS, NEIGHBOURS)
        return np.hstack(
            [
                notes.take(known.searchsorted(keys[key])[:, None] + around, mode="clip")
                for key, notes, known in self._sorted
            ]
        )


class Aligner:
    """One work against an index, with the repertoire's expectation to weigh its notes."""

    def __init__(self, work: Melodies, index: Index, expectation: Expectation) -> None:
        self.work, self.index = Side(work), index
        self.ours, self.theirs = self.work.lines, index.lines
        pitch_bits, length_bits = expectation.bits(self.ours)
        self._gain = (pitch_bits.clip(0, MOST_NOTE_BITS) - KEPT_BITS).astype(np.float32)
        self._length_odds = 2 ** length_bits.clip(0, MOST_LENGTH_BITS)

    def length_bits(self, ours: np.ndarray, is_kept: np.ndarray) -> np.ndarray:
        """What it says for a borrowing with its rhythm, that these notes keep their lengths."""
        return np.log2(1 - KEPT_LENGTH + KEPT_LENGTH * is_kept * self._length_odds[ours])

    def alignments(self, without: Sequence[int]) -> Alignments:
        """With any piece of the corpus but those."""
        ours, theirs = self._seeds(without)
        (later_bits, later), (earlier_bits, earlier) = (
            self._extended(ours, theirs, way) for way in (1, -1)
        )
        pairs = np.hstack([*earlier, (np.arange(len(ours)), ours, theirs), *later])
        bits = earlier_bits + self._gain[ours] + later_bits
        alignment, ours, theirs = pairs[:, np.argsort(pairs[0] * len(self.ours) + pairs[1])]
        edges = alignment.searchsorted(np.arange(len(bits) + 1))
        return Alignments(alignment, ours, theirs, edges[:-1], edges[1:] - 1, bits)

    def log_note_values(self, found: Alignments) -> np.ndarray:
        """For each pair, log2 of its time to the next in the work over that in the source."""
        times = []
        for lines, notes in (self.ours, found.ours), (self.theirs, found.theirs):
            time = np.diff(lines.onset_quarters[notes], append=0)
            time[found.last] = lines.duration_quarters[notes[found.last]]
            times.append(time.clip(TOLERANCE_QUARTERS))
        return np.log2(times[0] / times[1])

    def phrase_bits(self, ours: np.ndarray, theirs: np.ndarray) -> np.ndarray:
        """What it would say, if a phrase began or ended at these notes in both works."""
        return self.work.phrase_bits[ours] + self.index.side.phrase_bits[theirs]

    def _start_bits(self, ours: np.ndarray, theirs: np.ndarray) -> np.ndarray:
        """Any first note fits, in some transposition, so it earns only by its place."""
        enters = self.ours.enters[ours] & self.theirs.enters[theirs]
        place = enters * (self.phrase_bits(ours, theirs) - 1)
        return place + np.float32(OPENING_BITS) * self.theirs.opens[theirs] - self._gain[ours]

    def _seeds(self, without: Sequence[int]) -> tuple[np.ndarray, np.ndarray]:
        """The middle notes of the most telling runs of equal intervals."""
        near, source = self.index.neighbours(self.work), self.index.side
        ours, theirs = np.arange(len(near)).repeat(near.shape[1]), near.ravel()
        back = self._run(ours, theirs, -1)
        # A long run needs only a seed every so often.
        starts = (ours - back) * len(self.theirs) + theirs - back
        starts = np.sort(starts[(back < LONGEST_RUN) | (ours % LONGEST_RUN == 0)])
        ours, theirs = np.divmod(starts[np.diff(starts, prepend=-1) != 0], len(self.theirs))
        count = self._run(ours + 1, theirs + 1, 1)
        wanted = (count > 0) & ~np.isin(self.theirs.piece[theirs], without)
        ours, theirs, count = ours[wanted], theirs[wanted], count[wanted]
        run, notes = spans(ours + 1, count)
        is_kept = self.work.length[notes] == source.length[notes + (theirs - ours)[run]]
        bits = np.bincount(run, self._gain[notes]) + self._gain[ours]
        bits += np.logaddexp2(0, np.bincount(run, self.length_bits(notes, is_kept)))
        bits += self._start_bits(ours, theirs) - self.index.log_size[self.theirs.piece[theirs]]
        best = np.argsort(-bits, kind="stable")[: SEEDS_PER_NOTE * len(self.ours)]
        return (ours + count // 2)[best], (theirs + count // 2)[best]

    def _run(self, ours: np.ndarray, theirs: np.ndarray, way: int) -> np.ndarray:
        """For how many notes, from these on, both lines come by the same interval."""
        count, going = np.zeros(len(ours), int), np.arange(len(ours))
        for shift in range(0, way * LONGEST_RUN, way):
            own = self.work.interval.take(ours[going] + shift, mode="wrap")
            other = self.index.side.interval.take(theirs[going] + shift, mode="wrap")
            going = going[(own == other) & (own != OPENING)]
            count[going] += 1
        return count

    def _extended(
        self, ours: np.ndarray, theirs: np.ndarray, way: int
    ) -> tuple[np.ndarray, list[tuple[np.ndarray, ...]]]:
        """The bits that each seed gains in one direction, and the notes in common there.

        A row of the table is the work's next note, against the band of the source's around its own.
        """
        band, going = np.arange(-BAND, BAND + 1)[:, None], np.arange(len(ours))
        shift = self.ours.step[ours] - self.theirs.step[theirs]
        own_room, room = _room(self.ours, ours, way), _room(self.theirs, theirs, way)
        bits = np.where(band == 0, 0, _NEVER).repeat(len(ours), axis=1)
        best = self._start_bits(ours, theirs) if way < 0 else np.zeros(len(ours), np.float32)
        best_row, best_lane, moves = np.zeros_like(ours), np.full(len(ours), BAND), []
        for row in range(1, REACH):
            alive = (bits.max(axis=0) > best[going] - DROP_BITS) & (row <= own_room[going])
            going, bits = going[alive], bits[:, alive]
            if not len(going):
                break
            is_inside = row + band <= room[going]
            own = ours[going] + way * row
            other = theirs[going] + way * (row + band).clip(0, room[going])
            is_same = is_inside & (self.theirs.step[other] == self.ours.step[own] - shift[going])
            added = np.vstack([bits[1:] - self.work.skip_bits[own], np.full_like(bits[:1], _NEVER)])
            bits += np.where(is_same, self._gain[own], -CHANGED_BITS)
            move = np.where(bits >= added, is_same, np.int8(_ADDED))
            bits = np.where(is_inside, np.maximum(bits, added), _NEVER)
            ended = bits + self._start_bits(own, other) if way < 0 else bits
            ended = np.where(move == _SAME, ended, _NEVER)
            better = np.flatnonzero(ended.max(axis=0) > best[going])
            lane, seeds = ended[:, better].argmax(axis=0), going[better]
            best[seeds], best_row[seeds], best_lane[seeds] = ended[lane, better], row, lane
            for lane, cost in enumerate(self.index.side.skip_bits[other[1:]], start=1):
                move[lane][bits[lane - 1] - cost > bits[lane]] = _LEFT_OUT
                np.maximum(bits[lane], bits[lane - 1] - cost, out=bits[lane])
            moves.append((going, move))
        pairs = [
            (seeds, ours[seeds] + way * row, theirs[seeds] + way * (row + lane - BAND))
            for seeds, row, lane in _traced(moves, best_row, best_lane)
        ]
        return best, pairs


def _room(lines: Melodies, notes: np.ndarray, way: int) -> np.ndarray:
    """How many notes of its line lie beyond each."""
    line = lines.line[notes]
    if way < 0:
        return notes - lines.line.searchsorted(line)
    return lines.line.searchsorted(line, "right") - 1 - notes


def _traced(
    moves: list[tuple[np.ndarray, np.ndarray]], best_row: np.ndarray, lane: np.ndarray
) -> Iterator[tuple[np.ndarray, int, np.ndarray]]:
    """Back from each seed's best cell: the seeds that have a note in common, its row and lanes."""
    for row, (going, move) in reversed(list(enumerate(moves, start=1))):
        columns = np.flatnonzero(best_row[going] >= row)
        seeds = going[columns]
        while (left_out := move[lane[seeds], columns] == _LEFT_OUT).any():
            lane[seeds[left_out]] -= 1
        made = move[lane[seeds], columns]
        yield seeds[made == _SAME], row, lane[seeds[made == _SAME]]
        lane[seeds[made == _ADDED]] += 1
