"""The output formats. Each turns one file's result into text, so that results can be streamed."""

import csv
import io
import json
from collections.abc import Callable, Iterable
from dataclasses import asdict, dataclass

from webapp.engine.results import FileFailure, FileResult

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "\n")
_COLUMNS = ("file", "page", "line", "text", "confidence", "x1", "y1", "x2", "y2", "x3", "y3", "x4", "y4")


@dataclass(frozen=True)
class Format:
    suffix: str
    content_type: str
    render: Callable[[FileResult], str]
    header: str = ""
    render_failure: Callable[[FileFailure], str] = lambda failure: ""


def _text(result: FileResult) -> str:
    return "\n".join("".join(f"{line.text}\n" for line in page.lines) for page in result.pages if page.lines)


def _jsonl(result: FileResult) -> str:
    def row(page_number: int, fields: dict[str, object]) -> dict[str, object]:
        return {"text": fields["text"], **fields, **({"page": page_number} if result.paged else {})}

    first = result.pages[0]
    record = {
        "file": result.file,
        "width": first.width,
        "height": first.height,
        "models": result.models,
        "warnings": result.warnings,
        "lines": [row(page.number, asdict(line)) for page in result.pages for line in page.lines],
    }
    if result.paged:
        record["pages"] = [{"page": page.number, "width": page.width, "height": page.height} for page in result.pages]
    return _json_line(record)


def _json_line(record: object) -> str:
    # Some readers split lines at these three, which a file's name may hold.
    breaks = {code: f"\\u{code:04x}" for code in (0x85, 0x2028, 0x2029)}
    return json.dumps(record, ensure_ascii=False).translate(breaks) + "\n"


def _csv(result: FileResult) -> str:
    return _csv_rows(
        (
            _as_text(result.file),
            page.number,
            number,
            _as_text(line.text),
            line.confidence,
            *(value for corner in line.polygon for value in corner),
        )
        for page in result.pages
        for number, line in enumerate(page.lines, 1)
    )


def _csv_rows(rows: Iterable[Iterable[object]]) -> str:
    out = io.StringIO()
    csv.writer(out, quoting=csv.QUOTE_NONNUMERIC).writerows(rows)
    return out.getvalue()


def _as_text(cell: str) -> str:
    """An apostrophe stops a spreadsheet from running the cell as a formula."""
    return f"'{cell}" if cell.lstrip(" ").startswith(_FORMULA_STARTS) else cell


FORMATS = {
    "text": Format("txt", "text/plain", _text),
    "jsonl": Format("jsonl", "application/jsonl", _jsonl, render_failure=lambda failure: _json_line(asdict(failure))),
    "csv": Format("csv", "text/csv", _csv, header=",".join(_COLUMNS) + "\r\n"),
}
