from datetime import timedelta

import pytest
from django.utils import timezone

from webapp.jobs import claims, fairness, parts, queue
from webapp.jobs.models import Job


@pytest.fixture
def ours(people):
    return lambda title, **options: queue.enqueue("some.task", title, people.team, None, **options)


@pytest.fixture
def theirs(people):
    return lambda title, **options: queue.enqueue("some.task", title, people.outsider.team, None, **options)


def take(finish=True):
    held = claims.claim_next("reading", "worker")
    if finish:
        with held.last_step():
            pass
    return held.job


def have_all_waited():
    Job.objects.update(sent_at=timezone.now() - timedelta(minutes=1))


def test_one_teams_thousand_uploads_do_not_starve_anothers_one(ours, theirs):
    for number in range(1000):
        ours(str(number))
    assert take().title == "0"
    theirs("film", is_long=True)
    assert [take().title for _ in range(3)] == ["film", "1", "2"]


def test_busy_teams_take_turns(ours, theirs):
    for add, title in ((ours, "a"), (theirs, "b")):
        for _ in range(3):
            add(title)
    assert "".join(take().title for _ in range(6)) in ("ababab", "bababa")


def test_a_team_with_a_job_in_hand_leaves_the_next_workers_to_others(ours, theirs):
    ours("film", is_long=True)
    take(finish=False)
    ours("a"), theirs("b"), theirs("b")
    assert [take().title for _ in range(3)] == ["b", "b", "a"]


def test_a_short_job_goes_before_a_long_one_that_was_queued_first(ours):
    ours("film", is_long=True), ours("picture")
    assert [take().title for _ in range(2)] == ["picture", "film"]


def test_a_long_job_gives_way_to_another_teams_backlog_only_if_that_has_no_worker(ours, theirs):
    ours("film", is_long=True)
    film = take(finish=False)
    theirs("first"), theirs("second")
    have_all_waited()
    assert fairness.rival_of(film).title == "first"
    take(finish=False)
    assert fairness.rival_of(film) is None


def test_a_job_of_many_parts_takes_turns_as_one(ours):
    ours("long film", is_long=True)
    whole = claims.claim_next("reading", "worker")
    for _ in range(5):
        parts.add(whole.job, "some.task", 1)
    parts.wait(whole.job, whole.held, "reading")
    first = claims.claim_next("reading", "worker")
    have_all_waited()
    assert fairness.rival_of(first.job) is None
    ours("clip", is_long=True)
    claims.perform(first, lambda claim: None)
    assert take().title == "clip"
