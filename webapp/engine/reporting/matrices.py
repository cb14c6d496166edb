"""A confusion matrix as HTML."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from markupsafe import Markup

from webapp.engine.reporting.rendering import render
from webapp.engine.training import confusions


def table(
    cells: Sequence[Mapping[str, Any]], address: Callable[[int], str] | None = None, most: int = confusions.MOST_CLASSES
) -> Markup:
    """`address` gives the link of a cell, by its place in `cells`."""
    return render("matrix.html", matrix=confusions.matrix(cells, most), address=address)
