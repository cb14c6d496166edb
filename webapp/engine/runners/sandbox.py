"""Processes in which the web server has media decoded. Each takes one call at a time, so a crash costs only that."""

import multiprocessing
import os
import signal
import threading
import traceback
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from multiprocessing.connection import Connection
from queue import LifoQueue
from typing import Any, ParamSpec, TypeVar

from webapp.engine.errors import InternalError, cause_of_death

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


class Sandbox:
    """A process is started when the others are busy, and then stays."""

    def __init__(self, processes: int, seconds: int) -> None:
        self._free = LifoQueue[_Helper]()
        for _ in range(processes):
            self._free.put(_Helper(seconds))

    def call(
        self, function: Callable[Arguments, Result], *arguments: Arguments.args, **options: Arguments.kwargs
    ) -> Result:
        """Raises whatever `function` raises or, if its process dies, what `cause_of_death` gives."""
        work, helper = partial(function, *arguments, **options), self._free.get()
        try:
            try:
                result, error = helper.run(work)
            except InternalError:  # it was killed from outside, perhaps while it was idle
                result, error = helper.run(work)
        finally:
            self._free.put(helper)
        if error:
            raise error
        answer: Result = result
        return answer


class _Helper:
    def __init__(self, seconds: int) -> None:
        self._seconds = seconds
        self._running: tuple[multiprocessing.process.BaseProcess, Connection] | None = None

    def run(self, work: Callable[[], object]) -> tuple[Any, Exception | None]:
        """What `work` returned, or what it raised."""
        process, pipe = self._running = self._running or self._start()
        try:
            pipe.send(work)
            outcome: tuple[Any, Exception | None] = pipe.recv()
        except (EOFError, OSError):
            self._running = None
            pipe.close()
            process.join()
            raise cause_of_death(process.exitcode) from None
        return outcome

    def _start(self) -> tuple[multiprocessing.process.BaseProcess, Connection]:
        context = multiprocessing.get_context("spawn")
        ours, theirs = context.Pipe()
        process = context.Process(target=_serve, args=(theirs, self._seconds), daemon=True)
        with theirs:
            process.start()
        return process, ours


def _serve(pipe: Connection, seconds: int) -> None:
    follow_the_parent()
    with suppress(EOFError, BrokenPipeError):
        while True:
            pipe.send(_outcome(pipe.recv(), seconds))


def _outcome(work: Callable[[], object], seconds: int) -> tuple[object, Exception | None]:
    signal.alarm(seconds)  # which ends the process, even inside a decoder
    try:
        return work(), None
    except Exception as error:
        error.add_note(f"In the helper process:\n{traceback.format_exc()}")  # a traceback does not cross the pipe
        return None, error
    finally:
        signal.alarm(0)


def follow_the_parent() -> None:
    """In a helper process: leave Ctrl-C to the parent, and end when it does."""

    def wait() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=wait, daemon=True).start()


call = Sandbox(2, 300).call
