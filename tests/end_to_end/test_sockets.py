"""Sockets and large requests, against the real server."""

import http.client
import json
import re

import pytest
from websockets.exceptions import ConnectionClosed, InvalidStatus

from tests.end_to_end.conftest import installed
from tests.support import pictures, training_data
from tests.support.installation import PATIENCE, Person, wait_for
from webapp.config.urls import socket_urlpatterns
from webapp.engine.zoo import presets

pytestmark = pytest.mark.both_stacks


@pytest.fixture(scope="module")
def site(tmp_path_factory, stack, migrated):
    with installed(tmp_path_factory.mktemp("site"), stack) as site:
        site.env["TEXTSIFT_MAX_UPLOAD_MB"] = "5"
        site.migrated = migrated
        site.owner = site.start("--workers=1").first_user()
        yield site


def invited(site, name, role="member"):
    page = site.owner.post(f"{site.owner.library}invitations/", {"role": role}).text
    person = Person(site.address)
    person.sign_up(re.search(r"/join/[\w-]+/", page)[0], name)
    return person


def leave(site, person):
    person.post(re.search(r'action="(\S+/remove/)"', person.http.get(f"{site.owner.library}members/").text)[1])


def html_until(socket, wanted):
    seen = ""
    while wanted not in seen:
        regions = json.loads(socket.recv(PATIENCE))
        seen += "".join(part.get("html", "") for parts in regions.values() for part in parts)
    return seen


def refusal(person, path, **headers):
    with pytest.raises(InvalidStatus) as refused, person.socket(path, **headers):
        pass
    return refused.value.response.status_code


def test_stage_progress_and_overlay_are_pushed_and_a_new_socket_catches_up(site):
    with site.owner.socket(site.owner.library) as socket:
        site.owner.upload(pictures.paged(["Harbour"] * 30))
        seen = html_until(socket, 'data-state="done"')
    assert re.search(r"reading page \d+ of 30", seen)
    assert "<progress" in seen
    with site.owner.socket(site.owner.library) as socket:
        assert re.search(r"<path d=.M.*Harbour.*30 lines", html_until(socket, "data-state"), re.DOTALL)


def one_of_each_model_page(owner):
    """Their ids. The jobs are cancelled, since only the pages are wanted."""
    dataset = owner.post(f"{owner.library}datasets/new/", {"name": "Meters", "kind": "lines"}).url.path
    owner.post(
        f"{dataset}fill/",
        {"way": "import"},
        files={"file": training_data.zipped(training_data.labelled(training_data.displays(14, 0)))},
    )
    wait_for(lambda: "14 new samples" in owner.http.get(dataset).text, "the import")
    training = owner.post(owner.post(f"{dataset}seal/").url.path + "train/").url.path
    study = owner.post(f"{owner.library}studies/new/", {"name": "rotation"}).url.path
    for page in (study, training):
        owner.post(re.search(r'formaction="(\S+/cancel/)"', owner.http.get(page).text)[1])
    version = owner.post(f"{owner.library}models/upload/", files={"file": presets.shipped("verifier").content}).json()[
        "url"
    ]
    paths = {"dataset_id": dataset, "training_id": training, "study_id": study, "version_id": version}
    return {name: path.split("/")[-2] for name, path in paths.items()}


def test_every_socket_checks_the_team_and_the_origin(site):
    asset_id = site.owner.upload(pictures.encode(pictures.sign())).json()["id"]
    outsider = invited(site, "outsider")
    leave(site, outsider)
    own_team = outsider.post("/teams/new/", {"name": "Elsewhere"}).url.path
    routes = [
        str(pattern.pattern) for pattern in socket_urlpatterns if hasattr(pattern.callback.consumer_class, "refresh")
    ]
    ids = {"asset_id": asset_id, **one_of_each_model_page(site.owner)}
    assert len(routes) == 9
    for route in routes:
        rest = re.sub(r"<uuid:(\w+)>", lambda name: ids[name[1]], route.removeprefix("teams/<uuid:team_id>/"))
        path = site.owner.library + rest
        assert refusal(outsider, path) == refusal(Person(site.address), path) == 404
        assert refusal(site.owner, path, Origin="http://127.0.0.1:1") == 404
        if route.count("<uuid:") > 1:
            assert refusal(outsider, own_team + rest) == 404
        with site.owner.socket(path, Origin=site.address) as socket:
            assert "notice" in json.loads(socket.recv(PATIENCE))
    assert refusal(site.owner, "/nowhere/") == 404


@pytest.mark.parametrize("how", ["leaving", "removal", "logging-out"])
def test_an_open_socket_closes_when_its_user_loses_access(site, how):
    person = invited(site, how)
    with person.socket(site.owner.library) as socket:
        if how == "removal":
            members = site.owner.http.get(f"{site.owner.library}members/").text
            site.owner.post(re.search(r'action="(\S+/remove/)" data-confirm="Take removal', members)[1])
        else:
            leave(site, person) if how == "leaving" else person.post("/logout/")
        with pytest.raises(ConnectionClosed, match="4404"):
            html_until(socket, "never sent")


def test_a_large_body_is_refused_before_it_is_sent(site):
    def status(person, path, length):
        connection = http.client.HTTPConnection("127.0.0.1", site.port, timeout=PATIENCE)
        cookie = f"textsift_session={person.http.cookies.get('textsift_session')}"
        connection.request("POST", path, headers={"Content-Length": length, "Cookie": cookie})
        return connection.getresponse().status

    upload = f"{site.owner.library}upload/"
    assert status(site.owner, upload, 10**7) == 413
    assert status(site.owner, "/login/", 2 * 10**6) == 413
    assert status(Person(site.address), upload, 2 * 10**6) == 404
    assert status(invited(site, "viewer", "viewer"), upload, 2 * 10**6) == 403


def test_a_large_upload_comes_back_byte_for_byte(site):
    content = pictures.encode(pictures.sign(canvas=(1300, 1000)), "BMP")
    assert len(content) > 3 * 10**6
    assert site.owner.http.get(site.owner.upload(content).json()["url"] + "original").content == content
