"""The classifiers that a team can train on lone glyphs, held as plain arrays. The highest score wins.

Both kinds of naive Bayes are linear, so they are MLPs with no hidden layer.
"""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from verifier.ml import rbf
from verifier.ml.mlp import Mlp

_CELLS_AT_ONCE = 2_000_000  # pairwise margins in one step, which bounds the memory for a large alphabet


@dataclass(frozen=True)
class PairwiseSvm:
    """One machine for each pair of classes, laid out as libsvm does. With a `gamma` of zero it is linear.

    `vectors` (M, D) are in order of class, `counts` (K,) to each. `weights` is (K - 1, M), and `biases` (pairs,).
    """

    vectors: np.ndarray
    counts: np.ndarray
    weights: np.ndarray
    biases: np.ndarray
    gamma: np.ndarray

    def margins(self, features: np.ndarray) -> np.ndarray:
        """(N, D) to (N, K, K): by how much the first class beats the second."""
        kernel = rbf.kernel(features, self.vectors, float(self.gamma)) if self.gamma else features @ self.vectors.T
        bounds = pairwise([0, *np.cumsum(self.counts).astype(int)])
        sums = np.stack([kernel[:, start:end] @ self.weights[:, start:end].T for start, end in bounds], axis=1)
        first, second = np.triu_indices(len(self.counts), 1)
        margins = np.full((len(features), len(self.counts), len(self.counts)), np.inf, np.float32)
        margins[:, first, second] = sums[:, first, second - 1] + sums[:, second, first] + self.biases
        margins[:, second, first] = -margins[:, first, second]
        return margins

    def scores(self, features: np.ndarray) -> np.ndarray:
        """Each class's margin over its strongest rival."""
        step = max(_CELLS_AT_ONCE // len(self.counts) ** 2, 1)
        return np.concatenate(
            [self.margins(features[at : at + step]).min(axis=2) for at in range(0, len(features), step)]
        )


@dataclass(frozen=True)
class Tree:
    """For each node: the feature that it asks about, its threshold, its two children, and its classes' log shares."""

    asked: np.ndarray
    thresholds: np.ndarray
    children: np.ndarray
    shares: np.ndarray

    def __post_init__(self) -> None:
        nodes = np.arange(len(self.children))[:, None]
        if not ((self.children > nodes).all(axis=1) | (self.children < 0).all(axis=1)).all():
            raise ValueError("its tree has a loop")

    def scores(self, features: np.ndarray) -> np.ndarray:
        nodes = np.zeros(len(features), int)
        while len(rows := np.flatnonzero(self.children[nodes, 0] >= 0)):
            at = nodes[rows]
            nodes[rows] = self.children[
                at, (features[rows, self.asked[at].astype(int)] > self.thresholds[at]).astype(int)
            ]
        scores: np.ndarray = self.shares[nodes]
        return scores


@dataclass(frozen=True)
class LetterSvms:
    """The rotation paper's: one RBF machine for each letter, which accepts at a score of zero or more.

    Features are divided by `scale` (D,). The machines share `points` (M, D); `weights` is (M, K), and `biases` (K,).
    """

    scale: np.ndarray
    points: np.ndarray
    weights: np.ndarray
    biases: np.ndarray

    def scores(self, features: np.ndarray) -> np.ndarray:
        """(N, K + 1). The last class is that of no letter, and scores zero."""
        kernel = rbf.kernel(features.astype(float) / self.scale, self.points, gamma=1)
        return np.pad(kernel @ self.weights + self.biases, ((0, 0), (0, 1)))


Classifier = PairwiseSvm | LetterSvms | Tree | Mlp
