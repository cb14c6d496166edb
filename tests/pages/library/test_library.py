import csv
import io
import json
from email.message import Message

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import transaction
from PIL import Image

from tests.support import pictures
from tests.support.pictures import NOTICE, encode, sign
from webapp.assets import files, store
from webapp.assets.models import Asset
from webapp.jobs import queue, recovery
from webapp.jobs.models import Job
from webapp.pages.library import index
from webapp.review import entering


def upload(person, content, name="notice.png"):
    return person.client.post(
        f"/teams/{person.team_id}/upload/", {"file": SimpleUploadedFile("x", content), "name": name}
    )


def test_the_same_file_twice_is_one_asset_and_one_job(people):
    first, second = upload(people.member, encode(sign())), upload(people.admin, encode(sign()), "copy.png")
    assert (first.status_code, second.status_code) == (201, 200)
    assert second.json() == first.json() | {"new": False}
    assert Job.objects.count() == 1


@pytest.mark.django_db(transaction=True)
def test_deleting_frees_the_files_of_that_team_only(people, add):
    ours = add().asset
    theirs = Asset.objects.get(pk=upload(people.outsider, encode(sign())).json()["id"])
    assert len(list(store.listing(files.folder(ours)))) == 3
    people.member.client.post(f"{people.url}assets/{ours.pk}/delete/")
    assert not list(store.listing(files.folder(ours)))
    assert store.file(files.original(theirs)).read_bytes() == encode(sign())
    assert not people.team.jobs.exists()
    assert upload(people.member, encode(sign())).status_code == 201


def test_only_an_admin_deletes_what_another_uploaded(people, add):
    url = f"{people.url}assets/{add().asset_id}/delete/"
    assert [person.client.post(url).status_code for person in (people.reviewer, people.admin)] == [403, 302]


@pytest.mark.parametrize(
    ("content", "cause"),
    [(b"", "empty"), (encode(sign(), "JPEG")[:3000], "cut short"), (pictures.png_claiming(30_000, 9000), "megapixels")],
    ids=["empty", "broken", "oversized"],
)
def test_a_bad_upload_is_refused_by_name_and_cause_and_leaves_nothing(people, settings, content, cause):
    reply = upload(people.member, content, "scans/bad.jpg")
    assert (reply.status_code, reply.json()["name"]) == (422, "scans/bad.jpg")
    assert cause in reply.json()["error"]
    assert not Asset.objects.exists()
    assert not [*settings.INCOMING_DIR.iterdir(), *store.listing("teams")]


@pytest.mark.parametrize(
    "name", ['<img src=x onerror="1">.png', "новости (日本).png", "a\r\nb: c.png", "../../up.png", ".."]
)
def test_any_file_name_stays_text(people, add, name):
    run = add(name=name)
    page = f"{people.url}assets/{run.asset_id}/"
    for url in (people.url, f"{people.url}jobs/", page):
        assert "<img src=x" not in people.member.client.get(url).text
    assert json.loads(people.member.client.get(f"{page}export/jsonl").text)["file"] == name
    header = Message()
    header["Content-Disposition"] = people.member.client.get(f"{page}original")["Content-Disposition"]
    assert header.get_content_disposition() == "attachment"
    assert header.get_filename() == name.rpartition("/")[2].replace("\r\n", "  ")


def test_text_from_a_picture_stays_text(people, add, queue_page):
    run = add()
    characters = [[0.1, {'"': 0.5}], [1, {}], [1, {}], [1, {}]]
    run.pages.get().lines.update(text="<b>&", words=[[1, [[0, 0]] * 4]], characters=characters)
    entering.enter_page(run.pages.get(), transaction.atomic)
    pages = [people.admin.client.get(people.url + url).text for url in ("", f"assets/{run.asset_id}/", "search/?q=b")]
    for html in (*pages, queue_page()["lines"][0]["html"]):
        page = html.replace("<mark>", "").replace("</mark>&", "&")
        assert "b&gt;&amp;" in page
        assert "<b>" not in page


def test_the_library_is_paged_newest_first(people, add, monkeypatch):
    monkeypatch.setattr(index, "PAGE_SIZE", 2)
    for name in ("oldest", "middle", "newest"):
        add(encode(sign(name)), f"{name}.png", read=False)
    first, last = (people.viewer.client.get(people.url, {"page": page}).text for page in ("junk", 99))
    assert first.index("newest.png") < first.index("middle.png")
    assert 'href="?page=2"' in first
    assert ("oldest.png" in first, "oldest.png" in last) == (False, True)


def test_each_page_of_a_document_has_its_own_text_and_preview(people, add):
    url = f"{people.url}assets/{add(pictures.paged(['First page', 'Second page'], 'PDF')).asset_id}/"
    page = people.viewer.client.get(url, {"page": 2}).text
    assert ("First page" in page, "Second page" in page) == (False, True)
    preview = people.viewer.client.get(f"{url}page-2.jpg")
    assert Image.open(io.BytesIO(preview.content)).format == "JPEG"
    assert people.viewer.client.get(f"{url}page-2.jpg", headers={"If-None-Match": preview["ETag"]}).status_code == 304
    assert people.viewer.client.get(f"{url}page-3.jpg").status_code == 404
    assert people.viewer.client.get(f"{url}export/text").text == "First page\n\nSecond page\n"


def test_the_csv_download_opens_in_a_spreadsheet(people, add):
    reply = people.viewer.client.get(f"{people.url}assets/{add(name='=é.png').asset_id}/export/csv")
    assert reply.content.startswith("\ufeff".encode())
    (row,) = csv.DictReader(io.StringIO(reply.content.decode("utf-8-sig")))
    assert (row["file"], row["text"]) == ("'=é.png", NOTICE)


def test_the_jobs_page_says_when_no_worker_is_alive(people):
    assert "No worker is running" in people.viewer.client.get(f"{people.url}jobs/").text
    recovery.beat("worker")
    assert "No worker is running" not in people.viewer.client.get(f"{people.url}jobs/").text


def test_the_jobs_page_filters_by_state_and_gives_the_cause_of_a_failure(people, add):
    add(name="fine.png")
    queue.fail(add(encode(sign("other")), "broken.png", read=False).job, {}, "The disk caught fire.")
    page = people.viewer.client.get(f"{people.url}jobs/", {"state": "failed"}).text
    assert ("The disk caught fire." in page, "fine.png" in page) == (True, False)


@pytest.mark.parametrize("target", ["//elsewhere.invalid/", "https://elsewhere.invalid/", "logout"])
def test_cancel_leads_back_to_this_site_only(people, add, target):
    reply = people.member.client.post(f"{people.url}jobs/{add(read=False).job_id}/cancel/", {"next": target})
    assert (reply.url, Job.objects.get().state) == (f"{people.url}jobs/", "cancelled")
