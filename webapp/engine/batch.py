"""Read files and folders from disk, as the command line does."""

import mimetypes
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from webapp.engine.documents import NotAPicture, UnreadableFile, open_document, page_warning
from webapp.engine.pipeline import Pipeline
from webapp.engine.results import FileFailure, FileResult


@dataclass(frozen=True)
class Input:
    name: str
    named: bool  # given by the user, not found in a folder


@dataclass(frozen=True)
class Skipped:
    """A file in a folder that neither is a picture nor is named like one."""

    file: str


def expand(arguments: Iterable[str]) -> Iterator[Input]:
    """Each file as given, and each folder's files in order of name, without hidden ones."""
    for argument in arguments:
        if Path(argument).is_dir():
            yield from (Input(str(path), named=False) for path in _walk(Path(argument), frozenset()))
        else:
            yield Input(argument, named=True)


def _walk(folder: Path, parents: frozenset[Path]) -> Iterator[Path]:
    try:
        entries = sorted(folder.iterdir())
    except OSError:
        yield folder  # opening it fails too, and is reported like any file's failure
        return
    parents |= {folder.resolve()}
    for path in entries:
        if path.name.startswith(".") or path.name == "__MACOSX":
            continue
        if path.is_file():
            yield path
        elif path.is_dir() and path.resolve() not in parents:
            yield from _walk(path, parents)


def read_file(
    source: Input, pipeline: Pipeline, models: dict[str, str], advance: Callable[[float], None]
) -> FileResult | FileFailure | Skipped:
    """`advance` is told what share of the file is done after each page."""
    pages, errors = [], {}
    try:
        with open_document(Path(source.name)) as document:
            for number in range(1, document.page_count + 1):
                try:
                    pages.append(pipeline.read(np.asarray(document.page(number)), number))
                except UnreadableFile as error:
                    errors[number] = error
                advance(number / document.page_count)
    except UnreadableFile as error:
        if isinstance(error, NotAPicture) and not source.named and not _is_named_like_a_picture(source.name):
            return Skipped(source.name)
        return FileFailure(source.name, str(error))
    if not pages:
        return FileFailure(source.name, str(errors[1]))
    warnings = (*document.warnings, *(page_warning(number, error) for number, error in errors.items()))
    return FileResult(source.name, document.paged, models, tuple(pages), warnings)


def _is_named_like_a_picture(name: str) -> bool:
    suffix = Path(name).suffix.lower()
    kind = mimetypes.types_map.get(suffix, "")
    return kind.startswith("image/") or suffix in (".pdf", ".webp", ".jp2")
