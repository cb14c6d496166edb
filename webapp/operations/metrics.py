"""Prometheus metrics. Those of requests and sockets are this process's, and the rest the whole installation's."""

import shutil
from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any

from django.conf import settings
from django.db.models import Count, Min, Sum
from django.utils import timezone
from prometheus_client import CollectorRegistry, Gauge, Histogram, ProcessCollector
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector

from webapp.assets.models import Asset
from webapp.jobs import recovery
from webapp.jobs.models import Job, Queue, State
from webapp.review.models import Summary

REGISTRY = CollectorRegistry()
REQUESTS = Histogram("textsift_request_seconds", "Time to answer.", ["route", "method", "status"], registry=REGISTRY)
SOCKETS = Gauge("textsift_sockets", "Live pages that are open.", registry=REGISTRY)
ProcessCollector(registry=REGISTRY)


class _Installation(Collector):
    def collect(self) -> Iterator[GaugeMetricFamily]:
        rows = Job.objects.filter(is_waiting=False).values_list("queue", "state").annotate(Count("pk")).order_by()
        jobs, now = Counter({(queue, state): count for queue, state, count in rows}), timezone.now()
        waiting = Job.objects.filter(state=State.QUEUED).values_list("queue").annotate(Min("sent_at")).order_by()
        since, stored = (
            dict(waiting),
            Asset.objects.aggregate(files=Count("pk"), bytes=Sum("size"), seconds=Sum("duration")),
        )
        by_state = {(queue, state): jobs[queue, state] for queue in Queue.values for state in State.values}
        yield _family("jobs", "Jobs, and spans of long videos.", ["queue", "state"], by_state)
        waits = {(queue,): (now - since.get(queue, now)).total_seconds() for queue in Queue.values}
        yield _family("longest_wait_seconds", "How long the oldest queued job has waited.", ["queue"], waits)
        yield _family(
            "workers", "Living workers.", ["queue"], {(each,): recovery.live_workers(each) for each in Queue.values}
        )
        totals = {
            ("assets", "Files in all libraries."): stored["files"],
            ("asset_bytes", "The size of their originals."): stored["bytes"],
            ("video_seconds", "The length of their videos."): stored["seconds"],
            ("lines_to_review", "Lines with no verdict."): Summary.objects.aggregate(sum=Sum("pending"))["sum"],
            ("disk_free_bytes", "Room in this machine's data folder."): shutil.disk_usage(settings.DATA_DIR).free,
        }
        for (name, about), value in totals.items():
            yield _family(name, about, [], {(): value or 0})


def _family(name: str, about: str, labels: list[str], values: Mapping[Any, float]) -> GaugeMetricFamily:
    family = GaugeMetricFamily(f"textsift_{name}", about, labels=labels)
    for key, value in values.items():
        family.add_metric(key, float(value))
    return family


REGISTRY.register(_Installation())
