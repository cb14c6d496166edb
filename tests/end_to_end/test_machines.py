"""Several web processes and workers, which share PostgreSQL, Redis and S3, and no disk."""

import re

import pytest

from tests.end_to_end.test_sockets import html_until
from tests.support import clips, pictures
from tests.support.installation import Person, wait_for


def test_what_one_machine_takes_in_others_read_and_show(on_cluster):
    first, (film, script) = on_cluster, clips.long_film(8)
    first.env["TEXTSIFT_SPAN_SECONDS"] = "8"
    owner = first.start("--workers=0").first_user()
    second = first.another_machine("second").start("--workers=0")
    workers = [first.another_machine(name).start("--workers=1", "--trainers=0", subcommand=["worker"]) for name in "ab"]
    wait_for(lambda: len(first.rows("SELECT 1 FROM jobs_worker")) == 2, "both workers")
    elsewhere = Person(second.address, cookies=owner.http.cookies)

    with elsewhere.socket(owner.library) as socket:
        picture = owner.upload(pictures.encode(pictures.sign())).json()["url"]
        assert pictures.NOTICE in html_until(socket, 'data-state="done"')
    video = owner.upload(film, "film.mp4").json()["url"]
    first.wait_until_idle()
    assert all("read_span" in each.log.read_text() for each in workers)
    assert re.findall(r"\n([A-Z].*)", elsewhere.http.get(f"{video}export/srt").text) == [text for *_, text in script]
    assert elsewhere.http.get(f"{video}original").content == film
    crop = re.search(r'src="(\S+crop\.jpg)', elsewhere.http.get(f"{owner.library}search/?q=bridge").text)[1]
    for address in (crop, f"{picture}page-1.jpg"):
        assert elsewhere.http.get(address).headers["Content-Type"] == "image/jpeg"
    assert not [path for each in (first, second, *workers) for path in (each.data / "media").iterdir()]


def test_a_worker_that_lacks_the_installations_files_will_not_start(on_cluster):
    on_cluster.run("add-user", "script", "--team", "Archive", "--role", "admin", "--token")
    del on_cluster.env["TEXTSIFT_STORAGE_URL"]
    result = on_cluster.run("worker")
    assert (result.returncode, "does not hold this database's files" in result.stderr) == (1, True)


@pytest.mark.parametrize(
    ("name", "change", "cause"),
    [
        (
            "TEXTSIFT_DATABASE_URL",
            lambda url: url.replace("textsift:", "textsift:wrong"),
            "The database cannot be used",
        ),
        ("TEXTSIFT_DATABASE_URL", lambda url: url.replace("postgresql", "mysql"), "must start with postgresql://"),
        ("AWS_SECRET_ACCESS_KEY", lambda key: "wrong", "The bucket in TEXTSIFT_STORAGE_URL cannot be used"),
    ],
    ids=["password", "scheme", "key"],
)
def test_a_wrong_setting_is_named_and_its_secret_is_not(on_cluster, cluster, name, change, cause):
    on_cluster.env[name] = change(on_cluster.env[name])
    result = on_cluster.run("serve", "--port=0")
    assert (result.returncode, cause in result.stderr) == (1, True), result.stderr
    assert "Traceback" not in result.stderr
    assert cluster.postgresql.password not in result.stderr


def test_work_goes_on_after_postgresql_restarts_under_it(on_cluster, cluster):
    site = on_cluster
    site.expects_tracebacks = True
    site.shorten_the_lease()
    site.close_the_gate()
    api = site.start_with_one_reader().api()
    asset = api.post("/assets", files={"file": pictures.gated("Harbour page")}).json()["id"]
    site.wait_at_the_gate(workers=1)
    cluster.postgresql.stop()
    site.open_the_gate()
    cluster.postgresql.start()
    site.wait_until_idle()
    reply = wait_for(lambda: (reply := api.get(f"/assets/{asset}")).is_success and reply.json(), "an answer")
    assert (reply["state"], [line["page"] for line in reply["lines"]]) == ("done", [1, 2, 3])
