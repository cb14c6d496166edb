"""A read job's work: go through an asset's pages from where the job left off."""

from functools import lru_cache

import numpy as np

from webapp.assets import files
from webapp.detections import stored
from webapp.detections.models import Page, Run
from webapp.engine import display, presets
from webapp.engine.documents import Document, UnreadableFile, open_document, page_warning
from webapp.engine.pipeline import Pipeline
from webapp.jobs.claims import Claim, JobFailed


def take_turn(claim: Claim) -> None:
    run = Run.objects.select_related("asset", "verifier", "reader").get(job=claim.job)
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
    pipeline = _pipeline(presets.Preset(run.preset, run.verifier.path, run.reader.path))
    result = pipeline.read(np.asarray(picture), number, report)
    preview = display.to_jpeg(picture, display.PREVIEW_PIXELS)
    with claim.step(number / count):  # a deleted asset fails here, and leaves no preview behind
        files.write(files.preview(run.asset, number), preview)
        stored.save_page(run, result)


@lru_cache(maxsize=2)
def _pipeline(preset: presets.Preset) -> Pipeline:
    return presets.load(preset)[0]
