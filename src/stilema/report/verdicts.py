"""Verdicts as a page: on several pieces, or on the parts of one work together and alone."""

from collections.abc import Mapping, Sequence
from typing import Any

from stilema.models.classification import Classification
from stilema.models.model import Model
from stilema.models.value_words import estimate_words
from stilema.report.page import render, short_path
from stilema.results import counted


def verdicts_page(
    verdicts: Sequence[Classification], model: Model, provenance: Mapping[str, Any]
) -> str:
    first, *others = verdicts
    files = [file for verdict in verdicts for file in verdict.files]
    title = counted(len(files), "piece") if files[1:] else short_path(first.file)
    title += " as one work" if first.parts else ""
    spans = {verdict.span for verdict in verdicts}
    title += f", {first.span}" if first.span and len(spans) == 1 else ""
    return render(
        "verdicts.html",
        title=title,
        file_stem=title if others else first.file_stem,
        styles=model.styles,
        provenance=provenance,
        whole=None if others else first,
        each=verdicts if others else first.parts,
        estimate_words=estimate_words,
        credit=model.credit,
    )
