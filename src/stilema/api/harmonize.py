"""What would this style have made of this tune?"""

from __future__ import annotations

import logging
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, cast

import numpy as np

from stilema.api.provenance import cited
from stilema.api.read import Records
from stilema.corpus.corpus import style_indices
from stilema.errors import InputError, blaming
from stilema.experts.networks import Experts
from stilema.formats.outputs import REPORT, SETTING, write_output
from stilema.harmonizer.advice import has_learned
from stilema.harmonizer.melody import for_soprano, top_line
from stilema.harmonizer.rules import VOICE_NAMES
from stilema.harmonizer.setting import Setting, set_in_four_parts
from stilema.harmonizer.steps import Tune
from stilema.models.inputs import Source, read_one
from stilema.models.kinds import KINDS
from stilema.models.model import Model, load_model
from stilema.music.key import Key, note_name
from stilema.music.records import as_records
from stilema.music.score import Score
from stilema.report.page import Report
from stilema.report.player import BEAT_SECONDS
from stilema.results import Table
from stilema.theory.harmony import DISSONANCES, INVERSIONS
from stilema.theory.part_writing import PartWriting

# Keyboard music and Mass movements have four notes on many beats too, but on far fewer.
LEAST_FOUR_PART_SHARE = 0.7
logger = logging.getLogger("stilema")


@dataclass(frozen=True, eq=False, repr=False)
class Harmonization(Report):
    """A melody in four parts. `remarks` are for the user; `save` spares its `melody_files`."""

    name: str
    melody_files: list[Path]
    style: str
    model: Model
    setting: Setting
    remarks: list[str]
    seed: int

    def __repr__(self) -> str:
        return f"<Harmonization of {self.name} in {self.key}, after {self.style}>"

    @property
    def score(self) -> Score:
        """Voices 0 to 3 are the melody, alto, tenor and bass."""
        return self.setting.score

    @property
    def key(self) -> Key:
        return self.setting.tune.key

    def html(self) -> str:
        """A page that needs no other file, with the engraved score and a button that plays it."""
        return _page([self], self.provenance)

    def save(self, path: str | Path) -> None:
        """Write MusicXML (.musicxml, .xml, .mxl), MIDI (.mid) or a page (.html), by extension."""
        path = Path(path)
        suffix = path.suffix.lower()
        if suffix not in (allowed := (*SETTING.extensions, ".html")):
            raise InputError(f"{path}: cannot be written; end its name in {', '.join(allowed)}")
        kind = REPORT if suffix == ".html" else SETTING
        write_output(path, self._content(suffix), kind, inputs=self.melody_files)

    def _content(self, suffix: str) -> bytes:
        from stilema.formats.midi.writer import write_midi
        from stilema.formats.musicxml.writer import write_musicxml
        from stilema.formats.notation.xml_document import zip_score

        if suffix == ".html":
            return self.html().encode()
        if suffix in (".mid", ".midi"):
            beat_quarters = float(np.median(self.setting.tune.beats.length_quarters))
            return write_midi(self.score, quarters_per_minute=60 * beat_quarters / BEAT_SECONDS)
        document = write_musicxml(self.score)
        return zip_score(document) if suffix == ".mxl" else document

    def to_json(self) -> dict[str, Any]:
        return {
            "file": self.name,
            "style": self.style,
            "key": str(self.key),
            "seed": self.seed,
            "remarks": self.remarks,
            "chords": self._chords(),
        }

    def tables(self) -> list[Table]:
        (table,) = Records(self._chords()).tables()
        title = f"{self.name} in {self.key}, after {self.style}"
        return [table._replace(title=title, note=" ".join(self.remarks))]

    def _chords(self) -> list[dict[str, Any]]:
        tune, chords = self.setting.tune, self.setting.chords
        places = self.score.bars.places(np.array([step.onset_quarters for step in tune.steps]))
        spellings = (chords.fifths + self.key.tonic_fifths).T.tolist()
        columns: dict[str, Any] = {
            **places,
            "function": self.setting.function_names(),
            "inversion": [INVERSIONS[row] for row in chords.inversion],
            "dissonance": [DISSONANCES[row] for row in chords.dissonance],
        }
        for voice, notes in zip(VOICE_NAMES, spellings, strict=True):
            columns[voice.lower()] = list(map(note_name, notes))
        return as_records(columns)


class Harmonizations(list[Harmonization], Report):
    """One melody in several styles of one model."""

    def to_json(self) -> list[dict[str, Any]]:
        return [each.to_json() for each in self]

    def tables(self) -> list[Table]:
        return [table for each in self for table in each.tables()]

    def html(self) -> str:
        return _page(self, self.provenance)


@cited
def harmonize(
    model: Model | str | Path,
    melody: Source,
    *,
    style: str,
    key: Key | str | None = None,
    seed: int = 0,
) -> Harmonization:
    """Add alto, tenor and bass to a melody, in a style that the model has learned.

    The method is HARMONET's (Hild, Feulner and Menzel, 1991), searched over the whole piece.

    Parameters
    ----------
    model : Model, str or Path
        A model of scores, its file, or the name of a built-in one.
    melody : str, Path, Score or music21 Stream
        Its top voice is the melody.
    style : str
        One that was learned from four-part settings.
    key : Key or str, optional
        Such as ``"g minor"``, in place of the key found in the melody.
    seed : int
        0 gives the likeliest chords, and each other seed another version.

    Returns
    -------
    Harmonization
        `save` writes MusicXML, MIDI or a page.

    Examples
    --------
    >>> from music21.corpus import getWork
    >>> chorale = getWork("bach/bwv66.6")
    >>> setting = stilema.harmonize("chorales", chorale, style="praetorius")
    >>> sorted(set(setting.score.voice.tolist()))
    [0, 1, 2, 3]
    """
    model = load_model(model)
    suitable = _suitable_styles(model)
    chosen = model.styles[style_indices([style], model.styles)[0]]
    if chosen not in suitable:
        raise InputError(
            f"the style {chosen!r} was not learned from four-part settings; "
            f"choose from {', '.join(suitable)}"
        )
    return _harmonize(model, melody, [chosen], key, seed)[0]


@cited
def harmonize_in_each_style(
    model: Model | str | Path, melody: Source, *, key: Key | str | None = None, seed: int = 0
) -> Harmonizations:
    """`harmonize` in every style that was learned from four-part settings.

    Parameters
    ----------
    model, melody, key, seed
        As for `harmonize`.

    Returns
    -------
    list of Harmonization
        Its `html` and `save` put them on one page.

    Examples
    --------
    >>> from music21.corpus import getWork
    >>> major = getWork("bach/bwv43.11")
    >>> [each.style for each in stilema.harmonize_in_each_style("bach-praetorius", major)]
    ['bach', 'praetorius']
    """
    model = load_model(model)
    return _harmonize(model, melody, _suitable_styles(model), key, seed)


def four_part_styles(model: Model) -> list[str]:
    """The styles in which this model can harmonize, if any."""
    if not model.styles or "experts" not in KINDS[model.kind].parts:
        return []
    shares = (PartWriting.of(counts).four_part_share for counts in _experts(model).part_writing)
    styles = zip(model.styles, shares, strict=True)
    return [style for style, share in styles if share >= LEAST_FOUR_PART_SHARE]


def _suitable_styles(model: Model) -> list[str]:
    if styles := four_part_styles(model):
        return styles
    learned = f"{model.kind}s that are not in four parts" if model.styles else "values, not styles"
    raise InputError(
        f"the model cannot harmonize, since it learned from {learned}; "
        "train one on scores of four-part settings, or use the built-in model chorales"
    )


def _experts(model: Model) -> Experts:
    return KINDS[model.kind].part("experts")(model.classifier)


def _harmonize(
    model: Model, melody: Source, styles: Sequence[str], key: Key | str | None, seed: int
) -> Harmonizations:
    given_key = Key.parse(key) if isinstance(key, str) else key
    name, score = read_one(melody, "score")
    with blaming(name):
        line, remarks = for_soprano(top_line(cast(Score, score)))
        tune = Tune.of(replace(line, given_key=given_key or line.given_key))
        experts, minor = _experts(model), tune.key.minor
        able = [s for s in styles if has_learned(experts, model.styles.index(s), minor=minor)]
        unable = " or ".join(style for style in styles if style not in able)
        lack = f"model has no music in {tune.key.mode} for {unable}"
        if not able:
            raise InputError(
                f"it is in {tune.key}, but the {lack}; choose another style, or give --key"
            )
    if unable:
        remarks.append(f"The {lack}.")
    for remark in remarks:
        logger.warning("%s: %s", name, remark)
    # A tune from a book is named FILE#3.
    names = (name, name.rpartition("#")[0]) if isinstance(melody, str | os.PathLike) else ()
    files = [Path(each).resolve() for each in names if Path(each).is_file()]
    found = Harmonizations()
    for style in able:
        setting = set_in_four_parts(tune, experts, model.styles.index(style), seed=seed)
        found.append(Harmonization(name, files, style, model, setting, remarks, seed))
    return found


def _page(results: Sequence[Harmonization], provenance: Mapping[str, Any]) -> str:
    from stilema.report.harmonization import harmonization_page

    first = results[0]
    with blaming(first.name):
        return harmonization_page(
            first.score.title or Path(first.name).name,
            {each.style: each.setting for each in results},
            first.remarks,
            first.model,
            provenance,
        )
