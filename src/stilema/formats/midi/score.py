"""MIDI files read as scores: rhythm from ticks, a voice for each track and channel."""

from __future__ import annotations

from collections import defaultdict

import numpy as np

from stilema.errors import InputError
from stilema.formats.limits import MAX_NOTES, MAX_PIECE_QUARTERS, MAX_VOICES, check_limit
from stilema.formats.midi.channels import DRUMS, channel_roles
from stilema.formats.midi.quantize import (
    likely_signature,
    quantize_onsets,
    quantize_releases,
    sounded_share,
    spell,
    timing_spread,
)
from stilema.formats.midi.smf import MAX_PORTS, TRACK_NAME, MidiFile, read_smf
from stilema.formats.notation.bars import COMMON_TIME, BarMarks, checked_metre, counted_starts
from stilema.formats.notation.texts import Texts
from stilema.formats.notation.written import build_score, key_of_signature
from stilema.formats.text import decode
from stilema.music.key import Key
from stilema.music.note_offs import LEGATO_SECONDS, unreleased
from stilema.music.note_tracker import KEY_PRESSURE, NOTE_ON
from stilema.music.score import TOLERANCE_QUARTERS, Score


def read_midi_score(content: bytes) -> list[Score]:
    """The pitched notes of a MIDI file, which must have been made to a beat."""
    file = read_smf(content)
    on_ticks, off_ticks, pitch, part = _paired_notes(file).T
    played, released = on_ticks / file.ticks_per_quarter, off_ticks / file.ticks_per_quarter
    check_limit(released.max(initial=0), MAX_PIECE_QUARTERS, "quarter notes")
    parts = np.split(np.arange(len(part)), np.flatnonzero(np.diff(part)) + 1) if len(part) else []
    check_limit(len(parts), MAX_VOICES, "voices")

    spread = timing_spread(played, 1 / file.ticks_per_quarter) if parts else 0.0
    names = {meta.track: meta.data for meta in reversed(file.of_kind(TRACK_NAME))}
    texts = Texts(_decoded(names.pop(0, b"")))
    onset, following, voice = np.zeros((3, len(part)))
    for rank, rows in enumerate(sorted(parts, key=lambda rows: -pitch[rows].mean())):
        onset[rows] = quantize_onsets(played[rows], spread)
        times = np.append(np.unique(onset[rows]), np.inf)
        following[rows] = times[np.searchsorted(times, onset[rows], side="right")]
        voice[rows] = rank
        texts.part_names[rank] = _decoded(names.get(part[rows[0]] // (16 * MAX_PORTS), b""))
    share = sounded_share(onset, released, following)
    release = quantize_releases(onset, released, following, share=share, spread=spread)

    marks = _bar_marks(file, float(release.max(initial=0)))
    marks.key_fifths, key = _keys(file, pitch)
    order = np.argsort(onset, kind="stable")
    change = np.searchsorted(list(marks.key_fifths), onset[order], side="right") - 1
    spelling = np.zeros(len(part))
    spelling[order] = spell(pitch[order], np.array(list(marks.key_fifths.values()))[change])

    no_marks = np.zeros(len(part))
    notes = np.column_stack((onset, voice, voice, release - onset, pitch, spelling, no_marks))
    return [build_score(notes, marks, texts, declared_key=key)]


def _decoded(name: bytes) -> str:
    """Finding an encoding is slow to start, and few names need it."""
    return name.decode() if name.isascii() else decode(name)


def _keys(file: MidiFile, pitch: np.ndarray) -> tuple[dict[float, int], Key | None]:
    """The key signatures by their times, and the key that the file declares."""
    signatures = file.key_signatures()
    # Sequencers write C major when they are told nothing.
    if not any(fifths or minor for _, fifths, minor in signatures):
        return {0.0: likely_signature(pitch)}, None
    _, first, minor = signatures[0]
    changes = {tick / file.ticks_per_quarter: fifths for tick, fifths, _ in signatures}
    return {0.0: first} | changes, key_of_signature(first, "minor" if minor else "major")


def _paired_notes(file: MidiFile) -> np.ndarray:
    """Rows of first tick, last tick, key and part (a track's instrument), sorted by part."""
    is_note, roles = file.status < KEY_PRESSURE, channel_roles(file)
    pressed = is_note & (file.status >= NOTE_ON) & (file.data2 > 0)
    chosen = is_note & ~(pressed & (roles == DRUMS))
    if pressed.any() and not pressed[chosen].any():
        raise InputError("it has only drums; read it as a performance")
    check_limit(int(pressed[chosen].sum()), MAX_NOTES, "notes")
    outputs = (file.track * MAX_PORTS + file.port) * 16
    notes: list[list[int]] = []
    # For each key, the notes and the note-offs since it was last up.
    runs: dict[tuple[int, int], tuple[list[list[int]], list[int]]] = defaultdict(lambda: ([], []))
    columns = (file.tick, file.data1, outputs + (file.status & 15), outputs + roles, pressed)
    for tick, key, channel, part, down in zip(*(c[chosen].tolist() for c in columns), strict=True):
        run, releases = runs[channel, key]
        if down:
            notes.append([tick, file.end_tick, key, part])
            run.append(notes[-1])
        elif run:
            run[len(releases)][1] = tick
            releases.append(tick)
            if len(releases) == len(run):
                del runs[channel, key]
    legato = LEGATO_SECONDS * 2 * file.ticks_per_quarter  # At MIDI's default tempo.
    for run, releases in runs.values():
        strikes = [note[0] for note in run]
        lost = unreleased(strikes, releases, legato=legato)
        in_order, following = iter(releases), [*strikes[1:], file.end_tick]
        for place, note in enumerate(run):
            note[1] = following[place] if place in lost else next(in_order)
    table = np.array(notes, dtype=np.int64).reshape(-1, 4)
    return table[np.argsort(table[:, 3], kind="stable")]


def _bar_marks(file: MidiFile, end_quarters: float) -> BarMarks:
    """MIDI has no pickups: programs write one as a single bar in a shorter metre."""
    metres = {0.0: COMMON_TIME}
    for tick, beats, unit in file.time_signatures():
        metres[tick / file.ticks_per_quarter] = checked_metre(beats, unit)
    if len(metres) > 1:
        (_, first), (time, second), *_ = metres.items()
        if abs(time - first.quarters) < TOLERANCE_QUARTERS and first.quarters < second.quarters:
            starts = counted_starts(metres, end_quarters)
            del metres[0.0]
            return BarMarks({start: row for row, start in enumerate(starts)}, metres)
    return BarMarks(metres=metres)
