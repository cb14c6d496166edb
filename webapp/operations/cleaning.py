"""Delete what nothing needs any more."""

import logging
import shutil
import time
from contextlib import suppress
from datetime import timedelta
from functools import partial

from django.apps import apps
from django.conf import settings
from django.contrib.sessions.models import Session
from django.db import connection
from django.db.models import Exists, OuterRef, QuerySet
from django.db.transaction import atomic
from django.utils import timezone

from webapp.accounts import batches, locks
from webapp.accounts.models import Invitation, PasswordLink, Submission
from webapp.detections import persistence
from webapp.detections.models import Page, Run
from webapp.jobs import queue
from webapp.jobs.models import ACTIVE, Job
from webapp.operations import reserve
from webapp.review.models import Entry, Revision

logger = logging.getLogger(__name__)

_ABANDONED_SECONDS = 24 * 3600  # no upload or export takes this long
_FORMS_REMEMBERED = timedelta(hours=1)
_SAMPLED_ROWS = 2000  # of each index, so that no table takes more than milliseconds


def old_runs(days: int) -> QuerySet[Run]:
    """Those that the current run replaced more than so many days ago, and that no review or line cites."""
    successor = Run.objects.filter(
        asset=OuterRef("asset"),
        is_current=True,
        created_at__gt=OuterRef("created_at"),
        job__finished_at__lte=timezone.now() - timedelta(days=min(days, 100_000)),
    )
    runs = Run.objects.filter(Exists(successor), is_current=False).exclude(job__state__in=ACTIVE)
    for citing in (Revision, Entry):
        runs = runs.exclude(Exists(citing.objects.filter(asset=OuterRef("asset"), line__page__run=OuterRef("pk"))))
    return runs


def delete_old_runs(days: int) -> int:
    """With their lines and jobs, one at a time, so that no one waits long."""
    count = 0
    for run, job, team in list(old_runs(days).values_list("pk", "job", "asset__team")):
        step = partial(locks.turn, team)
        persistence.delete_pages(Page.objects.filter(run=run), step)  # nothing comes to cite a run that was replaced
        with step():
            count += Job.objects.filter(pk=job).delete()[1].get(Job._meta.label, 0) > 0
            queue.announce(team)
    return count


def routine() -> None:
    """Every server and worker does this now and then."""
    for path in settings.INCOMING_DIR.iterdir():  # a process that was killed leaves what it was making
        with suppress(OSError):
            if time.time() - max(each.stat().st_mtime for each in (path, *path.rglob("*"))) > _ABANDONED_SECONDS:
                shutil.rmtree(path) if path.is_dir() else path.unlink()
    now = timezone.now()
    reserve.fill()
    batches.delete(Session.objects.filter(expire_date__lt=now), atomic)
    batches.delete(Submission.objects.filter(sent_at__lt=now - _FORMS_REMEMBERED), atomic)
    for links in (Invitation, PasswordLink):
        links.objects.filter(expires_at__lt=now).delete()
    if settings.KEEP_RUNS_DAYS is not None and (count := delete_old_runs(settings.KEEP_RUNS_DAYS)):
        logger.info("Deleted %s old runs", count)
    refresh_statistics()


def refresh_statistics() -> None:
    """SQLite chooses indexes by them, and does not gather them by itself. Its search table is better off without."""
    if connection.vendor == "sqlite":
        with connection.cursor() as cursor:
            cursor.execute(f"PRAGMA analysis_limit = {_SAMPLED_ROWS}")
            for model in apps.get_models():
                cursor.execute(f'ANALYZE "{model._meta.db_table}"')
