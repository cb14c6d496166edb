"""Read files and folders from disk, as the command line does."""

import mimetypes
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from itertools import tee
from pathlib import Path

from webapp.engine.errors import InternalError, UnknownKind, UnreadableFile, blaming_no_file
from webapp.engine.media.decoder import Video
from webapp.engine.media.documents import page_warning
from webapp.engine.media.opening import open_media
from webapp.engine.results import FileFailure, FileResult, PageResult
from webapp.engine.runners import page_pool
from webapp.engine.selection import Selection
from webapp.engine.video import pipeline
from webapp.engine.zoo.model_files import ModelFileError
from webapp.engine.zoo.presets import Preset

_OTHER_SUFFIXES = (
    *(".pdf", ".webp", ".jp2", ".jxl", ".mkv", ".m4v", ".mts", ".m2ts", ".vob", ".m2v", ".mxf"),
    *(".wmv", ".flv", ".ogv", ".rm", ".rmvb", ".wtv", ".dv"),
)


@dataclass(frozen=True)
class Input:
    name: str
    named: bool  # given by the user, not found in a folder
    folder: str = ""  # the one that it was found in

    @property
    def place(self) -> Path:
        """Its name, with the folders below the one that was given."""
        return Path(self.name).relative_to(self.folder or Path(self.name).parent)


@dataclass(frozen=True)
class Skipped:
    """A file in a folder that neither is a picture or video nor is named like one."""

    file: str


@dataclass(frozen=True)
class _Opened:
    file: str
    page_count: int
    paged: bool
    warnings: tuple[str, ...]


def expand(arguments: Iterable[str]) -> Iterator[Input]:
    """Each file as given, and each folder's files in order of name, without hidden ones."""
    for argument in arguments:
        if Path(argument).is_dir():
            yield from (Input(str(path), False, argument) for path in _walk(Path(argument), frozenset()))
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


def read_files(
    inputs: Sequence[Input],
    preset: Preset,
    advance: Callable[[float], None] = lambda done: None,
    selection: Selection | None = None,
) -> Generator[FileResult | FileFailure | Skipped, None, None]:
    """A result for each input, in order. `advance` is told how many files are done. `selection` is for videos."""
    files, ahead = tee(map(_open, inputs))
    pages = ((f.file, number + 1) for f in ahead if isinstance(f, _Opened) for number in range(f.page_count))
    with closing(page_pool.read_pages(pages, preset)) as results:
        for done, file in enumerate(files):
            if isinstance(file, _Opened):
                outcomes = []
                for number in range(1, file.page_count + 1):
                    outcomes.append(next(results))
                    advance(done + number / file.page_count)
                yield _result(file, outcomes, preset)
            elif isinstance(file, Video):
                yield _read_video(inputs[done].name, file, preset, selection or Selection(), done, advance)
            else:
                yield file


def _read_video(
    name: str, video: Video, preset: Preset, selection: Selection, done: int, advance: Callable[[float], None]
) -> FileResult | FileFailure:
    try:
        with blaming_no_file(ModelFileError):
            return pipeline.read_whole(name, video, preset, selection, lambda share: advance(done + share))
    except (UnreadableFile, InternalError) as error:
        return FileFailure(name, str(error))


def _open(source: Input) -> _Opened | Video | FileFailure | Skipped:
    try:
        with blaming_no_file(), open_media(Path(source.name)) as media:
            if isinstance(media, Video):
                return media
            return _Opened(source.name, media.page_count, media.paged, tuple(media.warnings))
    except (UnreadableFile, InternalError) as error:
        if isinstance(error, UnknownKind) and not source.named and not is_named_like_media(source.name):
            return Skipped(source.name)
        return FileFailure(source.name, str(error))


def _result(file: _Opened, outcomes: Sequence[page_pool.Outcome], preset: Preset) -> FileResult | FileFailure:
    pages = tuple(outcome for outcome in outcomes if isinstance(outcome, PageResult))
    if not pages:
        return FileFailure(file.file, str(outcomes[0]))
    lost = (page_warning(n, outcome) for n, outcome in enumerate(outcomes, 1) if isinstance(outcome, Exception))
    return FileResult(file.file, file.paged, preset.model_names, pages, (*file.warnings, *lost))


def is_named_like_media(name: str) -> bool:
    suffix = Path(name).suffix.lower()
    kind = mimetypes.types_map.get(suffix, "")
    return kind.startswith(("image/", "video/")) or suffix in _OTHER_SUFFIXES
