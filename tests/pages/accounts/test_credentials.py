"""Tokens and password links."""

import re
from datetime import timedelta
from email import message_from_bytes, policy

import pytest
from aiosmtpd.controller import Controller
from django.test import Client
from django.utils import timezone

from tests.support.installation import PASSWORD, wait_for
from tests.support.servers import free_port
from webapp.accounts.models import Membership, PasswordLink, Token

NEW = {"new_password1": "another walk entirely", "new_password2": "another walk entirely"}


def test_a_token_is_shown_once_and_revoked_by_its_owner_or_an_admin(people):
    fields = {"name": "<Importer>", "is_read_only": "on"}
    page = people.member.client.post(f"{people.url}tokens/new/", fields, follow=True).text
    secret = re.search(r"textsift_[\w-]{40,}", page)[0]
    api = Client(headers={"Authorization": f"Bearer {secret}"})
    assert api.get("/api/v1/me").json()["is_read_only"]
    listed = {
        name: getattr(people, name).client.get(f"{people.url}tokens/").text for name in ("member", "reviewer", "admin")
    }
    assert ["&lt;Importer&gt;" in text for text in listed.values()] == [True, False, True]
    assert (secret in listed["member"], "last used" in listed["member"]) == (False, True)
    revoke = f"{people.url}tokens/{Token.objects.get().pk}/revoke/"
    assert [each.client.post(revoke).status_code for each in (people.reviewer, people.admin)] == [404, 302]
    assert api.get("/api/v1/me").status_code == 401


def link_for(people, member):
    page = people.admin.client.post(f"{people.url}members/{member.pk}/password-link/", follow=True).text
    return (found := re.search(r"/reset/[\w-]+/", page)) and found[0]


def test_an_admins_link_sets_a_password_once_and_ends_other_sessions_and_a_lockout(people):
    for _ in range(5):
        Client().post("/login/", {"username": "member", "password": "wrong"})
    link, browser = link_for(people, people.member), Client()
    assert browser.post(link, {"new_password1": "123", "new_password2": "123"}).status_code == 200
    assert browser.post(link, NEW, follow=True).request["PATH_INFO"] == people.url
    assert (Client().get(link).status_code, people.member.client.get(people.url).status_code) == (404, 302)
    assert Client().post("/login/", {"username": "member", "password": NEW["new_password1"]}).status_code == 302


def test_an_admins_link_never_opens_another_team_or_the_site(people):
    early = link_for(people, people.member)
    Membership.objects.create(team=people.outsider.team, user=people.member.user, role="viewer")
    assert (link_for(people, people.member), Client().get(early).status_code) == (None, 404)
    people.viewer.user.is_staff = True
    people.viewer.user.save()
    assert link_for(people, people.viewer) is None


@pytest.mark.parametrize("how", ["time", "a new password", "the admin's leaving"])
def test_a_link_ends_with(people, how):
    link = link_for(people, people.member)
    assert Client().get(link).status_code == 200
    if how == "time":
        PasswordLink.objects.update(expires_at=timezone.now() - timedelta(seconds=1))
    elif how == "a new password":
        people.member.client.post("/password/", {"old_password": PASSWORD, **NEW})
    else:
        people.admin.delete()
    assert Client().post(link, NEW).status_code == 404


@pytest.fixture
def letters(settings):
    """What a real mail server on loopback has received."""
    received = []

    class Mailbox:
        async def handle_DATA(self, server, session, envelope):
            received.append(message_from_bytes(envelope.content, policy=policy.default))
            return "250 OK"

    server = Controller(Mailbox(), "127.0.0.1", free_port())
    server.start()
    settings.SENDS_MAIL, settings.PUBLIC_URL = True, "http://text.example.org"
    settings.EMAIL_BACKEND = "django.core.mail.backends.smtp.EmailBackend"
    settings.EMAIL_HOST, settings.EMAIL_PORT = server.hostname, server.port
    yield received
    server.stop()


def test_a_link_is_mailed_once_and_no_one_learns_which_addresses_have_accounts(people, letters):
    assert (
        "not your password" in people.member.client.post("/email/", {"email": "x@example.org", "password": "no"}).text
    )
    people.member.client.post("/email/", {"email": "member@example.org", "password": PASSWORD})
    addresses = ("x@example.org", "Member@Example.org", "member@example.org")
    pages = [Client().post("/forgotten/", {"email": address}, follow=True).text for address in addresses]
    assert all("If an account has that address" in page for page in pages)
    (letter,) = wait_for(lambda: letters, "the letter")
    assert (letter["To"], PasswordLink.objects.count()) == ("member@example.org", 1)
    assert Client().post(re.search(r"http://text.example.org(\S+)", letter.get_content())[1], NEW).status_code == 302
    people.member.user.refresh_from_db()
    assert people.member.user.check_password(NEW["new_password1"])


def test_without_a_mail_server_the_page_says_whom_to_ask(db):
    page = Client().post("/forgotten/", {"email": "member@example.org"}).text
    assert ("admin of your team" in page, "Send me a link" in page) == (True, False)
