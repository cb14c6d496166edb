"""Keeps Celery workers alive. Each reads one file at a time, so a crash costs no other file anything."""

import logging
import os
import signal
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from webapp.config.threads import ONE_CORE
from webapp.jobs import recovery
from webapp.jobs.models import Queue
from webapp.jobs.periodic import Periodic
from webapp.operations import cleaning

logger = logging.getLogger(__name__)

_WATCH_SECONDS = 1  # between checks for a worker that has died
_STOP_SECONDS = 2  # that all workers together get to end before they are killed; their jobs can resume
_CLEAN_SECONDS = 3600  # between two runs of the routine cleaning

Process = subprocess.Popen[bytes]


@contextmanager
def workers(readers: int, trainers: int) -> Iterator[None]:
    """Run so many workers on each queue for the length of the block. Jobs in hand then go back to the queue."""
    queues = [Queue.READING] * readers + [Queue.TRAINING] * trainers
    if queues and os.geteuid() == 0:
        logger.warning("The workers decode people's files as root. Run Textsift as an ordinary user.")
    processes = [_start(queue) for queue in queues]

    def replace_the_dead() -> None:
        for index, process in enumerate(processes):
            if process.poll() is not None:
                logger.warning("A worker ended with status %s. Starting another.", process.returncode)
                processes[index] = _start(queues[index])
                _end(process, crashed=True)

    try:
        Periodic(cleaning.routine, _CLEAN_SECONDS, at_once=True).start()  # it is not waited for
        with Periodic(replace_the_dead, _WATCH_SECONDS):
            yield
    finally:
        for process in processes:
            process.terminate()  # an idle worker ends by itself; a busy one is not waited for
        for process in processes:
            with suppress(subprocess.TimeoutExpired):
                process.wait(_STOP_SECONDS / len(processes))
        for process in processes:
            _end(process, crashed=False)


def _start(queue: str) -> Process:
    """In a process group of its own, so that Ctrl-C reaches only this process.

    Not in a session of its own: Linux shares the processor equally among sessions, whatever their niceness.
    """
    command = [sys.executable, "-P", "-m", "webapp.config.worker", queue]
    environment = os.environ | ONE_CORE
    return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL, env=environment, process_group=0)


def _end(process: Process, *, crashed: bool) -> None:
    with process, suppress(ProcessLookupError, PermissionError):
        os.killpg(process.pid, signal.SIGKILL)
    recovery.retire(recovery.worker_name(process.pid), crashed=crashed)
