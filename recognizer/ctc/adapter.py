"""What a team's corrected lines add to a CTC network: an MLP over the network's own column features."""

from dataclasses import dataclass

import numpy as np

from verifier.ml.mlp import Mlp


@dataclass(frozen=True)
class Adapter:
    """The MLP's first class leaves a column to the network. The others overrule it with the classes `codes`."""

    mlp: Mlp
    codes: np.ndarray

    def apply(self, probabilities: np.ndarray, features: np.ndarray, count: int) -> np.ndarray:
        """From the network's probabilities (T, C) and features (T, F), new ones (T, count).

        Added classes precede the space.
        """
        shares = np.exp(self.mlp.log_probabilities(with_neighbours(features)))
        added = count - probabilities.shape[1]
        adapted: np.ndarray = (np.insert(probabilities, [-1] * added, 0, axis=1) if added else probabilities) * shares[
            :, :1
        ]
        adapted[:, self.codes] += shares[:, 1:]
        return adapted


def with_neighbours(features: np.ndarray) -> np.ndarray:
    """(T, F) to (T, 3F): each column between the one before it and the one after."""
    padded = np.concatenate([features[:1], features, features[-1:]])
    return np.hstack([padded[:-2], features, padded[2:]])
