"""What earlier releases stored opens whole. Never change the files beside this one: add a release's with `write`."""

import json
import shutil
import sqlite3
import zipfile
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import pytest

from tests.end_to_end.conftest import installed
from tests.support import pictures, training_data
from tests.support.installation import PASSWORD, Person
from webapp.engine.studies import letter_demo
from webapp.engine.zoo import presets
from webapp.engine.zoo.model_files import ModelFile

HERE = Path(__file__).parent
RELEASES = sorted(path.parent.name for path in HERE.glob("*/expected.json"))
PEOPLES_TABLES = ("accounts", "assets", "datasets", "detections", "registry", "review")


def tables(path):
    with closing(sqlite3.connect(path)) as database:
        database.row_factory = sqlite3.Row
        names = [row[0] for row in database.execute("SELECT name FROM sqlite_master WHERE type = 'table'")]
        return {
            name: list(map(dict, database.execute(f"SELECT * FROM {name}")))
            for name in names
            if name.startswith(PEOPLES_TABLES)
        }


def assert_it_all_opens(site, release):
    expected = json.loads((HERE / release / "expected.json").read_text("utf-8"))
    assert "Faults: 0. Stray files: 0." in site.run("check").stdout
    owner = Person(site.start("--workers=1", "--trainers=0").address).log_in("owner", PASSWORD)
    for address, lines in expected["exports"].items():
        now = owner.http.get(f"{address}export/jsonl").json()["lines"]
        assert [{name: line[name] for name in then} for line, then in zip(now, lines, strict=True)] == lines
        assert owner.http.get(address).is_success
    api = site.api_with(expected["token"])
    assert [hit["text"] for hit in api.get("/search?q=muller").json()["items"]] == ["Café Müller"]
    models, (dataset,) = api.get("/models").json()["items"], api.get("/datasets").json()["items"]
    assert api.get("/activation").json()["reader"] == models[0]["id"]
    for page in ("jobs/", "dashboard/", f"datasets/{dataset['id']}/", *(f"models/{each['id']}/" for each in models)):
        assert owner.http.get(owner.library + page).is_success
    site.wait_until_idle()
    assert [hit["name"] for hit in api.get("/search?q=waiting").json()["items"]] == ["queued.png"]


@pytest.mark.parametrize("release", RELEASES)
def test_a_data_folder(tmp_path, release):
    with installed(tmp_path, None) as site:
        shutil.copytree(HERE / release / "data", site.data)
        before, migrations = tables(site.data / "textsift.sqlite3"), site.rows("SELECT * FROM django_migrations")
        site.run("check", "--quick")
        after = tables(site.data / "textsift.sqlite3")
        for name, rows in before.items():
            assert all(any(row.items() <= other.items() for other in after[name]) for row in rows), name
        assert all(size > 0 for (size,) in site.rows("SELECT size FROM datasets_datasetversion"))
        was_migrated = migrations != site.rows("SELECT * FROM django_migrations")
        assert [tables(copy) for copy in site.data.glob("backups/*")] == ([before] if was_migrated else [])
        assert_it_all_opens(site, release)


@pytest.mark.parametrize("release", [release for release in RELEASES if (HERE / release / "backup").exists()])
def test_a_backup(tmp_path, release, cluster):
    """It is put together from the data folder, so that the repository holds each file once."""
    data, manifest = HERE / release / "data", HERE / release / "backup/manifest.json"
    with zipfile.ZipFile(tmp_path / "backup.zip", "w") as backup:
        backup.write(manifest, "manifest.json")
        backup.write(data / "textsift.sqlite3", "database.sqlite3")
        for name in json.loads(manifest.read_bytes())["files"]:
            backup.write(data / "media" / name, f"files/{name}")
    with installed(tmp_path, cluster) as site:
        assert site.run("restore", "backup.zip").returncode == 0
        assert_it_all_opens(site, release)


def test_the_upgrade_takes_a_deleted_files_words_out_of_the_audit_log(tmp_path):
    subjects = ["“Café Müller” in notice.png", "“A private matter” in deleted.png"]
    with installed(tmp_path, None) as site:
        shutil.copytree(HERE / "0.2.0/data", site.data)
        with closing(sqlite3.connect(site.data / "textsift.sqlite3", isolation_level=None)) as database:
            for verb, subject in zip(("corrected", "sealed"), subjects, strict=True):
                database.execute("UPDATE accounts_event SET subject = ? WHERE verb = ?", [subject, verb])
            database.execute("UPDATE accounts_event SET verb = 'corrected' WHERE verb = 'sealed'")
        site.run("check", "--quick")
        logged = site.rows("SELECT subject, quoted_asset IS NULL FROM accounts_event WHERE verb = 'corrected'")
    assert sorted(logged) == [("a line in deleted.png", True), (subjects[0], False)]


def test_data_from_a_newer_release_is_left_alone(tmp_path):
    with installed(tmp_path, None) as site:
        shutil.copytree(HERE / RELEASES[-1] / "data", site.data)
        with closing(sqlite3.connect(site.data / "textsift.sqlite3", isolation_level=None)) as database:
            database.execute(
                "INSERT INTO django_migrations (app, name, applied) VALUES ('jobs', '9999_later', '2040-01-01')"
            )
        assert "written by a newer Textsift" in site.run("serve", "--port=0").stderr


@pytest.mark.parametrize(
    ("name", "stage", "picture", "text"),
    [
        ("verifier", "verifier", pictures.sign(), pictures.NOTICE),
        ("glyphs", "reader", pictures.sign("HEDGE CODE"), "HEDGE CODE"),
        ("reader", "reader", training_data.display(training_data.UNSEEN), training_data.UNSEEN),
    ],
    ids=["verifier", "glyphs", "reader"],
)
def test_a_model_file(name, stage, picture, text):
    preset = replace(presets.builtin(), **{stage: ModelFile.read(HERE / f"models/{name}.zip")})
    assert [line.text for line in presets.ready(preset).read(picture).lines] == [text]


def test_a_rotation_studys_machines(tmp_path):
    pictures.sign("E", 60).rotate(40, expand=True, fillcolor="white").save(tmp_path / "letter.png")
    assert "E" in [
        guesses[0][0] for guesses in letter_demo.name(tmp_path / "letter.png", HERE / "models/letters.zip").values()
    ]
