"""A tree, clusters and a map of things, from their similarities alone."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

RESAMPLES = 100
# With fewer points, t-SNE has no neighbourhoods to keep.
LEAST_FOR_TSNE = 30


class Tree(NamedTuple):
    """A hierarchical clustering.

    `merges` is SciPy's linkage matrix, by average cosine distance.

    `support` is the share of bootstrap trees that have each merge's very members.
    """

    merges: np.ndarray
    support: np.ndarray
    distances: np.ndarray

    @classmethod
    def of(cls, vectors: np.ndarray, blocks: np.ndarray, *, seed: int) -> Tree:
        """`blocks` numbers the columns of `vectors` that are resampled together."""
        from scipy.cluster.hierarchy import linkage

        one, other = np.triu_indices(len(vectors), 1)
        parts = np.split(vectors, np.flatnonzero(np.diff(blocks)) + 1, axis=1)
        products = np.array([(part @ part.T)[one, other] for part in parts])
        squares = np.array([np.einsum("ij,ij->i", part, part) for part in parts])

        def distances(weights: np.ndarray) -> np.ndarray:
            length = np.sqrt(weights @ squares) + 1e-12
            return np.maximum(1 - weights @ products / length[one] / length[other], 0)

        whole = distances(np.ones(len(parts), np.float32))
        merges = linkage(whole, "average")
        branches, support = _branches(merges), np.zeros(len(merges))
        evenly = np.full(len(parts), 1 / len(parts))
        for weights in np.random.default_rng(seed).multinomial(len(parts), evenly, RESAMPLES):
            found = set(_branches(linkage(distances(weights.astype(np.float32)), "average")))
            support += [branch in found for branch in branches]
        return cls(merges, support / RESAMPLES, whole)

    def order(self) -> list[int]:
        """The leaves, as they lie along the tree."""
        from scipy.cluster.hierarchy import leaves_list

        return leaves_list(self.merges).tolist()

    def matrix(self) -> np.ndarray:
        from scipy.spatial.distance import squareform

        return squareform(self.distances)

    def clusters(self) -> np.ndarray:
        """Branches whose members are nearer than two things usually are, the largest first."""
        from scipy.cluster.hierarchy import fcluster

        branch = fcluster(self.merges, self.distances.mean(), "distance") - 1
        return np.argsort(np.argsort(-np.bincount(branch), kind="stable"))[branch]

    def positions(self) -> np.ndarray:
        """Points × 2, within -1 and 1: classical scaling, refined by t-SNE if there are enough."""
        matrix = self.matrix().astype(float)
        centred = matrix.mean(axis=0) + matrix.mean(axis=1)[:, None] - matrix - matrix.mean()
        power, axes = np.linalg.eigh(centred)
        points = (axes * np.sqrt(np.maximum(power, 0)))[:, :-3:-1]
        if len(points) >= LEAST_FOR_TSNE and points.any():
            from sklearn.manifold import TSNE

            start = 1e-4 * points / points.std()
            perplexity = min(len(points) / 5, 30)
            tsne = TSNE(perplexity=perplexity, metric="precomputed", init=start, random_state=0)
            points = tsne.fit_transform(matrix).astype(float)
        points -= points.mean(axis=0)
        return points / (np.abs(points).max() or 1)


def _branches(merges: np.ndarray) -> list[int]:
    """The members of each merge, as the bits of a number."""
    members = [1 << leaf for leaf in range(len(merges) + 1)]
    for left, right in merges[:, :2].astype(int).tolist():
        members.append(members[left] | members[right])
    return members[len(merges) + 1 :]
