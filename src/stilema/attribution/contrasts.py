"""What sets each style apart: the patterns and harmonic habits that it favours and avoids.

The unit of every test is the work (a group's pieces in one style), since the movements of one
work are not independent witnesses.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from stilema.attribution.committee import Example
from stilema.attribution.harmonic_habits import HABITS, habit_counts
from stilema.attribution.patterns.bags import PER_NOTES, common_keys, count_matrix
from stilema.attribution.patterns.viewpoints import Viewpoint, viewpoint_of
from stilema.learn.method import Labels
from stilema.learn.significance import fisher_by_style, holm

FAVOURED, AVOIDED = 6, 3
LEAST_RATIO = 1.5
SIGNIFICANT = 0.05
CANDIDATES = 400
# Patterns whose rates rise and fall together within the styles say the same thing.
MOST_CORRELATION = 0.6
MOST_OF_A_FAMILY = 2


@dataclass(frozen=True, eq=False)
class Contrast:
    """`rates` (per thousand notes) and `works` (that use it at all) have one entry per style.

    `p_value` is corrected for all patterns and styles. `piece` is a row that shows the pattern.
    """

    style: int
    key: int
    favours: bool
    rates: np.ndarray
    other_rate: float
    works: np.ndarray
    p_value: float
    piece: int


def works_of(labels: Labels) -> tuple[np.ndarray, np.ndarray]:
    """Each piece's work, and each work's style."""
    works, work = np.unique(labels.group * labels.style_count + labels.style, return_inverse=True)
    return work, works % labels.style_count


def pattern_contrasts(
    examples: Sequence[Example], labels: Labels, viewpoints: Sequence[Viewpoint]
) -> tuple[list[Contrast], int]:
    """The clearest contrasts of each style, and the number of patterns that were tested.

    The test asks whether a style's works exceed a pattern's mean rate more often than the others'.
    """
    from scipy.sparse import csr_array

    bags = [example.bag for example in examples]
    vocabulary = common_keys(bags)
    counts = count_matrix(bags, vocabulary)
    work, style_of = works_of(labels)
    notes = np.array([bag.notes for bag in bags])
    shares = PER_NOTES / np.bincount(work, notes)[work]
    rates = csr_array((shares.astype(np.float32), (work, np.arange(len(work))))) @ counts
    member = np.eye(labels.style_count, dtype=np.float32)[style_of].T
    sizes = np.bincount(style_of)

    def works_with(flags: np.ndarray) -> np.ndarray:
        marked = csr_array((flags.astype(np.float32), rates.indices, rates.indptr), rates.shape)
        return np.rint(member @ marked).astype(int)

    mean = member @ rates / sizes[:, None]
    using = works_with(rates.data > 0)
    p_values = fisher_by_style(works_with(rates.data > mean.mean(axis=0)[rates.indices]), sizes)
    corrected = holm(p_values)
    family = np.array([viewpoint.family for viewpoint in viewpoints])[viewpoint_of(vocabulary)]
    contrasts = []
    for style in range(labels.style_count):
        others = np.delete(mean, style, axis=0).mean(axis=0)
        ratio = (mean[style] + 0.05) / (others + 0.05)
        # Among significant patterns, those that carry most information come first.
        merit = np.abs((mean[style] - others) * np.log(ratio))
        certainty = np.where(corrected[style] < SIGNIFICANT, 0, p_values[style])
        order = np.lexsort((-merit, certainty))
        for favours, wanted in ((True, FAVOURED), (False, AVOIDED)):
            clear = ratio > LEAST_RATIO if favours else ratio < 1 / LEAST_RATIO
            columns = order[clear[order]][:CANDIDATES]
            residuals = rates[:, columns].toarray() - mean[:, columns][style_of]
            columns = columns[_distinct(residuals, family[columns], wanted)]
            densities = counts[:, columns].toarray().T / np.sqrt(notes)
            for column, density in zip(columns, densities, strict=True):
                contrasts.append(
                    Contrast(
                        style,
                        int(vocabulary[column]),
                        favours,
                        mean[:, column],
                        float(others[column]),
                        using[:, column],
                        float(corrected[style, column]),
                        int((density * ((labels.style == style) == favours)).argmax()),
                    )
                )
    return contrasts, len(vocabulary)


def habit_contrasts(examples: Sequence[Example], labels: Labels) -> tuple[np.ndarray, np.ndarray]:
    """Habits × styles: each style's rate (NaN without a chance to show it), and its p-value.

    The test is Mann and Whitney's, on each work's rate against the other styles' works.
    """
    from scipy.stats import mannwhitneyu

    work, style_of = works_of(labels)
    counts = np.zeros((len(style_of), len(HABITS), 2))
    np.add.at(counts, work, [habit_counts(example.contexts) for example in examples])
    shares = np.full((len(HABITS), labels.style_count), np.nan)
    p_values = np.ones_like(shares)
    for habit, (deeds, chances) in enumerate(counts.transpose(1, 2, 0)):
        rate, style = deeds[chances > 0] / chances[chances > 0], style_of[chances > 0]
        for own in np.unique(style):
            shares[habit, own] = rate[style == own].mean()
            if (style != own).any() and np.ptp(rate):
                p_values[habit, own] = mannwhitneyu(rate[style == own], rate[style != own]).pvalue
    return shares, holm(p_values)


def _distinct(residuals: np.ndarray, families: np.ndarray, wanted: int) -> list[int]:
    unit = residuals / np.maximum(np.linalg.norm(residuals, axis=0), 1e-9)
    kept: list[int] = []
    for index, family in enumerate(families):
        repeats = (unit[:, index] @ unit[:, kept] > MOST_CORRELATION).any()
        if (
            len(kept) < wanted
            and not repeats
            and (families[kept] == family).sum() < MOST_OF_A_FAMILY
        ):
            kept.append(index)
    return kept
