"""Tell a bundle's format, and cut its pictures into samples of one kind."""

import hashlib
import io
import posixpath
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from webapp.engine.datasets import box_formats, crop_formats, cropping
from webapp.engine.datasets.bundles import Bundle, is_picture
from webapp.engine.datasets.labels import Label, Labelled, at, upright
from webapp.engine.datasets.sample import CHARACTERS, KINDS, LINES, REGIONS, DatasetError, Sample, as_label
from webapp.engine.errors import Invalid, UnreadableFile
from webapp.engine.geometry import quads
from webapp.engine.media.documents import read_document
from webapp.engine.media.pyramid import Picture

Parser = Callable[[Bundle, str], Iterator[Labelled]]
_PARSERS: tuple[Parser, ...] = (  # a tool may write its labels in several ways; the first of these is taken
    box_formats.jsonl,
    box_formats.paddle,
    box_formats.coco,
    box_formats.icdar,
    crop_formats.table,
)
_HEAD_ROWS = 10  # a table's title and header lie within these
_NOT_LABELS = re.compile(r"(?i)(readme|licen[cs]e|filestate)\b")  # the last is PPOCRLabel's


def labelled(bundle: Bundle, kind: str = LINES) -> list[Labelled]:
    """Every label is checked before any picture is opened. Raises DatasetError."""
    stems = {posixpath.splitext(posixpath.basename(name))[0] for name in bundle.pictures}
    parsers = {name: _parser(bundle, name, stems) for name in bundle.names if not is_picture(name)}
    parser = next((parser for parser in _PARSERS if parser in parsers.values()), None)
    if parser is None and kind == LINES and len({posixpath.dirname(name) for name in bundle.pictures}) < 2:
        raise DatasetError("No file of labels was found, or none in a format that Textsift reads.")
    found: dict[str, Labelled] = {}
    files = [name for name in parsers if parser and parsers[name] is parser]
    for each in [e for name in files for e in parser(bundle, name)] if parser else crop_formats.folders(bundle):
        earlier = found.setdefault(each.picture, each)
        if [replace(label, where="") for label in earlier.labels] != [
            replace(label, where="") for label in each.labels
        ]:
            where = (each.labels or earlier.labels)[0].where
            raise DatasetError(f"{where}: {each.picture} is listed twice, with different labels.")
    if not found:
        raise DatasetError(f"{files[0]} lists no pictures." if files else "No pictures were found.")
    return list(found.values())


def _parser(bundle: Bundle, name: str, stems: set[str]) -> Parser | None:
    base = posixpath.basename(name)
    suffix = posixpath.splitext(base)[1].lower()
    if suffix == ".jsonl":
        return box_formats.jsonl
    if suffix == ".json":
        return box_formats.coco if re.search(r'"(annotations|anns)"\s*:', bundle.text(name)) else None
    if suffix not in (".txt", ".csv", ".tsv") or _NOT_LABELS.match(base):
        return None
    if box_formats.icdar_picture(name) in stems:
        return box_formats.icdar
    head = [text for _, text in bundle.rows(name)[:_HEAD_ROWS]]
    if (base == "Label.txt" and not head) or any(map(_is_paddles, head)):
        return box_formats.paddle
    if any(map(crop_formats.NAMES_A_PICTURE.search, head)) or (head and suffix != ".txt"):
        return crop_formats.table
    return box_formats.icdar if base.startswith("gt_") else None


def _is_paddles(row: str) -> bool:
    return '"transcription"' in row or bool(box_formats.PADDLE_ROW.fullmatch(row))


def samples(bundle: Bundle, kind: str, tick: Callable[[float], None] = lambda share: None) -> Iterator[Sample]:
    """Raises DatasetError, perhaps after some have been given."""
    pictures, is_empty = [_relabelled(each, kind) for each in labelled(bundle, kind)], True
    for done, each in enumerate(pictures):
        tick(done / len(pictures))
        content = bundle.read(each.picture)
        try:
            with read_document(io.BytesIO(content)) as document:
                picture, source = Picture(document.page(1)), each.source or hashlib.sha256(content).hexdigest()
                for corners, label in _boxes(picture, each, kind):
                    is_empty = False
                    yield Sample.from_picture(picture, corners, label, source, each.picture)
        except UnreadableFile as error:
            raise DatasetError(f"{each.picture}: {error}") from error
    if is_empty:
        raise DatasetError(f"The labels gave no {kind}: each is ignored, has no text, or could not be cut.")


def _relabelled(each: Labelled, kind: str) -> Labelled:
    """A box with no text is of use only as a region. Words are cut into characters later."""
    labels = []
    for label in each.labels:
        with at(label.where):
            if each.exact in KINDS and each.exact != kind and REGIONS in (each.exact, kind):
                raise Invalid(f"this was exported from a dataset of {each.exact}, which gives no {kind}")
            is_literal = each.exact == kind or not label.polygon
            if label.ignored or not (is_literal or label.text.strip()):
                labels.append(replace(label, ignored=label.ignored or kind != REGIONS))
            else:
                labels.append(replace(label, text=as_label(kind if is_literal else LINES, label.text)))
    return replace(each, labels=labels)


def _boxes(picture: Picture, each: Labelled, kind: str) -> Iterator[tuple[np.ndarray, str]]:
    boxes: list[tuple[np.ndarray, Label]] = []
    for label in each.labels:
        with at(label.where):
            if (corners := _corners(picture, label)) is not None:
                boxes.append((corners, label))
    wanted = [(corners, label.text) for corners, label in boxes if not label.ignored]
    is_crop = any(not label.polygon for label in each.labels)
    if each.exact == kind or (is_crop and kind == REGIONS):
        yield from wanted
    elif kind == REGIONS:
        yield from cropping.regions(picture, [box for box, _ in wanted], [box for box, label in boxes if label.ignored])
    else:
        for corners, text in wanted:
            fitted = cropping.fit_to_ink(picture, corners)
            yield from cropping.characters(picture, fitted, text) if kind == CHARACTERS else [(fitted, text)]


def _corners(picture: Picture, label: Label) -> np.ndarray | None:
    """None for a box too thin to hold anything. Raises ValueError."""
    polygon: Sequence[Sequence[float]] = label.polygon or upright(0, 0, picture.width, picture.height)
    points = np.array(polygon, float)
    if not label.ignored and label.polygon and points.max() <= 1:
        raise Invalid("the corners must be in pixels, and these look like shares of the picture")
    if not label.ignored and (points.max(axis=0) <= 0).any() | (points.min(axis=0) >= picture.source.size).any():
        raise Invalid(f"the box lies outside the picture, which is {picture.width} × {picture.height}")
    corners = quads.as_rectangle(points.clip(0, picture.source.size))
    return corners if min(quads.height(corners), quads.length(corners)) >= 2 else None
