"""A region's confidence: its windows' scores, weighted by their distance from its centre."""

import statistics
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from verifier import features
from verifier.classifiers import SigmoidMlp, Svm, sigmoid

SIGMA = 10.0  # pixels; the paper's
_REACH = 2.5 * SIGMA  # windows farther out hold 1% of the weight, and are not scored
_BATCH = 32  # regions; their kernel matrix stays in the processor's cache


@dataclass(frozen=True)
class Regions:
    """The central `windows` (N, D) of some strips, each with its Gaussian weight and its strip's index."""

    windows: np.ndarray
    weights: np.ndarray
    index: np.ndarray

    @classmethod
    def of(cls, strips: Sequence[np.ndarray], feature: str) -> Self:
        windows, distances = [], []
        for strip in strips:
            found = features.windows(strip, feature)
            distance = np.arange(len(found)) * features.STEP + (features.WINDOW - strip.shape[1]) / 2
            near = np.abs(distance) <= _REACH
            windows.append(found[near])
            distances.append(distance[near])
        weights = np.exp(-np.square(np.concatenate(distances)) / (2 * SIGMA**2)) / (np.sqrt(2 * np.pi) * SIGMA)
        return cls(np.concatenate(windows), weights, np.repeat(np.arange(len(strips)), [len(w) for w in windows]))

    def confidences(self, classifier: Svm | SigmoidMlp) -> np.ndarray:
        """The paper's equation 13 for each strip. Zero or more means text."""
        return np.bincount(self.index, classifier.scores(self.windows) * self.weights)


@dataclass(frozen=True)
class TextureVerifier:
    """`slope` and `offset` turn a confidence, which is a sum of margins, into log odds."""

    feature: str
    classifier: Svm | SigmoidMlp
    slope: float = 1.0
    offset: float = 0.0

    def confidences(self, strips: Sequence[np.ndarray]) -> np.ndarray:
        batches = (Regions.of(strips[at : at + _BATCH], self.feature) for at in range(0, len(strips), _BATCH))
        return np.concatenate([np.empty(0), *(batch.confidences(self.classifier) for batch in batches)])

    def verify(self, strips: Sequence[np.ndarray]) -> np.ndarray:
        """The probability that each strip (16, W, 3) is text."""
        return sigmoid(self.slope * self.confidences(strips) + self.offset)


def region_probability(probabilities: Iterable[float]) -> float:
    """From the probabilities of a region's strips: the mean of the best two, since one may fall in a gap."""
    return statistics.fmean(sorted(probabilities)[-2:])
