"""What a new user does first. `.ci/fresh-installs` runs it again on other Pythons, libraries and ways to install."""

import os

from tests.support import clips, pictures
from tests.support.installation import ROOT, wait_for

FILES = {
    "sign.png": (lambda: pictures.encode(pictures.sign()), [pictures.NOTICE]),
    "report.pdf": (lambda: pictures.paged(["Harbour", "Station"], "PDF", resolution=200), ["Harbour", "Station"]),
    "film.mkv": (
        lambda: clips.encode(clips.subtitled(clips.DIALOGUE), "matroska", sound="flac"),
        [clips.DAWN, clips.BRIDGE, clips.WALK],
    ),
}


def test_a_picture_a_pdf_and_a_video_are_read_by_the_command_and_by_upload(installation, write):
    site = installation
    site.migrated, site.command = None, (str(ROOT / "run"),)
    if command := os.environ.get("COMMAND_UNDER_TEST"):
        site.command = (command,)
    for name, (make, _) in FILES.items():
        write(f"media/{name}", make())
    write("media/notes.txt", b"Not a picture")
    result = site.run("read", "media")
    printed = [line for line in result.stdout.splitlines() if line and not line.startswith("==>")]
    assert (result.returncode, printed) == (0, [text for name in sorted(FILES) for text in FILES[name][1]])
    assert site.run("read", "media/report.pdf", "--format=pdf", "--out-dir=out").returncode == 0

    api = site.start().api()
    assets = {name: api.post("/assets", files={"file": (site.folder / "media" / name).read_bytes()}) for name in FILES}
    wait_for(lambda: all(job["finished_at"] for job in api.get("/jobs").json()["items"]), "the jobs to end")
    assert [job["state"] for job in api.get("/jobs").json()["items"]] == ["done"] * 4  # with the video's copy
    for name, reply in assets.items():
        assert [line["text"] for line in api.get(f"/assets/{reply.json()['id']}").json()["lines"]] == FILES[name][1]
    (hit,) = api.get("/search", params={"q": "bridge"}).json()["items"]
    assert api.post(f"/lines/{hit['id']}/review", json={"verdict": "accept"}).json()["state"] == "accepted"
