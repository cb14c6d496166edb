"""A person's work is saved, can be undone, and outlives every later reading."""

import uuid

import numpy as np
import pytest
from django.db import transaction

from tests.support import pictures
from tests.support.clips import BRIDGE, DAWN, WALK
from webapp.detections.models import Line
from webapp.engine.geometry.matching import LineIndex
from webapp.engine.results import Glyph, WordBox
from webapp.engine.results import Line as Found
from webapp.review import entering, entries
from webapp.review.models import Entry, Revision

ACCEPT, REJECT = {"verdict": "accept"}, {"verdict": "reject"}


def correction(text):
    return {"verdict": "correct", "text": text}


def texts(lines):
    return [line.text for line in lines]


def box(left, top, right, bottom):
    return [[left, top], [right, top], [right, bottom], [left, bottom]]


def test_verdicts_change_the_text_and_never_the_machines_lines(people, act, notice):
    machine = list(Line.objects.values())
    first, second, third = notice.lines
    reply = act("revise", (first, ACCEPT), (second, correction("  Gate\t28\x00 Cafe\u0301\n")), (third, REJECT))
    assert [line["state"] for line in reply.json()["lines"]] == ["accepted", "corrected", "rejected"]
    exported = people.viewer.client.get(f"{people.url}assets/{notice.asset.pk}/export/jsonl").json()["lines"]
    assert [(line["text"], line["review"], line["confidence"]) for line in exported] == [
        (first.text, "accepted", 1),
        ("Gate 28 Café", "corrected", 1),
    ]
    assert list(Line.objects.values()) == machine


def test_a_line_has_a_history_of_who_and_when(people, act, notice):
    line = notice.lines[0]
    act("revise", (line, correction("One")))
    act("revise", (notice.now()[0], correction("Two")), by="admin")
    history = people.viewer.client.get(f"{people.url}lines/{line.id}/").json()["history"]
    assert [(step["who"], step["verb"], step["text"], bool(step["when"])) for step in history] == [
        ("admin", "corrected", "Two", True),
        ("reviewer", "corrected", "One", True),
        (str(notice.run.reader), "read", line.text, False),
    ]


def test_a_stale_change_is_a_conflict_that_shows_the_other_and_saves_nothing(act, notice):
    first, second, _ = notice.lines
    act("revise", (first, correction("Theirs")), by="admin")
    reply = act("revise", (second, REJECT), (first, correction("Mine")))
    (theirs,) = reply.json()["conflicts"]
    assert (reply.status_code, theirs["text"], theirs["history"][0]["who"]) == (409, "Theirs", "admin")
    assert texts(notice.now())[:2] == ["Theirs", second.text]


def test_an_action_that_is_sent_twice_happens_once(act, notice):
    action = uuid.uuid4()
    replies = [act("revise", (notice.lines[0], correction("Once")), action=action) for _ in range(2)]
    assert replies[0].json() == replies[1].json()
    assert Revision.objects.filter(action=action).count() == 1


def test_undo_goes_back_step_by_step_unless_a_teammate_came_between(act, notice):
    first = act("revise", *((line, REJECT) for line in notice.lines[1:]))
    second = act("revise", (notice.now()[0], correction("One")))
    third = act("revise", (notice.now()[0], correction("Two")))
    assert act("undo", undoes=second.action).status_code == 409
    for reply in (third, second, first):
        assert act("undo", undoes=reply.action).status_code == 200
    assert [(line.text, line.state, line.outcome) for line in notice.now()] == [
        (t, "pending", "") for t in texts(notice.lines)
    ]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"verdict": "correct"}, "needs the new text"),
        ({"verdict": "accept", "text": "Other"}, "needs the new text"),
        (correction(" "), "has no text"),
        (correction("x" * 2001), "at most 2000"),
        ({"role": "logo"}, "Only a line in a video"),
        ({"polygon": box(5, 5, 5, 40)}, "four corners"),
        ({"polygon": box(5, 5, 90, 40)[::-1]}, "clockwise"),
        ({"polygon": box(5, 5, 1e300, 40)}, "must be at most 1,000,000"),
        ({"id": uuid.uuid4()}, "That line is gone"),
    ],
)
def test_a_change_that_makes_no_sense_is_refused_with_its_cause(act, notice, change, cause):
    reply = act("revise", (notice.lines[1], ACCEPT), (notice.lines[0], change))
    assert (reply.status_code, cause in reply.json()["error"], Revision.objects.count()) == (422, True, 0)


def test_another_teams_lines_cannot_be_touched(people, notice):
    line, url = notice.lines[0], f"/teams/{people.outsider.team_id}/lines/"
    requests = [
        {"kind": "revise", "lines": [{"id": line.id, **REJECT}]},
        {"kind": "check", "asset": notice.asset.pk, "page": 1},
        {"kind": "draw", "asset": notice.asset.pk, "page": 1, "polygon": line.polygon},
    ]
    for request in requests:
        reply = people.outsider.client.post(url, {"action": uuid.uuid4(), **request}, "application/json")
        assert (reply.status_code, line.text in reply.text) == (422, False)
    assert notice.now() == notice.lines
    assert not Revision.objects.exists()


def test_a_drawn_box_is_read_and_takes_its_place_in_the_order(act, notice):
    second = notice.lines[1]
    act("revise", (second, REJECT))
    loose = np.add(second.polygon, box(-9, -7, 9, 7)).tolist()
    reply = act("draw", asset=notice.asset.pk, page=1, polygon=loose)
    assert texts(notice.now()) == texts(notice.lines)
    act("undo", undoes=reply.action)
    assert len(notice.now()) == 2


def test_reading_again_keeps_every_correction_rejection_and_drawn_box_and_doubles_nothing(act, notice, read_again):
    first, second, third = notice.lines
    act("revise", (first, {**correction("Moved and corrected"), "polygon": box(300, 250, 500, 280)}), (second, REJECT))
    (drawn,) = act("draw", asset=notice.asset.pk, page=1, polygon=box(20, 200, 200, 230)).json()["lines"]
    act("revise", (Entry.objects.get(id=drawn["id"]), correction("Drawn by a person")))
    expected = {(line.id, line.text, line.state) for line in notice.now()}
    for models in ("classic", "builtin"):
        run = read_again(notice.asset, models)
        assert {(line.id, line.text, line.state) for line in notice.now()} == expected
        assert len(notice.now()) == 3
        assert Entry.objects.get(id=third.id).reader == run.reader
    assert act("revise", (third, ACCEPT)).status_code == 200  # another reading gave it, but the same text


def test_the_entries_can_be_rebuilt_from_the_run_and_the_revisions(act, notice):
    act("revise", (notice.lines[0], correction("Kept")), (notice.lines[1], REJECT))
    before = [(line.text, line.state, line.revision, line.outcome) for line in entries.in_order(notice.asset)]
    Entry.objects.all().delete()
    entering.enter_page(notice.run.pages.get(), transaction.atomic)
    assert [(line.text, line.state, line.revision, line.outcome) for line in entries.in_order(notice.asset)] == before


def test_a_near_miss_can_be_rescued_and_stays_so(queue_page, act, notice, read_again):
    Line.objects.filter(text=notice.lines[2].text).update(rejected=True, position=19)
    entering.enter_page(notice.run.pages.get(), transaction.atomic)
    missed = queue_page(filters={"state": "missed"})["lines"][0]
    assert (missed["text"], len(notice.now())) == (notice.lines[2].text, 2)
    act("revise", (Entry.objects.get(id=missed["id"]), ACCEPT))
    read_again(notice.asset)
    assert [(line.text, line.outcome) for line in notice.now()][2:] == [(missed["text"], "added")]


def test_a_track_is_retimed_split_and_merged_and_stays_so_when_read_again(act, film, read_again):
    dawn, bridge, walk = film.lines
    assert "end after" in act("revise", (dawn, {"start": 5})).json()["error"]
    assert "split only" in act("split", bridge, time=0.1).json()["error"]
    act("revise", (dawn, {"start": 0.2, "role": "caption"}))
    act("split", bridge, time=2)
    merging = act("merge", film.now()[2], walk)
    expected = [(0.2, 1.2, "caption", DAWN), (1.6, 2, "subtitle", BRIDGE), (2, 3.2, "subtitle", f"{BRIDGE} {WALK}")]
    assert [(line.start, line.end, line.role, line.text) for line in film.now()] == expected
    read_again(film.asset)
    assert [(line.start, line.end, line.role, line.text) for line in film.now()] == expected
    act("undo", undoes=merging.action)
    assert texts(film.now()) == [DAWN, BRIDGE, BRIDGE, WALK]


def test_a_box_drawn_on_a_frame_is_read(act, film):
    (drawn,) = act("draw", asset=film.asset.pk, page=1, polygon=box(110, 300, 530, 342), time=1.8).json()["lines"]
    assert (drawn["text"], drawn["start"], drawn["end"]) == (BRIDGE, 1.8, 3.6)


def made_up(text, left, start=0.0, end=0.0, role="", top=0):
    places = [(left + 50 * at, top, left + 50 * at + 45, top + 20) for at, _ in enumerate(text.split())]
    words = tuple(WordBox(word, 1, box(*place)) for word, place in zip(text.split(), places, strict=True))
    return Found(
        box(left, top, places[-1][2], top + 20), 1, text, 1, words, tuple(Glyph(c, 1) for c in text), start, end, role
    )


@pytest.mark.parametrize(
    ("held", "new", "left"),
    [
        (made_up("one two", 0), made_up("one two three", 0), [("three", 0, 0)]),
        (made_up("one two three", 0), made_up("two", 50), []),
        (made_up("one", 0), made_up("below", 0, top=17), [("below", 0, 0)]),
        (made_up("one", 0, 1, 2), made_up("two", 0, 2, 3), [("two", 2, 3)]),
        (made_up("one", 0, 1, 2), made_up("one", 0, 1.04, 4), [("one", 2, 4)]),
        (made_up("one", 0, 0, 9, "ticker"), made_up("two", 0, 4, 12, "ticker"), [("two", 4, 12)]),
        (made_up("one", 0, 0, 9, "ticker"), made_up("one", 0, 0.2, 9.1, "ticker"), []),
    ],
)
def test_a_new_reading_adds_only_what_no_reviewed_line_covers(held, new, left):
    assert [(line.text, line.start, line.end) for line in LineIndex([held]).remainder(new)] == left


def test_the_same_fix_is_offered_wherever_the_same_words_recur(people, add, act, notice):
    add(pictures.encode(pictures.sign("See you at the station\nThe stationer is shut\nTickets at the station")))
    fixed = notice.lines[2]
    act("revise", (fixed, correction("Tickets at the depot")))
    offered = people.reviewer.client.get(f"{people.url}lines/{fixed.id}/recurring").json()["lines"]
    assert sorted(line["fixed"] for line in offered) == ["See you at the depot", "Tickets at the depot"]


def test_a_checked_page_counts_for_recall_and_verdicts_for_agreement(people, act, notice):
    first, second, third = notice.lines
    act("revise", (first, correction("Other")), (second, REJECT))
    (drawn,) = act("draw", asset=notice.asset.pk, page=1, polygon=second.polygon).json()["lines"]
    assert "not seen" in act("check", third, asset=notice.asset.pk, page=1).json()["error"]
    act("check", third, Entry.objects.get(id=drawn["id"]), asset=notice.asset.pk, page=1)
    context = people.viewer.client.get(f"{people.url}dashboard/").context
    assert context["recall"] == {"pages": 1, "lines": 3, "found": 2}
    assert (context["backlog"], context["people"]) == ({"files": 0, "left": 0, "lines": 3}, [("reviewer", 4)])
    (row,) = context["agreements"]
    assert (row.model, row.outcomes) == (notice.run.reader, {"agreed": 1, "corrected": 1, "rejected": 1})
    act("uncheck", asset=notice.asset.pk, page=1)
    assert people.viewer.client.get(f"{people.url}dashboard/").context["recall"]["pages"] == 0


def test_the_audit_log_outlives_a_file_but_not_its_words(people, act, notice):
    act("revise", (notice.lines[0], correction("<i>New</i>")))
    assert "corrected “&lt;i&gt;New&lt;/i&gt;” in notice.png" in people.admin.client.get(f"{people.url}audit/").text
    people.member.client.post(f"{people.url}assets/{notice.asset.pk}/delete/")
    page = people.admin.client.get(f"{people.url}audit/")
    assert [str(event) for event in page.context["page"]] == [
        "member deleted notice.png",
        "reviewer corrected a line in notice.png",
        "member uploaded notice.png",
    ]
    assert ("New" in str(list(people.team.events.values())), Entry.objects.count(), Revision.objects.count()) == (
        False,
        0,
        0,
    )
    assert not people.outsider.client.get(f"/teams/{people.outsider.team_id}/audit/").context["page"]


def test_the_queue_gives_the_worst_first_and_can_be_filtered(queue_page, act, notice, film):
    def upcoming(**filters):
        return queue_page(filters=filters)["lines"]

    everything = upcoming()
    assert [line["confidence"] for line in everything] == sorted(
        line.confidence for line in (*notice.lines, *film.lines)
    )
    second = Entry.objects.get(id=everything[1]["id"])
    assert upcoming(after=f"{second.rank}_{second.serial}") == everything[2:]
    assert {line["text"] for line in upcoming(asset=notice.asset.pk)} == set(texts(notice.lines))
    assert {line["text"] for line in upcoming(role="subtitle")} == {DAWN, BRIDGE, WALK}
    assert upcoming(model=notice.run.reader_id) == everything
    assert upcoming(model=notice.run.verifier_id) == upcoming(asset=uuid.uuid4()) == []
    assert upcoming(highest=100 * everything[0]["confidence"] + 0.01)[0] == everything[0]
    assert everything[0] not in upcoming(lowest=100 * everything[0]["confidence"] + 0.01)
    act("revise", (notice.lines[0], REJECT))
    assert ([line["text"] for line in upcoming(state="rejected")], len(upcoming())) == (
        texts(notice.lines[:1]),
        5,
    )
