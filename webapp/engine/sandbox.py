"""Processes in which the web server has media decoded. One that crashes or hangs costs only the calls in hand."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Callable
from concurrent.futures import CancelledError, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from functools import partial
from typing import ParamSpec, TypeVar

from webapp.engine.unreadable import UnreadableFile

_PROCESSES = 2
_TIME_LIMIT = 300  # seconds

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

_lock = threading.Lock()
_pool: ProcessPoolExecutor | None = None


def call(function: Callable[Arguments, Result], *arguments: Arguments.args, **options: Arguments.kwargs) -> Result:
    """Raises UnreadableFile if its process dies or takes too long, and otherwise whatever `function` raises."""
    global _pool
    with _lock:
        context = multiprocessing.get_context("spawn")
        pool = _pool = _pool or ProcessPoolExecutor(_PROCESSES, context, initializer=follow_the_parent)
    try:
        return pool.submit(_limited, partial(function, *arguments, **options)).result()
    except (BrokenProcessPool, CancelledError) as error:
        with _lock:
            _pool = None if _pool is pool else _pool
        raise UnreadableFile("The decoder crashed on this file, or took too long.") from error


def _limited(function: Callable[[], Result]) -> Result:
    signal.alarm(_TIME_LIMIT)  # which ends the process, even inside a decoder
    try:
        return function()
    finally:
        signal.alarm(0)


def follow_the_parent() -> None:
    """In a pool's process: leave Ctrl-C to the parent, and end when it does."""

    def wait() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=wait, daemon=True).start()
