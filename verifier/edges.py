"""The short, locally strong edges that letters are made of."""

from dataclasses import dataclass

import cv2
import numpy as np

# Gradients are Sobel's: a step of one grey level gives 4.
_WEAK = 24  # Canny's lower threshold, which keeps faint print
_STRONG = 48  # Canny's upper threshold
_LOCAL_SHARE = 0.35  # of the strongest gradient nearby; drops the texture behind text, keeps faint text
_NEARBY = np.ones((9, 15), np.uint8)
_LONG_VERTICAL = np.ones((45, 1), np.uint8)  # pixels; taller than any letter at this scale
_LONG_HORIZONTAL = np.ones((1, 49), np.uint8)


@dataclass(frozen=True)
class Edges:
    """Masks (H, W) of 0 and 1: all short edges, and those that run mainly up or mainly across."""

    every: np.ndarray
    vertical: np.ndarray
    horizontal: np.ndarray


@dataclass(frozen=True)
class Outlines:
    """Connected edges. A row of `stats` (N, 5) holds left, top, width, height and length; `labels` count from 1."""

    labels: np.ndarray
    stats: np.ndarray

    def points(self, index: int) -> np.ndarray:
        """The centres (M, 2) of one outline's pixels."""
        left, top, width, height = self.stats[index, :4].tolist()
        rows_and_columns = np.argwhere(self.labels[top : top + height, left : left + width] == index + 1)
        centres: np.ndarray = rows_and_columns[:, ::-1] + np.array([left + 0.5, top + 0.5])
        return centres


def find_outlines(edges: Edges) -> Outlines:
    _, labels, stats, _ = cv2.connectedComponentsWithStats(edges.every, connectivity=8)
    return Outlines(labels, stats[1:])


def find_edges(pixels: np.ndarray) -> Edges:
    """Edges of a picture (H, W, 3), each from the channel where it is strongest: red on green has no grey edge."""
    dx, dy = (cv2.Sobel(pixels, cv2.CV_16S, *order, borderType=cv2.BORDER_REPLICATE) for order in ((1, 0), (0, 1)))
    across, down = _strongest_channel(dx), _strongest_channel(dy)
    strength = cv2.max(across, down)
    strong = strength >= cv2.convertScaleAbs(cv2.dilate(strength, _NEARBY), alpha=_LOCAL_SHARE)
    every = ((cv2.Canny(dx, dy, _WEAK, _STRONG, L2gradient=True) > 0) & strong).view(np.uint8)
    vertical, horizontal = every & (across >= down // 2), every & (down >= across // 2)
    long = _long(every & (across > down), _LONG_VERTICAL) | _long(every & (down > across), _LONG_HORIZONTAL)
    short = 1 - long
    return Edges(every & short, vertical & short, horizontal & short)


def _strongest_channel(gradient: np.ndarray) -> np.ndarray:
    red, green, blue = cv2.split(cv2.convertScaleAbs(gradient, alpha=0.25))
    return cv2.max(cv2.max(red, green), blue)


def _long(edges: np.ndarray, run: np.ndarray) -> np.ndarray:
    """Straight runs, allowed to wander a pixel to either side."""
    sideways = np.ones((1, 2) if run.shape[1] == 1 else (2, 1), np.uint8)
    thick = cv2.dilate(edges, sideways)
    return cv2.morphologyEx(thick, cv2.MORPH_OPEN, run, borderType=cv2.BORDER_CONSTANT, borderValue=0)
