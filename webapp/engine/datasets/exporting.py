"""Write samples as a ZIP archive, in any format that can be imported."""

import csv
import io
import json
import struct
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from webapp.engine.datasets.sample import CHARACTERS, KINDS, LINES, REGIONS, Sample
from webapp.engine.export import zip_stream
from webapp.engine.export.formats import to_label_cell

Named = Iterable[tuple[str, Sample]]
Files = Iterator[tuple[str, bytes | str]]


def row(name: str, sample: Sample, kind: str) -> dict[str, Any]:
    """A row of labels.jsonl."""
    words = [{"polygon": sample.corners, "text": sample.label, "ignore": False}]
    return {"image": name, "level": "line", "words": words, "kind": kind, "source": sample.source}


def _jsonl(samples: Named, kind: str) -> Files:
    rows = []
    for name, sample in samples:
        yield name, sample.png
        rows.append(json.dumps(row(name, sample, kind)) + "\n")
    yield "labels.jsonl", "".join(rows)


def _paddle(samples: Named, kind: str) -> Files:
    rows = []
    for name, sample in samples:
        yield name, sample.png
        box = {"transcription": sample.label, "points": sample.corners, "difficult": False}
        rows.append(f"{name}\t{json.dumps([box], ensure_ascii=False)}\n")
    yield "Label.txt", "".join(rows)


def _coco(samples: Named, kind: str) -> Files:
    images, marks = [], []
    for number, (name, sample) in enumerate(samples, 1):
        yield name, sample.png
        corners, (width, height) = np.array(sample.corners), struct.unpack_from(">II", sample.png, 16)
        size = np.ptp(corners, axis=0).round(1)
        place = {"bbox": [*corners.min(axis=0), *size], "area": size.prod(), "segmentation": [corners.ravel().tolist()]}
        images.append({"id": number, "file_name": name, "width": width, "height": height})
        marks.append({"id": number, "image_id": number, "category_id": 1, "iscrowd": 0, "text": sample.label, **place})
    categories = [{"id": 1, "name": "text"}]
    yield "annotations.json", json.dumps({"images": images, "annotations": marks, "categories": categories})


def _icdar(samples: Named, kind: str, year: int) -> Files:
    for name, sample in samples:
        yield name, sample.png
        corners = np.round(sample.corners).astype(int)
        if year == 2013:
            cells = [*corners.min(axis=0), *corners.max(axis=0), json.dumps(sample.label, ensure_ascii=False)]
        else:
            is_quoted = sample.label.startswith('"') and sample.label.endswith('"')
            cells = [*corners.ravel(), '"' + sample.label.replace('"', '""') + '"' if is_quoted else sample.label]
        yield name.replace("images/", "gt/gt_").replace(".png", ".txt"), ",".join(map(str, cells)) + "\n"


def _table(samples: Named, kind: str, suffix: str) -> Files:
    table = io.StringIO()
    writer = csv.writer(table, delimiter="\t" if suffix == "tsv" else ",")
    writer.writerow(["image", "text"])
    for name, sample in samples:
        yield name, _crop(sample, kind)
        writer.writerow([name, to_label_cell(sample.label)])
    yield f"labels.{suffix}", table.getvalue().encode("utf-8-sig" if suffix == "csv" else "utf-8")


def _folders(samples: Named, kind: str) -> Files:
    for name, sample in samples:
        is_safe = kind == REGIONS or (sample.label.isascii() and (sample.label.isupper() or sample.label.isdigit()))
        yield name.replace("images", sample.label if is_safe else f"U+{ord(sample.label):04X}"), _crop(sample, kind)


def _crop(sample: Sample, kind: str) -> bytes:
    return sample.crop(0) if kind == REGIONS else sample.crop()


@dataclass(frozen=True)
class Format:
    title: str
    kinds: tuple[str, ...]  # a format of boxes has no way to say "not text"
    files: Callable[[Named, str], Files]


FORMATS = {
    "jsonl": Format("labels.jsonl", KINDS, _jsonl),
    "tsv": Format("Crops and TSV", KINDS, partial(_table, suffix="tsv")),
    "csv": Format("Crops and CSV", KINDS, partial(_table, suffix="csv")),
    "folders": Format("A folder for each class", (REGIONS, CHARACTERS), _folders),
    "icdar2013": Format("ICDAR 2013", (CHARACTERS, LINES), partial(_icdar, year=2013)),
    "icdar2015": Format("ICDAR 2015", (CHARACTERS, LINES), partial(_icdar, year=2015)),
    "paddle": Format("PaddleOCR", (CHARACTERS, LINES), _paddle),
    "coco": Format("COCO", (CHARACTERS, LINES), _coco),
}


def picture_name(index: int) -> str:
    return f"images/{index + 1:06}.png"


def archive(samples: Iterable[Sample], kind: str, format_name: str) -> Iterator[bytes]:
    named = ((picture_name(index), sample) for index, sample in enumerate(samples))
    files = FORMATS[format_name].files(named, kind)
    return zip_stream.zipped(
        (name, [content.encode() if isinstance(content, str) else content]) for name, content in files
    )
