"""A Celery worker, with the thread that reports it alive and sweeps up lost jobs."""

import os
import signal
import sys
import threading

from celery import signals

from webapp.config.celery import app
from webapp.jobs import recovery
from webapp.jobs.ticker import Ticker


def run(slots: int, supervised: bool) -> int:
    """Work until told to stop, and return the exit status."""
    name = recovery.worker_name(os.getpid())
    # Each job has one core. The pool's processes read these as they start.
    os.environ.update(dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "OPENCV_FOR_THREADS_NUM"), "1"))

    def tick() -> None:
        recovery.beat(name, slots)
        recovery.sweep()

    if supervised:
        threading.Thread(target=_end_with_the_launcher, daemon=True).start()
    signals.worker_ready.connect(lambda **_: tick(), weak=False)
    worker = app.Worker(hostname=name, concurrency=slots, pool="prefork", quiet=True, loglevel="WARNING")
    with Ticker(tick, recovery.BEAT_SECONDS):
        worker.start()
    recovery.retire(name, crashed=False)
    return int(worker.exitcode or 0)


def _end_with_the_launcher() -> None:
    """The launcher holds the other end of standard input, which closes however it ends."""
    os.read(sys.stdin.fileno(), 1)
    os.killpg(0, signal.SIGKILL)
