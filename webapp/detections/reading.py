"""A read job's work: go through an asset's pages from where the job left off."""

from collections.abc import Callable

from webapp.assets import files, store
from webapp.detections import stored, watching
from webapp.detections.models import Page, Run, Span
from webapp.engine import presets, previews
from webapp.engine.documents import Document, open_document, page_warning
from webapp.engine.unreadable import UnreadableFile
from webapp.jobs import recovery
from webapp.jobs.claims import Claim, JobFailed
from webapp.registry import versions

TASK = "textsift.read_asset"  # the review app defines it, so that a run and its entries are saved together


def take_turn(claim: Claim, on_page: Callable[[Run, int], None], on_done: Callable[[Run], None]) -> None:
    """`on_page` and `on_done` run in the transactions that save a picture's page, and that end the job."""
    run = Run.objects.select_related("asset", "locator", "verifier", "reader").get(job=claim.job)
    try:
        if run.asset.is_video:
            watching.take_turn(claim, run, lambda: _preset(run), on_done)
        else:
            _read_pages(claim, run, on_page, on_done)
    except UnreadableFile as error:
        raise JobFailed(str(error)) from error


def take_span_turn(claim: Claim) -> None:
    span = Span.objects.select_related("run__asset", "run__locator", "run__verifier", "run__reader").get(job=claim.job)
    try:
        watching.take_span_turn(claim, span.run, span, _preset(span.run))
    except UnreadableFile as error:
        raise JobFailed(str(error)) from error


def _read_pages(claim: Claim, run: Run, on_page: Callable[[Run, int], None], on_done: Callable[[Run], None]) -> None:
    with open_document(store.file(files.original(run.asset))) as document:
        for number in range(run.pages.count() + 1, document.page_count + 1):
            _read_page(claim, run, document, number, on_page)
            if claim.turn_is_over and number < document.page_count:
                return
    with claim.last_step():
        run.make_current([*document.warnings, *run.pages.exclude(error="").values_list("error", flat=True)])
        on_done(run)


def _read_page(claim: Claim, run: Run, document: Document, number: int, on_page: Callable[[Run, int], None]) -> None:
    count = document.page_count

    def report(stage: str, share: float) -> None:
        claim.report(f"reading page {number} of {count}" if count > 1 else stage, (number - 1 + share) / count)

    report("decoding", 0)
    try:
        picture = document.page(number)
    except UnreadableFile as error:
        if count == 1:
            raise
        with claim.step(number / count):
            Page.objects.create(run=run, number=number, error=page_warning(number, error))
        return
    result = presets.ready(_preset(run), recovery.spare_cores()).read(picture, number, report)
    preview = previews.to_jpeg(picture, previews.PREVIEW_PIXELS)
    with claim.step(number / count):  # a deleted asset fails here, and leaves no preview behind
        store.write(files.preview(run.asset, number), preview)
        stored.save_page(run, result)
        on_page(run, number)


def _preset(run: Run) -> presets.Preset:
    locator = versions.load(run.locator.source) if run.locator else None
    return presets.Preset(run.preset, locator, versions.load(run.verifier.source), versions.load(run.reader.source))
