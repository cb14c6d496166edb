import shutil
from dataclasses import replace

import numpy as np
import pytest
from django.db.models import ProtectedError

from tests import pictures
from webapp.assets import files
from webapp.detections import library, reading, stored
from webapp.detections.models import Line, Run
from webapp.engine import presets
from webapp.jobs import claims
from webapp.jobs.models import Job

PAGES = ["First page", "Second page", "Third page"]


def take_turn(run):
    claims.perform(str(run.job_id), "test", reading.take_turn)
    return Run.objects.get(pk=run.pk)


def texts(run):
    return [line.text for page in stored.file_result(run).pages for line in page.lines]


def test_a_run_stores_what_the_pipeline_gave(add, pipeline):
    run = add()
    assert (run.state, run.is_current) == ("done", True)
    assert stored.file_result(run).pages[0].lines == pipeline.read(np.asarray(pictures.sign())).lines
    assert run.model_names == presets.load(presets.CLASSIC)[1]


def test_a_long_job_takes_turns_and_goes_on_from_its_last_page(add, monkeypatch):
    monkeypatch.setattr(claims, "TURN_SECONDS", 0)
    run = add(pictures.paged(PAGES))
    assert (run.state, run.is_current, texts(run)) == ("queued", False, PAGES[:1])
    run = take_turn(take_turn(run))
    assert (run.state, run.is_current, texts(run)) == ("done", True, PAGES)


def test_a_broken_page_leaves_the_others_read_and_is_named(add):
    run = add(pictures.with_a_broken_second_page(PAGES))
    assert (run.state, texts(run)) == ("partial", ["First page", "Third page"])
    assert run.warnings[0].startswith("Page 2 was not read.")


def test_a_file_that_went_missing_fails_its_job_with_the_cause(add):
    run = add(read=False)
    files.original(run.asset).unlink()
    assert "cannot be opened" in take_turn(run).job.error


def test_a_job_keeps_the_models_that_it_was_queued_with(add, tmp_path, monkeypatch):
    shipped = shutil.copy(presets.CLASSIC.reader, tmp_path / "glyphs.zip")
    monkeypatch.setitem(presets.PRESETS, "auto", replace(presets.CLASSIC, reader=shipped))
    run = add(read=False)
    shipped.write_bytes(b"replaced by an upgrade")
    assert texts(take_turn(run)) == [pictures.NOTICE]
    with pytest.raises(ProtectedError):
        run.reader.delete()


@pytest.mark.django_db(transaction=True)
def test_deleting_an_asset_while_it_is_read_leaves_nothing(add):
    run = add(read=False)

    def deleted_midway(claim):
        claim.report = lambda stage, share: stage == "reading" and library.delete(run.asset)
        reading.take_turn(claim)

    claims.perform(str(run.job_id), "test", deleted_midway)
    assert not files.folder(run.asset).exists()
    assert (Job.objects.count(), Run.objects.count(), Line.objects.count()) == (0, 0, 0)
