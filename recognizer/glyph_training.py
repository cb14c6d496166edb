"""Fit the glyph reader's two perceptrons."""

import logging
from collections.abc import Iterable

import numpy as np
from sklearn.neural_network import MLPClassifier

from recognizer.glyph_reader import GlyphReader
from recognizer.glyph_samples import Samples
from recognizer.perceptron import Perceptron

logger = logging.getLogger(__name__)

_GLYPH_LAYERS = (640, 384, 256)
_GAP_LAYERS = (48, 24)
_BATCH = 512
_CHUNK = 64 * _BATCH  # samples turned into floats at a time
_LEARNING_RATE = 0.0015


def train(samples: Samples, words: Iterable[str], *, epochs: int, seed: int) -> GlyphReader:
    gaps = _fit(np.concatenate(samples.gaps), np.concatenate(samples.is_space), 2, _GAP_LAYERS, 1, epochs, seed)
    features, classes = np.concatenate(samples.glyphs), np.concatenate(samples.classes)
    glyphs = _fit(features, classes, samples.clutter + 1, _GLYPH_LAYERS, 255, epochs, seed)
    return GlyphReader(samples.alphabet, glyphs, gaps, frozenset(words))


def _fit(
    features: np.ndarray, classes: np.ndarray, count: int, layers: tuple[int, ...], unit: int, epochs: int, seed: int
) -> Perceptron:
    """Train on `features / unit`, centred, with a learning rate that falls to nothing."""
    random = np.random.default_rng(seed)
    mean = features[:: max(len(features) // _CHUNK, 1)].mean(axis=0, dtype=np.float32) / unit
    network = MLPClassifier(layers, alpha=0.003, batch_size=min(_BATCH, len(features)), random_state=seed)
    chunks = -(-len(features) // _CHUNK)
    for epoch in range(epochs):
        for index, chunk in enumerate(np.array_split(random.permutation(len(features)), chunks)):
            inputs = features[chunk] / np.float32(unit) - mean
            network.partial_fit(inputs, classes[chunk].astype(int), classes=np.arange(count))
            # scikit-learn has no schedule for Adam, and no public way to change its rate.
            done = (epoch * chunks + index + 1) / (epochs * chunks)
            network._optimizer.learning_rate_init = _LEARNING_RATE * (1 - done)
            _flush_tiny_values([*network.coefs_, *network._optimizer.ms, *network._optimizer.vs])
        logger.info("Epoch %d of %d on %d samples: loss %.3f", epoch + 1, epochs, len(features), network.loss_)
    weights = [np.vstack(layer) for layer in zip(network.coefs_, network.intercepts_, strict=True)]
    weights[0][-1] -= mean @ weights[0][:-1]
    if count == 2:  # scikit-learn gives two classes one output
        weights[-1] = np.hstack([np.zeros_like(weights[-1]), weights[-1]])
    return Perceptron(tuple(weights))


def _flush_tiny_values(arrays: list[np.ndarray]) -> None:
    """Weights of unused units decay into subnormal floats, which slow the arithmetic many times over."""
    for array in arrays:
        array[np.abs(array) < 1e-20] = 0
