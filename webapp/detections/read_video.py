"""A read job's work on a video: go on from the place that was saved, and save lines and place together.

The job of a long video hands its spans to parts, and joins what they read.
"""

import time
from collections.abc import Callable
from contextlib import closing
from dataclasses import asdict

from django.conf import settings

from webapp.assets import files, store
from webapp.detections import concluding, persistence
from webapp.detections.models import Run, Span
from webapp.engine.media.decoder import Video, open_video
from webapp.engine.results import Line
from webapp.engine.video import pipeline, spans
from webapp.engine.zoo.presets import Preset
from webapp.jobs import parts
from webapp.jobs.claims import Claim
from webapp.jobs.recovery import spare_cores

SPAN_TASK = "textsift.read_span"
_SAVE_SECONDS = 0.5  # between saves while there are new lines to show
_QUIET_SAVE_SECONDS = 3.0  # between saves otherwise, which only keep the place


def take_turn(claim: Claim, run: Run, preset: Callable[[], Preset], enter: persistence.Enter) -> None:
    """Raises UnreadableFile."""
    if not concluding.is_saved(run):
        if (unsaved := _read(claim, run, preset)) is None:
            return
        concluding.save(claim, run, unsaved, enter)
    concluding.finish(claim, run, enter)


def _read(claim: Claim, run: Run, preset: Callable[[], Preset]) -> list[Line] | None:
    """The last lines, which are not saved. None if the turn ended first, or the job now waits for its parts."""
    if not run.spans.exists():
        video = _open(run)
        if run.place or not _hand_out(claim, run, video):
            work = pipeline.SpanReader(video, preset(), run.selection, spare_cores(), run.place)
            found = _watch(claim, run, run, work)
            run.timing_fields = asdict(work.timing)
            return found
    return None if parts.wait(claim.job, claim.held, "reading") else []


def take_span_turn(claim: Claim, run: Run, span: Span, preset: Preset) -> None:
    """Raises UnreadableFile."""
    if run.spans.filter(number__lt=span.number, ran_out=True).exists():  # the file is shorter than it says
        with claim.last_step():
            return
    work = pipeline.SpanReader(_open(run), preset, run.selection, spare_cores(), span.place, span.bounds)
    if (found := _watch(claim, run, span, work)) is not None:
        with claim.last_step():
            persistence.add_pieces(run, span.number, found)
            span.place, span.timing_fields, span.ran_out = None, asdict(work.timing), work.ran_out
            span.save()


def _open(run: Run) -> Video:
    return open_video(store.file(files.original(run.asset)))


def _hand_out(claim: Claim, run: Run, video: Video) -> bool:
    """False if the video is too short for that."""
    plan = spans.plan(video, run.selection, settings.SPAN_SECONDS, lambda: claim.report("indexing", 0))
    if len(plan) == 1:
        return False
    with claim.step(0):
        jobs = parts.add(claim.job, SPAN_TASK, len(plan))
        Span.objects.bulk_create(
            Span(run=run, job=job, number=number, bound_fields=asdict(bounds))
            for number, (job, bounds) in enumerate(zip(jobs, plan, strict=True), 1)
        )
    return True


def _watch(claim: Claim, run: Run, row: Run | Span, work: pipeline.SpanReader) -> list[Line] | None:
    """The lines that are not saved yet, or None if the turn ended first. `row` keeps the place."""
    found: list[Line] = []
    saved_at = time.monotonic()
    with closing(work.steps()) as steps:
        for ended in steps:
            found += ended
            claim.report("reading", work.progress)
            if not work.can_pause:
                continue
            is_over = claim.turn_is_over
            if is_over or time.monotonic() - saved_at >= (_SAVE_SECONDS if found else _QUIET_SAVE_SECONDS):
                with claim.step(work.progress, private=True):
                    persistence.add_pieces(run, row.number if isinstance(row, Span) else 1, found)
                    row.place, row.timing_fields = work.place(), asdict(work.timing)
                    row.save(update_fields=["place", "timing_fields"])
                found, saved_at = [], time.monotonic()
            if is_over:
                return None
    return found
