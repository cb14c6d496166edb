"""A read job's work on a video: go on from the place that was saved, and save lines and place together.

The job of a long video hands its spans to parts, and joins what they read.
"""

import time
from collections.abc import Callable
from contextlib import closing
from dataclasses import asdict

from django.conf import settings

from webapp.assets import files, store
from webapp.assets.models import Asset
from webapp.assets.tasks import request_proxy
from webapp.detections import stored
from webapp.detections.models import Run, Span
from webapp.engine.presets import Preset
from webapp.engine.results import Line
from webapp.engine.video import reading, spans
from webapp.engine.video.decoding import Video, open_video
from webapp.jobs import parts
from webapp.jobs.claims import Claim
from webapp.jobs.models import Job
from webapp.jobs.recovery import spare_cores

SPAN_TASK = "textsift.read_span"
_SAVE_SECONDS, _QUIET_SAVE_SECONDS = 0.5, 3.0  # between saves: with new lines to show, and without


def take_turn(claim: Claim, run: Run, preset: Callable[[], Preset], on_done: Callable[[Run], None]) -> None:
    """Raises UnreadableFile."""
    if not run.spans.exists():
        video = _open(run)
        if run.place or not _hand_out(claim, run, video):
            work = reading.Reading(video, preset(), run.limits, spare_cores(), run.place)
            if (found := _watch(claim, run, run, work)) is not None:
                run.timing_fields = asdict(work.timing)
                _conclude(claim, run, found, on_done)
            return
    if not parts.wait(claim.job, claim.held, "reading"):
        claim.report("joining", parts.NEARLY)
        _conclude(claim, run, [], on_done)


def take_span_turn(claim: Claim, run: Run, span: Span, preset: Preset) -> None:
    """Raises UnreadableFile."""
    if run.spans.filter(number__lt=span.number, ran_out=True).exists():  # the file is shorter than it says
        with claim.last_step():
            return
    work = reading.Reading(_open(run), preset, run.limits, spare_cores(), span.place, span.bounds)
    if (found := _watch(claim, run, span, work)) is not None:
        with claim.last_step():
            stored.add_pieces(run, span.number, found)
            span.place, span.timing_fields, span.ran_out = None, asdict(work.timing), work.ran_out
            span.save()


def _open(run: Run) -> Video:
    return open_video(store.file(files.original(run.asset)))


def _hand_out(claim: Claim, run: Run, video: Video) -> bool:
    """False if the video is too short for that."""
    plan = spans.plan(video, run.limits, settings.SPAN_SECONDS, lambda: claim.report("indexing", 0))
    if len(plan) == 1:
        return False
    with claim.step(0):
        for number, bounds in enumerate(plan, 1):
            Span.objects.create(
                run=run, job=parts.add(claim.job, SPAN_TASK), number=number, bound_fields=asdict(bounds)
            )
    return True


def _watch(claim: Claim, run: Run, row: Run | Span, work: reading.Reading) -> list[Line] | None:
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
                    stored.add_pieces(run, row.number if isinstance(row, Span) else 1, found)
                    row.place, row.timing_fields = work.place(), asdict(work.timing)
                    row.save(update_fields=["place", "timing_fields"])
                found, saved_at = [], time.monotonic()
            if is_over:
                return None
    return found


def _conclude(claim: Claim, run: Run, unsaved: list[Line], on_done: Callable[[Run], None]) -> None:
    saved, timing = stored.pieces(run)
    result = reading.conclude([*saved, *unsaved], run.asset.frame_size, timing)
    with claim.last_step():
        run.pages.all().delete()  # the pieces, which were only for show
        Job.objects.filter(parent=claim.job).delete()  # and the spans with them
        stored.save_page(run, result)
        run.place, run.timing_fields = None, asdict(timing)
        run.make_current(reading.warnings(timing))
        on_done(run)
        if not run.limits.is_partial and not timing.lost:  # some files misstate their length
            Asset.objects.filter(pk=run.asset_id).update(duration=timing.read[1])
        if timing.lost:  # a browser stops at the damage
            request_proxy(run.asset, claim.job.created_by)
