"""Tables, matrices and pictures as HTML, for pages and for reports that stand alone."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from html import escape
from typing import Any

from webapp.engine.training import confusions


def percent(share: float | None) -> str:
    return "–" if share is None else f"{share:.1%}"


def paragraph(text: str) -> str:
    return f"<p>{escape(text)}</p>"


def table(heads: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """`heads` are text, and the cells HTML."""
    top = "".join(f'<th scope="col">{escape(head)}</th>' for head in heads)
    body = "".join("<tr>" + "".join(f"<td>{cell}</td>" for cell in row) + "</tr>" for row in rows)
    return f'<div class="wide"><table class="results"><tr>{top}</tr>{body}</table></div>'


def folded(summary: str, html: str) -> str:
    return f"<details><summary>{escape(summary)}</summary>{html}</details>"


def picture(shown: Mapping[str, str]) -> str:
    image = f'<img src="data:image/png;base64,{escape(shown["png"])}" alt="">'
    return f'<figure class="tiles"><figcaption>{escape(shown["title"])}</figcaption>{image}</figure>'


def matrix(
    cells: Sequence[Mapping[str, Any]], address: Callable[[int], str] | None = None, most: int = confusions.MOST_CLASSES
) -> str:
    """A confusion matrix. `address` gives the link of a cell, by its place in `cells`."""
    laid_out = confusions.matrix(cells, most)

    def head(name: str, scope: str) -> str:
        return f'<th scope="{scope}">{escape(name.strip() or "␣")}</th>'

    def shown(cell: confusions.Cell | None) -> str:
        if cell is None:
            return "<td></td>"
        count = f'<a href="{escape(address(cell.number))}">{cell.count}</a>' if address else cell.count
        look, title = (
            f"shade-{cell.shade}{' wrong' * (cell.label != cell.given)}",
            f"{cell.label} taken for {cell.given}",
        )
        return f'<td class="{look}" title="{escape(title)}">{count}</td>'

    rows = ["<td></td>" + "".join(head(name, "col") for name in laid_out.classes)]
    rows += [head(name, "row") + "".join(map(shown, row)) for name, row in laid_out.rows]
    html = f'<div class="wide"><table class="matrix">{"".join(f"<tr>{row}</tr>" for row in rows)}</table></div>'
    return html + f"<small>Classes left out, for having the fewest mistakes: {laid_out.left_out}.</small>" * bool(
        laid_out.left_out
    )
