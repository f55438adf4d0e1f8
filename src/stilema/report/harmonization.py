"""A page that shows and plays one melody's settings."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from stilema.harmonizer.rules import BASS, SOPRANO
from stilema.harmonizer.setting import Setting
from stilema.models.model import Model
from stilema.report.examples import MusicExample, engrave_examples
from stilema.report.page import render


def harmonization_page(
    title: str,
    settings: dict[str, Setting],
    remarks: list[str],
    model: Model,
    provenance: Mapping[str, Any],
) -> str:
    """`settings` are by style."""
    engraved = engrave_examples(list(map(_closed, settings.values())))
    return render(
        "harmonization.html",
        title=title,
        key=next(iter(settings.values())).tune.key,
        settings=zip(settings, engraved, strict=True),
        styles=model.styles,
        remarks=remarks,
        credit=model.credit,
        provenance=provenance,
    )


def _closed(setting: Setting) -> MusicExample:
    """The four voices on two staves."""
    score = setting.score
    outer = np.isin(score.voice, (SOPRANO, BASS))
    closed = replace(score, staff=score.voice // 2, fermata=score.fermata & outer, part_names=())
    every_bar = range(len(score.bars))
    return MusicExample(closed, every_bar, labels=_labels(setting), beats=setting.tune.beats)


def _labels(setting: Setting) -> list[tuple[float, str]]:
    """Each function where it begins."""
    names, steps = setting.function_names(), setting.tune.steps
    return [
        (step.onset_quarters, names[index])
        for index, step in enumerate(steps)
        if not index or names[index] != names[index - 1] or steps[index - 1].closing
    ]
