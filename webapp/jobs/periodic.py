"""A thread that does a small piece of database work at intervals."""

import logging
import threading
from collections.abc import Callable
from typing import Self

from django.db import Error, connection

logger = logging.getLogger(__name__)


class Periodic:
    def __init__(self, tick: Callable[[], None], seconds: float, *, at_once: bool = False) -> None:
        self._tick, self._seconds, self._at_once = tick, seconds, at_once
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
        wait = 0 if self._at_once else self._seconds
        while not self._stopped.wait(wait):
            wait = self._seconds
            try:
                self._tick()
            except Error as error:
                logger.warning("Background database work failed, and will be tried again: %s", error)
                connection.close()
        connection.close()
