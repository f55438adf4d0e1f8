"""music21 Streams to scores."""

from __future__ import annotations

from typing import Any

from music21 import expressions, harmony, key, meter, note, stream

from stilema.errors import InputError
from stilema.formats.limits import MAX_VOICES
from stilema.formats.notation.bars import BarMarks, checked_metre
from stilema.formats.notation.written import (
    FERMATA,
    TIE_MARKS,
    build_score,
    checked_quarters,
    pitch_and_spelling,
)
from stilema.music.key import Key
from stilema.music.score import Score


def read_stream(music: Any) -> Score:
    if not isinstance(music, stream.Stream) or isinstance(music, stream.Opus):
        kind = type(music).__name__
        raise InputError(f"a music21 {kind} is not one piece; give a Score, a Part or a Stream")
    parts = list(music.getElementsByClass(stream.Part))
    starts = [float(music.elementOffset(part)) for part in parts]
    notes: list[float] = []
    marks = BarMarks()
    for staff, (start, part) in enumerate(zip(starts or [0.0], parts or [music], strict=True)):
        written = part.atSoundingPitch is False or (
            part.atSoundingPitch == "unknown" and music.atSoundingPitch is False
        )
        _read_elements(part.toSoundingPitch() if written else part, start, staff, 0, notes, marks)
    stated = music.recurse().getElementsByClass(key.Key).first()
    declared = None
    if stated is not None and stated.mode in ("major", "minor"):
        declared = Key(stated.sharps + 3 * (stated.mode == "minor"), stated.mode == "minor")
    return build_score(
        notes,
        marks,
        end_quarters=float(music.highestTime),
        title=(music.metadata and music.metadata.bestTitle) or "",
        declared_key=declared,
    )


def _read_elements(
    container: Any, start: float, staff: int, layer: int, notes: list[float], marks: BarMarks
) -> None:
    """Add what a stream holds. The highest staff to give a barline or a signature is followed."""
    voices = 0
    for element in container.elements:
        time = round(start + float(container.elementOffset(element)), 9)
        if isinstance(element, note.NotRest):
            if isinstance(element, harmony.Harmony) or not element.duration.quarterLength:
                continue
            quarters = checked_quarters(float(element.duration.quarterLength))
            held = any(isinstance(sign, expressions.Fermata) for sign in element.expressions)
            for head in getattr(element, "notes", [element]):
                if isinstance(head, note.Note):
                    pitch, tie = head.pitch, head.tie and head.tie.type
                    notes += (time, staff * MAX_VOICES + layer, staff, quarters)
                    notes += pitch_and_spelling(
                        pitch.step, round(pitch.alter), pitch.implicitOctave
                    )
                    notes.append(TIE_MARKS.get(tie, 0) | FERMATA * held)
        elif isinstance(element, stream.Voice):
            _read_elements(element, time, staff, layer + voices, notes, marks)
            voices += 1
        elif isinstance(element, stream.Stream):
            if isinstance(element, stream.Measure) and not staff:
                # A measure that nobody numbered is 0.
                marks.barlines[time] = None if element.numberSuffix else element.number or None
            _read_elements(element, time, staff, layer, notes, marks)
        elif isinstance(element, meter.TimeSignature):
            marks.metres.setdefault(time, checked_metre(element.numerator, element.denominator))
        elif isinstance(element, key.KeySignature):
            marks.key_fifths.setdefault(time, element.sharps or 0)
