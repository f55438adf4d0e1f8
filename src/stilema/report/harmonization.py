"""A page that shows and plays one melody's settings."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from stilema.formats.musicxml.writer import write_musicxml
from stilema.harmonizer.rules import BASS, SOPRANO
from stilema.harmonizer.setting import Setting
from stilema.report.engraving import engrave
from stilema.report.page import render
from stilema.report.player import playable


def harmonization_page(
    title: str,
    settings: dict[str, Setting],
    *,
    styles: list[str],
    remarks: list[str],
    credit: str,
    provenance: Mapping[str, Any] = {},
) -> str:
    """`settings` are by style, and `styles` are all of the model's, which decide the colours."""
    documents, notes = [], []
    for number, setting in enumerate(settings.values()):
        score, prefix = setting.score, f"h{number}-"
        outer = np.isin(score.voice, (SOPRANO, BASS))
        closed = replace(score, staff=score.voice // 2, fermata=score.fermata & outer)
        documents.append(write_musicxml(closed, labels=_labels(setting), id_prefix=prefix))
        notes.append(playable(score, setting.tune.beats, np.arange(len(score)), id_prefix=prefix))
    return render(
        "harmonization.html",
        title=title,
        key=next(iter(settings.values())).tune.key,
        settings=list(zip(settings, engrave(documents), notes, strict=True)),
        styles=styles,
        remarks=remarks,
        credit=credit,
        provenance=provenance,
    )


def _labels(setting: Setting) -> list[tuple[float, str]]:
    """Each function where it begins."""
    names, steps = setting.function_names(), setting.tune.steps
    return [
        (step.onset_quarters, names[index])
        for index, step in enumerate(steps)
        if not index or names[index] != names[index - 1] or steps[index - 1].closing
    ]
