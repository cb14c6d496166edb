"""Fit a perceptron with scikit-learn, an epoch at a time."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from sklearn.neural_network import MLPClassifier

from verifier.ml.mlp import Perceptron

_CHUNK = 32_768  # samples turned into floats at a time


@dataclass(frozen=True)
class Recipe:
    """Features are divided by `unit`."""

    layers: tuple[int, ...]
    epochs: int
    seed: int
    unit: float = 1
    batch: int = 512
    rate: float = 0.0015
    decay: float = 0.003


@dataclass(frozen=True)
class Fitted:
    """`network` takes `features / unit - mean`."""

    network: MLPClassifier
    mean: np.ndarray

    def saved(self) -> Perceptron:
        """It takes `features / unit`."""
        weights = [np.vstack(layer) for layer in zip(self.network.coefs_, self.network.intercepts_, strict=True)]
        weights[0][-1] -= self.mean @ weights[0][:-1]
        if len(self.network.classes_) == 2:  # scikit-learn gives two classes one output
            weights[-1] = np.hstack([np.zeros_like(weights[-1]), weights[-1]])
        return Perceptron(tuple(weights))


def fit(
    features: np.ndarray, classes: np.ndarray, count: int, recipe: Recipe, on_epoch: Callable[[float, float], None]
) -> Fitted:
    """The learning rate falls to nothing. `on_epoch` is told the share that is done, and the loss."""
    random, unit = np.random.default_rng(recipe.seed), np.float32(recipe.unit)
    mean = features[:: max(len(features) // _CHUNK, 1)].mean(axis=0, dtype=np.float32) / unit
    batch = min(recipe.batch, len(features))
    network = MLPClassifier(recipe.layers, alpha=recipe.decay, batch_size=batch, random_state=recipe.seed)
    chunks = -(-len(features) // _CHUNK)
    for epoch in range(recipe.epochs):
        for index, chunk in enumerate(np.array_split(random.permutation(len(features)), chunks)):
            network.partial_fit(
                features[chunk].astype(np.float32) / unit - mean, classes[chunk].astype(int), classes=np.arange(count)
            )
            # scikit-learn has no schedule for Adam, and no public way to change its rate.
            done = (epoch * chunks + index + 1) / (recipe.epochs * chunks)
            network._optimizer.learning_rate_init = recipe.rate * (1 - done)
            _flush_tiny_values([*network.coefs_, *network._optimizer.ms, *network._optimizer.vs])
        on_epoch((epoch + 1) / recipe.epochs, float(network.loss_))
    return Fitted(network, mean)


def _flush_tiny_values(arrays: list[np.ndarray]) -> None:
    """Weights of unused units decay into subnormal floats, which slow the arithmetic many times over."""
    for array in arrays:
        array[np.abs(array) < 1e-20] = 0
