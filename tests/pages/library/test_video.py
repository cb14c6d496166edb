"""A video from its upload to its downloads, with its jobs run in this process."""

import json
from collections import Counter
from html import unescape

import pysubs2
import pytest

from tests.support import clips
from tests.support.clips import BRIDGE, DAWN, DIALOGUE, encode, subtitled
from tests.support.turns import give_a_turn
from webapp.assets import files, proxies, store
from webapp.assets.models import Proxy
from webapp.config.tasks import take_turn
from webapp.detections.models import Line
from webapp.jobs import claims, queue
from webapp.jobs.models import Job


@pytest.fixture(scope="module")
def film():
    return encode(subtitled(DIALOGUE))


@pytest.fixture
def short_turns(monkeypatch):
    """A long job gives way once it has asked eight times in a turn."""
    asked = Counter()
    is_over = property(lambda claim: asked.update([claim]) or asked[claim] >= 8)
    monkeypatch.setattr(claims.Claim, "turn_is_over", is_over)


def finish(job, work):
    turns = 0
    while Job.objects.get(pk=job.pk).state == "queued":
        give_a_turn(job.pk, work)
        turns += 1
    return turns


def get(people, run, rest=""):
    return people.viewer.client.get(f"{people.url}assets/{run.asset_id}/{rest}")


def cues(people, run, name="srt"):
    events = pysubs2.SSAFile.from_string(get(people, run, f"export/{name}").text)
    return [(event.start / 1000, event.end / 1000, event.plaintext) for event in events]


def test_a_video_is_read_and_its_subtitles_download(people, add, film):
    run = add(film, "film.mp4")
    assert (run.state, run.asset.duration, Proxy.objects.count()) == ("done", 3.6, 0)
    assert cues(people, run) == cues(people, run, "vtt") == DIALOGUE
    assert get(people, run, "export/srt?role=logo").text == ""
    record = json.loads(get(people, run, "export/jsonl").text)
    assert (record["read"], record["lost"], record["lines"][0]["role"]) == ([0, 3.6], [], "subtitle")
    assert get(people, run, "export/csv").text.splitlines()[1].endswith(',0.4,1.2,"subtitle"')
    assert "0:03" in people.viewer.client.get(people.url).text


def test_a_picture_has_no_subtitles_to_download(people, add):
    assert get(people, add(), "export/srt").status_code == 404


def test_a_job_that_is_paused_shows_its_lines_so_far_and_doubles_none(people, add, film, short_turns):
    run = add(film, read=False)
    while not Line.objects.exists():
        give_a_turn(run.job_id, take_turn)
    assert 'data-role="subtitle" data-start="0.4"' in get(people, run).text
    assert cues(people, run) == DIALOGUE[:1]
    assert "unfinished" in get(people, run, "export/srt")["Content-Disposition"]
    queue.cancel(run.job)
    queue.retry(run.job)
    assert finish(run.job, take_turn) > 3
    assert (cues(people, run), Line.objects.count()) == (DIALOGUE, 3)


def test_no_text_and_partly_read_and_failed_are_told_apart(people, add):
    empty = add(encode(subtitled([], 1)))
    assert (empty.state, "No text was found." in get(people, empty).text) == ("done", True)

    damaged = add(clips.without(encode(subtitled([], 3)), 0.4, 0.5, fill=True))
    assert (damaged.state, "Text may be missing from 0:0" in get(people, damaged).text) == ("partial", True)
    assert Proxy.objects.get().asset == damaged.asset  # a browser would stop at the damage

    failed = add(encode(subtitled([], 2)), read=False)
    store.remove(files.original(failed.asset))
    finish(failed.job, take_turn)
    assert "The file cannot be opened" in get(people, failed).text


def test_what_browsers_cannot_play_gets_a_proxy_that_is_made_in_turns_and_goes_with_its_asset(
    people, add, short_turns, django_capture_on_commit_callbacks
):
    run = add(encode(subtitled(DIALOGUE), "mxf", "mpeg2video"), read=False)
    assert "a copy is being made" in get(people, run).text
    assert get(people, run, "play").status_code == get(people, run, "play?proxy").status_code == 404
    assert finish(run.asset.proxy.job, proxies.take_turn) > 3
    assert "<video" in get(people, run).text
    assert get(people, run, "play?proxy")["Content-Type"] == "video/mp4"
    assert {name.rpartition("/")[2] for name in store.listing(files.folder(run.asset))} == {
        "original",
        "thumbnail.jpg",
        "proxy.mp4",
    }
    assert f"assets/{run.asset_id}/" in people.viewer.client.get(f"{people.url}jobs/?state=done").text
    with django_capture_on_commit_callbacks(execute=True):
        people.member.client.post(f"{people.url}assets/{run.asset_id}/delete/")
    assert (Job.objects.count(), list(store.listing(files.folder(run.asset)))) == (0, [])


def read_again(people, run, **fields):
    return unescape(
        people.member.client.post(f"{people.url}assets/{run.asset_id}/read-again/", fields, follow=True).text
    )


def test_a_part_can_be_read_in_place_of_a_reading_that_is_under_way(people, add, film):
    first = add(film, read=False)
    assert "is read: 0:00.8 to 0:02, and the picture from 0% to 100% across and 70% to 100% down" in read_again(
        people, first, start="0.8", end="0:02", top="70"
    )
    finish(first.asset.runs.first().job, take_turn)
    assert Job.objects.get(pk=first.job_id).state == "cancelled"
    assert cues(people, first) == [(0.8, 1.2, DAWN), (1.6, 2.0, BRIDGE)]


def test_cancelling_a_new_reading_brings_back_the_last(people, add, film):
    run = add(film)
    read_again(people, run, start="3")
    queue.cancel(run.asset.runs.first().job)
    assert cues(people, run) == DIALOGUE


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"start": "soon"}, "Give a time"),
        ({"start": "2", "end": "1"}, "after the start"),
        ({"end": "0"}, "after the start"),
        ({"start": "1:00"}, "It ends at 0:03.6"),
        ({"left": "60", "right": "40"}, "at least 2% wide"),
        ({"top": "120"}, "from 0 to 100"),
        ({"top": "nan"}, "Enter a number"),
    ],
)
def test_limits_that_leave_nothing_are_refused_with_the_cause(people, add, film, fields, cause):
    run = add(film, read=False)
    assert cause in read_again(people, run, **fields)
    assert (run.asset.runs.count(), Job.objects.get().state) == (1, "queued")
