"""Walks every URL, so that a new one cannot go unchecked."""

import re

import pytest
from django.test import Client
from django.urls import URLResolver, get_resolver

from tests.support import clips, training_data
from webapp.accounts import links, tokens
from webapp.datasets import sealing
from webapp.engine.training.settings import Settings
from webapp.engine.zoo import presets
from webapp.registry import studies, training, versions

PUBLIC = {"healthz", "setup", "join", "login", "forgotten", "reset", "metrics", "api-docs"}
PERSONAL = {"home", "logout", "password", "new-team", "email"}
LEAST_ROLE = {
    "export-selection": "viewer",
    "upload": "member",
    "delete-asset": "member",
    "act": "reviewer",
    "upcoming": "reviewer",
    "convert": "member",
    "read-again": "member",
    "cancel-job": "member",
    "retry-job": "member",
    "fetch-models": "member",
    "dismiss-models": "member",
    "try-version": "member",
    "name-letter": "member",
    "delete-study": "admin",
    **dict.fromkeys(
        ("new-dataset", "fill", "seal", "edit-sample", "train", "trial", "start-study", "save-cell"), "reviewer"
    ),
    **dict.fromkeys(("delete-dataset", "choose-models", "roll-back", "read-all", "upload-model", "activate"), "admin"),
    "change-role": "admin",
    "remove-member": "admin",
    "invite": "admin",
    "password-link": "admin",
    "new-token": "viewer",
    "revoke-token": "viewer",
    "withdraw-invitation": "admin",
}
READ_ROLE = {
    "review": "reviewer",
    "recurring": "reviewer",
    "line-reading": "reviewer",
    "audit": "admin",
}
OF_VIDEO = {"play", "convert", "read-again"}
REPLIES = {
    "upload": 400,
    "job": 302,
    **dict.fromkeys(("act", "upcoming", "fill", "edit-sample", "upload-model", "try-version", "name-letter"), 422),
}
ROLES = ["viewer", "member", "reviewer", "admin"]


def routes(patterns=None, prefix="/"):
    for pattern in patterns or get_resolver().url_patterns:
        if isinstance(pattern, URLResolver):
            if pattern.namespace not in ("admin", "api"):  # each has tests of its own
                yield from routes(pattern.url_patterns, prefix + str(pattern.pattern))
        else:
            yield pattern.name, prefix + str(pattern.pattern)


TEAM_ROUTES = {name: route for name, route in routes() if name not in PUBLIC | PERSONAL}


@pytest.fixture
def learnt(people, dataset, fill):
    """The ids of a dataset, and of all that comes of one."""
    fill(made := dataset(), training_data.labelled(training_data.displays(14, seed=0)))
    sealed = sealing.seal(made, people.admin.user)
    return {
        "dataset_id": made.pk,
        "sample_id": made.present[0].pk,
        "study_id": studies.start("glyphs", None, people.admin).pk,
        "kind": "html",
        "sealed_id": sealed.pk,
        "training_id": training.start(sealed, people.admin, Settings("reader")).pk,
        "version_id": versions.numbered(
            versions.stored(people.team, people.admin.user, presets.shipped("verifier"))
        ).pk,
    }


@pytest.fixture
def address(people, add, learnt, name):
    run = add(clips.encode(clips.subtitled([], 0.2)), read=False) if name in OF_VIDEO else add()
    links.invite(people.admin, "viewer")
    tokens.issue(people.viewer)
    values = {
        "token_id": people.viewer.tokens.get().pk,
        "team_id": people.team.pk,
        "asset_id": run.asset_id,
        "job_id": run.job_id,
        "member_id": people.admin.pk,
        "invitation_id": people.team.invitations.get().pk,
        "line_id": getattr(run.asset.entries.first(), "id", None),
        "number": 1,
        "format_name": "jsonl",
        **learnt,
    }
    return lambda route, **other: re.sub(r"<\w+:(\w+)>", lambda name: str((values | other)[name[1]]), route)


@pytest.mark.parametrize("name", TEAM_ROUTES)
def test_every_url_checks_the_team_and_the_role(people, address, name):
    route = TEAM_ROUTES[name]
    assert route.startswith("/teams/<uuid:team_id>/")
    url, method = address(route), "post" if name in LEAST_ROLE else "get"

    for any_method in ("get", "head", "post", "delete"):
        assert getattr(people.outsider.client, any_method)(url).status_code == 404
        assert getattr(Client(), any_method)(url).url.startswith("/login/")
    if route.count("<uuid:") > 1:
        through_own_team = address(route, team_id=people.outsider.team_id)
        assert getattr(people.outsider.client, method)(through_own_team, {"role": "viewer"}).status_code == 404

    least = ROLES.index((LEAST_ROLE | READ_ROLE).get(name, "viewer"))
    sent = {"role": "admin"} if method == "post" else {}
    for role in ROLES[:least]:
        assert getattr(getattr(people, role).client, method)(url, sent).status_code == 403
    allowed = getattr(getattr(people, ROLES[least]).client, method)(url, sent)
    assert allowed.status_code == REPLIES.get(name, 302 if method == "post" else 200)


@pytest.mark.parametrize("name", LEAST_ROLE)
def test_nothing_changes_on_a_get_or_without_a_csrf_token(people, address, name):
    url = address(TEAM_ROUTES[name])
    assert people.admin.client.get(url).status_code == 405
    people.admin.client.handler.enforce_csrf_checks = True
    assert people.admin.client.post(url, {"role": "admin"}).status_code == 403


@pytest.mark.parametrize("name", sorted(PERSONAL))
def test_personal_pages_need_a_login(db, name):
    assert Client().post(dict(routes())[name]).url.startswith("/login/")


def test_a_superuser_is_an_outsider_too(people):
    people.outsider.user.is_superuser = True
    people.outsider.user.save()
    assert people.outsider.client.get(people.url).status_code == 404
