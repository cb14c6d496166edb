"""Tokens for the API. Only their digests are stored."""

import secrets
from contextlib import suppress
from datetime import timedelta

from django.db import DatabaseError, transaction
from django.db.models import QuerySet
from django.utils import timezone

from webapp.accounts import audit
from webapp.accounts.links import digest
from webapp.accounts.models import Membership, Token

UNKNOWN = "The token is missing or unknown."
READ_ONLY = "This token may only read."
_NOTED_EVERY = timedelta(minutes=1)


@transaction.atomic
def issue(membership: Membership, name: str = "Command line", *, is_read_only: bool = False) -> str:
    secret = f"textsift_{secrets.token_urlsafe(32)}"
    Token.objects.create(membership=membership, digest=digest(secret), name=name, is_read_only=is_read_only)
    audit.record(membership, "made the API token", name)
    return secret


def find(secret: str) -> Token | None:
    found = Token.objects.filter(digest=digest(secret), membership__user__is_active=True)
    token, now = found.select_related("membership__team", "membership__user").first(), timezone.now()
    if token and not (token.used_at and now - token.used_at < _NOTED_EVERY):
        with suppress(DatabaseError):  # a full disk must not stop a request that only reads
            Token.objects.filter(pk=token.pk).update(used_at=now)
    return token


def in_charge_of(membership: Membership) -> QuerySet[Token]:
    """One's own, or for an admin all of the team's."""
    return Token.objects.filter(membership__team=membership.team) if membership.is_admin else membership.tokens.all()


@transaction.atomic
def revoke(token: Token, by: Membership) -> None:
    audit.record(by, "revoked the API token", f"{token.name} of {token.membership.user}")
    token.delete()
