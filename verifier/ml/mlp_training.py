"""Fit an MLP with scikit-learn, at a learning rate that falls to nothing."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier

from verifier.ml.mlp import Mlp

_CHUNK = 32_768  # samples that are turned into floats at a time
_TINY = 1e-20  # a smaller weight is set to zero; it would decay into a subnormal float, which is many times slower


@dataclass(frozen=True)
class Hyperparameters:
    """Features are divided by `unit`."""

    layers: tuple[int, ...]
    epochs: int
    seed: int
    unit: float = 1
    batch: int = 512
    rate: float = 0.0015
    decay: float = 0.003
    activation: str = "relu"


@dataclass(frozen=True)
class Fitted:
    """`network` takes `features / unit - mean`."""

    network: MLPClassifier
    mean: np.ndarray
    unit: float

    def layers(self) -> list[np.ndarray]:
        """The weights (inputs + 1, outputs) of each layer, with the bias last. They take `features / unit`."""
        weights = [np.vstack(layer) for layer in zip(self.network.coefs_, self.network.intercepts_, strict=True)]
        weights[0][-1] -= self.mean @ weights[0][:-1]
        return weights

    def saved(self) -> Mlp:
        """For a network of rectified units. It takes `features / unit`."""
        weights = self.layers()
        if len(self.network.classes_) == 2:  # scikit-learn gives two classes one output
            weights[-1] = np.hstack([np.zeros_like(weights[-1]), weights[-1]])
        return Mlp(tuple(weights))


def fit(
    features: np.ndarray,
    classes: np.ndarray,
    count: int,
    chosen: Hyperparameters,
    on_epoch: Callable[[float, float], None],
) -> Fitted:
    """`classes` (N,) are below `count`. `on_epoch` is told the share that is done, and the loss.

    scikit-learn has no schedule for Adam. So each chunk is one warm-started fit, at a lower rate than the last.
    """
    random, unit = np.random.default_rng(chosen.seed), np.float32(chosen.unit)
    mean = features[:: max(len(features) // _CHUNK, 1)].mean(axis=0, dtype=np.float32) / unit
    network = MLPClassifier(
        chosen.layers,
        chosen.activation,
        alpha=chosen.decay,
        batch_size=min(chosen.batch, len(features)),
        max_iter=1,
        warm_start=True,
        random_state=chosen.seed,
    )
    chunks = -(-len(features) // _CHUNK)
    for epoch in range(chosen.epochs):
        for index, chunk in enumerate(np.array_split(random.permutation(len(features)), chunks)):
            done = (epoch * chunks + index) / (chosen.epochs * chunks)
            network.set_params(learning_rate_init=chosen.rate * (1 - done))
            _one_pass(network, features[chunk].astype(np.float32) / unit - mean, classes[chunk].astype(int), count)
        on_epoch((epoch + 1) / chosen.epochs, float(network.loss_))
    return Fitted(network, mean, chosen.unit)


def _one_pass(network: MLPClassifier, features: np.ndarray, classes: np.ndarray, count: int) -> None:
    """A warm start needs the same classes each time, so one that is absent gets a single blank sample."""
    if len(absent := np.setdiff1d(np.arange(count), classes)):
        features, classes = np.pad(features, ((0, len(absent)), (0, 0))), np.r_[classes, absent]
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        network.fit(features, classes)
    for weights in network.coefs_:
        weights[np.abs(weights) < _TINY] = 0
