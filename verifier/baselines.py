"""From edges to lines: the top and bottom baselines that bound each string of text.

A box here is (left, right, top, height, slope): `top` is its upper baseline's row at `left`.
"""

import statistics
from collections.abc import Iterator
from itertools import pairwise

import cv2
import numpy as np

from verifier.edges import Edges, Outlines
from verifier.neighbours import groups, nearest

Baselines = tuple[float, float, float, float, float]

LOWEST = 8  # pixels of line height; lower lines are left to a finer scale
HIGHEST = 36  # pixels of line height; higher lines are left to a coarser scale
_LEAST_ASPECT = 0.9  # two letters; a lone one is taken only beside a line
_TRUSTED_LETTERS = 4  # that a line needs in order to vouch for a lone letter in its row
_ROW_REACH = 20  # line heights between the two, as between the columns of a table

_SIDEWAYS = np.ones((1, 13), np.uint8)
_UP_AND_DOWN = np.ones((7, 7), np.uint8)
_VALLEY = 0.25  # of a blob's fullest row: rows with fewer edges lie between lines
_WORD_GAP = 1.2  # line heights; a wider gap ends the line

_NEIGHBOURS = 8  # looked at for each outline; some of them are its own holes, or in another row
_MOST_HEIGHT_RATIO = 2.1  # a letter with an ascender beside one without
_LEAST_OVERLAP = 0.65  # of the lower letter's height


def lines_from_blobs(edges: Edges) -> Iterator[Baselines]:
    """The paper's way: join vertical and horizontal edges into blobs, and part each by its row profile."""
    joined = cv2.bitwise_and(cv2.dilate(edges.vertical, _SIDEWAYS), cv2.dilate(edges.horizontal, _UP_AND_DOWN))
    _, labels, stats, _ = cv2.connectedComponentsWithStats(joined, connectivity=4)
    for label in np.flatnonzero((stats[1:, 2] >= 2 * LOWEST) & (stats[1:, 3] >= LOWEST - 1)) + 1:
        left, top, width, height = stats[label, :4].tolist()
        place = np.s_[top : top + height, left : left + width]
        yield from _part(edges.vertical[place] & (labels[place] == label), left, top, depth=3)


def _part(strokes: np.ndarray, left: int, top: int, depth: int) -> Iterator[Baselines]:
    """Cut at sparse rows, then at empty columns, and again while that changes anything."""
    profile = strokes.sum(axis=1)
    for first, last in _runs(profile > _VALLEY * profile.max()):
        height = last - first
        if height < LOWEST - 2:
            continue
        columns = np.nonzero(strokes[first:last].any(axis=0))[0]
        breaks = (columns[1:] - columns[:-1] > _WORD_GAP * min(height, HIGHEST / 2)).nonzero()[0].tolist()
        for before, after in pairwise([-1, *breaks, -1]):
            start, end = int(columns[before + 1]), int(columns[after]) + 1
            if end - start < _LEAST_ASPECT * min(height, HIGHEST):
                continue
            if height <= HIGHEST:
                above, below = _reach(strokes[:, start:end].sum(axis=1), first, last)
                if below - above >= LOWEST:
                    yield left + start, left + end, top + above, below - above, 0.0
            elif depth and (height, end - start) != strokes.shape:
                yield from _part(strokes[first:last, start:end], left + start, top + first, depth - 1)


def _runs(flags: np.ndarray) -> list[list[int]]:
    padded = np.concatenate(([False], flags, [False]))
    runs: list[list[int]] = (padded[1:] != padded[:-1]).nonzero()[0].reshape(-1, 2).tolist()
    return runs


def _reach(profile: np.ndarray, first: int, last: int) -> tuple[int, int]:
    """Widen a line's rows to its ascenders and descenders, stopping where the next line begins."""
    counts, most = profile.tolist(), (last - first) * 2 // 5
    full = max(counts[first:last])

    def extent(rows: range) -> int:
        steps = 0
        for row in rows[:most]:
            if not 0.04 * full < counts[row] <= 0.4 * full:
                break
            steps += 1
        return steps

    return first - extent(range(first - 1, -1, -1)), last + extent(range(last, len(counts)))


def lines_from_outlines(found: Outlines) -> Iterator[Baselines]:
    """Chain the outlines of letters that share their baselines. This follows sloping and widely spaced text."""
    stats = found.stats
    width, height, length = stats[:, 2:].T
    outlines = stats[(height >= LOWEST - 2) & (height <= HIGHEST) & (length >= 0.9 * height + width), :4].astype(float)
    if not len(outlines):
        return
    rows, lone = [], []
    for members in (outlines[chain] for chain in _chains(outlines)):
        left, right, _, height, _ = box = _fit(members)
        if not LOWEST <= height <= 1.3 * HIGHEST:
            continue
        if right - left < (_LEAST_ASPECT if len(members) > 1 else 1.5) * height:
            lone.append(box)
            continue
        yield box
        if len(members) >= _TRUSTED_LETTERS:
            rows.append(box)
    yield from _in_rows(lone, rows)


def _in_rows(lone: list[Baselines], rows: list[Baselines]) -> Iterator[Baselines]:
    """The lone letters, such as a table's digits, whose tops are level with that of a longer line."""
    left, right, top, height, slope = np.reshape(rows, (-1, 5)).T
    for box in lone if rows else ():
        step = np.abs(top + slope * (box[0] - left) - box[2])
        gap = np.maximum(left - box[1], box[0] - right)
        fits = (
            (step <= 0.15 * height) & (gap < _ROW_REACH * height) & (box[3] > 0.65 * height) & (box[3] < 1.1 * height)
        )
        if fits.any() and not ((gap <= 0) & (step < height / 2)).any():
            yield box


def _chains(outlines: np.ndarray) -> list[np.ndarray]:
    """Group outlines (N, 4) by line, joining each to its nearest fitting neighbour on the right."""
    left, top, width, height = outlines.T
    right, bottom, row = left + width, top + height, 2.5 * (top + height / 2)  # neighbours are sought along rows
    others = nearest(np.c_[left, row], np.c_[right, row], _NEIGHBOURS)[1]
    own = np.arange(len(outlines))[:, None]
    lower, higher = np.minimum(height[own], height[others]), np.maximum(height[own], height[others])
    overlap = np.minimum(bottom[own], bottom[others]) - np.maximum(top[own], top[others])
    fits = (
        (right[others] > right[own])
        & (left[others] - right[own] <= _WORD_GAP * (lower + higher) / 2)
        & (higher <= _MOST_HEIGHT_RATIO * lower)
        & (overlap >= _LEAST_OVERLAP * lower)
    )
    # The hole in a letter fits too, so one link would often end there.
    fits &= fits.cumsum(axis=1) <= 2
    return groups(others, fits)


def _fit(outlines: np.ndarray) -> Baselines:
    if len(outlines) == 1:  # most are, so they skip the arithmetic
        x, y, columns, rows = outlines[0].tolist()
        return x, x + columns, y, rows, 0.0
    left, top, width, height = outlines.T
    centre, bottom = left + width / 2, top + height
    start, end = left.min(), (left + width).max()
    slope = 0.0
    if len(outlines) >= 4:
        order = np.argsort(centre)
        half = len(order) // 2
        near, far = order[:half], order[-half:]
        run = np.maximum(centre[far] - centre[near], 1)
        slope = statistics.median([*((bottom[far] - bottom[near]) / run), *((top[far] - top[near]) / run)])
    drop = slope * (centre - start)
    strays = len(outlines) // 12
    upper, lower = np.sort(top - drop)[strays], np.sort(bottom - drop)[-1 - strays]
    return start, end, upper, lower - upper, slope
