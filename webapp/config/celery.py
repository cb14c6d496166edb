"""The Celery application."""

from celery import Celery

app = Celery("textsift", broker="sqlite://localhost")
app.conf.update(
    broker_transport="webapp.jobs.broker:Transport",
    broker_connection_max_retries=None,
    imports=("webapp.assets.tasks", "webapp.review.tasks"),
    task_acks_late=True,  # or a busy worker would reserve the next job, and make it wait
    task_ignore_result=True,
    worker_pool_start_method="spawn",
    worker_prefetch_multiplier=1,
    worker_enable_remote_control=False,
    worker_hijack_root_logger=False,
)
