import io
import json
import zipfile

import pytest
from PIL import ImageFont

from tests.support import clips, pictures, training_data
from tests.support.turns import give_a_turn
from webapp.accounts import batches
from webapp.assets import store
from webapp.config import tasks
from webapp.datasets import curating, sealing
from webapp.datasets.models import Sample
from webapp.detections import library
from webapp.jobs import claims, queue
from webapp.jobs.models import Job
from webapp.review import entries

TEXTS = ["Harbour board meeting", "Gate 27 opens on Monday", "Tickets at the station", "Meet at the bridge"]
ACCEPT = {"verdict": "accept"}
FILES = training_data.labelled([(pictures.sign(text), text) for text in TEXTS])


def labels(dataset):
    return list(dataset.present.values_list("label", flat=True))


@pytest.fixture
def reviewed(add, act):
    """A picture with a line accepted, one corrected, one rejected and one left alone."""
    asset = add(pictures.encode(pictures.sign("\n".join(TEXTS)))).asset
    first, second, third, _ = entries.in_order(asset).filter(state="pending")
    act(
        "revise",
        (first, ACCEPT),
        (second, {"verdict": "correct", "text": "Gate 28 opens on Monday"}),
        (third, {"verdict": "reject"}),
    )
    return asset


@pytest.mark.parametrize(
    ("kind", "expected"), [("lines", [TEXTS[0], "Gate 28 opens on Monday"]), ("regions", ["text", "text", "not text"])]
)
def test_reviewed_lines_become_samples_that_outlive_their_file(
    people, reviewed, dataset, fill, kind, expected, django_capture_on_commit_callbacks
):
    fill(made := dataset(kind), way="review")
    fill(made, way="review")
    with django_capture_on_commit_callbacks(execute=True):
        library.delete(reviewed, people.admin)
    assert labels(made) == expected
    assert set(made.present.values_list("source", flat=True)) == {reviewed.sha256}
    assert people.viewer.client.get(f"{people.url}samples/{made.present[0].pk}/crop.png").content.startswith(b"\x89PNG")


def test_a_subtitle_is_cut_from_its_own_frame(add, act, dataset, fill, named_pipeline):
    lines = list(
        entries.in_order(add(clips.encode(clips.subtitled(clips.DIALOGUE)), "film.mp4").asset).filter(state="pending")
    )
    act("revise", *((line, ACCEPT) for line in lines))
    fill(made := dataset(), way="review")
    readings = named_pipeline("builtin").reader.read([sample.region for sample in curating.copies(made)])
    assert [reading.text for reading in readings] == labels(made) == [line.text for line in lines]


def test_an_import_with_a_fault_adds_nothing_and_says_why(people, dataset, fill):
    fill(made := dataset(), FILES | {"3.png": b"damaged"})
    assert not Sample.objects.exists()
    assert "Nothing was added. 3.png: " in people.viewer.client.get(f"{people.url}datasets/{made.pk}/").text
    assert "not a ZIP archive" in fill(made, way="import", file=io.BytesIO(b"words")).json()["error"]


def test_a_folder_imports_as_its_zip_does(dataset, fill):
    listing = json.dumps([[f"Set/{name}", len(content)] for name, content in FILES.items()]).encode()
    whole, made = b"".join(FILES.values()), dataset()
    assert fill(made, way="import", file=io.BytesIO(whole[:-1]), listing=io.BytesIO(listing)).status_code == 422
    fill(made, way="import", file=io.BytesIO(whole), listing=io.BytesIO(listing))
    assert labels(made) == TEXTS


def test_an_uploaded_font_gives_the_chosen_alphabet(dataset, fill):
    fill(
        made := dataset("characters"),
        {"own.ttf": ImageFont.load_default(9).font_bytes},
        way="fonts",
        alphabet="A b\nb7",
    )
    assert curating.balance(made) == [("7", 6), ("A", 6), ("b", 6)]
    fill(made, {"own.ttf": b"no font"}, way="fonts", alphabet="A")
    assert "own.ttf is not a TrueType or OpenType font" in Job.objects.get(state="failed").error


def test_a_cancelled_addition_leaves_no_rows(people, dataset, monkeypatch):
    made = dataset()
    people.reviewer.client.post(
        f"{people.url}datasets/{made.pk}/fill/", {"way": "import", "file": io.BytesIO(training_data.zipped(FILES))}
    )
    job, begin_saving = Job.objects.get(), claims.Claim.begin_saving
    monkeypatch.setattr(claims.Claim, "begin_saving", lambda claim: queue.cancel(job) and begin_saving(claim))
    give_a_turn(job.pk, tasks.fill)
    assert (Job.objects.get().state, Sample.objects.count()) == ("cancelled", 0)


def test_edits_survive_another_import_and_leave_a_sealed_version_as_it_was(people, dataset, fill):
    fill(made := dataset(), FILES)
    version = sealing.seal(made, people.reviewer.user)
    before = store.file(version.file).read_bytes()
    assert sealing.seal(made, people.reviewer.user) == version
    first, second = (f"{people.url}samples/{sample.pk}/" for sample in made.present[:2])
    assert "the label is empty" in people.reviewer.client.post(first, {"label": " "}).json()["error"]
    people.reviewer.client.post(first, {"label": "<b>Harbour</b>"})
    people.reviewer.client.post(second, {"remove": ""})
    fill(made, FILES)
    assert labels(made) == ["<b>Harbour</b>", *TEXTS[2:]]
    assert "<b>Harbour" not in people.viewer.client.get(f"{people.url}datasets/{made.pk}/").text
    assert sealing.seal(made, people.reviewer.user).number == 2
    assert store.file(version.file).read_bytes() == before
    rows = [json.loads(row) for row in zipfile.ZipFile(io.BytesIO(before)).read("labels.jsonl").splitlines()]
    assert [row["words"][0]["text"] for row in rows] == TEXTS


def test_too_little_data_is_explained_before_any_job_starts(people, dataset, fill):
    fill(made := dataset(), FILES)
    page = people.reviewer.client.post(f"{people.url}datasets/{made.pk}/seal/", follow=True)
    assert "Too little data: training needs 10 lines, and has 3." in page.text
    assert "Start training" not in page.text
    assert "was not started" in people.reviewer.client.post(page.request["PATH_INFO"] + "train/", follow=True).text
    assert not Job.objects.filter(training__isnull=False).exists()


def test_deleting_a_dataset_frees_its_files(people, dataset, fill, django_capture_on_commit_callbacks):
    fill(made := dataset(), FILES)
    file = sealing.seal(made, people.reviewer.user).file
    with django_capture_on_commit_callbacks(execute=True):
        people.admin.client.post(f"{people.url}datasets/{made.pk}/delete/")
    assert (store.exists(file), Sample.objects.count(), Job.objects.count()) == (False, 0, 0)


def test_an_addition_that_is_cut_short_while_it_saves_goes_on_and_doubles_nothing(dataset, fill, work, monkeypatch):
    fill(made := dataset(), FILES)
    monkeypatch.setattr(batches, "SIZE", 2)
    with monkeypatch.context() as patch:
        patch.setattr(curating, "changed", lambda dataset: 1 / 0)
        fill(made, FILES)
    assert queue.retry(Job.objects.get(state="failed"))
    work()
    assert (labels(made), Sample.objects.count()) == (TEXTS, len(TEXTS))


def test_a_large_dataset_is_sealed_by_one_job(people, dataset, fill, work, monkeypatch):
    fill(made := dataset(), FILES)
    monkeypatch.setattr(sealing, "MOST_AT_ONCE", 2)
    for _ in range(2):
        page = people.reviewer.client.post(f"{people.url}datasets/{made.pk}/seal/", follow=True).text
    assert ("Displays: sealing" in page, made.sealings.count(), made.versions.count()) == (True, 1, 0)
    work()
    assert (made.sealings.get().job.state, made.versions.get().trained + made.versions.get().held_out) == ("done", 4)


def test_a_font_that_the_server_lacks_is_refused(fill, dataset):
    reply = fill(empty := dataset(), way="fonts", alphabet="ABC", family="No Such Sans")
    assert "no font of the family “No Such Sans”" in reply.json()["error"]
    assert not empty.additions.exists()
