"""Processes in which the web server has media decoded. Each takes one call at a time, so a crash costs only that."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import suppress
from functools import partial
from queue import LifoQueue
from typing import ParamSpec, TypeVar

from webapp.engine.unreadable import UnreadableFile

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


class Sandbox:
    """A process is started when the others are busy, and then stays."""

    def __init__(self, processes: int, seconds: int) -> None:
        self._seconds, self._free = seconds, LifoQueue[ProcessPoolExecutor | None]()
        for _ in range(processes):
            self._free.put(None)

    def call(
        self, function: Callable[Arguments, Result], *arguments: Arguments.args, **options: Arguments.kwargs
    ) -> Result:
        """Raises UnreadableFile if its process dies or takes too long, and otherwise whatever `function` raises."""
        work, process = partial(_limited, partial(function, *arguments, **options), self._seconds), self._free.get()
        try:
            answer = None
            with suppress(BrokenProcessPool):  # it died while idle, which is no fault of this file's
                answer = process.submit(work) if process else None
            if answer is None:
                process = ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), initializer=follow_the_parent)
                answer = process.submit(work)
            return answer.result()
        except BrokenProcessPool as error:
            process = None
            raise UnreadableFile("The decoder crashed on this file, or took too long. It may be damaged.") from error
        finally:
            self._free.put(process)


call = Sandbox(2, 300).call


def _limited(function: Callable[[], Result], seconds: int) -> Result:
    signal.alarm(seconds)  # which ends the process, even inside a decoder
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
