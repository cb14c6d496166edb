"""One Celery worker with one pool process, as the supervisor starts it."""

import os
import signal
import sys
import threading
import warnings
from typing import Any

import django
from celery.exceptions import SecurityWarning

_POOL_CHECK_SECONDS = 0.25  # between checks that the pool's process is alive; its job waits until its death is seen
_NICENESS = {"reading": 8, "training": 18}  # pages go first; a trainer gets a tenth of a core that a reader wants too


def main(queue: str) -> None:
    os.nice(_NICENESS[queue])
    warnings.filterwarnings("ignore", category=SecurityWarning)  # the supervisor says it once, and in our terms
    django.setup()
    from webapp.config.celery import app
    from webapp.jobs import recovery
    from webapp.jobs.periodic import Periodic

    name = recovery.worker_name(os.getpid())
    worker: Any = app.Worker(
        hostname=name, queues=[queue], concurrency=1, pool="prefork", quiet=True, loglevel="WARNING"
    )
    pool_processes: set[int] = set()

    def keep_house() -> None:
        recovery.beat(name, queue)
        recovery.sweep()

    def check_pool() -> None:
        # A pool process that is killed while idle takes the lock on the pool's queue with it. Celery
        # starts another, which then waits for that lock for ever. So the whole worker is replaced.
        pool_processes.update(worker.pool.info["processes"] if worker.pool.active else ())
        if len(pool_processes) > 1:
            _end()

    threading.Thread(target=_end_with_the_supervisor, daemon=True).start()
    keep_house()
    with Periodic(keep_house, recovery.BEAT_SECONDS), Periodic(check_pool, _POOL_CHECK_SECONDS):
        worker.start()


def _end_with_the_supervisor() -> None:
    """The supervisor holds the other end of standard input, which closes however it ends."""
    os.read(sys.stdin.fileno(), 1)
    _end()


def _end() -> None:
    os.killpg(os.getpid(), signal.SIGKILL)


if __name__ == "__main__":
    main(sys.argv[1])
