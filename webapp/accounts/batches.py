"""Large changes are made in batches, each in a transaction of its own, so that no one else's change waits long."""

import gc
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager
from typing import Any, TypeVar

from django.db import connection
from django.db.models import QuerySet

Item = TypeVar("Item")
Step = Callable[[], AbstractContextManager[object]]  # it gives the transaction for one batch

SIZE = 300  # rows, which take about a tenth of a second to write


def of(items: Sequence[Item], size: int | None = None) -> Iterator[tuple[Sequence[Item], bool]]:
    """Each batch, and whether it is the last. No items give one empty batch."""
    size = size or SIZE
    for first in range(0, max(len(items), 1), size):
        started, is_last = time.monotonic(), first + size >= len(items)
        gc.disable()  # with all the items in memory, one collection can take longer than a batch
        try:
            yield items[first : first + size], is_last
        finally:
            gc.enable()
        if not is_last and connection.vendor == "sqlite":
            # SQLite has no queue for its lock. Those who wait try it now and then, and must find it free.
            time.sleep((time.monotonic() - started) / 2)


def delete(rows: QuerySet[Any], step: Step) -> int:
    """Gives the number of these rows that were deleted."""
    return _change(rows, step, lambda batch: batch.delete()[1].get(rows.model._meta.label, 0))


def update(rows: QuerySet[Any], step: Step, **fields: object) -> int:
    return _change(rows, step, lambda batch: batch.update(**fields))


def _change(rows: QuerySet[Any], step: Step, change: Callable[[QuerySet[Any]], int]) -> int:
    keys, count = list(rows.order_by().values_list("pk", flat=True)), 0
    for batch, _ in of(keys) if keys else ():
        with step():
            count += change(rows.model.objects.filter(pk__in=batch))
    return count
