"""The Celery application."""

from urllib.parse import parse_qsl, urlencode, urlsplit

from celery import Celery
from django.conf import settings


def _verified(url: str) -> str:
    """By itself kombu checks no certificate. Options in the URL still decide."""
    parts = urlsplit(url)
    if parts.scheme != "rediss":
        return url
    options = {"ssl_cert_reqs": "required", **dict(parse_qsl(parts.query))}
    if options["ssl_cert_reqs"] not in ("none", "CERT_NONE"):
        options.setdefault("ssl_check_hostname", "true")
    return parts._replace(query=urlencode(options)).geturl()


app = Celery("textsift", broker=_verified(settings.BROKER_URL) or "sqlite://localhost")
app.conf.update(
    broker_transport=None if settings.BROKER_URL else "webapp.jobs.broker:Transport",
    broker_connection_max_retries=None,
    # An upload does not wait for a broker that is down: the sweeper sends what was not sent.
    broker_transport_options={"max_retries": 0, "socket_connect_timeout": 2, "socket_timeout": 5},
    task_publish_retry_policy={"max_retries": 1, "interval_start": 0},
    imports=("webapp.assets.tasks", "webapp.config.tasks"),
    task_acks_late=True,  # or a busy worker would reserve the next message, and make a job wait
    task_ignore_result=True,
    worker_cancel_long_running_tasks_on_connection_loss=False,
    worker_pool_start_method="spawn",
    worker_prefetch_multiplier=1,
    worker_enable_remote_control=False,
    worker_hijack_root_logger=False,
)
