"""Stylometry's usual method as a peer, on our own patterns: the cosine of standardized rates."""

from collections.abc import Sequence

import numpy as np

from stilema.attribution.background import unit
from stilema.patterns.bags import Bag, common_keys, count_matrix

PER_VIEWPOINT = 50


def delta_vectors(known: Sequence[Bag], bags: Sequence[Bag]) -> np.ndarray:
    """The commonest patterns, their means and their spreads are those of the `known` works."""
    keys = common_keys(known, per_viewpoint=PER_VIEWPOINT)
    usual, rates = (
        count_matrix(some, keys).toarray() / [[bag.notes] for bag in some] for some in (known, bags)
    )
    return unit((rates - usual.mean(axis=0)) / (usual.std(axis=0) + 1e-9))


def delta_scores(known: Sequence[Bag], style: np.ndarray, bags: Sequence[Bag]) -> np.ndarray:
    """Works × styles: the cosine to each style's mean."""
    vectors = delta_vectors(known, [*known, *bags])
    members = style == np.arange(style.max() + 1)[:, None]
    return vectors[len(known) :] @ unit(members @ vectors[: len(known)]).T
