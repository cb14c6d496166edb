"""A read job's work: go through an asset's pages from where the job left off."""

from webapp.assets import files
from webapp.detections import stored
from webapp.detections.models import Page, Run
from webapp.engine import presets, previews
from webapp.engine.documents import Document, UnreadableFile, open_document, page_warning
from webapp.jobs import recovery
from webapp.jobs.claims import Claim, JobFailed
from webapp.jobs.models import Job, State
from webapp.registry import versions


def take_turn(claim: Claim) -> None:
    run = Run.objects.select_related("asset", "locator", "verifier", "reader").get(job=claim.job)
    try:
        with open_document(files.original(run.asset)) as document:
            for number in range(run.pages.count() + 1, document.page_count + 1):
                _read_page(claim, run, document, number)
                if claim.turn_is_over and number < document.page_count:
                    return
    except UnreadableFile as error:
        raise JobFailed(str(error)) from error
    with claim.last_step():
        run.asset.runs.update(is_current=False)
        run.warnings = [*document.warnings, *run.pages.exclude(error="").values_list("error", flat=True)]
        run.is_current = True
        run.save(update_fields=["warnings", "is_current"])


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
            Page.objects.create(run=run, number=number, error=page_warning(number, error))
        return
    result = presets.ready(_preset(run), _spare_cores()).read(picture, number, report)
    preview = previews.to_jpeg(picture, previews.PREVIEW_PIXELS)
    with claim.step(number / count):  # a deleted asset fails here, and leaves no preview behind
        files.write(files.preview(run.asset, number), preview)
        stored.save_page(run, result)


def _preset(run: Run) -> presets.Preset:
    locator = versions.load(run.locator.path) if run.locator else None
    return presets.Preset(run.preset, locator, versions.load(run.verifier.path), versions.load(run.reader.path))


def _spare_cores() -> int:
    """A job that has the machine to itself takes every core. Otherwise the workers share them out."""
    is_alone = not Job.objects.filter(state__in=(State.QUEUED, State.RUNNING))[1:].exists()
    return presets.cores() if is_alone else max(presets.cores() // max(recovery.live_workers(), 1), 1)
