"""Read pages on every core: a process for each, since Python runs much of the work and PDFium allows no threads."""

import multiprocessing
import sys
from collections import deque
from collections.abc import Generator, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import ExitStack, contextmanager
from itertools import chain, islice
from pathlib import Path

from webapp.engine.errors import InternalError, UnreadableFile, blaming_no_file, cause_of_death
from webapp.engine.media.documents import Document, open_document
from webapp.engine.results import PageResult
from webapp.engine.runners.sandbox import follow_the_parent
from webapp.engine.zoo import presets
from webapp.engine.zoo.model_files import ModelFileError

Page = tuple[str, int]  # a file's name, and a page's number from 1
Outcome = PageResult | UnreadableFile | InternalError

_MOST_PROCESSES = 8  # each holds its own copy of what the networks work on
_AHEAD = 8  # pages for each process, so that one slow page leaves no core idle
# A forked process shares the models that are loaded. On macOS, forking is not safe.
_CONTEXT = multiprocessing.get_context("fork" if sys.platform == "linux" else "spawn")


class _ProcessDied(Exception):
    def __init__(self, exit_code: int | None) -> None:
        self.exit_code = exit_code


def read_pages(pages: Iterator[Page], preset: presets.Preset) -> Generator[Outcome, None, None]:
    """The outcome of each page, in order. Raises ModelFileError."""
    waiting = deque(islice(pages, min(presets.cores(), _MOST_PROCESSES)))
    if len(waiting) <= 1:
        yield from map(_PageReader(preset, presets.cores()).read, chain(waiting, pages))
        return
    presets.ready(preset, 1)  # a wrong model fails here, and forked processes need not load it again
    count = len(waiting)
    while True:
        try:
            yield from _pooled(waiting, pages, preset, count)
            return
        except _ProcessDied:  # any of the pages in hand may be to blame, so the first is tried alone
            try:
                yield from _pooled(deque([waiting.popleft()]), iter(()), preset, 1)
            except _ProcessDied as death:
                yield cause_of_death(death.exit_code)


def _pooled(waiting: deque[Page], more: Iterator[Page], preset: presets.Preset, count: int) -> Iterator[Outcome]:
    """A page leaves `waiting` only with its outcome."""
    futures: deque[Future[Outcome]] = deque()
    with _pool(preset, count) as pool:
        while True:
            waiting.extend(islice(more, max(_AHEAD * count - len(waiting), 0)))
            if not waiting:
                return
            futures.extend(pool.submit(_read, page) for page in islice(waiting, len(futures), None))
            outcome = futures.popleft().result()
            waiting.popleft()
            yield outcome


@contextmanager
def _pool(preset: presets.Preset, count: int) -> Iterator[ProcessPoolExecutor]:
    """Raises _ProcessDied."""
    others, own = set(multiprocessing.active_children()), set()
    try:
        with ProcessPoolExecutor(count, _CONTEXT, _start, (preset, presets.cores() // count)) as pool:
            try:
                pool.submit(int)  # which starts the first process
                own = set(multiprocessing.active_children()) - others
                yield pool
            finally:  # after Ctrl-C, the pages in hand are not waited for
                for process in set(multiprocessing.active_children()) - others:
                    process.kill()
    except BrokenProcessPool as error:
        raise _ProcessDied(own.pop().exitcode if own else None) from error


class _PageReader:
    """Keeps the last file open, because finding the pages of a long one is slow."""

    def __init__(self, preset: presets.Preset, threads: int) -> None:
        self._pipeline = presets.ready(preset, threads)
        self._closer = ExitStack()
        self._open: dict[str, Document] = {}

    def read(self, page: Page) -> Outcome:
        name, number = page
        try:
            with blaming_no_file(ModelFileError):
                if name not in self._open:
                    self._open.clear()
                    self._closer.close()
                    self._open[name] = self._closer.enter_context(open_document(Path(name)))
                return self._pipeline.read(self._open[name].page(number), number)
        except (UnreadableFile, InternalError) as error:
            return type(error)(str(error))  # without its traceback, which holds the page


_reader: _PageReader  # in a process of the pool


def _start(preset: presets.Preset, threads: int) -> None:
    global _reader
    follow_the_parent()
    _reader = _PageReader(preset, threads)


def _read(page: Page) -> Outcome:
    return _reader.read(page)
