"""The two window classifiers, held as plain arrays. A score of zero or more means text."""

from dataclasses import dataclass

import numpy as np

from verifier.ml import rbf


@dataclass(frozen=True)
class Svm:
    """An RBF support vector machine: `vectors` (M, D), their signed `weights` (M,), and scalars."""

    vectors: np.ndarray
    weights: np.ndarray
    bias: np.ndarray
    sigma: np.ndarray

    def scores(self, windows: np.ndarray) -> np.ndarray:
        """(N, D) to (N,)."""
        kernel = rbf.kernel(windows, self.vectors, 1 / (2 * float(self.sigma) ** 2))
        scores: np.ndarray = kernel @ self.weights + self.bias
        return scores


@dataclass(frozen=True)
class SigmoidMlp:
    """One layer of sigmoid units: `hidden` (D, U), `hidden_bias` (U,), `weights` (U,) and a scalar."""

    hidden: np.ndarray
    hidden_bias: np.ndarray
    weights: np.ndarray
    bias: np.ndarray

    def scores(self, windows: np.ndarray) -> np.ndarray:
        """(N, D) to log odds (N,)."""
        scores: np.ndarray = sigmoid(windows @ self.hidden + self.hidden_bias) @ self.weights + self.bias
        return scores


def sigmoid(values: np.ndarray) -> np.ndarray:
    squashed: np.ndarray = 0.5 + 0.5 * np.tanh(values / 2)
    return squashed


CLASSIFIERS: dict[str, type[Svm | SigmoidMlp]] = {"svm": Svm, "mlp": SigmoidMlp}
