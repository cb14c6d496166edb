"""A long video's job and its parts, run in this process."""

import pytest

from tests.support import clips
from tests.support.turns import give_a_turn
from webapp.assets import files, store
from webapp.detections import library, read_document
from webapp.detections.models import Line, Run, Span
from webapp.engine.zoo import presets
from webapp.jobs import queue
from webapp.jobs.models import Job
from webapp.review import results

pytestmark = pytest.mark.slow

FILM, SCRIPT = clips.long_film(6)


@pytest.fixture
def run(add, settings, monkeypatch):
    monkeypatch.setattr(presets, "cores", lambda: 1)  # another test may have the other
    settings.SPAN_SECONDS = 6
    return add(FILM, "film.mp4")


def read(span):
    give_a_turn(span.job_id, read_document.take_span_turn)


def states(run):
    return Job.objects.get(pk=run.job_id).state, [span.job.state for span in run.spans.all()]


def test_spans_read_in_any_order_give_exactly_what_the_command_line_gives(run, work, people, tmp_path):
    assert states(run) == ("running", ["queued"] * 4)
    for span in list(run.spans.all())[:0:-1]:
        read(span)
    assert (
        "unfinished" in people.viewer.client.get(f"{people.url}assets/{run.asset_id}/export/srt")["Content-Disposition"]
    )
    assert 'data-start="20.4"' in people.viewer.client.get(f"{people.url}assets/{run.asset_id}/").text
    assert people.viewer.client.get(f"{people.url}jobs/").text.count("film.mp4") == 1
    assert 0.5 < Job.objects.get(pk=run.job_id).progress < 1
    work()

    (tmp_path / "film.mp4").write_bytes(FILM)
    alone, joined = clips.read(tmp_path / "film.mp4", presets.builtin(), 6), results.file_result(run.asset)
    fields = ("text", "start", "end", "role", "polygon", "confidence", "words")
    assert (clips.lines_of(joined, *fields), joined.timing) == (clips.lines_of(alone, *fields), alone.timing)
    assert clips.subtitles(joined) == SCRIPT
    assert (Job.objects.get().state, Span.objects.count(), Line.objects.count()) == ("done", 0, len(SCRIPT))


def test_cancelling_stops_every_span_and_a_retry_keeps_those_that_are_done(run, work):
    read(first := run.spans.first())
    queue.cancel(run.job)
    assert states(run) == ("cancelled", ["done", *["cancelled"] * 3])
    queue.retry(run.job)
    give_a_turn(run.job_id)
    assert (states(run), Job.objects.get(pk=first.job_id).attempt) == (("running", ["done", *["queued"] * 3]), 1)
    work()
    assert clips.subtitles(results.file_result(run.asset)) == SCRIPT


def test_a_span_that_fails_fails_the_job_with_its_cause(run):
    store.remove(files.original(run.asset))
    read(run.spans.last())
    assert states(run) == ("failed", [*["cancelled"] * 3, "failed"])
    assert "cannot be opened" in Job.objects.get(pk=run.job_id).error


def test_deleting_the_asset_takes_its_spans(run, people):
    read(run.spans.first())
    library.delete(run.asset, people.member)
    assert [model.objects.count() for model in (Job, Run, Span, Line)] == [0] * 4
