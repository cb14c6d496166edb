"""The operator's commands, beside a server that is running."""

import json
import os
import stat
import threading
import zipfile

import pytest

from tests.end_to_end.conftest import installed
from tests.support import clips, pictures, training_data
from tests.support.installation import PASSWORD, Person, wait_for

LISTS = ("/assets", "/datasets", "/activation/history", "/review/queue", "/search?q=muller")


def sign(text):
    return pictures.encode(pictures.sign(text))


def names(api):
    return sorted(asset["name"] for asset in api.get("/assets").json()["items"])


@pytest.mark.both_stacks
def test_an_import_can_be_repeated_and_skips_what_it_has(installation, write):
    api = installation.start_with_one_reader().api()
    for name in ("a.png", "1950s/copy of a.png", ".hidden.png"):
        write(f"scans/{name}", sign("Harbour"))
    write("scans/1950s/deep/Café 2.png", sign("Station"))
    write("scans/" + os.fsdecode(b"caf\xe9.png"), sign("Market"))
    write("scans/notes.txt", b"some notes")
    write("scans/broken.jpg", b"not a picture")

    def take():
        return installation.run("import", "scans", "--team", "archive")

    first = take()
    assert (first.returncode, first.stdout) == (1, "3 added, 1 already there, 1 skipped, 1 refused.\n")
    assert "scans/broken.jpg: The file is not a JPEG" in first.stderr
    assert names(api) == ["scans/1950s/copy of a.png", "scans/1950s/deep/Café 2.png", "scans/caf\ufffd.png"]
    write("scans/broken.jpg", sign("Bridge"))
    write("scans/a.png", sign("Garden"))
    assert take().stdout == "2 added, 3 already there, 1 skipped, 0 refused.\n"
    assert (take().returncode, len(names(api))) == (0, 5)
    installation.wait_until_idle()
    assert api.get("/search?q=station").json()["items"][0]["name"].endswith("Café 2.png")
    assert "no such team" in installation.run("import", "scans", "--team", "Archiv").stderr

    assert "has a quota of 0 MB" in installation.run("quota", "--team", "Archive", "--mb", "0").stdout
    write("scans/z.png", sign("Tower"))
    assert "would pass the team's quota" in take().stderr
    installation.run("quota", "--team", "Archive", "--default")
    assert take().stdout.startswith("1 added, 5 already")


def furnish(site):
    site.start("--workers=1").first_user()
    api = site.api()
    for content in (sign("Gate 27 opens\nTickets here"), clips.encode(clips.subtitled(clips.DIALOGUE), "avi")):
        api.post("/assets", files={"file": content})
    dataset = api.post("/datasets", json={"name": "Meters", "kind": "lines"}).json()["id"]
    api.post(
        f"/datasets/{dataset}/add-archive",
        files={"file": training_data.zipped(training_data.labelled(training_data.displays(4, 0)))},
    )
    site.wait_until_idle()
    api.post(f"/datasets/{dataset}/versions")
    api.post("/activation", json={"preset": "builtin"})
    (gate,) = api.get("/search?q=gate").json()["items"]
    api.post(f"/lines/{gate['id']}/review", json={"verdict": "correct", "text": "Café Müller"})
    return api


def everything(api):
    found = {route: api.get(route).json() for route in LISTS}
    for asset in found["/assets"]["items"]:
        found[asset["id"]] = api.get(f"/assets/{asset['id']}/exports/jsonl").json()["text"]
    return found


def test_a_backup_carries_a_running_installation_to_postgresql_and_s3_and_back(
    installation, on_cluster, tmp_path_factory
):
    api = furnish(installation)
    before, file = everything(api), installation.folder / "backup.zip"
    assert installation.run("backup", file).returncode == 0
    assert stat.S_IMODE(file.stat().st_mode) == 0o600
    assert "exists" in installation.run("backup", file).stderr
    assert "would replace this installation" in installation.run("restore", file).stderr

    on_cluster.start_with_one_reader()
    assert on_cluster.run("restore", file).returncode == 0
    moved = on_cluster.api_with(api.token)
    assert everything(moved) == before
    assert "Faults: 0. Stray files: 0." in on_cluster.run("check").stdout
    Person(on_cluster.address).log_in("owner", PASSWORD)
    assert moved.post("/assets", files={"file": sign("Afterwards")}).status_code == 201
    on_cluster.wait_until_idle()
    assert len(moved.get("/search?q=afterwards").json()["items"]) == 1

    assert on_cluster.run("backup", file, "--force").returncode == 0
    with installed(tmp_path_factory.mktemp("laptop"), None) as laptop:
        assert laptop.run("restore", file).returncode == 0
        assert everything(laptop.start("--workers=0").api_with(api.token)) == everything(moved)


@pytest.mark.both_stacks
def test_a_backup_is_whole_though_files_come_and_go(installation, tmp_path_factory):
    api, stop = installation.start_with_one_reader().api(), threading.Event()
    kept = api.post("/assets", files={"file": sign("Harbour")}).json()["id"]
    churned = []

    def churn():
        while not stop.is_set():
            churned.append(api.post("/assets", files={"file": sign(f"Page {len(churned)}")}).json()["id"])
            if len(churned) > 3:
                api.delete(f"/assets/{churned[-4]}")

    (thread := threading.Thread(target=churn)).start()
    try:
        wait_for(lambda: len(churned) > 4)
        results = [installation.run("backup", "backup.zip"), installation.run("check")]
    finally:
        stop.set()
        thread.join()
    assert [result.returncode for result in results] == [0, 0], results
    with installed(tmp_path_factory.mktemp("copy"), None) as copy:
        assert copy.run("restore", installation.folder / "backup.zip").returncode == 0
        assert "Faults: 0. Stray files: 0." in copy.run("check").stdout
        copy.start_with_one_reader().wait_until_idle()
        assert copy.api_with(api.token).get(f"/assets/{kept}").json()["lines"][0]["text"] == "Harbour"
        assert copy.rows("SELECT DISTINCT state FROM jobs_job") == [("done",)]


def test_damage_is_named_and_a_bad_backup_restores_nothing(installation, write, tmp_path_factory):
    installation.run("add-user", "script", "--team", "Archive", "--role", "admin", "--token")
    for name in ("Harbour", "Station"):
        write(f"scans/{name}.png", sign(name))
    installation.run("import", "scans", "--team", "Archive")
    installation.run("backup", "good.zip")
    good = (installation.folder / "good.zip").read_bytes()
    flipped, gone = installation.data.glob("media/teams/*/*/*/original")
    flipped.write_bytes(flipped.read_bytes()[:-1] + b"?")
    gone.rename(gone.with_name("stray"))

    report = installation.run("check")
    assert report.returncode == 1
    assert all(
        words in report.stdout for words in ("wrong checksum", "is missing", "stray belongs to no row", "Faults: 2.")
    )
    assert "Faults: 1." in installation.run("check", "--quick").stdout
    flawed = installation.run("backup", "flawed.zip")
    assert (flawed.returncode, "is missing" in flawed.stderr, "wrong checksum" in flawed.stderr) == (1, True, True)

    with zipfile.ZipFile(installation.folder / "good.zip") as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    manifest, at = json.loads(parts["manifest.json"]), good.index(b"IDAT")
    bad = {
        "not a whole Textsift backup": good[: len(good) // 2],
        "cut short, damaged": good[:at] + b"XXXX" + good[at + 4 :],
        "newer Textsift": training_data.zipped(parts | {"manifest.json": json.dumps(manifest | {"format": 2})}),
        "outside the store": training_data.zipped(
            parts | {"manifest.json": json.dumps(manifest | {"files": {"../x": ""}})}
        ),
    }
    with installed(tmp_path_factory.mktemp("empty"), None) as empty:
        for cause, content in bad.items():
            (empty.folder / "bad.zip").write_bytes(content)
            assert cause in empty.run("restore", "bad.zip").stderr
        assert "is empty" in empty.run("backup", "nothing.zip").stderr
        assert empty.run("restore", installation.folder / "good.zip").returncode == 0


def test_logs_and_metrics_tell_the_operator_what_happened_and_hold_no_secret(installation):
    installation.env["TEXTSIFT_METRICS_TOKEN"] = "for the scraper"
    owner = installation.start_with_one_reader().first_user()
    owner.upload(sign("Harbour"), "private name.png")
    wait_for(lambda: "is done, after" in installation.log.read_text(), "the job's line")
    log = installation.log.read_text().partition(installation.link)[2]
    assert "POST setup gave 302" in log
    assert installation.link.split("/")[-2] not in log
    assert "private name" not in log

    assert owner.http.get("/metrics").status_code == 401
    metrics = owner.http.get("/metrics", headers={"Authorization": "Bearer for the scraper"}).text.splitlines()
    assert {
        'textsift_jobs{queue="reading",state="done"} 1.0',
        'textsift_workers{queue="reading"} 1.0',
        'textsift_request_seconds_count{method="POST",route="upload",status="201"} 1.0',
        "textsift_assets 1.0",
    } <= set(metrics)
