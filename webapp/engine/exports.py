"""The output formats. Each turns one file's result into text, so that results can be streamed."""

import csv
import io
import json
from collections.abc import Callable, Collection, Iterable
from dataclasses import asdict, dataclass, replace

from webapp.engine import page_markup
from webapp.engine.results import FileFailure, FileResult
from webapp.engine.video import cues

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "\n")
_CORNERS = ("x1", "y1", "x2", "y2", "x3", "y3", "x4", "y4")
_COLUMNS = ("file", "page", "line", "text", "confidence", *_CORNERS, "start", "end", "role")
_OF_VIDEO = ("start", "end", "role", "path")


@dataclass(frozen=True)
class Format:
    suffix: str
    content_type: str
    write: Callable[[FileResult], str]
    header: str = ""
    render_failure: Callable[[FileFailure], str] = lambda failure: ""
    needs: str = ""  # "video" or "picture": it holds just one file, of that kind

    def suits(self, result: FileResult) -> bool:
        return self.needs in ("", "video" if result.timing else "picture")

    def render(self, result: FileResult, roles: Collection[str] = ()) -> str:
        """Of a video, only the lines in these `roles`, if any are given. Subtitle files default to subtitles."""
        if result.timing and (roles := roles or ["subtitle"] * (self.needs == "video")):
            (page,) = result.pages
            chosen = tuple(line for line in page.lines if line.role in roles)
            result = replace(result, pages=(replace(page, lines=chosen),))
        return self.write(result)


def _text(result: FileResult) -> str:
    return "\n".join("".join(f"{line.text}\n" for line in page.lines) for page in result.pages if page.lines)


def _jsonl(result: FileResult) -> str:
    def row(page_number: int, fields: dict[str, object]) -> dict[str, object]:
        left_out = [*(() if result.timing else _OF_VIDEO), *(() if fields["review"] else ["review"])]
        fields = {name: value for name, value in fields.items() if name not in left_out}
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
    if result.timing:
        record |= asdict(result.timing)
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
            to_cell(result.file),
            page.number,
            number,
            to_cell(line.text),
            line.confidence,
            *(value for corner in line.polygon for value in corner),
            *((line.start, line.end, line.role) if result.timing else [""] * 3),
        )
        for page in result.pages
        for number, line in enumerate(page.lines, 1)
    )


def _csv_rows(rows: Iterable[Iterable[object]]) -> str:
    out = io.StringIO()
    csv.writer(out, quoting=csv.QUOTE_NONNUMERIC).writerows(rows)
    return out.getvalue()


def to_cell(cell: str) -> str:
    """An apostrophe stops a spreadsheet from running the cell as a formula."""
    return f"'{cell}" if cell.lstrip(" ").startswith(_FORMULA_STARTS) else cell


def from_cell(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and to_cell(cell[1:]) == cell else cell


FORMATS = {
    "text": Format("txt", "text/plain", _text),
    "jsonl": Format("jsonl", "application/jsonl", _jsonl, render_failure=lambda failure: _json_line(asdict(failure))),
    "csv": Format("csv", "text/csv", _csv, header=",".join(_COLUMNS) + "\r\n"),
    "srt": Format("srt", "application/x-subrip", lambda result: cues.srt(result.pages[0].lines), needs="video"),
    "vtt": Format("vtt", "text/vtt", lambda result: cues.vtt(result.pages[0].lines), needs="video"),
    "hocr": Format("hocr", "application/xhtml+xml", page_markup.hocr, needs="picture"),
    "alto": Format("xml", "application/xml", page_markup.alto, needs="picture"),
}
