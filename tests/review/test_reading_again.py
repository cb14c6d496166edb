"""No reading, whole or partial, finished or not, takes away what an earlier one read."""

import json

import numpy as np
import pysubs2
import pytest

from tests.support import clips, pictures
from tests.support.clips import BRIDGE, DAWN, DIALOGUE, WALK
from tests.support.readings import TEXTS, described
from tests.support.turns import claim, give_a_turn
from webapp.accounts import batches
from webapp.assets import files, store
from webapp.config.tasks import take_turn
from webapp.detections import library
from webapp.detections.models import Line, Page
from webapp.engine import results
from webapp.engine.selection import Selection
from webapp.engine.video import splicing
from webapp.jobs import claims, queue
from webapp.jobs.models import Job
from webapp.registry import activation
from webapp.review import entering
from webapp.review.models import Entry


@pytest.fixture
def get(people):
    return lambda asset, rest="": people.member.client.get(f"{people.url}assets/{asset.pk}/{rest}")


@pytest.fixture
def cues(get):
    def read(asset):
        events = pysubs2.SSAFile.from_string(get(asset, "export/srt").text)
        return [(event.start / 1000, event.end / 1000, event.plaintext) for event in events]

    return read


@pytest.fixture
def one_step_turns(monkeypatch):
    monkeypatch.setattr(claims.Claim, "turn_is_over", True)


@pytest.mark.parametrize(
    "selection",
    [
        {"start": 1.4, "end": 2.4},
        {"start": 0.6, "end": 2.6},
        {"start": 1.1, "end": 2.1},
        {"start": 1.8, "end": 2.2},
        {"start": 2.0},
        {"end": 2.0},
        {"region": (0, 0, 1, 0.5)},
        {"region": (0, 0.5, 0.5, 1)},
        {"start": 0.8, "end": 2.8, "region": (0, 0.7, 1, 1)},
    ],
    ids=str,
)
def test_reading_a_part_again_leaves_every_cue_whole_and_single(film, read_again, cues, get, selection):
    assert read_again(film.asset, "builtin", **selection).asset.runs.first().state == "done"
    assert cues(film.asset) == DIALOGUE
    assert [line.id for line in film.now()] == [line.id for line in film.lines]
    assert (json.loads(get(film.asset, "export/jsonl").text)["read"], "Only a part" in get(film.asset).text) == (
        [0, 3.6],
        False,
    )


def test_the_rows_of_a_cue_are_not_taken_for_each_other_at_an_edge():
    def row(text, top, start, end, role="subtitle"):
        box = [[100, top], [500, top], [500, top + 30], [100, top + 30]]
        return results.Line(box, 1, text, 1, start=start, end=end, role=role)

    earlier = [row(DAWN, 270, 1, 5), row(WALK, 297, 1.5, 5, "caption")]  # their boxes overlap a little
    found = [row(DAWN, 270, 2, 5), row(WALK, 297, 2, 5)]
    assert splicing.splice(earlier, found, Selection(2, 6), clips.SIZE) == splicing.Splice({}, dict(enumerate(earlier)))


def test_only_the_part_is_refreshed_and_the_library_knows_that(people, film, read_again):
    Entry.objects.update(text="Misread")
    run = read_again(film.asset, "classic", start=1.4, end=2.4)
    assert [(line.text, line.reader == run.reader) for line in film.now()] == [
        ("Misread", False),
        (BRIDGE, True),
        ("Misread", False),
    ]
    assert list(library.read_otherwise(people.team, activation.models_for(people.team, "classic"))) == [film.asset]


def test_roles_hold_though_a_part_alone_would_give_others(add, read_again):
    def with_a_logo_and_a_name(time):
        image = clips.write(clips.scenery(time), "HARBOUR TV", (560, 50), 20)
        return clips.write(image, "Anna Berg", (80, 300), 20) if 2 <= time < 3.2 else image

    film = described(add(clips.encode(clips.subtitled([], 6, with_a_logo_and_a_name)), "film.mp4"))
    before = [(line.text, line.role, line.start, line.end) for line in film.lines]
    assert [line[:2] for line in before] == [("HARBOUR TV", "logo"), ("Anna Berg", "caption")]
    read_again(film.asset, "builtin", start=2, end=3.2)
    assert [(line.text, line.role, line.start, line.end) for line in film.now()] == before


@pytest.mark.parametrize("edge", [1.4, 2.0, 2.4])
@pytest.mark.parametrize("order", [1, -1], ids=["forwards", "backwards"])
def test_two_parts_add_up_even_if_they_are_asked_for_at_once(people, add, film_content, work, cues, get, edge, order):
    asset = add(film_content, "film.mp4", read=False).asset
    first, second = (
        library.read_again(asset, people.member, "builtin", part)
        for part in (Selection(0, edge), Selection(edge))[::order]
    )
    assert second.job.after == first.job
    work()
    assert (cues(asset), "Only a part" in get(asset).text) == (DIALOGUE, False)


def test_a_part_that_waits_goes_on_when_the_one_before_is_cancelled(people, film, work):
    parts = [library.read_again(film.asset, people.member, "builtin", Selection(at, at + 1)) for at in range(3)]
    queue.cancel(parts[1].job)
    assert Job.objects.get(run=parts[2]).after == parts[0].job
    work()
    assert [Job.objects.get(run=run).state for run in parts] == ["done", "cancelled", "done"]


def test_a_damage_notice_outlives_the_reading_of_another_part(add, read_again, get):
    run = add(clips.without(clips.encode(clips.subtitled([], 4)), 0.2, 0.3, fill=True))
    assert read_again(run.asset, "builtin", start=3).asset.runs.first().warnings == run.warnings != []
    assert "Text may be missing" in get(run.asset).text


def test_what_a_stopped_reading_of_a_video_had_read_stays(people, add, film_content, cues, monkeypatch, read_again):
    first = add(film_content, "film.mp4", read=False)
    with monkeypatch.context() as patch:
        patch.setattr(claims.Claim, "turn_is_over", property(lambda claim: Line.objects.exists()))
        monkeypatch.setattr("webapp.detections.read_video._SAVE_SECONDS", 0)
        give_a_turn(first.job_id)
    queue.cancel(library.read_again(first.asset, people.member, "builtin", Selection()).job)
    assert cues(first.asset) == DIALOGUE[:1]
    read_again(first.asset, "builtin", start=2.4)
    assert [text for *_, text in cues(first.asset)] == [DAWN, WALK]


def test_the_pages_of_a_cancelled_first_reading_outlive_a_second(people, add, get, one_step_turns):
    first = add(pictures.paged(["Harbour", "Station", "Bridge"], "PDF", resolution=200), "book.pdf")
    give_a_turn(first.job_id)
    queue.cancel(first.job)
    second = library.read_again(first.asset, people.member, "builtin", Selection())
    give_a_turn(second.job_id)
    queue.cancel(second.job)
    assert get(first.asset, "export/text").text.split() == ["Harbour", "Station"]
    assert "Station" in get(first.asset, "?page=2").text


def test_a_replaced_job_cannot_be_retried_and_each_row_names_its_models(people, add, read_again):
    first = add(read=False)
    second = read_again(first.asset, "classic")
    page = people.member.client.post(f"{people.url}jobs/{first.job_id}/retry/", follow=True).text
    assert ("later reading has taken" in page, f"retry-{first.job_id}" in page) == (True, False)
    assert ("<small>builtin · " in page, "<small>classic · " in page) == (True, True)
    assert (Job.objects.get(run=first).state, first.asset.runs.get(is_current=True)) == ("cancelled", second)


def test_a_failed_reading_is_shown_beside_the_text_that_stays(notice, read_again, get):
    store.remove(files.original(notice.asset))
    read_again(notice.asset)
    page = get(notice.asset).text
    assert all(words in page for words in ("with classic failed", "The file cannot be opened", "Retry", TEXTS[1]))


def test_asking_for_a_copy_that_was_cancelled_makes_it(people, film, work):
    def ask():
        return people.member.client.post(f"{people.url}assets/{film.asset.pk}/convert/", follow=True).text

    ask()
    queue.cancel(Job.objects.get(proxy__asset=film.asset))
    assert "is being made" in ask()
    work()
    assert (store.exists(files.proxy(film.asset)), "is being made" in ask()) == (True, False)


@pytest.mark.parametrize(("rows", "margin"), [(1, 2), (1, 8), (1, 20), (2, 4)])
@pytest.mark.parametrize("typed", [None, "As it was typed"])
def test_a_loosely_drawn_box_is_not_doubled(act, add, read_again, rows, margin, typed):
    notice = described(add(pictures.encode(pictures.sign("\n".join(TEXTS), 16, canvas=(400, 200), at=(40, 40)))))
    inside = notice.lines[:rows]
    corners = np.array([line.polygon for line in inside]).reshape(-1, 2)
    (left, top), (right, bottom) = (corners.min(axis=0) - margin).tolist(), (corners.max(axis=0) + margin).tolist()
    Entry.objects.filter(pk__in=[line.pk for line in inside]).delete()  # as if the models had missed them
    box = [[left, top], [right, top], [right, bottom], [left, bottom]]
    drawn = Entry.objects.get(id=act("draw", asset=notice.asset.pk, page=1, polygon=box).json()["lines"][0]["id"])
    if typed:
        act("revise", (drawn, {"verdict": "correct", "text": typed}))
    read_again(notice.asset, "builtin")
    assert [line.text for line in notice.now() if line.id != drawn.id] == TEXTS[rows:]


def test_large_changes_are_saved_in_batches_and_keep_a_review_that_comes_between(people, act, film, monkeypatch, cues):
    monkeypatch.setattr(batches, "SIZE", 1)
    run, save, sizes = library.read_again(film.asset, people.member, "classic", Selection()), entering._save, []

    def save_after_a_review(swaps):
        if not sizes:
            act("revise", (film.lines[2], {"verdict": "correct", "text": "Typed meanwhile"}))
            assert "can no longer be cancelled" in people.member.client.post(cancel, follow=True).text
        sizes.append(len(swaps))
        save(swaps)

    cancel = f"{people.url}jobs/{run.job_id}/cancel/"
    monkeypatch.setattr(entering, "_save", save_after_a_review)
    give_a_turn(run.job_id)
    assert [text for *_, text in cues(film.asset)] == [DAWN, BRIDGE, "Typed meanwhile"]
    assert (max(sizes), Job.objects.get(run=run).state) == (1, "done")


@pytest.mark.parametrize("fatal_step", [2, 4, 5, 7])
def test_a_job_that_is_lost_at_any_step_of_its_end_goes_on_from_there(people, film, monkeypatch, cues, fatal_step):
    monkeypatch.setattr(batches, "SIZE", 1)
    run = library.read_again(film.asset, people.member, "classic", Selection())
    held, step, count = claim(run.job_id), claims.Claim.step, iter(range(1, 1000))

    def failing(claim, *arguments, private=False, **options):
        if not private and next(count) == fatal_step:
            raise claims.Superseded
        return step(claim, *arguments, private=private, **options)

    monkeypatch.setattr(claims.Claim, "step", failing)
    claims.perform(held, take_turn)
    assert cues(film.asset) == DIALOGUE
    queue.requeue(run.job, held.held)
    give_a_turn(run.job_id)
    assert (cues(film.asset), list(run.pages.values_list("stage", flat=True))) == (DIALOGUE, [Page.Stage.ENTERED])
    assert {line.reader for line in film.now()} == {run.reader}
