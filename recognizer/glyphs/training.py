"""Fit the shipped glyph reader's two MLPs."""

import logging
from collections.abc import Iterable

import numpy as np

from recognizer.glyphs.reader import GlyphReader
from recognizer.glyphs.samples import Samples
from verifier.ml import mlp_training
from verifier.ml.mlp import Mlp

logger = logging.getLogger(__name__)

_GLYPH_LAYERS = (640, 384, 256)  # hidden units of the classifier; reading takes time in proportion
_GAP_LAYERS = (48, 24)  # hidden units of the MLP that tells spaces, whose question is far simpler


def train(samples: Samples, words: Iterable[str], *, epochs: int, seed: int) -> GlyphReader:
    def fit(
        features: list[np.ndarray], classes: list[np.ndarray], count: int, layers: tuple[int, ...], unit: int
    ) -> Mlp:
        def log(share: float, loss: float) -> None:
            logger.info("%.0f%% of the epochs: loss %.3f", 100 * share, loss)

        hyperparameters = mlp_training.Hyperparameters(layers, epochs, seed, unit=unit)
        return mlp_training.fit(np.concatenate(features), np.concatenate(classes), count, hyperparameters, log).saved()

    gaps = fit(samples.gaps, samples.is_space, 2, _GAP_LAYERS, 1)
    glyphs = fit(samples.glyphs, samples.classes, samples.clutter + 1, _GLYPH_LAYERS, 255)
    return GlyphReader(samples.alphabet, glyphs, gaps, frozenset(words))
