"""Where each word of a page's invisible text goes.

PDF readers guess at words and lines from where letters lie. So a line's words share one baseline and one size, and
there is a clear gap between any two, even where their boxes overlap.
"""

import math
from dataclasses import dataclass
from itertools import pairwise

from webapp.engine.results import Line, PageResult

_SIZE = 0.8  # the font's size, as a share of the box's height, which includes a margin
_BASELINE = 0.25  # above the box's bottom, as a share of its height, which leaves room for descenders
_GAP = 0.25  # of the font's size; Poppler and pdf.js take anything under a fifth for no space at all
_MOST_TRIMMED = 0.3  # of a word's width, at each end


@dataclass(frozen=True, slots=True)
class Row:
    """In the page's pixels. `words` are texts, each with where it starts and ends along the baseline."""

    origin: tuple[float, float]
    direction: tuple[float, float]
    size: float
    words: tuple[tuple[str, float, float], ...]
    is_corrected: bool


@dataclass(frozen=True)
class Layer:
    number: int
    width: int
    height: int
    rows: tuple[Row, ...]


def of(page: PageResult) -> Layer:
    return Layer(page.number, page.width, page.height, tuple(_row(line) for line in page.lines if line.words))


def _row(line: Line) -> Row:
    (left, top), _, (right, level), (x, y) = line.polygon
    length = math.hypot(right - x, level - y)
    across, down = ((right - x) / length, (level - y) / length) if length else (1.0, 0.0)
    size = max(_SIZE * math.hypot(left - x, top - y), 1)
    reaches = ([(u - x) * across + (v - y) * down for u, v in word.polygon] for word in line.words)
    spans = [[min(reach), max(max(reach), min(reach) + 1)] for reach in reaches]
    widths = [end - start for start, end in spans]
    for at, (before, after) in enumerate(pairwise(spans)):
        if (lack := _GAP * size - (after[0] - before[1])) > 0:
            before[1] -= min(lack / 2, _MOST_TRIMMED * widths[at])
            after[0] = before[1] + _GAP * size
            after[1] = max(after[1], after[0] + _MOST_TRIMMED * widths[at + 1])
    words = tuple((word.text, start, end) for word, (start, end) in zip(line.words, spans, strict=True))
    origin = x + _BASELINE * (left - x), y + _BASELINE * (top - y)
    return Row(origin, (across, down), size, words, line.review == "corrected")
