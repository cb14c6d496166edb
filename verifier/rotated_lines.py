"""Lines that run steeply or straight up. A letter's nearest neighbours lie along its line, whatever its direction."""

from collections.abc import Iterator

import numpy as np

from verifier.baselines import HIGHEST, LOWEST
from verifier.edges import Outlines
from verifier.neighbours import groups, nearest

_LEAST_SINE = 0.2  # about 12°; baselines follow what is flatter
_REACH = 1.3  # letter sizes between the centres of neighbours; the next line is farther
_MOST_SIZE_RATIO = 2.0  # between neighbours, such as a letter with an ascender and one without
_LEAST_LETTERS = 4  # fewer would line up by chance
_MOST_SCATTER = 0.22  # letter sizes between a chain's letters and its axis
_WORD_GAP = 1.2  # letter sizes; a wider gap ends the line


def turned_lines(outlines: Outlines) -> Iterator[np.ndarray]:
    """Corners (4, 2), with the first edge along the line. Which way up it is, only a reader can tell."""
    left, top, width, height, length = outlines.stats.T
    size = np.maximum(width, height)
    labels = np.flatnonzero((size >= LOWEST - 1) & (size <= HIGHEST) & (length >= 1.3 * size))
    if len(labels) < _LEAST_LETTERS:
        return
    centres, size = np.c_[left + width / 2, top + height / 2][labels], size[labels]
    chains = _chains(centres, size)
    free = np.ones(len(labels), bool)
    for chain in sorted(chains, key=len, reverse=True):
        along, usual = _direction(centres[chain]), float(np.median(size[chain]))
        if abs(along[1]) < _LEAST_SINE or not free[chain].all():
            continue
        if (centres[chain] @ [-along[1], along[0]]).std() > _MOST_SCATTER * usual:
            continue
        for _ in range(2):  # the direction of the longer line is truer
            chain = _extended(chain, along, usual, centres, size)
            along = _direction(centres[chain])
        free[chain] = False
        axes = np.array([along, [-along[1], along[0]]])
        points = np.concatenate([outlines.points(label) for label in labels[chain]]) @ axes.T
        (start, above), (end, below) = points.min(axis=0) - 0.5, points.max(axis=0) + 0.5
        if below - above >= LOWEST and end - start >= 2 * (below - above):
            yield np.array([[start, above], [end, above], [end, below], [start, below]]) @ axes


def _chains(centres: np.ndarray, size: np.ndarray) -> list[np.ndarray]:
    """Join each letter to the two nearest that are of its size and are not its own hole."""
    distance, others = nearest(centres, centres, 5)
    own = np.arange(len(centres))[:, None]
    lower, higher = np.minimum(size[own], size[others]), np.maximum(size[own], size[others])
    fits = (distance > 0.25 * higher) & (distance < _REACH * (lower + higher) / 2) & (higher < _MOST_SIZE_RATIO * lower)
    fits &= fits.cumsum(axis=1) <= 2
    return [chain for chain in groups(others, fits) if len(chain) >= _LEAST_LETTERS]


def _direction(centres: np.ndarray) -> np.ndarray:
    """The unit vector, never leftward, along which points (N, 2) spread most."""
    x, y = (centres - centres.mean(axis=0)).T
    angle = np.arctan2(2 * x @ y, x @ x - y @ y) / 2
    return np.array([np.cos(angle), np.sin(angle)])


def _extended(chain: np.ndarray, along: np.ndarray, usual: float, centres: np.ndarray, size: np.ndarray) -> np.ndarray:
    """A chain with the other words on its axis."""
    place, offset = np.array([along, [-along[1], along[0]]]) @ (centres - centres[chain].mean(axis=0)).T
    members = np.union1d(chain, np.flatnonzero((np.abs(offset) < 0.45 * usual) & (size < _MOST_SIZE_RATIO * usual)))
    members = members[np.argsort(place[members])]
    runs = np.r_[0, np.cumsum(np.diff(place[members]) > (_WORD_GAP + 1) * usual)]
    extended: np.ndarray = members[np.isin(runs, runs[np.isin(members, chain)])]
    return extended
