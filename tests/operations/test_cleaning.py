from datetime import timedelta

import pytest
from django.conf import settings
from django.db import connection
from django.utils import timezone

from tests.support import pictures, training_data
from webapp.datasets.models import Sample
from webapp.detections import library
from webapp.detections.models import Run
from webapp.engine.selection import Selection
from webapp.jobs import queue
from webapp.jobs.models import Job
from webapp.operations import checking, cleaning
from webapp.registry import activation
from webapp.review import results
from webapp.review.models import Entry


def test_only_runs_that_were_replaced_long_ago_and_that_no_review_cites_are_deleted(
    people, add, act, read_again, dataset, fill
):
    cited = add(pictures.encode(pictures.sign("Harbour board\nGate 27 opens")))
    act("revise", (cited.asset.entries.filter(state="pending").first(), {"verdict": "correct", "text": "Harbor"}))
    _, current = read_again(cited.asset), read_again(cited.asset, "builtin")
    queue.cancel((newer := library.read_again(cited.asset, people.member, "classic", Selection())).job)
    fill(dataset(), training_data.labelled(training_data.displays(3, 0)))
    before = list(results.file_result(cited.asset).pages)

    assert cleaning.delete_old_runs(30) == 0
    Job.objects.update(finished_at=timezone.now() - timedelta(days=31))
    cleaning.routine()
    assert Run.objects.count() == 4  # not unless the operator asks
    assert cleaning.delete_old_runs(30) == 1
    assert set(Run.objects.all()) == {cited, current, newer}
    assert (list(results.file_result(cited.asset).pages), Sample.objects.count()) == (before, 3)
    assert checking.check(checksums=True).faults == []


def test_the_check_sees_a_line_that_lost_its_review(add, act):
    act("revise", (add().asset.entries.get(state="pending"), {"verdict": "correct", "text": "Harbor"}))
    Entry.objects.update(text="Something else")
    (fault,) = checking.check(checksums=False).faults
    assert fault.endswith("has a line that differs from its last review.")


@pytest.mark.skipif(settings.ON_CLUSTER, reason="PostgreSQL gathers its own statistics")
def test_sqlite_gets_statistics_and_looks_up_each_files_run_by_the_file(people, add):
    add()
    unread = library.read_otherwise(people.team, activation.models_for(people.team, "classic"))
    steps = [step for step in unread.explain().splitlines() if " U0 " in step]
    assert steps
    assert all("(asset_id=?" in step for step in steps), steps

    cleaning.routine()
    with connection.cursor() as cursor:
        assert cursor.execute("SELECT 1 FROM sqlite_stat1 WHERE tbl = 'detections_run'").fetchone()
