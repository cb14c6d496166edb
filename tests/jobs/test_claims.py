from datetime import timedelta

import pytest
from celery import current_app
from django.db import OperationalError
from django.utils import timezone

from tests.support.installation import wait_for
from tests.support.turns import claim, give_a_turn
from webapp.jobs import claims, queue, recovery
from webapp.jobs.models import Job, Worker

pytestmark = pytest.mark.django_db(transaction=True)
LONG_AGO = timezone.now() - timedelta(hours=1)


@pytest.fixture
def job(people):
    wipe_the_broker()
    return queue.enqueue("some.task", "a title", people.team, people.member.user)


def now(job):
    return Job.objects.get(pk=job.pk)


def messages():
    with current_app.connection_for_read() as connection:
        return connection.default_channel.queue_declare("reading").message_count


def wipe_the_broker():
    with current_app.connection_for_read() as connection:
        connection.default_channel.queue_purge("reading")


def finish(claim):
    with claim.last_step():
        pass


def lose_the_worker():
    Job.objects.update(lease_until=LONG_AGO)
    recovery.sweep()


def test_a_job_delivered_twice_runs_once(job):
    turns = []
    for _ in range(2):
        give_a_turn(job.pk, lambda claim: turns.append(finish(claim)))
    assert (len(turns), now(job).state) == (1, "done")


def test_a_running_job_cannot_be_claimed(job):
    assert claim(job.pk, "first")
    assert claim(job.pk, "second") is None


def test_a_worker_that_outlived_its_lease_can_write_nothing(job):
    stale = claim(job.pk, "first")
    lose_the_worker()
    fresh = claim(job.pk, "second")
    with pytest.raises(claims.Superseded):
        finish(stale)
    finish(fresh)
    assert (now(job).state, now(job).worker) == ("done", "second")


def test_the_lease_is_renewed_while_a_step_takes_long(job):
    def slow(claim):
        Job.objects.update(lease_until=LONG_AGO)
        wait_for(lambda: now(job).lease_until > timezone.now())
        recovery.sweep()
        finish(claim)

    give_a_turn(job.pk, slow)
    assert (now(job).state, now(job).attempt) == ("done", 1)


def test_a_job_that_always_kills_its_worker_fails_with_that_reason(job):
    for _ in range(recovery.MOST_INTERRUPTIONS):
        assert claim(job.pk, "worker")
        lose_the_worker()
    assert now(job).state == "failed"
    assert "worker stopped" in now(job).error


def test_a_job_that_makes_progress_survives_any_number_of_interruptions(job):
    for _ in range(recovery.MOST_INTERRUPTIONS + 1):
        with claim(job.pk, "worker").step(0.5):
            pass
        lose_the_worker()
    assert now(job).state == "queued"


def test_cancelling_stops_a_running_job_and_retry_starts_it_again(job):
    def cancelled_midway(claim):
        queue.cancel(job)
        claim.report("reading", 0.5)
        pytest.fail("The job went on")

    give_a_turn(job.pk, cancelled_midway)
    assert now(job).state == "cancelled"
    assert queue.retry(job)
    give_a_turn(job.pk, finish)
    assert now(job).state == "done"
    assert (queue.cancel(job), queue.retry(job)) == (False, False)


def test_an_unexpected_error_fails_the_job_and_keeps_its_details_in_the_log(job, caplog):
    def broken(claim):
        raise OSError("/a/private/path")

    give_a_turn(job.pk, broken)
    assert now(job).state == "failed"
    assert "private" not in now(job).error
    assert "/a/private/path" in caplog.text


def test_a_lost_message_is_sent_again_only_when_a_worker_is_free(job, people):
    other = queue.enqueue("some.task", "another", people.team, None)
    assert messages() == 2
    wipe_the_broker()
    claim(other.pk, "worker")
    Job.objects.update(sent_at=LONG_AGO, claimed_at=LONG_AGO)
    for worker, expected in (("worker", 0), ("free", 1)):
        recovery.beat(worker)
        recovery.sweep()
        assert messages() == expected


def test_healthz_needs_a_living_worker(db, client):
    assert client.get("/healthz").status_code == 503
    recovery.beat("worker")
    assert client.get("/healthz").json() == {"database": True, "worker": True}
    Worker.objects.update(seen_at=LONG_AGO)
    assert client.get("/healthz").status_code == 503


def test_a_job_that_loses_the_database_is_left_for_its_lease_to_end(job):
    def cut_off(claim):
        raise OperationalError("the connection is closed")

    give_a_turn(job.pk, cut_off)
    lose_the_worker()
    assert (now(job).state, now(job).interruptions) == ("queued", 1)
