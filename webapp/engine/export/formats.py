"""The output formats. Each turns one file's result into text, a piece at a time, so that it can be streamed."""

import csv
import io
import json
import re
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass, replace
from enum import IntEnum
from typing import Any

from webapp.engine.export import subtitles, xml_formats
from webapp.engine.results import FileFailure, FileResult

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "\n")
_CORNERS = ("x1", "y1", "x2", "y2", "x3", "y3", "x4", "y4")
_COLUMNS = ("file", "page", "line", "text", "confidence", *_CORNERS, "start", "end", "role")
_OF_VIDEO = ("start", "end", "role", "path")
_LINE_BREAKS = re.compile("[\x85\u2028\u2029]")  # some readers split lines at these, which a file's name may hold


class Detail(IntEnum):
    """How much a format needs to know of each line."""

    LINES = 0
    WORDS = 1
    CHARACTERS = 2


@dataclass(frozen=True)
class Format:
    suffix: str
    content_type: str
    write: Callable[[FileResult], Iterable[str]]
    header: str = ""
    render_failure: Callable[[FileFailure], str] = lambda failure: ""
    needs: str = ""  # "video" or "picture": it holds just one file, of that kind
    detail: Detail = Detail.LINES

    @property
    def file_encoding(self) -> str:
        """Excel takes a CSV file for UTF-8 only if it starts with a byte-order mark."""
        return "utf-8-sig" if self.suffix == "csv" else "utf-8"

    def suits(self, result: FileResult) -> bool:
        return self.needs in ("", "video" if result.timing else "picture")

    def render(self, result: FileResult, roles: Collection[str] = ()) -> Iterable[str]:
        """Of a video, only the lines in these `roles`, if any are given. Subtitle files default to subtitles."""
        if result.timing:
            (page,) = result.pages
            if not roles and self.needs == "video":
                roles = ["subtitle"]
            chosen = tuple(line for line in page.lines if not roles or line.role in roles)
            result = replace(result, pages=(replace(page, lines=chosen),))
        return self.write(result)


def _text(result: FileResult) -> Iterator[str]:
    for index, page in enumerate(page for page in result.pages if page.lines):
        yield ("\n" if index else "") + "".join(f"{line.text}\n" for line in page.lines)


def _jsonl(result: FileResult) -> Iterator[str]:
    def row(page_number: int, fields: dict[str, object]) -> dict[str, object]:
        left_out = [*(() if result.timing else _OF_VIDEO), *(() if fields["review"] else ["review"])]
        fields = {name: value for name, value in fields.items() if name not in left_out}
        return {"text": fields["text"], **fields, **({"page": page_number} if result.paged else {})}

    sizes: list[dict[str, int]] = []
    separator = ""
    for page in result.pages:
        if not sizes:
            about = {"width": page.width, "height": page.height, "models": result.models, "warnings": result.warnings}
            yield _json({"file": result.file, **about}).removesuffix("}") + ', "lines": ['
        sizes.append({"page": page.number, "width": page.width, "height": page.height})
        for line in page.lines:
            yield separator + _json(row(page.number, _fields(line)))
            separator = ", "
    rest = (_fields(result.timing) if result.timing else {}) | ({"pages": sizes} if result.paged else {})
    yield "]" + "".join(f", {_json(name)}: {_json(value)}" for name, value in rest.items()) + "}\n"


def _fields(record: Any) -> dict[str, Any]:
    """As `asdict`, which would copy every list."""
    return {name: getattr(record, name) for name in record.__dataclass_fields__}


def _json(value: object) -> str:
    return _LINE_BREAKS.sub(
        lambda found: f"\\u{ord(found[0]):04x}", json.dumps(value, ensure_ascii=False, default=_fields)
    )


def _csv(result: FileResult) -> Iterator[str]:
    for page in result.pages:
        yield _csv_rows(
            (
                to_cell(result.file),
                page.number,
                number,
                to_cell(line.text),
                line.confidence,
                *(value for corner in line.polygon for value in corner),
                *((line.start, line.end, line.role) if result.timing else [""] * 3),
            )
            for number, line in enumerate(page.lines, 1)
        )


def _csv_rows(rows: Iterable[Iterable[object]]) -> str:
    out = io.StringIO()
    csv.writer(out, quoting=csv.QUOTE_NONNUMERIC).writerows(rows)
    return out.getvalue()


def to_cell(cell: str) -> str:
    """An apostrophe stops a spreadsheet from running the cell as a formula."""
    return f"'{cell}" if cell.lstrip(" ").startswith(_FORMULA_STARTS) else cell


def to_label_cell(label: str) -> str:
    """The same for a table that is read back. A label that only looks escaped gets an apostrophe too."""
    return f"'{label}" if label.lstrip("' ").startswith(_FORMULA_STARTS) else label


def from_label_cell(cell: str) -> str:
    return cell[1:] if to_label_cell(cell[1:]) == cell else cell


FORMATS = {
    "text": Format("txt", "text/plain", _text),
    "jsonl": Format(
        "jsonl",
        "application/jsonl",
        _jsonl,
        render_failure=lambda failure: _json(failure) + "\n",
        detail=Detail.CHARACTERS,
    ),
    "csv": Format("csv", "text/csv", _csv, header=",".join(_COLUMNS) + "\r\n"),
    "srt": Format("srt", "application/x-subrip", lambda result: [subtitles.srt(result.pages[0].lines)], needs="video"),
    "vtt": Format("vtt", "text/vtt", lambda result: [subtitles.vtt(result.pages[0].lines)], needs="video"),
    "hocr": Format("hocr", "application/xhtml+xml", xml_formats.hocr, needs="picture", detail=Detail.WORDS),
    "alto": Format("xml", "application/xml", xml_formats.alto, needs="picture", detail=Detail.WORDS),
}
