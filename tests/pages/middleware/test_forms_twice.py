"""Every form may be sent twice, or late."""

import copy
import re
from urllib.parse import urlencode

import pytest
from django.test import Client

from tests.support.installation import PASSWORD
from webapp.accounts import links, passwords
from webapp.accounts.models import Invitation, Membership, Team, Token, User
from webapp.datasets.models import Dataset
from webapp.jobs.models import Job

NEW = "a second walk to the station"


def browser(member=None):
    client = Client(enforce_csrf_checks=True, headers={"Accept": "text/html"})
    if member:
        client.force_login(member.user, "django.contrib.auth.backends.ModelBackend")
    return client


def form(client, page, action=None, **fields):
    """Shows the page, and gives what sends its form."""
    token = re.search(r'name="csrfmiddlewaretoken" value="(\w+)"', client.get(page).text)[1]
    body, headers = urlencode({"csrfmiddlewaretoken": token, **fields}), {"Referer": f"http://testserver{page}"}
    return lambda: client.post(action or page, body, "application/x-www-form-urlencoded", True, headers=headers)


def account(name):
    return {"username": name, "password1": NEW, "password2": NEW}


@pytest.mark.parametrize("keeps_the_first_cookies", [True, False])
@pytest.mark.parametrize("kind", ["setup", "join", "reset", "login"])
def test_a_double_click_that_logs_in_ends_in_the_library(db, request, kind, keeps_the_first_cookies):
    people, client = kind != "setup" and request.getfixturevalue("people"), browser()
    send = {
        "setup": lambda: form(client, f"/setup/{links.issue_setup_token()}/", team="Archive", **account("member")),
        "join": lambda: form(client, f"/join/{links.invite(people.admin, 'viewer')}/", **account("new")),
        "reset": lambda: form(
            client, f"/reset/{passwords.hand_out(people.member, people.admin)}/", new_password1=NEW, new_password2=NEW
        ),
        "login": lambda: form(client, "/login/", username="member", password=PASSWORD),
    }[kind]()
    cookies = copy.deepcopy(client.cookies)
    first = send()
    client.cookies = client.cookies if keeps_the_first_cookies else cookies
    second = send()
    assert (second.status_code, second.redirect_chain[-1]) == (200, first.redirect_chain[-1])
    assert second.redirect_chain[-1][0] == f"/teams/{Team.objects.get(name='Archive').pk}/"


def test_a_form_that_logged_in_does_not_do_so_again_once_the_password_has_changed(people):
    client = browser()
    send, cookies = form(client, "/login/", username="member", password=PASSWORD), copy.deepcopy(client.cookies)
    send()
    people.member.user.set_password(NEW)
    people.member.user.save()
    client.cookies = cookies
    assert send().redirect_chain[-1][0].startswith("/login/")


@pytest.mark.parametrize(
    ("page", "action", "fields", "made"),
    [
        ("members/", "invitations/", {"role": "viewer"}, Invitation),
        ("tokens/", "tokens/new/", {"name": "Importer"}, Token),
        ("datasets/", "datasets/new/", {"name": "Meters", "kind": "lines"}, Dataset),
        ("studies/", "studies/new/", {"name": "rotation"}, Job),
    ],
)
def test_one_showing_of_a_form_makes_one_thing(people, page, action, fields, made):
    client = browser(people.admin)
    for count in (1, 2):
        send = form(client, people.url + page, people.url + action, **fields)
        assert [send().status_code, send().status_code, made.objects.count()] == [200, 200, count]


def test_deleting_twice_or_too_late_ends_in_the_library(people, add):
    page = f"{people.url}assets/{add().asset_id}/"
    mine, theirs = (form(browser(member), page, f"{page}delete/") for member in (people.member, people.admin))
    replies = [mine(), mine(), theirs()]
    assert [(reply.status_code, reply.redirect_chain[-1][0]) for reply in replies] == [(200, people.url)] * 3
    assert "no longer there" in replies[2].text


def test_logging_in_after_a_form_from_a_stale_tab_leads_back_to_its_page(people):
    client, page = browser(people.admin), f"{people.url}members/"
    send = form(client, page, f"{people.url}invitations/", role="viewer")
    del client.cookies["textsift_session"]
    asked = send()
    assert ("nothing was changed" in asked.text, Invitation.objects.count()) == (True, 0)
    reply = form(client, asked.redirect_chain[-1][0], username="admin", password=PASSWORD)()
    assert (reply.status_code, reply.redirect_chain[-1][0]) == (200, page)
    assert client.get(f"{people.url}invitations/").url == people.url


def test_a_login_page_that_was_left_open_during_another_login(people):
    client = browser()
    stale, fresh = (form(client, "/login/", username="member", password=PASSWORD) for _ in range(2))
    fresh()
    assert stale().redirect_chain[-1][0] == people.url


def test_a_name_logs_in_in_any_case_and_wrong_passwords_count_against_all(people):
    User.objects.create_user("ölaf", password=PASSWORD)
    assert Client().post("/login/", {"username": "ÖLAF", "password": PASSWORD}).status_code == 302
    for name in ("Member", "MEMBER", "mEmber", "membeR", "member"):
        Client().post("/login/", {"username": name, "password": "a guess"})
    assert Client().post("/login/", {"username": "MeMbEr", "password": PASSWORD}).status_code == 429


def test_the_sites_admin_keeps_a_teams_only_admin_and_its_changes_are_logged(people):
    User.objects.filter(username="outsider").update(is_staff=True, is_superuser=True)
    client, rows = people.outsider.client, "/admin/accounts/membership"
    assert "needs an admin" in client.post(f"{rows}/{people.admin.pk}/change/", {"role": "viewer"}).text
    assert client.post(f"{rows}/{people.admin.pk}/delete/", {"post": "yes"}).status_code == 403
    switched_off = {"username": "admin", "date_joined_0": "2020-01-01", "date_joined_1": "00:00"}
    assert (
        "only admin of Archive"
        in client.post(f"/admin/accounts/user/{people.admin.user_id}/change/", switched_off).text
    )

    client.post(f"{rows}/{people.member.pk}/change/", {"role": "reviewer"})
    client.post(f"{rows}/{people.viewer.pk}/delete/", {"post": "yes"})
    client.post(f"{rows}/add/", {"team": people.team.pk, "user": people.outsider.user_id, "role": "viewer"})
    assert [str(event) for event in people.team.events.order_by("created_at")] == [
        "The operator gave the role reviewer to member",
        "The operator removed viewer",
        "The operator gave the role viewer to outsider",
    ]
    assert Membership.objects.get(pk=people.admin.pk).role == "admin"
