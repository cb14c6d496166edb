"""Files that give boxes in pictures: labels.jsonl, PaddleOCR's Label.txt, COCO, and ICDAR's ground truth."""

import json
import posixpath
import re
from collections.abc import Iterator
from typing import Any

from webapp.engine.datasets.bundles import Bundle
from webapp.engine.datasets.labels import Label, Labelled, at, upright
from webapp.engine.datasets.sample import DatasetError
from webapp.engine.errors import Invalid

# A spreadsheet that saves the file again puts its cells in quotation marks.
PADDLE_ROW = re.compile(r'"?([^\t]+?)"?\t\s*("?)(\[\s*(?:\{.*)?\])\2\s*')
_NUMBER = r"(-?\d+(?:\.\d+)?)"
_GAP = r"(?:\s*[,;]\s*|\s+)"  # between two numbers: a comma, a semicolon or spaces
_ICDAR_ROWS = {count: re.compile(rf"\s*{_GAP.join([_NUMBER] * count)}(?:{_GAP}(.*))?") for count in (8, 4)}
_TEXT_KEYS = ("text", "utf8_string", "transcription", "rec_text", "label")


def jsonl(bundle: Bundle, name: str) -> Iterator[Labelled]:
    for where, text in bundle.rows(name):
        with at(where):
            row = json.loads(text)
            labels = [Label.checked(w["text"], w["polygon"], w.get("ignore", False), where) for w in row["words"]]
            yield Labelled(bundle.find(row["image"], name), labels, str(row.get("source", "")), row.get("kind", ""))


def paddle(bundle: Bundle, name: str) -> Iterator[Labelled]:
    for where, text in bundle.rows(name):
        with at(where):
            if not (row := PADDLE_ROW.fullmatch(text)):
                raise Invalid("a row needs a picture's name, a tab, and a JSON list of boxes")
            boxes = json.loads(row[3].replace('""', '"') if row[2] else row[3])
            labels = [Label.checked(b["transcription"], b["points"], b.get("difficult", False), where) for b in boxes]
            yield Labelled(bundle.find(row[1], name), labels)


def coco(bundle: Bundle, name: str) -> Iterator[Labelled]:
    """Also COCO-Text, which keeps its lists as objects."""
    text = bundle.text(name)
    with at(name):
        document = json.loads(text)
        images, marks = (
            list(document[short].values()) if short in document else document[full]
            for full, short in (("images", "imgs"), ("annotations", "anns"))
        )
        categories = {category["id"]: category["name"] for category in document.get("categories", ())}
        labels: dict[object, list[Label]] = {image["id"]: [] for image in images}
    for number, mark in enumerate(marks, 1):
        with at(where := f"{name}, annotation {number}"):
            if mark["image_id"] not in labels:
                raise Invalid(f"no image has the id {mark['image_id']}")
            labels[mark["image_id"]].append(_coco_label(mark, categories, where))
    for number, image in enumerate(images, 1):
        with at(f"{name}, image {number}"):
            yield Labelled(bundle.find(image["file_name"], name), labels[image["id"]])


def _coco_label(mark: dict[str, Any], categories: dict[object, str], where: str) -> Label:
    fields, category = {**(mark.get("attributes") or {}), **mark}, categories.get(mark.get("category_id"), "")
    text = next((fields[key] for key in _TEXT_KEYS if key in fields), category if len(category) == 1 else "")
    if isinstance(outlines := mark.get("segmentation"), list) and outlines:
        points = list(zip(outlines[0][::2], outlines[0][1::2], strict=True))
    else:
        x, y, width, height = map(float, mark["bbox"])
        points = [(a, b) for a, b in upright(x, y, x + width, y + height)]
    ignored = bool(mark.get("iscrowd") or mark.get("ignore")) or mark.get("legibility") == "illegible"
    return Label.checked(text, points, ignored, where)


def icdar_picture(name: str) -> str:
    """The name, with no suffix, of the picture that a ground-truth file would be for."""
    return posixpath.splitext(posixpath.basename(name))[0].removeprefix("gt_")


def icdar(bundle: Bundle, name: str) -> Iterator[Labelled]:
    """2015 gives eight numbers and the text. 2013 gives four, and the text in quotation marks."""
    rows = [(where, text) for where, text in bundle.rows(name) if text.strip(",; \t")]
    if rows and not re.match(r"\s*-?\d", rows[0][1]):
        del rows[0]  # a header
    labels = []
    for where, text in rows:
        with at(where):
            row = _ICDAR_ROWS[8].fullmatch(text) or _ICDAR_ROWS[4].fullmatch(text)
            if row is None or re.match(
                rf"{_NUMBER}\s*[,;]\s*\d+\s*[,;]", row[5] if len(row.groups()) == 5 and row[5] else ""
            ):
                raise Invalid("a row needs four or eight numbers, and then the text")
            *numbers, words = row.groups("")
            values = [float(number) for number in numbers]
            points = upright(*values) if len(values) == 4 else [values[at : at + 2] for at in range(0, 8, 2)]
            labels.append(Label.checked(_icdar_text(words.strip(), len(values) == 4), points, False, where))
    try:
        yield Labelled(bundle.find(icdar_picture(name), name), labels)
    except ValueError as error:
        raise DatasetError(f"{name}: the picture {error}.") from error


def _icdar_text(text: str, is_quoted: bool) -> str:
    """In the 2015 form quotation marks are text, unless a spreadsheet has plainly put them there."""
    inner = text[1:-1]
    if len(text) < 2 or not text[0] == text[-1] == '"' or not (is_quoted or re.search('[,;]|""', inner)):
        return text
    return re.sub(r'\\(["\\])|"(")', r"\1\2", inner) if is_quoted else inner.replace('""', '"')
