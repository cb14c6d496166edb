import re
from datetime import timedelta

import pytest
from django.test import Client
from django.utils import timezone

from tests.support.installation import PASSWORD
from webapp.accounts import links, teams
from webapp.accounts.models import Invitation, SetupLink, User


def account(name, password=PASSWORD):
    return {"username": name, "password1": password, "password2": password, "team": "Archive"}


def log_in(name, password=PASSWORD):
    return Client().post("/login/", {"username": name, "password": password})


def invitation(people, role="reviewer"):
    page = people.admin.client.post(f"{people.url}invitations/", {"role": role}, follow=True)
    return re.search(r"/join/[\w-]+/", page.text)[0]


def test_the_setup_link_makes_one_admin_once(db, client):
    stale, token = links.issue_setup_token(), links.issue_setup_token()
    assert token not in SetupLink.objects.get().digest
    assert client.post(f"/setup/{stale}/", account("first")).status_code == 404
    assert "too short" in client.post(f"/setup/{token}/", account("first", "short")).text
    assert "Drop images or videos here" in client.post(f"/setup/{token}/", account("first"), follow=True).text
    assert Client().post(f"/setup/{token}/", account("second")).status_code == 404
    assert User.objects.get().memberships.get().role == "admin"
    assert links.issue_setup_token() is None


def test_logging_in_and_out(people):
    browser = log_in("member").client
    assert browser.get("/").url == people.url
    browser.post("/logout/")
    assert browser.get(people.url).url.startswith("/login/")


def test_five_wrong_passwords_lock_that_name_only(people):
    assert [log_in("member", "guess").status_code for _ in range(5)] == [200, 200, 200, 200, 429]
    assert log_in("member").status_code == 429
    assert log_in("ｍember ").status_code == 429
    assert log_in("viewer").status_code == 302


def test_changing_the_password_logs_other_browsers_out(people):
    other, new = log_in("member").client, "another long phrase"
    people.member.client.post("/password/", {"old_password": PASSWORD, "new_password1": new, "new_password2": new})
    assert (people.member.client.get(people.url).status_code, other.get(people.url).status_code) == (200, 302)
    assert (log_in("member").status_code, log_in("member", new).status_code) == (200, 302)


def test_an_invitation_lets_one_newcomer_in_with_its_role(people):
    link = invitation(people)
    assert "already exists" in Client().post(link, account("MEMBER")).text
    assert Client().post(link, account("newcomer")).url == people.url
    assert people.team.memberships.get(user__username="newcomer").role == "reviewer"
    assert Client().post(link, account("latecomer")).status_code == 404


def test_a_user_joins_by_confirming_and_then_switches_between_teams(people):
    browser, link = people.outsider.client, invitation(people, "viewer")
    assert "Join Archive" in browser.get(link).text
    assert browser.get(people.url).status_code == 404
    browser.post(link)
    for url in (people.url, f"/teams/{people.outsider.team_id}/"):
        browser.get(url)
        assert browser.get("/").url == url


def test_a_teammate_who_opens_an_invitation_neither_spends_it_nor_changes_role(people):
    people.viewer.client.post(invitation(people, "admin"))
    assert Invitation.objects.count() == 1
    assert people.team.memberships.get(user=people.viewer.user).role == "viewer"


@pytest.mark.parametrize("end", ["expired", "withdrawn", "its admin stepped down"])
def test_an_invitation_stops_working(people, end):
    link = invitation(people)
    if end == "expired":
        Invitation.objects.update(expires_at=timezone.now() - timedelta(seconds=1))
    elif end == "withdrawn":
        people.admin.client.post(f"{people.url}invitations/{Invitation.objects.get().pk}/withdraw/")
    else:
        teams.change_role(people.reviewer, "admin")
        teams.change_role(people.admin, "viewer")
    assert Client().post(link, account("newcomer")).status_code == 404


def test_anyone_may_create_a_team_and_is_its_admin(people):
    page = people.viewer.client.post("/teams/new/", {"name": "<i>Mine</i>"}, follow=True)
    assert "&lt;i&gt;Mine" in page.text
    assert people.viewer.user.memberships.get(team__name="<i>Mine</i>").role == "admin"


@pytest.mark.parametrize("action", ["role", "remove"])
def test_the_last_admin_stays(people, action):
    page = people.admin.client.post(f"{people.url}members/{people.admin.pk}/{action}/", {"role": "viewer"}, follow=True)
    assert "A team needs an admin" in page.text
    assert people.team.memberships.get(user=people.admin.user).role == "admin"


@pytest.mark.parametrize("by", ["admin", "viewer"])
def test_someone_who_is_removed_or_leaves_loses_the_team(people, by):
    getattr(people, by).client.post(f"{people.url}members/{people.viewer.pk}/remove/")
    assert people.viewer.client.get(people.url).status_code == 404
    assert people.viewer.client.get("/").url == "/teams/new/"
