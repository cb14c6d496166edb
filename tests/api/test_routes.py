"""The API through Django's client, with its jobs run in this process."""

import io
import re

import pytest
from django.test import Client

from tests.support import clips, pictures, training_data
from webapp.accounts import teams, tokens
from webapp.accounts.models import Role
from webapp.datasets import sealing
from webapp.engine.training.settings import Settings
from webapp.engine.zoo import presets
from webapp.registry import training, versions


class Api:
    def __init__(self, membership, **options):
        self.client = Client(headers={"Authorization": f"Bearer {tokens.issue(membership, **options)}"})

    def get(self, route, **query):
        return self.client.get(f"/api/v1{route}", query).json()

    def post(self, route, **body):
        return self.client.post(f"/api/v1{route}", body, "application/json").json()

    def send(self, route, content, **fields):
        return self.client.post(f"/api/v1{route}", {"file": io.BytesIO(content), **fields}).json()

    def walk(self, route, **query):
        page = self.get(route, limit=2, **query)
        return page["items"] + (self.walk(route, **query | {"after": page["after"]}) if page["after"] else [])


@pytest.fixture
def api(people):
    return Api(people.admin)


def test_every_route_checks_the_token_the_role_and_the_team(people, add, dataset, fill):
    run = add()
    fill(made := dataset(), training_data.labelled(training_data.displays(14, seed=0)))
    sealed = sealing.seal(made, people.admin.user)
    values = {
        "asset_id": run.asset_id,
        "job_id": run.job_id,
        "line_id": run.asset.entries.first().id,
        "dataset_id": made.pk,
        "sample_id": made.present[0].pk,
        "dataset_version_id": sealed.pk,
        "training_id": training.start(sealed, people.admin, Settings("reader")).pk,
        "model_id": versions.numbered(versions.stored(people.team, people.admin.user, presets.shipped("verifier"))).pk,
        "format": "jsonl",
    }
    clients = {name: Api(getattr(people, name)).client for name in (*Role.values, "outsider")}
    read_only, paths = Api(people.admin, is_read_only=True).client, Client().get("/api/v1/openapi.json").json()["paths"]
    bodies = {"review": {"verdict": "accept"}, "{sample_id}": {"label": "1"}, "add-rendered": {"alphabet": "a"}}

    def status(client, method, path):
        url, last = re.sub(r"{(\w+)}", lambda name: str(values[name[1]]), path), path.rpartition("/")[2]
        if method == "get":
            return client.get(url, {"q": "gate"}).status_code
        if last == "add-archive":
            return client.post(url, {"file": io.BytesIO(b"x")}).status_code
        return getattr(client, method)(url, bodies.get(last, {}), "application/json").status_code

    assert len(paths) > 35
    for path, method, operation in ((path, *each) for path, methods in paths.items() for each in methods.items()):
        least = Role.values.index(operation.get("x-role", "viewer"))
        assert status(Client(), method, path) == status(people.admin.client, method, path) == 401
        assert [status(clients[role], method, path) for role in Role.values[:least]] == [403] * least
        assert status(read_only, method, path) == (200 if method == "get" else 403), path
        assert method == "get" or least > 0
        if "_id}" in path:
            assert status(clients["outsider"], method, path) == 404, path
        elif method == "get":
            assert clients["outsider"].get(path, {"q": "gate"}).json().get("items", []) == []
    outsider = Api(people.outsider)
    assert outsider.post("/trainings", dataset_version=sealed.pk) == {"error": "Not found."}
    assert outsider.post("/activation", model=values["model_id"]) == {"error": "Not found."}
    assert outsider.post("/review/actions", kind="revise", lines=[{"id": values["line_id"]}]) == {"error": "Not found."}


def test_paging_gives_each_item_once_though_others_come_and_go(api, work):
    def upload(number):
        return api.send(
            "/assets", pictures.encode(pictures.sign(f"Gate {number}\nPier {number}\nDock")), name=f"box/{number}"
        )

    ids = [upload(number)["id"] for number in range(10, 15)]
    first = api.get("/assets", limit=2)
    upload(15)
    assert api.client.delete(f"/api/v1/assets/{ids[3]}").json() == {"deleted": ids[3]}
    assert [each["name"] for each in first["items"] + api.walk("/assets", after=first["after"])] == [
        f"box/{number}" for number in (14, 13, 12, 11, 10)
    ]
    work()
    assert [line["text"] for line in api.walk(f"/assets/{ids[0]}/lines")] == ["Gate 10", "Pier 10", "Dock"]
    confidences = [line["confidence"] for line in api.walk("/review/queue")]
    assert (len(confidences), confidences) == (15, sorted(confidences))
    assert (len(api.walk("/search", q="dock")), len(api.walk("/jobs", state="done"))) == (5, 5)
    assert "after" in api.get("/assets", after="WyJ4Il0")["error"]


def test_a_video_is_edited_exported_and_its_job_steered(api, work):
    asset = api.send("/assets", clips.encode(clips.subtitled(clips.DIALOGUE)), name="film.mp4")
    job = f"/jobs/{asset['job']}"
    assert (api.post(f"{job}/cancel")["state"], "already ended" in api.post(f"{job}/cancel")["error"]) == (
        "cancelled",
        True,
    )
    assert api.post(f"{job}/retry")["asset"] == asset["id"]
    work()
    line = api.get(f"/assets/{asset['id']}")["lines"][0]
    done = api.post("/review/actions", kind="split", lines=[{"id": line["id"]}], time=0.8)
    assert [(each["start"], each["end"]) for each in done["lines"]] == [(0.4, 0.8), (0.8, 1.2)]
    api.post("/review/actions", kind="undo", undoes=done["action"])
    api.post(f"/lines/{line['id']}/review", verdict="correct", text="=Dawn")
    steps = api.walk(f"/lines/{line['id']}/history")
    assert [(step["verb"], step["author"]) for step in steps] == [
        ("read", None),
        *((v, "admin") for v in ("split", "undid", "corrected")),
    ]
    export = api.get(f"/assets/{asset['id']}/exports/srt")
    assert (export["name"], "00:00:00,400 --> 00:00:01,200\n=Dawn" in export["text"]) == ("film.srt", True)
    assert '"\'=Dawn"' in api.client.get(f"/downloads/v1/assets/{asset['id']}/exports/csv").text
    assert "suits this format" in api.get(f"/assets/{asset['id']}/exports/alto")["error"]


@pytest.mark.slow
def test_from_an_archive_to_an_active_model_and_back(api, work):
    dataset = f"/datasets/{api.post('/datasets', name='Regions', kind='regions')['id']}"
    job = api.send(f"{dataset}/add-archive", training_data.zipped(training_data.regions(20)))
    work()
    assert (api.get(f"/jobs/{job['id']}")["state"], api.get(dataset)["sample_count"]) == ("done", 40)
    samples = api.walk(f"{dataset}/samples")
    assert (
        api.client.patch(f"/api/v1/samples/{samples[0]['id']}", {"label": "no"}, "application/json").json()["label"]
        == "not text"
    )
    api.client.delete(f"/api/v1/samples/{samples[1]['id']}")
    sealed = api.post(f"{dataset}/versions")
    assert (sealed["trained"] + sealed["held_out"], api.walk(f"{dataset}/versions")) == (39, [sealed])
    assert "must be one of" in api.post("/trainings", dataset_version=sealed["id"], classifier="forest")["error"]
    started = api.post("/trainings", dataset_version=sealed["id"], classifier="mlp", windows=200, notes="First")
    work()
    model = api.get(f"/trainings/{started['id']}")["model"]
    assert (api.get(f"/models/{model}")["title"], api.walk("/models")[0]["notes"]) == ("Verifier v1", "First")

    assert "Compare Verifier v1" in api.post("/activation", model=model)["error"]
    api.post(f"/models/{model}/trials")
    work()
    assert api.walk(f"/models/{model}/trials")[0]["result"]["tried"] == 0
    active = api.post("/activation", model=model)
    assert (active["verifier"], api.send("/assets", pictures.encode(pictures.sign()))["state"]) == (model, "queued")
    assert api.post("/activation/roll-back", number=active["number"])["verifier"] is None
    assert [each["verb"] for each in api.walk("/activation/history")] == ["rolled back", "activated Verifier v1"]
    assert "is kept" in api.client.delete(f"/api/v1{dataset}").json()["error"]


def test_a_removed_member_loses_pages_and_tokens_at_once(people):
    api = Api(people.member)
    assert api.get("/me")["team"]["name"] == "Archive"
    teams.remove(people.member)
    assert (api.get("/me"), people.member.client.get(people.url).status_code) == ({"error": tokens.UNKNOWN}, 404)


def test_text_that_postgresql_cannot_hold_is_no_fault(api, people):
    assert api.get("/search", q="a\0b")["items"] == []
    assert people.admin.client.get(f"{people.url}audit/", {"actor": "a\0b"}).status_code == 200
    assert "\0" not in api.post("/datasets", name="a\0b", kind="lines")["name"]
