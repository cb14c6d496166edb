import shutil

import cv2
import pytest
from django.db.models import ProtectedError

from tests.support import pictures
from tests.support.turns import give_a_turn
from webapp.assets import files, store
from webapp.config import tasks
from webapp.detections import library, persistence
from webapp.detections.models import Line, Run
from webapp.engine.ocr.locators.dbnet import NetworkLocator
from webapp.engine.zoo import presets
from webapp.jobs import claims, recovery
from webapp.jobs.models import Job
from webapp.review import results

PAGES = ["First page", "Second page", "Third page"]


def take_turn(run):
    give_a_turn(run.job_id, tasks.take_turn)
    return Run.objects.get(pk=run.pk)


def texts(run):
    return [line.text for page in results.file_result(run.asset).pages for line in page.lines]


def test_a_run_stores_what_the_pipeline_gave(add, neural, pp_ocr_folder, monkeypatch):
    preset = presets.builtin()
    if isinstance(neural.locator, NetworkLocator):
        monkeypatch.setenv("TEXTSIFT_PRETRAINED_DIR", str(pp_ocr_folder))
        preset = presets.pretrained(pp_ocr_folder)
    run = add()
    assert (run.state, run.is_current) == ("done", True)
    assert (
        tuple(map(persistence.as_result, run.pages.get().lines.filter(rejected=False)))
        == neural.read(pictures.sign()).lines
    )
    assert run.model_names == preset.model_names


def test_a_lone_job_takes_every_core_and_several_share_them(add, monkeypatch):
    monkeypatch.setattr(presets, "cores", lambda: 4)
    recovery.beat("textsift-3@another-machine")
    for name in (1, 2):
        recovery.beat(recovery.worker_name(name))
    first, second = (add(pictures.encode(pictures.sign(size=size)), read=False) for size in (30, 32))
    take_turn(first)
    assert cv2.getNumThreads() == 2
    take_turn(second)
    assert cv2.getNumThreads() == 4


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
    store.remove(files.original(run.asset))
    assert "cannot be opened" in take_turn(run).job.error


def test_a_job_keeps_the_models_that_it_was_queued_with(add, pp_ocr_folder, tmp_path, monkeypatch):
    folder = shutil.copytree(pp_ocr_folder, tmp_path / "models")
    monkeypatch.setenv("TEXTSIFT_PRETRAINED_DIR", str(folder))
    run = add(read=False)
    monkeypatch.delenv("TEXTSIFT_PRETRAINED_DIR")
    shutil.rmtree(folder)
    assert texts(take_turn(run)) == [pictures.NOTICE]
    assert run.model_names["reader"].startswith("PP-OCRv6_small_rec@")
    with pytest.raises(ProtectedError):
        run.reader.delete()


@pytest.mark.django_db(transaction=True)
def test_deleting_an_asset_while_it_is_read_leaves_nothing(add, people):
    run = add(read=False)

    def deleted_midway(claim):
        claim.report = lambda stage, share: stage == "reading" and library.delete(run.asset, people.member)
        tasks.take_turn(claim)

    give_a_turn(run.job_id, deleted_midway)
    assert not list(store.listing(files.folder(run.asset)))
    assert (Job.objects.count(), Run.objects.count(), Line.objects.count()) == (0, 0, 0)
