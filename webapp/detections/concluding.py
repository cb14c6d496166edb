"""The end of a video's reading: its pieces are joined into lines, which become the asset's text."""

from collections.abc import Sequence
from dataclasses import asdict

from webapp.assets.models import Asset
from webapp.assets.tasks import request_proxy
from webapp.detections import persistence, sources
from webapp.detections.models import Page, Run
from webapp.engine.results import Line, Timing
from webapp.engine.selection import Selection
from webapp.engine.video import pipeline, spans
from webapp.jobs import parts
from webapp.jobs.claims import Claim
from webapp.jobs.models import Job


def is_saved(run: Run) -> bool:
    return run.pages.filter(stage__in=(Page.Stage.SAVED, Page.Stage.ENTERED)).exists()


def save(claim: Claim, run: Run, unsaved: Sequence[Line], enter: persistence.Enter) -> None:
    claim.report("joining", parts.NEARLY)
    saved, timing = persistence.pieces(run)
    if run.selection.is_partial and (earlier := _earlier_reading(claim, run, enter)):
        run.kept_limit_fields = [asdict(selection) for selection in _reached(earlier)]
        run.is_mixed = earlier.is_mixed or (earlier.verifier_id, earlier.reader_id) != (run.verifier_id, run.reader_id)
        timing = _together(earlier.timing, timing)
    _save(claim, run, [*saved, *unsaved], timing)


def finish(claim: Claim, run: Run, enter: persistence.Enter) -> None:
    claim.begin_saving()
    enter(claim, run)
    persistence.delete_pages(run.pages.filter(stage=Page.Stage.PIECES), claim.step)
    with claim.last_step():
        Job.objects.filter(parent=claim.job).delete()  # and the spans with them
        run.make_current(pipeline.warnings(run.timing))
        if run.timing.lost:  # a browser stops at the damage
            request_proxy(run.asset, claim.job.created_by)
        elif not run.selection.is_partial:  # some files misstate their length
            Asset.objects.filter(pk=run.asset_id).update(duration=run.timing.read[1])


def _save(claim: Claim, run: Run, pieces: Sequence[Line], timing: Timing) -> None:
    run.place, run.timing_fields = None, asdict(timing)
    persistence.save_page(claim, run, pipeline.conclude(pieces, run.asset.frame_size, timing), parts.NEARLY, run.save)


def _earlier_reading(claim: Claim, run: Run, enter: persistence.Enter) -> Run | None:
    """The one whose lines stay around a part. If it was stopped, what it had read is entered first."""
    earlier = sources.run_of(run.asset, besides=run)
    if earlier is None or not earlier.pages.exists():
        return None
    if not is_saved(earlier):
        _save(claim, earlier, *persistence.pieces(earlier))
    enter(claim, earlier)
    return earlier


def _reached(run: Run) -> list[Selection]:
    if run.is_current:
        return run.all_selections
    read = (timing.read for timing in run.timings)
    return [Selection(start, end, run.selection.region) for start, end in read if end > start]


def _together(one: Timing, other: Timing) -> Timing:
    lost = list(one.lost)
    for start, end in other.lost:
        lost = spans.with_loss(lost, start, end)
    return Timing((min(one.read[0], other.read[0]), max(one.read[1], other.read[1])), tuple(lost))
