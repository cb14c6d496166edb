"""Real processes, really broken. Each fault ends in one result, or in a failure with its reason."""

import http.client
import io
import json
import shutil
import subprocess
import zipfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from django.conf import settings

from tests.engine.media.test_decoder import blank
from tests.engine.media.test_documents import blank_pdf, tiff_of
from tests.support import clips, pictures
from tests.support.installation import PATIENCE, ROOT, stop_for_lack_of, wait_for

pytestmark = pytest.mark.both_stacks
LOOPS = 24


def upload(api, content, name="file"):
    reply = api.post("/assets", files={"file": (name, content)})
    assert reply.status_code == 201, reply.text
    return reply.json()["id"]


def sign(text):
    return pictures.encode(pictures.sign(text))


def lines(api, asset, *fields):
    return [tuple(line[name] for name in fields) for line in api.get(f"/assets/{asset}").json()["lines"]]


def corrected(site, api):
    """An asset whose one line a person has corrected."""
    asset = upload(api, sign("Harbour"))
    site.wait_until_idle()
    ((line,),) = lines(api, asset, "id")
    assert api.post(f"/lines/{line}/review", json={"verdict": "correct", "text": "Harbor"}).is_success
    return asset


def assert_all_is_well(site, count):
    site.wait_until_idle()
    assert site.rows("SELECT state, count(*) FROM jobs_job GROUP BY state") == [("done", count)]
    assert site.rows("SELECT count(*) FROM detections_run WHERE is_current") == [(count,)]
    assert "Faults: 0. Stray files: 0." in site.run("check").stdout


@pytest.fixture
def mid_video(installation):
    """A web process, and on another machine two workers that are some way into a video's spans."""
    site, (film, script) = installation, clips.long_film(LOOPS)
    site.env["TEXTSIFT_SPAN_SECONDS"] = "30"
    site.shorten_the_lease()
    api = site.start("--workers=0").api()
    workers = site.another_machine("workers").start("--workers=2", "--trainers=0", subcommand=["worker"])
    reviewed, video = corrected(site, api), upload(api, film)
    wait_for(lambda: site.rows("SELECT 1 FROM detections_span WHERE place IS NOT NULL"), "a saved place")
    yield site, workers
    assert_all_is_well(site, 2)
    assert lines(api, video, "start", "end", "text") == script
    assert lines(api, reviewed, "text") == [("Harbor",)]


def test_a_worker_killed_mid_video(mid_video):
    _, workers = mid_video
    for process in workers.processes()[1:]:
        process.kill()
    wait_for(lambda: "lost its worker" in workers.log.read_text(), "the loss to be logged")


def test_everything_killed(mid_video):
    site, workers = mid_video
    site.kill_everything()
    assert site.rows("SELECT 1 FROM jobs_job WHERE state = 'running' AND NOT is_waiting")
    if settings.ON_CLUSTER:
        for server in (settings.CLUSTER.postgresql, site.broker):
            server.stop()
            server.start()
    site.start("--workers=0")
    workers.start("--workers=2", "--trainers=0", subcommand=["worker"])


def test_the_broker_restarts_empty_while_files_arrive(installation):
    installation.shorten_the_lease()
    installation.close_the_gate()
    site = installation.start_with_one_reader()
    api = site.api()
    reviewed = corrected(site, api)
    upload(api, pictures.gated("Station page"))
    site.wait_at_the_gate(workers=1)
    upload(api, sign("Before"))
    if site.broker:
        site.broker.stop()
        site.expects_tracebacks = True  # Celery reports the loss
    upload(api, sign("During"))
    site.broker.start() if site.broker else (site.data / "broker.sqlite3").unlink()
    upload(api, sign("After"))
    site.open_the_gate()
    assert_all_is_well(site, 5)
    assert lines(api, reviewed, "text") == [("Harbor",)]
    upload(api, sign("Later"))
    assert_all_is_well(site, 6)


def test_every_task_is_delivered_twice(installation):
    api = installation.start("--workers=0").api()
    names = ["Harbour", "Station", "Bridge", "Market", "Garden", "Tower"]
    assets = [upload(api, sign(name)) for name in names]
    again = "from webapp.jobs import queue; assert all(queue.call_a_worker('reading') for _ in range(6))"
    assert installation.run("manage", "shell", "-c", again).returncode == 0
    installation.another_machine("workers").start("--workers=2", "--trainers=0", subcommand=["worker"])
    assert_all_is_well(installation, len(names))
    assert installation.rows("SELECT DISTINCT attempt FROM jobs_job") == [(1,)]
    assert [lines(api, asset, "text") for asset in assets] == [[(name,)] for name in names]


def test_reviews_that_race_with_readings_are_all_kept(installation):
    api = installation.start("--workers=2", "--trainers=0").api()
    asset = upload(api, pictures.paged([f"Page number {number}" for number in range(10, 22)]))
    installation.wait_until_idle()
    known = [line for (line,) in lines(api, asset, "id")]

    def correct(line):
        replies = [
            api.post(f"/lines/{line}/review", json={"verdict": "correct", "text": f"{line} {n}"}) for n in range(12)
        ]
        return {reply.status_code for reply in replies}

    with ThreadPoolExecutor(4) as pool:
        outcomes = [pool.submit(correct, line) for line in known]
        while not all(outcome.done() for outcome in outcomes):
            assert api.post(f"/assets/{asset}/runs").status_code == 201
            installation.wait_until_idle()
    assert [outcome.result() for outcome in outcomes] == [{200}] * 12
    assert lines(api, asset, "text") == [(f"{line} 11",) for line in known]
    assert installation.run("check").returncode == 0


def test_a_file_that_crashes_its_decoder_every_time(installation):
    installation.env["PYTHONPATH"], installation.expects_tracebacks = str(ROOT / "tests/support/faulty_decoder"), True
    api, fatal = installation.start("--workers=2", "--trainers=0").api(), pictures.sign(canvas=(666, 90))
    refusal = api.post("/assets", files={"file": pictures.encode(fatal.copy())})
    assert (refusal.status_code, "decoder crashed" in refusal.json()["error"]) == (422, True)

    late = upload(api, pictures.encode(pictures.sign("First page"), "TIFF", save_all=True, append_images=[fatal]))
    other = upload(api, sign("Bridge"))
    installation.wait_until_idle()
    asset = api.get(f"/assets/{late}").json()
    assert (asset["state"], asset["error"]) == ("failed", "The worker stopped 5 times at the same place in this file.")
    assert (lines(api, late, "text"), lines(api, other, "text")) == ([("First page",)], [("Bridge",)])


def test_no_file_is_blamed_for_a_bug_or_a_killed_helper(installation, write):
    installation.env["PYTHONPATH"], installation.expects_tracebacks = str(ROOT / "tests/support/faulty_decoder"), True
    crashing, killed, buggy = (pictures.encode(pictures.sign(canvas=(width, 90))) for width in (666, 667, 668))
    api = installation.start("--workers=0").api()
    for content in (killed, buggy):
        reply = api.post("/assets", files={"file": content})
        assert (reply.status_code, "says nothing of the file" in reply.json()["error"]) == (503, True)
    assert all(cause in installation.log.read_text() for cause in ("status -9", "the library has dropped"))
    upload(api, sign("Bridge"))

    for name, content in {"a.png": crashing, "b.png": killed, "c.png": buggy, "d.txt": b"Notes", "e.png": None}.items():
        write(f"scans/{name}", content)
    result = installation.run("read", "scans")
    said = dict(line.split(": ", 1) for line in result.stderr.splitlines() if line.startswith("scans/"))
    assert (result.returncode, pictures.NOTICE in result.stdout) == (1, True)
    assert ["damaged" in said[f"scans/{name}.png"] for name in "abc"] == [True, False, False]
    assert said["scans/d.txt"].startswith("Skipped")


def test_the_disk_fills_during_an_upload_and_files_can_still_be_deleted(installation):
    """The data folder is a small file system that only the server's processes can see."""
    own_mounts = ["unshare", "--user", "--map-root-user", "--mount"]
    if not shutil.which("unshare") or subprocess.run([*own_mounts, "true"]).returncode:
        stop_for_lack_of("Linux's user namespaces", "sysctl kernel.unprivileged_userns_clone=1")
    site = installation
    site.data.mkdir()
    script = (
        'mount -t tmpfs -o size=80m none "$TEXTSIFT_DATA_DIR" && "$0" add-user a --team A --role admin --token >token'
    )
    site.command, site.expects_tracebacks = (
        (*own_mounts, "sh", "-c", f'{script} && exec "$0" "$@"', *site.command),
        True,
    )
    site.start_with_one_reader()
    api = site.api_with((site.folder / "token").read_text().strip())
    seen = Path(f"/proc/{site.process.pid}/root{site.data}")
    first = upload(api, sign("Harbour"))
    ((line,),) = wait_for(lambda: lines(api, first, "id"), "the reading")
    assert api.post(f"/lines/{line}/review", json={"verdict": "correct", "text": "Harbor"}).is_success
    spare = [upload(api, sign(text)) for text in ("Bridge", "Market")]
    wait_for(lambda: all(lines(api, asset, "id") for asset in spare), "the other readings")

    request = api.build_request("POST", "/assets", files={"file": sign("Station") + bytes(10_000_000)})
    body, connection = request.read(), http.client.HTTPConnection("127.0.0.1", site.port, timeout=PATIENCE)
    free = shutil.disk_usage(seen).free
    connection.request("POST", request.url.path, body[:5_000_000], dict(request.headers) | {"connection": "keep-alive"})
    wait_for(lambda: shutil.disk_usage(seen).free < free - 4_000_000, "the first half to be stored")
    with pytest.raises(OSError, match="No space"):
        (seen / "ballast").write_bytes(bytes(90_000_000))
    connection.send(body[5_000_000:])
    reply = connection.getresponse()
    assert (reply.status, "disk is too full" in json.load(reply)["error"]) == (507, True)
    wait_for(lambda: shutil.disk_usage(seen).free > 4_000_000, "the first half to be dropped")
    with pytest.raises(OSError, match="No space"):
        (seen / "more ballast").write_bytes(bytes(90_000_000))
    for size in (0, 2_000_000):
        assert api.post("/assets", files={"file": sign("Station") + bytes(size)}).status_code == 507

    for asset in spare:  # each time, the disk is as full as can be
        with pytest.raises(OSError, match="No space"):
            (seen / f"{asset} ballast").write_bytes(bytes(90_000_000))
        assert api.delete(f"/assets/{asset}").status_code == 200

    for ballast in seen.glob("*ballast"):
        ballast.unlink()
    second = upload(api, sign("Station") + bytes(10_000_000))
    assert wait_for(lambda: lines(api, second, "text"), "the reading") == [("Station",)]
    assert (lines(api, first, "text"), len(api.get("/assets").json()["items"])) == ([("Harbor",)], 2)
    assert list((seen / "incoming").iterdir()) == []


def zip_claiming(name, size):
    """Its one entry says that it unpacks to `size` bytes."""
    with zipfile.ZipFile(out := io.BytesIO(), "w") as archive:
        archive.writestr(name, b"{}")
        archive.getinfo(name).file_size = size
    return out.getvalue()


def test_inputs_past_each_limit_are_refused_under_a_cap_on_memory(installation):
    """No process may take 700 MB, which each of these files would pass if it were decoded."""
    installation.command = ("sh", "-c", 'ulimit -d 700000 && exec "$0" "$@"', *installation.command)
    installation.env["TEXTSIFT_MAX_UPLOAD_MB"] = "20"
    api = installation.start("--workers=0").api()
    dataset = api.post("/datasets", json={"name": "Meters", "kind": "lines"}).json()["id"]
    files = [
        ("/assets", pictures.png_claiming(20_000, 10_001), "200 megapixels"),
        ("/assets", pictures.png_claiming(10**6, 10**6), "200 megapixels"),
        ("/assets", blank_pdf(2001), "2,000 pages"),
        ("/assets", tiff_of(2001), "2,000 pages"),
        ("/assets", blank(8200, 16), "limit of 8K"),
        ("/assets", blank(64, 64, (0, 25 * 3600)), "limit of 24 hours"),
        ("/assets", bytes(22_000_000), "limit of 20 MB"),
        (f"/datasets/{dataset}/add-archive", zip_claiming("a.png", 21 * 10**9), "more than 20 GB"),
        ("/models", zip_claiming("manifest.json", 10**9), "more than 500 MB"),
    ]
    for route, content, cause in files:
        assert cause in api.post(route, files={"file": content}).json()["error"]
    many = {"kind": "revise", "lines": [{"id": dataset}] * 501}
    requests = [
        (api.get("/search", params={"q": "a" * 201}), "at most 200"),
        (api.get("/assets", params={"limit": 201}), "200"),
        (api.post(f"/lines/{dataset}/review", json={"verdict": "correct", "text": "a" * 2001}), "at most 2000"),
        (api.post("/review/actions", json=many), "at most 500"),
        (api.post("/review/actions", content=b"[" * 2_000_000), "too large"),
        (api.post("/review/actions", content=b"[" * 900_000), "parse"),
    ]
    for reply, cause in requests:
        assert cause in reply.json()["error"]
    assert installation.rows("SELECT * FROM jobs_job") == []
    upload(api, sign("Harbour"))
