"""A multilayer perceptron, held as plain arrays."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np


def log_softmax(scores: np.ndarray) -> np.ndarray:
    shifted = scores - scores.max(axis=1, keepdims=True)
    normalised: np.ndarray = shifted - np.log(np.exp(shifted).sum(axis=1, keepdims=True))
    return normalised


@dataclass(frozen=True)
class Mlp:
    """Rectified layers and a softmax. A layer is its weights (inputs + 1, outputs), the bias last."""

    layers: tuple[np.ndarray, ...]

    def scores(self, features: np.ndarray) -> np.ndarray:
        """(N, inputs) to (N, classes), before the softmax."""
        values = features
        for layer in self.layers[:-1]:
            values = np.maximum(values @ layer[:-1] + layer[-1], 0)
        scores: np.ndarray = values @ self.layers[-1][:-1] + self.layers[-1][-1]
        return scores

    def log_probabilities(self, features: np.ndarray) -> np.ndarray:
        return log_softmax(self.scores(features))

    def to_arrays(self, prefix: str, precision: type = np.float16) -> dict[str, np.ndarray]:
        return {f"{prefix}{index}": layer.astype(precision) for index, layer in enumerate(self.layers)}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray], prefix: str) -> Self:
        return cls(tuple(arrays[name].astype(np.float32) for name in sorted(arrays) if name.startswith(prefix)))
