"""A thread that does a small piece of database work at intervals."""

import logging
import threading
from collections.abc import Callable
from typing import Self

from django.db import DatabaseError, connection

logger = logging.getLogger(__name__)


class Ticker:
    def __init__(self, tick: Callable[[], None], seconds: float) -> None:
        self._tick, self._seconds = tick, seconds
        self._stopped = threading.Event()
        self._thread = threading.Thread(target=self._run, daemon=True)

    def start(self) -> None:
        self._thread.start()

    def stop(self) -> None:
        self._stopped.set()
        self._thread.join()

    def __enter__(self) -> Self:
        self.start()
        return self

    def __exit__(self, *exception: object) -> None:
        self.stop()

    def _run(self) -> None:
        while not self._stopped.wait(self._seconds):
            try:
                self._tick()
            except DatabaseError:
                logger.exception("Background database work failed, and will be tried again")
                connection.close()
        connection.close()
