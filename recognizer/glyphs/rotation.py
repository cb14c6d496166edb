"""Letters at any angle: the rotation paper's features, features that no turn changes, and shapes that are no letter."""

import cv2
import numpy as np

ANGLES = tuple(range(0, 360, 45))  # degrees; the paper's
_RINGS = 8  # on which the ink is sampled about its centre
_SPOKES = 48  # samples on each ring; a multiple of eight, so that the paper's angles fall on them
_HARMONICS = 7  # kept of each ring; higher ones are mostly noise at this size
_REACH = 2.0  # of the outermost ring, in radii of gyration


def turned(ink: np.ndarray, degrees: float) -> np.ndarray:
    """An ink (H, W), turned anticlockwise in a square that holds it at any angle."""
    height, width = ink.shape
    side = int(np.hypot(height, width)) + 2
    matrix = cv2.getRotationMatrix2D(((width - 1) / 2, (height - 1) / 2), degrees, 1)
    matrix[:, 2] += (side - width) // 2, (side - height) // 2
    return cv2.warpAffine(ink, matrix, (side, side))


def scribble(random: np.random.Generator) -> np.ndarray:
    """The ink of a few random strokes."""
    ink, thickness = np.zeros((64, 64), np.uint8), int(random.integers(3, 11))
    for _ in range(random.integers(2, 6)):
        cv2.polylines(ink, [random.integers(6, 58, (random.integers(2, 4), 2), np.int32)], False, 1, thickness)
    return ink.astype(np.float32)


def eight_features(pictures: np.ndarray) -> np.ndarray:
    """(N, S, S) to (N, 8): the share of ink along both diagonals, and in three strips each way."""
    marked = pictures > 0.5
    diagonals = [each.diagonal(axis1=1, axis2=2).mean(axis=1) for each in (marked, marked[:, ::-1])]
    strips = [strip.mean(axis=(1, 2)) for axis in (1, 2) for strip in np.array_split(marked, 3, axis)]
    return np.stack([*diagonals, *strips], axis=1)


def ten_features(pictures: np.ndarray) -> np.ndarray:
    """Those, and the kurtosis and skewness of the column sums, scaled to lie from 0 to 1."""
    sums, side = (pictures > 0.5).sum(axis=1), pictures.shape[2]
    standard = (sums - sums.mean(axis=1, keepdims=True)) / (sums.std(axis=1, keepdims=True) + 1e-9)
    kurtosis, skewness = (standard**4).mean(axis=1) / side, 0.5 + (standard**3).mean(axis=1) / (2 * side**0.5)
    features: np.ndarray = np.c_[eight_features(pictures), kurtosis, skewness]
    return features


def invariant_features(pictures: np.ndarray) -> np.ndarray:
    """The harmonics of the ink on rings about its centre: the strength of each, and its phase against other rings'.

    A turn shifts a harmonic's phase equally on every ring. The differences stay, and tell mirror images apart.
    """
    waves = np.fft.rfft(np.stack([_rings(picture) for picture in pictures]), axis=2)[..., :_HARMONICS] / _SPOKES
    phases = [waves[:, gap:, 1:] * waves[:, :-gap, 1:].conj() for gap in (1, 2, 3)]
    # The same holds for the product of two harmonics, against the one whose order is the sum of theirs.
    phases += [
        waves[..., one] * waves[..., other] * waves[..., one + other].conj()
        for one, other in ((1, 1), (1, 2), (2, 2), (1, 3))
    ]
    parts = [np.abs(waves)]
    for product in phases:
        evened = product / (np.abs(product) + 1e-6) ** (1 / 2 if product.ndim == 3 else 2 / 3)
        parts += [0.5 + evened.real, 0.5 + evened.imag]
    return np.hstack([part.reshape(len(pictures), -1) for part in parts]).clip(0, 1)


def _rings(picture: np.ndarray) -> np.ndarray:
    moments = cv2.moments(picture)
    mass = moments["m00"] or 1
    radius = _REACH * np.sqrt((moments["mu20"] + moments["mu02"]) / mass)
    radii, angles = radius * (np.arange(_RINGS)[:, None] + 0.5) / _RINGS, np.arange(_SPOKES) * 2 * np.pi / _SPOKES
    across, down = moments["m10"] / mass + radii * np.cos(angles), moments["m01"] / mass + radii * np.sin(angles)
    smooth = cv2.GaussianBlur(picture, (0, 0), max(radius / 20, 0.3), borderType=cv2.BORDER_CONSTANT)
    return cv2.remap(smooth, across.astype(np.float32), down.astype(np.float32), cv2.INTER_LINEAR)
