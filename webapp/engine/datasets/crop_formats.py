"""Files that give one label for each whole picture: a table, or a folder for each class."""

import csv
import posixpath
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress

from webapp.engine.datasets.bundles import PICTURE_SUFFIXES, Bundle, is_picture
from webapp.engine.datasets.labels import UNREADABLE, Label, Labelled, at
from webapp.engine.datasets.sample import DatasetError
from webapp.engine.errors import Invalid
from webapp.engine.export.formats import from_label_cell

_NAME = rf"""\.(?i:{"|".join(suffix[1:] for suffix in PICTURE_SUFFIXES)})"""
NAMES_A_PICTURE = re.compile(rf'{_NAME}"?(?:[\t,;| ]|$)')
_TEXT_COLUMNS = ("text", "label", "transcription", "words", "word", "gt", "groundtruth", "class", "character")
_QUOTED = re.compile(r'"((?:[^"]|"")*)"')


def table(bundle: Bundle, name: str) -> Iterator[Labelled]:
    rows = [(where, text) for where, text in _records(bundle.rows(name)) if text.strip(',;|\t "')]
    first = next((number for number, (_, text) in enumerate(rows) if NAMES_A_PICTURE.search(text)), 0)
    delimiter = _delimiter(rows[first][1])
    is_quoted = delimiter in ",;" or all(text.rstrip().endswith('"') for _, text in rows[first:])
    body = []
    for where, text in rows[first:]:
        with at(where):
            body.append((where, _cells(text, delimiter, is_quoted)))
    header = [re.sub(r"[\W_]", "", cell.lower()) for cell in rows[first - 1][1].split(delimiter)] if first else []
    if header and not {*header} & {*_TEXT_COLUMNS}:
        with suppress(ValueError):  # the first row of a list with no header, whose picture has no suffix
            bundle.find(rows[first - 1][1].split(delimiter)[0], name)
            raise DatasetError(f"{rows[first - 1][0]}: the picture's name has no suffix, as those below it have.")
    picture, text_at, width = _layout(header, body)
    for where, cells in body:
        with at(where):
            if len(cells) <= max(picture, text_at):
                raise Invalid("a row needs a picture's name and its text")
            spill = max(len(cells) - width, 0)  # delimiters in the text, with no quotation marks around it
            text = delimiter.join(cells[text_at : text_at + spill + 1] if spill else [cells[text_at]])
            if spill and not is_quoted and (quoted := _QUOTED.fullmatch(text)):
                text = quoted[1].replace('""', '"')
            text = from_label_cell(text.strip()) if delimiter in ",;\t" else text
            found = bundle.find(cells[picture + spill if picture > text_at else picture], name)
            yield Labelled(found, [Label(text, [], text == UNREADABLE, where)])


def _records(rows: Sequence[tuple[str, str]]) -> Iterator[tuple[str, str]]:
    """A spreadsheet's cell may hold a line break. A row that names a picture is never taken for the rest of one."""
    where, record = "", ""
    for place, text in rows:
        if record.count('"') % 2 and not NAMES_A_PICTURE.search(text):
            record += f" {text}"
        else:
            yield where, record
            where, record = place, text
    yield where, record


def _delimiter(row: str) -> str:
    """The sign that stands beside the picture's name."""
    after = re.search(rf'{_NAME}"? *([\t,;|]|(?<= )\S)', row)
    if after and after[1] in "\t,;|":
        return after[1]
    return "\t" if "\t" in row else " " if after else max(",;|", key=row.rfind)


def _cells(row: str, delimiter: str, is_quoted: bool) -> list[str]:
    """Between tabs quotation marks are text, unless a spreadsheet has plainly put them there."""
    if not is_quoted:
        cells = [(cell, _QUOTED.fullmatch(cell)) for cell in row.split(delimiter)]
        return [
            m[1].replace('""', '"') if m and (re.search('[,;"]', m[1]) or is_picture(m[1])) else c for c, m in cells
        ]
    if '"' not in row:
        return row.split(delimiter)
    try:
        return next(csv.reader([row.rstrip(" ")], delimiter=delimiter, skipinitialspace=True, strict=True))
    except csv.Error as error:
        raise Invalid('a quotation mark is out of place. Put the text in "…", and double those in it') from error


def _layout(header: Sequence[str], body: Sequence[tuple[str, list[str]]]) -> tuple[int, int, int]:
    """The columns of the picture and of the text, and how many cells a row has."""
    where, cells = min(body, key=lambda row: (len(row[1]) < 2, len(row[1])))
    picture = next((number for number, cell in enumerate(cells) if is_picture(cell.strip())), 0)
    width = max(len(cells), 2)
    if named := [header.index(name) for name in _TEXT_COLUMNS if name in header and header.index(name) != picture]:
        return min(picture, len(header) - 1), named[0], len(header)
    if len(header) == 2:
        return min(picture, 1), 1 - min(picture, 1), 2
    filled = [
        number
        for number in range(width)
        if number != picture and any("".join(row[number : number + 1]).strip() for _, row in body)
    ]
    if len(filled) > 1:
        advice = 'Add a header that calls its column “text”, or put a text that holds the delimiter in "…".'
        raise DatasetError(f"{where}: there are {width} cells, and it is not clear which is the text. {advice}")
    return picture, filled[0] if filled else 1, width


def folders(bundle: Bundle) -> Iterator[Labelled]:
    """A folder's name is its class. U+0061 stands for a, since many systems cannot hold that beside A."""
    for name in bundle.pictures:
        if not (folder := posixpath.basename(posixpath.dirname(name))):
            raise DatasetError(f"{name}: the picture is in no class's folder, and no file of labels was found.")
        with at(name):
            label = chr(int(folder[2:], 16)) if re.fullmatch(r"U\+[0-9A-Fa-f]{4,6}", folder) else folder
        yield Labelled(name, [Label(label, [], False, name)])
