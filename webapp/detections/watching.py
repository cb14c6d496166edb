"""A read job's work on a video: go on from the place that was saved, and save lines and place together."""

import time
from collections.abc import Callable
from contextlib import closing
from dataclasses import asdict

from webapp.assets import files, store
from webapp.assets.models import Asset
from webapp.assets.tasks import request_proxy
from webapp.detections import stored
from webapp.detections.models import Run
from webapp.engine.presets import Preset
from webapp.engine.results import Line
from webapp.engine.video import reading
from webapp.engine.video.decoding import open_video
from webapp.jobs.claims import Claim
from webapp.jobs.recovery import spare_cores

_SAVE_SECONDS, _QUIET_SAVE_SECONDS = 0.5, 3.0  # between saves: with new lines to show, and without


def take_turn(claim: Claim, run: Run, preset: Preset, on_done: Callable[[Run], None]) -> None:
    """Raises UnreadableFile."""
    video = open_video(store.path(files.original(run.asset)))
    work = reading.Reading(video, preset, run.limits, spare_cores(), run.place)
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
                with claim.step(work.progress):
                    stored.add_pieces(run, found)
                    run.place, run.timing_fields = work.place(), asdict(work.timing)
                    run.save(update_fields=["place", "timing_fields"])
                found, saved_at = [], time.monotonic()
            if is_over:
                return
    result = reading.conclude([*stored.pieces(run), *found], video.size, work.timing)
    with claim.last_step():
        run.pages.all().delete()  # the pieces, which were only for show
        stored.save_page(run, result)
        run.place, run.timing_fields = None, asdict(work.timing)
        run.make_current(reading.warnings(work.timing))
        on_done(run)
        if not run.limits.is_partial and not work.timing.lost:  # some files misstate their length
            Asset.objects.filter(pk=run.asset_id).update(duration=work.timing.read[1])
        if work.timing.lost:  # a browser stops at the damage
            request_proxy(run.asset, claim.job.created_by)
