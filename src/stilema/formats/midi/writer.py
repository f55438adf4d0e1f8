"""Scores to MIDI files."""

from __future__ import annotations

import io
from collections.abc import Iterator
from fractions import Fraction

import mido
import numpy as np

from stilema.errors import InputError
from stilema.formats.outputs import SIGNATURE
from stilema.music.key import note_name
from stilema.music.note_tracker import DRUM_CHANNEL
from stilema.music.score import TOLERANCE_QUARTERS, Score

_TICKS_PER_QUARTER = 960
_VELOCITY = 80
_CHANNELS = [channel for channel in range(16) if channel != DRUM_CHANNEL]
Timed = tuple[int, mido.Message | mido.MetaMessage]


def write_midi(score: Score, *, quarters_per_minute: float = 80) -> bytes:
    """A type 1 file with a track for each voice. A pickup becomes one bar in a shorter metre."""
    if not 4 <= quarters_per_minute <= 10_000:
        raise InputError(f"a tempo of {quarters_per_minute:g} is impossible; give 4 to 10,000")
    if score.pitch.min(initial=0) < 0 or score.pitch.max(initial=0) > 127:
        raise InputError("a note lies outside MIDI's range; transpose the piece")
    tempo = mido.MetaMessage("set_tempo", tempo=mido.bpm2tempo(quarters_per_minute))
    title = mido.MetaMessage("track_name", name=score.title)
    signature = mido.MetaMessage("text", text=SIGNATURE)
    tracks = [_track([(0, signature), (0, title), (0, tempo), *_metres(score), *_keys(score)])]
    names = dict(enumerate(score.part_names))
    for place, voice in enumerate(np.unique(score.voice)):
        channel = _CHANNELS[place % len(_CHANNELS)]
        part = score.select(score.voice == voice)
        name = mido.MetaMessage("track_name", name=names.get(part.staff[0], ""))
        tracks.append(_track([(0, name), *_notes(part, channel)]))
    file = mido.MidiFile(ticks_per_beat=_TICKS_PER_QUARTER, charset="utf-8", tracks=tracks)
    file.save(file=(content := io.BytesIO()))
    return content.getvalue()


def _tick(quarters: float) -> int:
    return round(float(quarters) * _TICKS_PER_QUARTER)


def _track(messages: list[Timed]) -> mido.MidiTrack:
    track, now = mido.MidiTrack(), 0
    for tick, message in sorted(messages, key=lambda timed: timed[0]):
        message.time, now = tick - now, tick
        track.append(message)
    return track


def _notes(voice: Score, channel: int) -> list[Timed]:
    """Releases come first, so that a repeated key is let go before it is struck again."""
    onsets = list(map(_tick, voice.onset_quarters))
    releases = np.maximum(list(map(_tick, voice.release_quarters)), np.add(onsets, 1)).tolist()
    return [
        (tick, mido.Message(kind, channel=channel, note=key, velocity=_VELOCITY))
        for kind, ticks in (("note_off", releases), ("note_on", onsets))
        for tick, key in zip(ticks, voice.pitch.tolist(), strict=True)
    ]


def _metres(score: Score) -> Iterator[Timed]:
    """A signature wherever the bars' real length changes; halves of a split bar are joined."""
    bars = score.bars
    rows = np.flatnonzero(np.diff(bars.downbeat_quarters, prepend=-np.inf) > TOLERANCE_QUARTERS)
    lengths = np.diff(bars.start_quarters[rows]).tolist()
    current = None
    for row, length in zip(rows, [*lengths, None], strict=True):
        unit = 1 << max(int(bars.metre_unit[row]).bit_length() - 1, 0)
        whole_notes = length / 4 if length else bars.metre_count[row] / bars.metre_unit[row]
        beats = Fraction(max(round(whole_notes * 64), 1) * unit, 64)
        metre = (min(beats.numerator, 255), unit * beats.denominator)
        if metre != current:
            current = metre
            sign = mido.MetaMessage("time_signature", numerator=metre[0], denominator=metre[1])
            yield _tick(bars.start_quarters[row]), sign


def _keys(score: Score) -> Iterator[Timed]:
    minor = bool(score.declared_key and score.declared_key.minor)
    signatures = np.clip(score.bars.key_fifths, -7, 7)
    for row in np.flatnonzero(np.diff(signatures, prepend=99)):
        name = note_name(int(signatures[row]) + 3 * minor).replace("♭", "b").replace("♯", "#")
        sign = mido.MetaMessage("key_signature", key=f"{name}m" if minor else name)
        yield _tick(score.bars.start_quarters[row]), sign
