"""Tokens for the API. Only their digests are stored."""

import secrets

from webapp.accounts import audit
from webapp.accounts.links import digest
from webapp.accounts.models import Membership, Token


def issue(membership: Membership) -> str:
    token = f"textsift_{secrets.token_urlsafe(32)}"
    Token.objects.create(membership=membership, digest=digest(token))
    audit.record(membership, "was given", "an API token")
    return token


def membership_of(token: str) -> Membership | None:
    found = Membership.objects.filter(tokens__digest=digest(token), user__is_active=True)
    return found.select_related("team", "user").first()
