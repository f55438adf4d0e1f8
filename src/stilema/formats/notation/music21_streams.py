"""music21 Streams to scores."""

from __future__ import annotations

from typing import Any

from music21 import expressions, harmony, key, metadata, meter, note, stream

from stilema.errors import InputError
from stilema.formats.limits import MAX_VOICES
from stilema.formats.notation.bars import BarMarks, checked_metre
from stilema.formats.notation.texts import Texts
from stilema.formats.notation.written import (
    FERMATA,
    TIE_MARKS,
    build_score,
    checked_quarters,
    key_of_signature,
    pitch_and_spelling,
)
from stilema.music.score import Score


def read_stream(music: Any) -> Score:
    if not isinstance(music, stream.Stream) or isinstance(music, stream.Opus):
        kind = type(music).__name__
        raise InputError(f"a music21 {kind} is not one piece; give a Score, a Part or a Stream")
    parts = list(music.getElementsByClass(stream.Part))
    starts = [float(music.elementOffset(part)) for part in parts]
    about = music.metadata or metadata.Metadata()
    work = about.title or ("" if about.movementName else about.bestTitle)
    found = _Contents(Texts(about.movementName or "", work or "", about.movementNumber or ""))
    for staff, (start, part) in enumerate(zip(starts or [0.0], parts or [music], strict=True)):
        written = part.atSoundingPitch is False or (
            part.atSoundingPitch == "unknown" and music.atSoundingPitch is False
        )
        found.texts.part_names[staff] = getattr(part, "partName", None) or ""
        found.add(part.toSoundingPitch() if written else part, start, staff, 0)
    stated = music.recurse().getElementsByClass(key.Key).first()
    return build_score(
        found.notes,
        found.marks,
        found.texts,
        end_quarters=float(music.highestTime),
        declared_key=None if stated is None else key_of_signature(stated.sharps, stated.mode),
    )


class _Contents:
    """What has been found in a stream. The highest staff to give a barline or signature decides."""

    def __init__(self, texts: Texts) -> None:
        self.notes: list[float] = []
        self.marks, self.texts = BarMarks(), texts

    def add(self, container: Any, start: float, staff: int, layer: int) -> None:
        voices, marks = 0, self.marks
        for element in container.elements:
            time = round(start + float(container.elementOffset(element)), 9)
            if isinstance(element, note.NotRest):
                if element.duration.quarterLength and not isinstance(element, harmony.Harmony):
                    self._add_notes(element, time, staff, layer)
            elif isinstance(element, stream.Voice):
                self.add(element, time, staff, layer + voices)
                voices += 1
            elif isinstance(element, stream.Stream):
                if isinstance(element, stream.Measure) and not staff:
                    # A measure that nobody numbered is 0.
                    marks.barlines[time] = None if element.numberSuffix else element.number or None
                self.add(element, time, staff, layer)
            elif isinstance(element, meter.TimeSignature):
                marks.metres.setdefault(time, checked_metre(element.numerator, element.denominator))
            elif isinstance(element, key.KeySignature):
                marks.key_fifths.setdefault(time, element.sharps or 0)

    def _add_notes(self, chord: Any, time: float, staff: int, layer: int) -> None:
        quarters = checked_quarters(float(chord.duration.quarterLength))
        held = any(isinstance(sign, expressions.Fermata) for sign in chord.expressions)
        for head in getattr(chord, "notes", [chord]):
            if isinstance(head, note.Note):
                pitch, tie = head.pitch, head.tie and head.tie.type
                written = pitch_and_spelling(pitch.step, round(pitch.alter), pitch.implicitOctave)
                self.notes += (time, staff * MAX_VOICES + layer, staff, quarters)
                self.notes += (*written, TIE_MARKS.get(tie, 0) | FERMATA * held)
        for lyric in chord.lyrics:
            if lyric.number == 1 and lyric.text:
                hyphen = "-" if lyric.syllabic in ("begin", "middle") else ""
                self.texts.lyrics.setdefault((time, staff), lyric.text + hyphen)
