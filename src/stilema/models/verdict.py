"""Deciding: from what a model finds in a piece to its verdict and its doubt."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from itertools import starmap, zip_longest
from typing import NamedTuple, cast

import numpy as np

from stilema.corpus.corpus import style_indices
from stilema.corpus.pieces import Music
from stilema.errors import InputError, blaming
from stilema.evidence import shown_name
from stilema.learn.method import Judgement
from stilema.learn.regression import Estimate, pooled_estimate
from stilema.learn.verdict import (
    doubt_of,
    log_likelihood_ratios,
    narrowed,
    pooled,
    probability_intervals,
    share_intervals,
    shares,
)
from stilema.models.classification import Classification, Share
from stilema.models.inputs import Questioned
from stilema.models.model import NO_STYLE, NOT_FINITE, Model
from stilema.models.weight import Weight
from stilema.music.excerpt import voice_names
from stilema.music.fingerprint import Fingerprints, run_hashes
from stilema.music.score import Score


class Judged(NamedTuple):
    """A piece with a model's judgement of its style, if it knows styles, and its values."""

    piece: Questioned
    judgement: Judgement | None
    estimates: dict[str, Estimate]


def judge(model: Model, piece: Questioned, judgement: Judgement | None = None) -> Judged:
    with blaming(piece.name):
        if model.classifier and not judgement:
            judgement = model.classifier.judge(model.method.prepare(piece.music))
        regressor = model.regressor
        estimates = regressor.judge(regressor.prepare(piece.music)) if regressor else {}
    if judgement and _has_other_texture(model, piece):
        chances = judgement.probabilities
        judgement = Judgement(chances, np.ones(len(chances), bool), cannot_tell="other_voices")
    return Judged(piece, judgement, estimates)


def _has_other_texture(model: Model, piece: Questioned) -> bool:
    """Some voices are unlike anybody's whole scores, and the other way round."""
    whole, chosen = piece.sources[0], piece.sources[-1]
    if not model.voices:
        return len(chosen) < len(whole)
    return not piece.span.voices and len(voice_names(cast(Score, whole))) > 1


def candidates(model: Model, styles: Sequence[str] | None) -> np.ndarray:
    """The indices of the styles to choose among."""
    if styles and not model.styles:
        raise InputError("this model has values but no styles; leave out --styles")
    chosen = style_indices(styles or model.styles, model.styles)
    if len(chosen) < min(len(model.styles), 2):
        raise InputError(f"name two or more styles to choose among: {', '.join(model.styles)}")
    return chosen


def conclude(
    model: Model, work: Sequence[Judged], chosen: np.ndarray, threshold: float | None = None
) -> Classification:
    """The verdict among the `chosen` styles, never sure of a work with a part that was in training.

    The `threshold` is the user's, or else the classifier's own, or else its method's.
    """
    pieces, judgements, estimates = zip(*work, strict=True)
    sizes, music = [len(p.music) for p in pieces], [one for p in pieces for one in p.sources]
    copies = _copies(model.fingerprints, music)
    words = " + ".join(dict.fromkeys(piece.span.words for piece in pieces))
    found = Classification(
        [piece.name for piece in pieces],
        pieces[0].span._replace(words=words),
        {name: pooled_estimate([e[name] for e in estimates], sizes) for name in estimates[0]},
        in_training=bool(copies),
        untested=[name for name, error in model.held_out_errors.items() if error is None],
        parts=[conclude(model, [part], chosen, threshold) for part in work] if work[1:] else (),
    )
    if not model.styles:
        return found
    judgement = pooled(judgements, sizes)
    if threshold is None:
        threshold = judgement.threshold or model.method.sure_threshold
    if not np.isfinite(shares(judgement)).all():
        raise InputError(f"{found.file}: cannot be judged, since {NOT_FINITE}")
    ratios = log_likelihood_ratios(judgement)[chosen] / np.log(10)
    judgement, background = narrowed(judgement, chosen), model.repertoire
    best, names = judgement.probabilities.argmax(), [model.styles[index] for index in chosen]
    labels = [model.styles[s] for s in model.trained_styles[copies] if s != NO_STYLE]
    in_background = _copies(background and background.fingerprints, music)
    table = _table(judgement, names)
    return replace(
        found,
        probabilities=dict(zip(names, judgement.probabilities.tolist(), strict=True)),
        doubt="copy" if labels else doubt_of(judgement, threshold=threshold),
        someone_else=None if judgement.cannot_tell else judgement.someone_else,
        intervals=dict(zip(names, probability_intervals(judgement), strict=False)),
        someone_else_interval=table[-1].interval,
        trained_as=labels[0] if labels else None,
        log10_likelihood_ratios=dict(zip(names, ratios.tolist(), strict=True)),
        shares=table,
        weight=None if judgement.cannot_tell else _weight(model, chosen[best], ratios[best]),
        in_background=background.works[in_background[0]] if background and in_background else None,
    )


def _copies(prints: Fingerprints | None, parts: Sequence[Music]) -> list[int]:
    return [row for part in parts if prints for row in prints.copies_of(run_hashes(part))]


def _weight(model: Model, style: int, log10_ratio: float) -> Weight | None:
    if not (known_ratios := model.classifier.known_ratios):
        return None
    known = (ratios / np.log(10) for ratios in known_ratios(style))
    return Weight(model.styles[style], float(log10_ratio), *known)


def _table(judgement: Judgement, names: Sequence[str]) -> list[Share]:
    other = "Someone else (cannot tell)" if judgement.cannot_tell else "Someone else"
    intervals = [] if judgement.cannot_tell else share_intervals(judgement)
    labels, chances = [*map(shown_name, names), other], shares(judgement).tolist()
    rows = list(starmap(Share, zip_longest(names, labels, chances, intervals)))
    return [*(rows[n] for n in np.argsort(-judgement.probabilities, kind="stable")), rows[-1]]
