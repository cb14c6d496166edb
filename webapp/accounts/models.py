import uuid
from typing import ClassVar

from django.contrib.auth.models import AbstractUser, UserManager
from django.db import models


class Record(models.Model):
    """A row whose id may appear in an address."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        abstract = True


class Users(UserManager["User"]):
    def get_by_natural_key(self, username: str | None) -> "User":
        """A name is found in any case. SQLite's own comparison would know the case of ASCII letters alone."""
        if exact := self.filter(username=username).first():
            return exact
        names = self.values_list("username", flat=True)
        alike = [name for name in names if name.casefold() == (username or "").casefold()]
        return self.get(username=alike[0] if len(alike) == 1 else username)


class User(AbstractUser):
    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)

    objects: ClassVar[Users] = Users()


class Team(Record):
    name = models.CharField(max_length=80)
    quota_mb = models.PositiveBigIntegerField("quota in MB", null=True, blank=True, help_text="Empty for the site's.")

    def __str__(self) -> str:
        return self.name


class Role(models.TextChoices):
    """Each role may do all that the ones before it may."""

    VIEWER = "viewer"
    MEMBER = "member"
    REVIEWER = "reviewer"
    ADMIN = "admin"


class Membership(Record):
    team = models.ForeignKey(Team, models.CASCADE, related_name="memberships")
    user = models.ForeignKey(User, models.CASCADE, related_name="memberships")
    role = models.CharField(max_length=16, choices=Role)

    class Meta:
        constraints = (
            models.UniqueConstraint(fields=("team", "user"), name="one_membership_in_a_team"),
            models.CheckConstraint(condition=models.Q(role__in=Role.values), name="membership_has_a_known_role"),
        )

    def __str__(self) -> str:
        return f"{self.user} in {self.team}"

    def has_role(self, role: str) -> bool:
        return Role.values.index(self.role) >= Role.values.index(role)

    @property
    def may_upload(self) -> bool:
        return self.has_role(Role.MEMBER)

    @property
    def may_review(self) -> bool:
        return self.has_role(Role.REVIEWER)

    @property
    def is_admin(self) -> bool:
        return self.has_role(Role.ADMIN)


class Invitation(Record):
    """A link that works once. Only its token's digest is stored."""

    team = models.ForeignKey(Team, models.CASCADE, related_name="invitations")
    role = models.CharField(max_length=16, choices=Role)
    digest = models.CharField(max_length=64, unique=True)
    invited_by = models.ForeignKey(Membership, models.CASCADE, related_name="invitations")
    expires_at = models.DateTimeField()

    def __str__(self) -> str:
        return f"{self.role} of {self.team}"


class SetupLink(Record):
    """The link that creates an installation's first account."""

    digest = models.CharField(max_length=64, unique=True)

    def __str__(self) -> str:
        return f"Set-up link of {self.created_at}"


class PasswordLink(Record):
    """It sets a user's password, once. With no `issued_by`, it was mailed to that user."""

    user = models.ForeignKey(User, models.CASCADE, related_name="password_links")
    issued_by = models.ForeignKey(User, models.CASCADE, null=True, related_name="+")
    digest = models.CharField(max_length=64, unique=True)
    replaces = models.CharField(
        max_length=64
    )  # a digest of the user's password and address; a change to either ends it
    expires_at = models.DateTimeField()

    def __str__(self) -> str:
        return f"Password link of {self.user}"


class Installation(Record):
    """The one row, with what all of an installation's machines must agree on."""

    secret_key = models.CharField(max_length=100)

    def __str__(self) -> str:
        return str(self.pk)


class Submission(models.Model):
    """A form that was sent lately. If it comes again, it is given the same answer, and nothing is done twice."""

    digest = models.CharField(max_length=64, primary_key=True)
    sent_at = models.DateTimeField(auto_now_add=True)
    location = models.TextField(blank=True)  # where the answer led; empty until there is one
    logged_in = models.ForeignKey(User, models.CASCADE, null=True, related_name="+")  # whom it logged in
    password_mark = models.CharField(max_length=128, blank=True)  # it changes with that user's password

    def __str__(self) -> str:
        return self.digest


class Token(Record):
    """It stands for one user in one team, and goes with that membership."""

    membership = models.ForeignKey(Membership, models.CASCADE, related_name="tokens")
    digest = models.CharField(max_length=64, unique=True)
    name = models.CharField(max_length=80, default="Command line")
    is_read_only = models.BooleanField(default=False)
    used_at = models.DateTimeField(null=True)  # to the minute

    def __str__(self) -> str:
        return f"Token of {self.membership}"


class Event(Record):
    """A row of the audit log. Rows are only added, and change only when a file that they quote is deleted."""

    team = models.ForeignKey(Team, models.CASCADE, related_name="events", db_index=False)
    actor = models.CharField(max_length=150)
    verb = models.CharField(max_length=100)
    subject = models.TextField()
    quoted_asset = models.UUIDField(null=True, db_index=True)  # the file whose text the subject quotes
    unquoted = models.TextField(blank=True)  # the subject without that text

    class Meta:
        indexes = (models.Index(fields=("team", "-created_at")),)

    def __str__(self) -> str:
        return f"{self.actor} {self.verb} {self.subject}"
