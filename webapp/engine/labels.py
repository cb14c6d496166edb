"""A labelled folder: pictures, and `labels.jsonl` with a row for each."""

import json
import math
import unicodedata
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from webapp.engine.results import Polygon


class LabelError(Exception):
    """The message names the file, the row and the cause."""


@dataclass(frozen=True)
class Label:
    """A word or a line. Whatever is read inside one that is `ignored` is neither right nor wrong."""

    text: str
    polygon: Polygon
    ignored: bool


def read_labels(folder: Path) -> dict[Path, list[Label]]:
    path = folder / "labels.jsonl"
    try:
        rows = path.read_text(encoding="utf-8-sig").split("\n")
    except (OSError, UnicodeDecodeError) as error:
        raise LabelError(f"{path} cannot be read as UTF-8 text: {error}") from error
    labels: dict[Path, list[Label]] = {}
    for number, text in enumerate(rows, 1):
        if not text.strip():
            continue
        try:
            row = json.loads(text)
            if not (picture := _picture(folder, row["image"])).is_file() or picture in labels:
                raise ValueError(f"{picture} is {'listed twice' if picture in labels else 'missing'}")
            labels[picture] = [_label(word) for word in row["words"]]
        except KeyError as error:
            raise LabelError(f"{path}, row {number}: the field {error} is missing.") from error
        except (AttributeError, TypeError, ValueError) as error:
            raise LabelError(f"{path}, row {number}: {error}.") from error
    if not labels:
        raise LabelError(f"{path} lists no pictures.")
    return labels


def _picture(folder: Path, name: str) -> Path:
    """A Mac spells the accents in a file's name differently from other systems."""
    paths = [folder / name, *(folder / unicodedata.normalize(form, name) for form in ("NFC", "NFD"))]
    return next(filter(Path.is_file, paths), paths[0])


def _label(word: dict[str, Any]) -> Label:
    polygon, ignored = [[float(x), float(y)] for x, y in word["polygon"]], word.get("ignore", False)
    if not math.isfinite(sum(map(sum, polygon))):
        raise ValueError("a corner is not a finite number")
    if len(polygon) < 3 or not isinstance(word["text"], str) or ignored not in (True, False):
        raise ValueError("a word needs a polygon of three corners or more, a text, and true or false for ignore")
    return Label(word["text"], polygon, ignored)
