"""Columns and reading order. Prose is read a column at a time; tables, receipts and forms a row at a time."""

import statistics
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from webapp.engine.geometry import quads
from webapp.engine.ocr.line_builder import PlacedWord
from webapp.engine.results import Line

# All lengths are in line heights.
_NARROWEST_GUTTER = 0.6
_WIDER_THAN_SPACES = 1.5  # times the usual space of its row
_NARROWEST_COLUMN = 5.0  # narrower runs of text are a table's cells
_ALIGNED = 0.5  # between the starts of a column's lines
_NEARBY = 9.0  # the reach above and below within which a gutter is looked for
_WITNESSES = 3  # other lines that must start beside a gutter, so that one wide space is not taken for it
_SECTION_GAP = 3.0  # a gap this tall, across the whole page, ends every column


def split_at_gutters(rows: Sequence[list[PlacedWord]]) -> list[list[PlacedWord]]:
    """Part the rows that run across a gutter: a wide space with the start of a line above and below its end."""
    wide = [_wide_spaces(row) for row in rows]
    starts = np.array([row[at].corners[0] for row, places in zip(rows, wide, strict=True) for at in (0, *places)])
    parts = []
    for row, places in zip(rows, wide, strict=True):
        first = 0
        for at in places:
            corners = row[at].corners
            along, down = np.abs((starts - corners[0]) @ quads.axes(corners).T).T / quads.height(corners)
            run = np.linalg.norm(row[at - 1].corners[1] - row[first].corners[0]) / quads.height(corners)
            if run >= _NARROWEST_COLUMN and np.sum((along < _ALIGNED) & (down < _NEARBY)) > _WITNESSES:
                parts.append(row[first:at])
                first = at
        parts.append(row[first:])
    return parts


def _wide_spaces(row: Sequence[PlacedWord]) -> list[int]:
    """Indexes of the words that follow one."""
    spaces = [
        (after.corners[0] - before.corners[1]) @ quads.axes(after.corners)[0] / quads.height(after.corners)
        for before, after in pairwise(row)
    ]
    least = max(_NARROWEST_GUTTER, _WIDER_THAN_SPACES * statistics.median_low(spaces or [0]))
    return [at for at, space in enumerate(spaces, 1) if space > least]


@dataclass(frozen=True)
class _Item:
    """A line's extent once the page is level. Its top and bottom are drawn in, as neighbours' boxes overlap."""

    line: Line
    left: float
    right: float
    top: float
    bottom: float
    height: float


def in_reading_order(lines: Sequence[Line]) -> list[Line]:
    if not lines:
        return []
    boxes = np.array([line.polygon for line in lines])
    runs = boxes[:, 1] - boxes[:, 0]
    runs = runs[runs[:, 0] > np.abs(runs[:, 1])]
    slope = 0.0
    if len(runs):
        slope = float(np.quantile(runs[:, 1] / runs[:, 0], 0.5, weights=runs[:, 0], method="inverted_cdf"))
    items = []
    for line, box in zip(lines, boxes @ np.array([[1, -slope], [slope, 1]]) / np.hypot(1, slope), strict=True):
        height, middle = quads.height(box), box[:, 1].mean()
        reach = np.ptp(box[:, 1]) / 2 if quads.quarter_turns(box) % 2 else height / 4
        items.append(_Item(line, box[:, 0].min(), box[:, 0].max(), middle - reach, middle + reach, height))
    return [item.line for item in _ordered(items)]


def _ordered(items: list[_Item]) -> Iterator[_Item]:
    """Take the tallest block of columns that starts at each band, or else the band alone."""
    bands = _bands(items)
    first = 0
    while first < len(bands):
        last, gutter = _block(bands, first)
        block = [item for band in bands[first:last] for item in band]
        if gutter is None:
            yield from _row_by_row(block)
        else:
            yield from _ordered([item for item in block if item.right <= gutter])
            yield from _ordered([item for item in block if item.right > gutter])
        first = last


def _bands(items: list[_Item]) -> list[list[_Item]]:
    """The items, parted wherever a level gap runs across all of them."""
    bands: list[list[_Item]] = []
    bottom = -np.inf
    for item in sorted(items, key=lambda item: item.top):
        if item.top > bottom:
            bands.append([])
        bands[-1].append(item)
        bottom = max(bottom, item.bottom)
    return bands


def _block(bands: list[list[_Item]], first: int) -> tuple[int, float | None]:
    """Where the block that starts at band `first` ends, and a gutter between its columns, if it has any."""
    block: list[_Item] = []
    spans: list[tuple[float, float]] = []
    last, gaps = first + 1, []
    for index in range(first, len(bands)):
        band = bands[index]
        if block and band[0].top - max(item.bottom for item in bands[index - 1]) > _SECTION_GAP * band[0].height:
            break
        block += band
        spans = _merged([*spans, *((item.left, item.right) for item in band)])
        if len(spans) > 1:
            last, gaps = index + 1, [right for _, right in spans[:-1]]
        elif gaps or index > first + _NEARBY:
            break
    block = [item for band in bands[first:last] for item in band]
    columns = [[item for item in block if a < item.right <= b] for a, b in pairwise([-np.inf, *gaps, np.inf])]
    for gap, (left, right) in zip(gaps, pairwise(columns), strict=True):
        if _are_columns(left, right):
            return last, gap
    return first + 1, None


def _merged(spans: list[tuple[float, float]]) -> list[tuple[float, float]]:
    merged: list[tuple[float, float]] = []
    for left, right in sorted(spans):
        if merged and left < merged[-1][1]:
            merged[-1] = (merged[-1][0], max(merged[-1][1], right))
        else:
            merged.append((left, right))
    return merged


def _are_columns(left: list[_Item], right: list[_Item]) -> bool:
    side_by_side = max(min(i.top for i in side) for side in (left, right)) < min(
        max(i.bottom for i in side) for side in (left, right)
    )
    labels = sum(item.line.text.endswith(":") for item in left)
    return side_by_side and 2 * labels < len(left) and _is_prose(left) and _is_prose(right)


def _is_prose(items: list[_Item]) -> bool:
    text = "".join(item.line.text for item in items)
    width = statistics.median((item.right - item.left) / item.height for item in items)
    return (
        len(items) > 1 and width >= _NARROWEST_COLUMN and 2 * sum(map(str.isdigit, text)) < sum(map(str.isalpha, text))
    )


def _row_by_row(items: list[_Item]) -> Iterator[_Item]:
    def middle(item: _Item) -> float:
        return (item.top + item.bottom) / 2

    rows: list[list[_Item]] = []
    for item in sorted(items, key=middle):
        if not rows or middle(item) - middle(rows[-1][0]) > min(item.height, rows[-1][0].height) / 2:
            rows.append([])
        rows[-1].append(item)
    return (item for row in rows for item in sorted(row, key=lambda item: item.left))
