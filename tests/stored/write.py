"""Add the present release's data folder to those that every later one must open: python -m tests.stored.write

It goes through the pages, as people do. Model files are trained only if tests/stored/models is missing.
"""

import json
import re
import shutil
import sqlite3
import tempfile
import uuid
import zipfile
from contextlib import closing
from pathlib import Path

from tests.support import clips, pictures, training_data
from tests.support.installation import Installation

HERE = Path(__file__).parent
KINDS = {"verifier": "regions", "glyphs": "characters", "reader": "lines"}


def sealed(site, owner, kind, files=None, **fields):
    dataset = owner.post(f"{owner.library}datasets/new/", {"name": kind.title(), "kind": kind}).url.path
    owner.post(f"{dataset}fill/", fields or {"way": "import"}, files=files and {"file": training_data.zipped(files)})
    site.wait_until_idle()
    return owner.post(f"{dataset}seal/").url.path


def train_models(site, owner):
    (HERE / "models").mkdir()
    letters = sealed(site, owner, "characters", way="fonts", alphabet="ABCDEGHO")
    lessons_by_kind = {
        "verifier": (sealed(site, owner, "regions", training_data.regions(20)), {"windows": 300}),
        "glyphs": (letters, {"classifier": "bayes"}),
        "reader": (sealed(site, owner, "lines", training_data.labelled(training_data.displays(40, 1))), {}),
    }
    for kind, (version, settings) in lessons_by_kind.items():
        owner.post(f"{version}train/", settings)
        site.wait_until_idle()
        newest = re.search(r"models/[\da-f-]{36}/", owner.http.get(f"{owner.library}models/").text)[0]
        (HERE / f"models/{kind}.zip").write_bytes(owner.http.get(f"{owner.library}{newest}file").content)
    owner.post(f"{owner.library}studies/new/", {"name": "rotation", "version": letters.split("/")[-2]})
    site.wait_until_idle()
    shutil.copy(next(site.data.glob("media/teams/*/studies/*.zip")), HERE / "models/letters.zip")


def furnish(site, owner):
    """Gives what each asset's export holds."""
    files = {
        "notice.png": pictures.encode(pictures.sign("Gate 27 opens\nTickets here")),
        "box 1/letters.tif": pictures.paged(["First page", "Second page"], compression="tiff_adobe_deflate"),
        "film.avi": clips.encode(clips.subtitled(clips.DIALOGUE), "avi", options={"crf": "32"}),
    }
    addresses = [
        owner.post(f"{owner.library}upload/", {"name": name}, files={"file": part}).json()["url"]
        for name, part in files.items()
    ]
    site.wait_until_idle()
    verdicts = {
        "Gate 27 opens": {"verdict": "correct", "text": "Café Müller"},
        "Tickets here": {"verdict": "reject"},
        "Second page": {"verdict": "accept"},
        clips.WALK: {"verdict": "correct", "text": "Then we swim.", "end": 3.4},
    }
    lines = [
        {"id": key, **verdicts[text]}
        for key, text in site.rows("SELECT id, text FROM review_entry")
        if text in verdicts
    ]
    assert len(lines) == len(verdicts)
    owner.post(f"{owner.library}lines/", json={"kind": "revise", "action": str(uuid.uuid4()), "lines": lines})
    owner.post(f"{addresses[0]}read-again/")
    sealed(site, owner, "lines", training_data.labelled(training_data.displays(3, 0)))
    for kind in KINDS:
        version = owner.post(
            f"{owner.library}models/upload/", files={"file": (HERE / f"models/{kind}.zip").read_bytes()}
        )
    owner.post(f"{version.json()['url']}trial/")
    site.wait_until_idle()
    owner.post(f"{version.json()['url']}activate/")
    site.press_ctrl_c()
    site.start("--workers=0")
    owner.upload(pictures.encode(pictures.sign("Still waiting")), "queued.png")
    return {address: owner.http.get(f"{address}export/jsonl").json()["lines"] for address in addresses}


def main():
    with tempfile.TemporaryDirectory() as scratch:
        site = Installation(Path(scratch))
        site.env["HF_HUB_OFFLINE"] = "1"
        out = HERE / site.run("--version").stdout.split()[-1]
        try:
            if not (HERE / "models").exists():
                train_models(site, site.start().first_user())
                site.press_ctrl_c()
                shutil.rmtree(site.data)
            exports = furnish(site, site.start().first_user())
            token = site.api("script", "viewer").token
            site.press_ctrl_c()
        finally:
            site.kill_everything()
        shutil.copytree(site.data / "media", out / "data/media")
        with closing(sqlite3.connect(site.data / "textsift.sqlite3")) as database:
            database.executescript("UPDATE jobs_job SET worker = ''; DELETE FROM django_session")
            database.execute("VACUUM INTO ?", [str(out / "data/textsift.sqlite3")])
        (out / "expected.json").write_text(json.dumps({"token": token, "exports": exports}, ensure_ascii=False))
        if site.run("backup", "backup.zip").returncode == 0:
            with zipfile.ZipFile(site.folder / "backup.zip") as backup:
                backup.extract("manifest.json", out / "backup")


if __name__ == "__main__":
    main()
