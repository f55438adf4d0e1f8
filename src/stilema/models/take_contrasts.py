"""What sets styles of playing apart: the features of their takes that differ beyond chance.

The unit of the test is a group's takes in one style. Where a group, such as a player, has several
styles, they are compared within it, so that differences between players hide nothing.
"""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from stilema.attribution.usage import SIGNIFICANT, works_of
from stilema.corpus.corpus import Corpus
from stilema.evidence import Contrast, Contrasts, shown_name
from stilema.learn.gaussian import style_means
from stilema.learn.significance import holm
from stilema.playing.alterations import is_drumming
from stilema.playing.methods import Ensemble
from stilema.windows.ensemble_method import EnsembleMethod
from stilema.windows.families import Topic, phrase
from stilema.windows.lesson import Example

MOST_PER_STYLE = 8
# Features that rise and fall together within the styles say the same thing.
MOST_CORRELATION = 0.7
# With more ties than this, the normal approximation would find what is not there.
MOST_TIED_SHARE = 0.75
UNIT = "standard deviations from the mean of the styles"
LEGEND = (
    "A work is a take, or a group's takes in one style. Each feature is tested against the other "
    "styles, within the group if it has several, as one player may, and the works counted are "
    f"those beyond the others' median. The chance of any false finding is {SIGNIFICANT:.0%}, by "
    "Holm's correction."
)


def of_performances(corpus: Corpus) -> tuple[Corpus, Contrasts]:
    method = Ensemble()
    corpus, examples = corpus.prepared(method)
    takes = sorted(examples, key=lambda example: is_drumming(example.music))
    return corpus, _contrasts(corpus, examples, method, method.topics(takes[len(takes) // 2]))


def of_recordings(corpus: Corpus) -> tuple[Corpus, Contrasts]:
    from stilema.models import recordings

    method = recordings.Ensemble()
    corpus, examples = method.described(corpus)
    takes = sorted(examples, key=lambda example: example.extras.notes.are_a_line)
    spoken = method.topics(takes[len(takes) // 2])
    return corpus, _contrasts(corpus, examples, method, spoken)


def corrected_tests(
    values: np.ndarray, style: np.ndarray, stratum: np.ndarray, is_broad: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Styles × features, each style against the others: its z by ranks, and the corrected p.

    The aligned rank test is Hodges and Lehmann's, and in a single stratum Mann and Whitney's. No
    ranks can show much of a few takes, so the broad features, which are smooth, get Student's test
    and need the ranks only to agree.
    """
    from scipy.special import ndtr, stdtr
    from scipy.stats import rankdata

    member, own = np.eye(stratum.max() + 1)[stratum], np.eye(style.max() + 1)[style]
    size, inside = member.sum(axis=0), own.T @ member
    weights = (inside * (size - inside) / np.maximum(size * (size - 1), 1)) @ member.T

    ranks = _aligned(rankdata(_aligned(values, stratum), axis=0), stratum)
    by_rank = own.T @ ranks / np.sqrt(weights @ ranks**2 + 1e-18)
    p_values = 2 * ndtr(-np.abs(by_rank))
    broad, count = _aligned(values[:, is_broad], stratum), len(style) - len(size)
    freedom = max(count - style.max(), 1)
    variance = weights @ _aligned(broad, style) ** 2 * count / freedom
    t = np.abs(own.T @ broad) / np.sqrt(variance + 1e-18)
    p_values[:, is_broad] = np.maximum(2 * holm(2 * stdtr(freedom, -t)), p_values[:, is_broad])
    p_values[:, ~is_broad] = 2 * holm(p_values[:, ~is_broad])
    return by_rank, np.minimum(p_values, 1)


def _aligned(values: np.ndarray, stratum: np.ndarray) -> np.ndarray:
    return values - style_means(values, np.eye(stratum.max() + 1)[stratum])[stratum]


def _contrasts(
    corpus: Corpus, examples: Sequence[Example], method: EnsembleMethod, spoken: Sequence[Topic]
) -> Contrasts:
    labels, names = corpus.labels, [shown_name(style) for style in corpus.styles]
    work, style = works_of(labels)
    group = labels.group[np.unique(work, return_index=True)[1]]
    stratum = np.unique(np.where(np.bincount(group)[group] > 1, group, -1), return_inverse=True)[1]
    takes = np.array([example.features.mean(axis=0, dtype=float) for example in examples])
    works = style_means(takes, np.eye(len(style))[work])
    tested = [
        (column, words, topic)
        for topic, pairs in enumerate(spoken)
        for column, words in pairs
        if np.mean(np.isclose(works[:, column], np.median(works[:, column]))) <= MOST_TIED_SHARE
    ]
    columns = [column for column, *_ in tested]
    is_broad = np.isin(columns, method.broad_columns)
    scores, p_values = corrected_tests(works[:, columns], style, stratum, is_broad)
    aligned = _aligned(works[:, columns], stratum)
    means = style_means(aligned, np.eye(len(names))[style])
    residuals = aligned - means[style]
    residuals /= np.linalg.norm(residuals, axis=0) + 1e-12
    sizes = (means - means.mean(axis=0)) / (aligned.std(axis=0) + 1e-12)

    def contrast(own: int, index: int) -> Contrast:
        (column, words, _), sign = tested[index], np.sign(scores[own, index])
        signed = sign * aligned[:, index]
        count = int(np.sum(signed[style == own] > np.median(signed[style != own])))
        said = phrase(words, sign > 0)
        avoids = "|" not in words and sign < 0
        values = sizes[:, index] * (1 if avoids else sign)
        return Contrast(
            own,
            not avoids,
            method.feature_names[column],
            words if avoids else said,
            f"{names[own]} has {said}, in {count} of {np.sum(style == own)} works.",
            values.tolist(),
            [f"{value:+.1f}" for value in values],
            UNIT,
            float(p_values[own, index]),
            int(np.where(labels.style == own, sign * takes[:, column], -np.inf).argmax()),
        )

    found = []
    for own in range(len(names)):
        kept: list[int] = []
        # The broad features come first, as they are the easiest to hear.
        for index in np.lexsort((-np.abs(scores[own]), ~is_broad)).tolist():
            is_clear = p_values[own, index] < SIGNIFICANT
            is_clear &= scores[own, index] * sizes[own, index] > 0
            if is_clear and len(kept) < MOST_PER_STYLE:
                repeats = np.abs(residuals[:, index] @ residuals[:, kept]) > MOST_CORRELATION
                if not repeats.any() and sum(tested[k][2] == tested[index][2] for k in kept) < 2:
                    kept.append(index)
        found += sorted((contrast(own, index) for index in kept), key=lambda one: not one.favours)
    return Contrasts(found, len(tested), np.bincount(style).tolist(), LEGEND)
