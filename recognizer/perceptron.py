"""Step 7 of the glyph reader: a multilayer perceptron, held as plain arrays."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np


@dataclass(frozen=True)
class Perceptron:
    """Rectified layers and a softmax. A layer is its weights (inputs + 1, outputs), the bias last."""

    layers: tuple[np.ndarray, ...]

    def log_probabilities(self, features: np.ndarray) -> np.ndarray:
        """(N, inputs) to (N, classes)."""
        values = features
        for layer in self.layers[:-1]:
            values = np.maximum(values @ layer[:-1] + layer[-1], 0)
        values = values @ self.layers[-1][:-1] + self.layers[-1][-1]
        values -= values.max(axis=1, keepdims=True)
        normalised: np.ndarray = values - np.log(np.exp(values).sum(axis=1, keepdims=True))
        return normalised

    def to_arrays(self, prefix: str) -> dict[str, np.ndarray]:
        return {f"{prefix}{index}": layer.astype(np.float16) for index, layer in enumerate(self.layers)}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray], prefix: str) -> Self:
        return cls(tuple(arrays[name].astype(np.float32) for name in sorted(arrays) if name.startswith(prefix)))
