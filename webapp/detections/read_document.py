"""A read job's work: go through an asset's pages from where the job left off."""

from functools import partial

from webapp.assets import files, store
from webapp.detections import persistence, read_video
from webapp.detections.models import Page, Run, Span
from webapp.engine.errors import UnreadableFile
from webapp.engine.media import previews
from webapp.engine.media.documents import Document, open_document, page_warning
from webapp.engine.zoo import presets
from webapp.jobs import recovery
from webapp.jobs.claims import Claim, JobFailed
from webapp.registry import versions

TASK = "textsift.read_asset"  # the review app defines it, since a run ends by becoming entries


def take_turn(claim: Claim, enter: persistence.Enter) -> None:
    run = Run.objects.select_related("asset", "locator", "verifier", "reader").get(job=claim.job)
    try:
        if run.asset.is_video:
            read_video.take_turn(claim, run, lambda: _preset(run), enter)
        else:
            _read_pages(claim, run, enter)
    except UnreadableFile as error:
        raise JobFailed(str(error)) from error


def take_span_turn(claim: Claim) -> None:
    span = Span.objects.select_related("run__asset", "run__locator", "run__verifier", "run__reader").get(job=claim.job)
    try:
        read_video.take_span_turn(claim, span.run, span, _preset(span.run))
    except UnreadableFile as error:
        raise JobFailed(str(error)) from error


def _read_pages(claim: Claim, run: Run, enter: persistence.Enter) -> None:
    """An asset's first reading shows page by page. A later one takes over only when all of it has been read."""
    is_first = not run.asset.runs.filter(is_current=True).exists()
    with open_document(store.file(files.original(run.asset))) as document:
        for number in range(run.pages.exclude(stage=Page.Stage.DRAFT).count() + 1, document.page_count + 1):
            _read_page(claim, run, document, number)
            if is_first:
                enter(claim, run)
            if claim.turn_is_over and number < document.page_count:
                return
    if run.pages.filter(stage=Page.Stage.SAVED).exists():
        claim.begin_saving()
        enter(claim, run)
    with claim.last_step():
        run.make_current([*document.warnings, *run.pages.exclude(error="").values_list("error", flat=True)])


def _read_page(claim: Claim, run: Run, document: Document, number: int) -> None:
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
            Page.objects.create(run=run, number=number, error=page_warning(number, error), stage=Page.Stage.SAVED)
        return
    result = presets.ready(_preset(run), recovery.spare_cores()).read(picture, number, report)
    preview = previews.to_jpeg(picture, previews.PREVIEW_PIXELS)
    # Within a step, which fails if the asset was deleted, so that no preview is left behind.
    write_preview = partial(store.write, files.preview(run.asset, number), preview)
    persistence.save_page(claim, run, result, number / count, write_preview)


def _preset(run: Run) -> presets.Preset:
    locator = versions.load(run.locator.source) if run.locator else None
    return presets.Preset(run.preset, locator, versions.load(run.verifier.source), versions.load(run.reader.source))
