"""Cross-validation folds that keep each group whole and spread each style evenly."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np

from stilema.learn.method import Labels

LEAST_FOLDS = 5
# Up to so many groups, each is a fold of its own.
SINGLE_GROUPS = 70


def steady_fold_count(labels: Labels) -> int:
    """So many folds that the way they are dealt moves an accuracy by about a point at most.

    More folds steady it sooner than repeating five would, and still judge each piece once.
    """
    groups = len(np.unique(labels.group))
    return max(min(groups, SINGLE_GROUPS**3 // groups**2), LEAST_FOLDS)


def assign_folds(labels: Labels, *, count: int = LEAST_FOLDS, seed: int = 0) -> np.ndarray:
    """A fold number per example. Groups go, largest first, where their styles are scarcest.

    Unlike scikit-learn's ``StratifiedGroupKFold`` this accepts styles with fewer pieces than
    folds, and spares training that library's second of start-up.
    """
    _, group = np.unique(labels.group, return_inverse=True)
    contents = np.zeros((group.max() + 1, labels.style_count))
    np.add.at(contents, (group, labels.style), 1)
    shares = contents / np.maximum(contents.sum(axis=0), 1)
    shuffled = np.random.default_rng(seed).permutation(len(contents))
    filled = np.zeros((count, labels.style_count))
    fold_of_group = np.empty(len(contents), int)
    for index in shuffled[np.argsort(-contents.sum(axis=1)[shuffled], kind="stable")]:
        fold = np.lexsort((filled.sum(axis=1), filled @ shares[index]))[0]
        filled[fold] += shares[index]
        fold_of_group[index] = fold
    return fold_of_group[group]


def splits(folds: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """The training rows and the test rows of each fold."""
    for fold in np.unique(folds[folds >= 0]):
        yield np.flatnonzero(folds != fold), np.flatnonzero(folds == fold)


def inner_folds(labels: Labels, *, count: int, seed: int) -> np.ndarray:
    """Folds for calibration, counted from 0, that leave every style pieces to train on.

    A style that is a single group is split by piece. A single piece is never held out: it gets -1.
    """
    group = labels.group.copy()
    for style in range(labels.style_count):
        rows = np.flatnonzero(labels.style == style)
        if len(np.unique(group[rows])) == 1:
            group[rows] = -1 - rows
    folds = assign_folds(replace(labels, group=group), count=count, seed=seed)
    for style in range(labels.style_count):
        if len(np.unique(folds[labels.style == style])) == 1:
            folds[labels.style == style] = -1
    return np.where(folds < 0, -1, np.searchsorted(np.unique(folds[folds >= 0]), folds))


def even_sample(style: np.ndarray, sizes: np.ndarray, most: int) -> np.ndarray:
    """Sorted rows whose `sizes` sum to about `most`, shared evenly among the styles.

    All the rows, if they hold no more. Every style has one at least.
    """
    order = np.random.default_rng(0).permutation(len(style))
    earlier = np.zeros(len(style))
    for one in np.unique(style):
        rows = order[style[order] == one]
        earlier[rows] = np.cumsum(sizes[rows]) - sizes[rows]
    order = np.argsort(earlier, kind="stable")
    within = np.cumsum(sizes[order]) - sizes[order] < most
    return np.sort(order[within | (earlier[order] == 0)])


def linked_groups(count: int, links: Iterable[tuple[int, int]]) -> np.ndarray:
    """For each of `count` items, the lowest item that a chain of links joins it to."""
    from scipy.sparse import coo_array, csgraph

    one, other = np.array(list(links), int).reshape(-1, 2).T
    graph = coo_array((np.ones(len(one)), (one, other)), (count, count))
    _, component = csgraph.connected_components(graph, directed=False)
    return np.unique(component, return_index=True)[1][component]
