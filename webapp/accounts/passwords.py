"""Links that set a forgotten password: mailed to the user, or made by an admin."""

import logging
import secrets
import threading
from collections.abc import Callable
from datetime import timedelta

from django.core.mail import send_mail
from django.db import transaction
from django.utils import timezone

from webapp.accounts import audit
from webapp.accounts.links import LinkSpent, digest
from webapp.accounts.models import Membership, PasswordLink, Role, User

logger = logging.getLogger(__name__)

MAILED_LIFE = timedelta(hours=1)  # short, since the link lies in a mailbox
HANDED_LIFE = timedelta(days=1)  # an admin may need a while to pass the link on
_BETWEEN_MAILS = timedelta(minutes=5)
_LETTER = """Someone asked to set a new password for the account {name} in Textsift.
This link does that, once, within an hour:

{link}

If it was not you, do nothing. The password stays as it is.
"""


def may_reset(admin: User, user: User) -> bool:
    """Whoever holds the link can become the user, so it must open nothing that its maker does not already run."""
    if admin == user or not admin.is_active:
        return False
    own = admin.memberships.filter(role=Role.ADMIN).values("team")
    is_operator = user.is_staff or user.is_superuser
    return admin.is_superuser or not (
        is_operator or user.memberships.exclude(team__in=own).exists() or not user.memberships.exists()
    )


@transaction.atomic
def hand_out(member: Membership, by: Membership) -> str:
    """Call it only where `may_reset`."""
    audit.record(by, "made a password link for", member.user)
    return _issue(member.user, by.user, HANDED_LIFE)


def mail(address: str, link_to: Callable[[str], str]) -> None:
    """To each account that has the address. The caller learns nothing of whether there is one."""
    for user in User.objects.filter(email__iexact=address, is_active=True):
        if not user.password_links.filter(issued_by=None, created_at__gt=timezone.now() - _BETWEEN_MAILS).exists():
            letter = _LETTER.format(name=user.username, link=link_to(_issue(user, None, MAILED_LIFE)))
            threading.Thread(target=_send, args=(user.email, letter)).start()


def _send(address: str, letter: str) -> None:
    try:
        send_mail("Set a new Textsift password", letter, None, [address])
    except OSError as error:
        logger.error("A password link could not be mailed: %r", error)


def _issue(user: User, by: User | None, life: timedelta) -> str:
    token = secrets.token_urlsafe(24)
    user.password_links.filter(issued_by=by).delete()
    user.password_links.create(
        issued_by=by, digest=digest(token), replaces=_standing(user), expires_at=timezone.now() + life
    )
    return token


def _standing(user: User) -> str:
    return digest(f"{user.password} {user.email}")


def find(token: str) -> PasswordLink | None:
    link = PasswordLink.objects.filter(
        digest=digest(token), expires_at__gt=timezone.now(), user__is_active=True
    ).first()
    if link is None or link.replaces != _standing(link.user):
        return None
    return link if link.issued_by is None or may_reset(link.issued_by, link.user) else None


@transaction.atomic
def spend(link: PasswordLink, password: str) -> None:
    """Raises LinkSpent."""
    if not PasswordLink.objects.filter(pk=link.pk).delete()[0]:
        raise LinkSpent
    link.user.set_password(password)
    link.user.save(update_fields=["password"])
    for membership in link.user.memberships.all():
        audit.record(membership, "set a new password through a link from", link.issued_by or "their mail")
