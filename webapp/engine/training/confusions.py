"""Lay a report's confusions out as a matrix."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

MOST_CLASSES = 36  # a wider matrix does not fit on the page
_SHADES = 4  # as many as figures.css has


@dataclass(frozen=True)
class Cell:
    """`number` is its place among the report's cells. `shade` runs from 1 to 4 with its share of its row."""

    number: int
    label: str
    given: str
    count: int
    shade: int


@dataclass(frozen=True)
class Matrix:
    """Of too many classes, those in the most mistakes are kept."""

    classes: list[str]
    rows: list[tuple[str, list[Cell | None]]]
    left_out: int


def matrix(cells: Sequence[Mapping[str, Any]], most: int = MOST_CLASSES) -> Matrix:
    blame, totals = Counter[str](), Counter[str]()
    for cell in cells:
        totals[cell["label"]] += cell["count"]
        mistakes = 0 if cell["label"] == cell["given"] else cell["count"]
        blame.update(dict.fromkeys((cell["label"], cell["given"]), mistakes))
    classes = sorted(name for name, _ in blame.most_common(most))
    placed = {
        (label, given): Cell(number, label, given, count, -(-_SHADES * count // totals[label]))
        for number, (label, given, count) in enumerate((cell["label"], cell["given"], cell["count"]) for cell in cells)
    }
    rows = [(label, [placed.get((label, given)) for given in classes]) for label in classes]
    return Matrix(classes, rows, len(blame) - len(classes))
