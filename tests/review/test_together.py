"""Several reviewers at once, and what undoing takes back."""

import uuid
from datetime import timedelta

import pytest
from django.utils import timezone

from tests.support.readings import TEXTS
from webapp.accounts import batches, tokens
from webapp.review.models import Check, Entry, Handout, Revision

ACCEPT, REJECT = {"verdict": "accept"}, {"verdict": "reject"}


def correction(text):
    return {"verdict": "correct", "text": text}


def ids(reply):
    return [line["id"] for line in reply["lines"]]


@pytest.mark.parametrize(
    ("theirs", "mine", "status"),
    [
        (ACCEPT, ACCEPT, 200),
        (REJECT, REJECT, 200),
        (correction("Same"), correction("Same"), 200),
        (ACCEPT, correction(TEXTS[0]), 200),
        (correction("Theirs"), correction("Mine"), 409),
        (correction("Theirs"), ACCEPT, 409),
        (ACCEPT, REJECT, 409),
        (REJECT, ACCEPT, 409),
        (ACCEPT, correction("Mine"), 409),
    ],
)
def test_only_reviewers_who_disagree_have_a_conflict(act, notice, theirs, mine, status):
    act("revise", (notice.lines[0], theirs), by="admin")
    assert act("revise", (notice.lines[0], mine)).status_code == status


def test_a_new_reading_is_a_conflict_only_where_it_reads_otherwise(act, notice, read_again):
    first, second, third = notice.lines
    act("undo", undoes=act("revise", (first, ACCEPT)).action)
    first.refresh_from_db()
    Entry.objects.filter(pk=third.pk).update(text="Misread")
    read_again(notice.asset)
    assert [act("revise", (line, ACCEPT)).status_code for line in (first, second, third)] == [200, 200, 409]


def test_each_reviewer_is_handed_their_own_lines(queue_page, notice, film, monkeypatch):
    monkeypatch.setattr("webapp.pages.review.review_queue.BATCH", 3)
    mine, theirs = ids(queue_page()), ids(queue_page("admin"))
    assert (len(mine), len({*mine, *theirs}), ids(queue_page())) == (3, 6, mine)
    queue_page(wants_more=False)  # the page is closed
    assert ids(queue_page("admin", held=theirs)) == mine


def test_a_short_queue_is_shared_and_a_line_on_screen_is_never_taken(queue_page, notice):
    first, second, third = ids(queue_page())
    assert ids(queue_page("admin")) == [third]
    assert queue_page(held=[first, second, third], wants_more=False)["lost"] == [third]
    assert ids(queue_page("admin", {"after": "2_0"}, seen=[third])) == [second]
    empty = queue_page("admin", {"after": "2_0"}, seen=[second, third])
    assert (empty["lines"], empty["with_others"]) == ([], 1)
    Handout.objects.update(until=timezone.now() - timedelta(seconds=1))  # their browser has crashed
    assert ids(queue_page("admin", {"after": "2_0"}, seen=[second, third])) == [first]


@pytest.mark.parametrize(("change", "told"), [(correction("Theirs"), "to “Theirs”"), (REJECT, "rejected the line")])
def test_someone_whose_correction_is_replaced_is_told_until_they_dismiss_it(people, act, notice, change, told):
    def page(name="reviewer"):
        return getattr(people, name).client.get(f"{people.url}dashboard/").text

    act("revise", (notice.lines[0], correction("<b>Mine</b>")))
    act("revise", (notice.now()[0], ACCEPT), by="admin")
    assert "Mine" not in page()
    act("undo", undoes=act("revise", (notice.now()[0], change), by="admin").action, by="admin")
    assert "Mine" not in page()
    act("revise", (notice.now()[0], change), by="admin")
    assert ("&lt;b&gt;Mine" in page(), told in page(), "Mine" in page("admin")) == (True, True, False)
    for name in ("admin", "reviewer"):
        assert "Mine" in page()
        dismissed = {"dismiss": people.team.overwrites.get().pk}
        getattr(people, name).client.post(f"{people.url}review/overwritten", dismissed)
    assert "Mine" not in page()


def test_an_undone_verdict_is_not_counted_and_a_line_counts_once(people, act, notice):
    def counted():
        context = people.viewer.client.get(f"{people.url}dashboard/").context
        return context["lately"], context["people"]

    act("undo", undoes=act("revise", *((line, ACCEPT) for line in notice.lines)).action)
    assert counted() == (0, [])
    act("revise", (notice.now()[0], ACCEPT), by="admin")
    act("undo", undoes=act("revise", (notice.now()[0], REJECT)).action)
    assert counted() == (1, [("admin", 1)])


@pytest.mark.parametrize("accepted_before", [0, 3])
@pytest.mark.parametrize("batch_size", [2, 300])
def test_undoing_all_checked_takes_the_mark_away(people, act, notice, monkeypatch, accepted_before, batch_size):
    monkeypatch.setattr(batches, "SIZE", batch_size)
    for line in notice.lines[:accepted_before]:
        act("revise", (line, ACCEPT))
    checked = act("check", *notice.now(), asset=notice.asset.pk, page=1)
    assert (Check.objects.count(), {line.state for line in notice.now()}) == (1, {"accepted"})
    assert act("undo", undoes=checked.action).status_code == 200
    assert [line.state for line in notice.now()].count("accepted") == accepted_before
    assert people.viewer.client.get(f"{people.url}dashboard/").context["recall"] == {"pages": 0, "lines": 0, "found": 0}


def test_a_page_with_a_line_that_has_lost_its_verdict_is_no_longer_checked(act, notice):
    accepted = act("revise", (notice.lines[0], ACCEPT))
    act("check", *notice.now(), asset=notice.asset.pk, page=1)
    act("undo", undoes=accepted.action)
    assert not Check.objects.exists()


def test_every_action_may_be_sent_twice(act, notice):
    where, check = {"asset": notice.asset.pk, "page": 1}, uuid.uuid4()
    requests = [
        (("revise", (notice.lines[0], correction("Typed"))), {"action": uuid.uuid4()}),
        (("check", notice.now()[1], notice.now()[2]), {"action": check, **where}),
        (("undo",), {"action": uuid.uuid4(), "undoes": check}),
    ]
    for arguments, fields in requests:
        first, count = act(*arguments, **fields), Revision.objects.count()
        again = act(*arguments, **fields)
        assert (again.status_code, sorted(ids(again.json()))) == (200, sorted(ids(first.json())))
        assert Revision.objects.count() == count


def test_a_refusal_names_the_lines_that_are_gone(act, notice):
    Entry.objects.filter(pk=notice.lines[1].pk).delete()
    assert act("revise", *((line, ACCEPT) for line in notice.lines)).json()["gone"] == [str(notice.lines[1].id)]


def test_the_api_and_the_page_filter_the_queue_alike(people, notice, queue_page, client):
    for line, confidence in zip(notice.lines, (0.2, 0.5, 0.8), strict=True):
        Entry.objects.filter(pk=line.pk).update(confidence=confidence, rank=confidence)
    headers = {"Authorization": f"Bearer {tokens.issue(people.reviewer, 'Script')}"}
    filters = {"model": notice.run.reader_id, "asset": notice.asset.pk}
    listed = client.get("/api/v1/review/queue", {**filters, "lowest": 0.3, "highest": 0.6}, headers=headers).json()
    shown = queue_page(filters={**filters, "lowest": 30, "highest": 60})
    assert [line["text"] for line in listed["items"]] == [line["text"] for line in shown["lines"]] == [TEXTS[1]]
