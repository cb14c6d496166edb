"""The Gaussian kernel, with which every saved SVM scores."""

import numpy as np


def kernel(points: np.ndarray, vectors: np.ndarray, gamma: float) -> np.ndarray:
    """exp(-gamma × squared distance) from each of `points` (N, D) to each of `vectors` (M, D), as (N, M).

    All the distances come from one matrix product, and the rest is done in place.
    """
    values: np.ndarray = points @ vectors.T
    values -= np.einsum("ij,ij->i", vectors, vectors) / 2
    values -= np.einsum("ij,ij->i", points, points)[:, None] / 2
    values *= 2 * gamma
    np.exp(values, out=values)
    return values
