"""The API, over real HTTP."""

import sys
import uuid
from pathlib import Path

import pytest

from tests.support import pictures, training_data
from tests.support.installation import wait_for
from webapp.engine.zoo import presets


@pytest.fixture
def client_of(installation):
    installation.env["TEXTSIFT_MAX_UPLOAD_MB"] = "3"
    installation.start_with_one_reader()

    def client(name, role, team="Archive"):
        api = installation.api(name, role, team)
        assert api.token not in repr(installation.rows("SELECT * FROM accounts_token"))
        return api

    return client


def when_read(api, asset_id, after=None):
    def look():
        asset = api.get(f"/assets/{asset_id}").json()
        return asset["state"] == "done" and asset["run"] != after and asset

    return wait_for(look, "the reading")


@pytest.mark.both_stacks
def test_upload_review_read_again_and_search(client_of):
    api = client_of("script", "reviewer")
    content = pictures.encode(pictures.sign("Gate 27 opens\nTickets here")) + bytes(1_500_000)
    created, again = (api.post("/assets", files={"file": ("a.png", content)}) for _ in range(2))
    assert (created.status_code, again.status_code, again.json()["id"]) == (201, 200, created.json()["id"])
    asset = when_read(api, created.json()["id"])
    gate, tickets = asset["lines"]

    review = f"/lines/{gate['id']}/review"
    assert api.post(review, json={"verdict": "correct", "text": "Café Müller", "revision": gate["revision"]}).is_success
    stale = api.post(review, json={"verdict": "accept", "revision": gate["revision"]})
    assert (stale.status_code, stale.json()["line"]["text"]) == (409, "Café Müller")
    assert api.post(f"/lines/{tickets['id']}/review", json={"verdict": "reject"}).json()["state"] == "rejected"

    for body in (None, {"models": "classic"}):
        assert api.post(f"/assets/{asset['id']}/runs", json=body).status_code == 201
        asset = when_read(api, asset["id"], after=asset["run"])
        assert [(line["id"], line["text"]) for line in asset["lines"]] == [(gate["id"], "Café Müller")]
    assert asset["models"]["preset"] == "classic"
    (hit,) = api.get("/search", params={"q": "cafe muller"}).json()["items"]
    assert (hit["asset"], hit["text"], hit["exact"]) == (asset["id"], "Café Müller", False)
    assert api.get("/search", params={"q": "tickets"}).json()["items"] == []


@pytest.mark.both_stacks
def test_every_refusal_is_json_with_its_cause(client_of):
    member, viewer, outsider = client_of("a", "member"), client_of("b", "viewer"), client_of("c", "admin", "Elsewhere")
    asset = when_read(member, member.post("/assets", files={"file": pictures.encode(pictures.sign())}).json()["id"])
    review, runs = f"/lines/{asset['lines'][0]['id']}/review", f"/assets/{asset['id']}/runs"
    nobody, accept = {"Authorization": "Bearer wrong"}, {"verdict": "accept"}
    refusals = [
        (401, member.get("/search?q=gate", headers=nobody)),
        (401, member.post("/assets", files={"file": bytes(2_000_000)}, headers=nobody)),
        (403, viewer.post("/assets", files={"file": b"x"})),
        (403, viewer.post(runs)),
        (403, member.post(review, json=accept)),
        (404, outsider.get(f"/assets/{asset['id']}")),
        (404, outsider.post(runs)),
        (404, outsider.post(review, json=accept)),
        (404, member.get(f"/assets/{uuid.uuid4()}")),
        (404, member.get("/assets/7")),
        (404, member.get("/../v2/assets")),
        (405, member.delete("/search")),
        (413, member.post("/assets", files={"file": bytes(3_500_000)})),
        (400, outsider.post(review, content=b"{")),
        (422, outsider.post(review, json={"verdict": "maybe"})),
        (422, member.post("/assets", files={"file": b"not a picture"})),
        (422, member.post("/assets")),
        (422, member.post(runs, json={"models": "pretrained"})),
        (422, member.get("/search")),
    ]
    assert [(reply.status_code, bool(reply.json()["error"])) for _, reply in refusals] == [
        (code, True) for code, _ in refusals
    ]
    assert outsider.get("/search?q=gate").json()["items"] == []


def test_schemathesis_finds_nothing(installation):
    """Most requests name things that exist. A well-formed value may still be refused, such as a file of noise."""
    api = installation.start("--workers=1").api()
    asset = when_read(api, api.post("/assets", files={"file": pictures.encode(pictures.sign())}).json()["id"])
    dataset = api.post("/datasets", json={"name": "Meters", "kind": "lines"}).json()["id"]
    api.post(
        f"/datasets/{dataset}/add-archive",
        files={"file": training_data.zipped(training_data.labelled(training_data.displays(14, 0)))},
    )
    installation.wait_until_idle()
    sealed = api.post(f"/datasets/{dataset}/versions").json()["id"]
    known = {
        "asset_id": asset["id"],
        "job_id": asset["job"],
        "line_id": asset["lines"][0]["id"],
        "dataset_id": dataset,
        "sample_id": api.get(f"/datasets/{dataset}/samples").json()["items"][0]["id"],
        "dataset_version_id": sealed,
        "training_id": api.post("/trainings", json={"dataset_version": sealed}).json()["id"],
        "model_id": api.post("/models", files={"file": presets.shipped("verifier").content}).json()["id"],
    }
    installation.press_ctrl_c()
    installation.start("--workers=0")
    (installation.folder / "schemathesis.toml").write_text(
        "[parameters]\n" + "".join(f'"path.{name}" = "{value}"\n' for name, value in known.items())
    )
    command = [Path(sys.executable).with_name("schemathesis"), "run", f"{installation.address}/api/v1/openapi.json"]
    options = [
        "--seed=1",
        "--max-examples=10",
        "--phases=examples,coverage,fuzzing",
        "--exclude-checks=positive_data_acceptance",
    ]
    installation.env["no_proxy"] = "127.0.0.1"
    for methods in ("--exclude-method=DELETE", "--include-method=DELETE"):
        result = installation.run(*options, methods, "-H", f"Authorization: Bearer {api.token}", command=command)
        assert result.returncode == 0, result.stdout
