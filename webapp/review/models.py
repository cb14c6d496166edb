from typing import Any
from uuid import uuid4

from django.db import models

from webapp.accounts.models import Record, Team, User
from webapp.assets.models import Asset
from webapp.detections.models import Line
from webapp.registry.models import ModelVersion


class State(models.TextChoices):
    PENDING = "pending", "Not reviewed"
    ACCEPTED = "accepted"
    CORRECTED = "corrected"
    REJECTED = "rejected", "Not text"
    MISSED = "missed", "Near miss"  # the models turned it away
    REMOVED = "removed"  # merged into another line, or drawn and then undone


CONFIRMED = (State.ACCEPTED, State.CORRECTED)
SHOWN = (State.PENDING, State.ACCEPTED, State.CORRECTED)  # the states that count as the asset's text


class Outcome(models.TextChoices):
    """How a person's verdict compares with the models' work."""

    AGREED = "agreed"
    CORRECTED = "corrected"
    REJECTED = "rejected"
    ADDED = "added"  # rescued or drawn


class Wording(models.Model):
    """A line's place, time, text and standing."""

    page = models.PositiveIntegerField(default=1)
    position = models.FloatField(default=0)  # in reading order
    polygon = models.JSONField()
    start = models.FloatField(default=0)
    end = models.FloatField(default=0)
    role = models.CharField(max_length=16, blank=True)
    path = models.JSONField(default=list)
    text = models.TextField(blank=True)
    state = models.CharField(max_length=16, choices=State)
    outcome = models.CharField(max_length=16, choices=Outcome, blank=True)
    is_owned = models.BooleanField(default=False)  # a person has had a say, so no later reading replaces it

    # The machine's line that it came from, if any.
    line = models.ForeignKey(Line, models.SET_NULL, null=True, related_name="+")
    reader = models.ForeignKey(ModelVersion, models.PROTECT, null=True, related_name="+", db_index=False)
    confidence = models.FloatField(null=True)
    verifier_score = models.FloatField(default=0)

    class Meta:
        abstract = True

    def wording(self) -> dict[str, Any]:
        return {field.attname: getattr(self, field.attname) for field in Wording._meta.fields}

    @property
    def is_shown(self) -> bool:
        return self.state in SHOWN


class Entry(Wording):
    """A line as it now stands: the one source for pages, search, the API and exports. `entering` makes it."""

    serial = models.BigAutoField(primary_key=True)  # the search index needs a number
    id = models.UUIDField(unique=True, default=uuid4)
    team = models.ForeignKey(Team, models.CASCADE, related_name="entries", db_index=False)
    asset = models.ForeignKey(Asset, models.CASCADE, related_name="entries", db_index=False)
    revision = models.PositiveIntegerField(default=0)  # rises with each change
    rank = models.FloatField()  # the lowest is reviewed first
    plain = models.TextField(blank=True)  # the forms that are searched, or nothing if it is not to be found
    folded = models.TextField(blank=True)

    class Meta:
        verbose_name_plural = "entries"
        indexes = (
            models.Index(fields=("asset", "page", "start", "position")),
            # One for each filter of the queue.
            models.Index(fields=("team", "state", "rank")),
            models.Index(fields=("team", "state", "role", "rank")),
            models.Index(fields=("team", "state", "reader", "rank")),
            models.Index(fields=("asset", "state", "rank")),
        )

    def __str__(self) -> str:
        return self.text


class Revision(Record, Wording):
    """One step in a line's history. Rows are only added. A step with no `action` is the machine's."""

    team = models.ForeignKey(Team, models.CASCADE, related_name="+", db_index=False)
    asset = models.ForeignKey(Asset, models.CASCADE, related_name="revisions")
    key = models.UUIDField()  # the entry's id
    number = models.PositiveIntegerField()  # the entry's revision
    action = models.UUIDField(null=True, db_index=True)  # shared by all that one press of a key did
    verb = models.CharField(max_length=32)
    author = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")

    class Meta:
        ordering = ("number",)
        indexes = (models.Index(fields=("team", "-created_at")),)
        constraints = (models.UniqueConstraint(fields=("key", "number"), name="a_line_has_each_revision_once"),)

    def __str__(self) -> str:
        return f"{self.verb}: {self.text}"


class Check(Record):
    """A person's word that a page's lines are all there and all right."""

    asset = models.ForeignKey(Asset, models.CASCADE, related_name="checks")
    page = models.PositiveIntegerField()
    author = models.ForeignKey(User, models.PROTECT, related_name="+")
    action = models.UUIDField(null=True)  # undoing that takes the mark away

    class Meta:
        constraints = (models.UniqueConstraint(fields=("asset", "page"), name="a_page_is_checked_once"),)

    def __str__(self) -> str:
        return f"Page {self.page} of {self.asset}"


class Overwrite(Record):
    """A teammate replaced someone's correction. That person is told, until they dismiss it."""

    user = models.ForeignKey(User, models.CASCADE, related_name="overwrites")
    team = models.ForeignKey(Team, models.CASCADE, related_name="overwrites")
    replaced = models.ForeignKey(Revision, models.CASCADE, related_name="+")
    replacement = models.ForeignKey(Revision, models.CASCADE, related_name="+")

    def __str__(self) -> str:
        return f"{self.replaced}, replaced"


class Handout(models.Model):
    """A line that is in one reviewer's queue for now, and so in no one else's. It forbids nothing."""

    key = models.UUIDField(primary_key=True)  # the entry's id
    team = models.ForeignKey(Team, models.CASCADE, related_name="handouts")
    user = models.ForeignKey(User, models.CASCADE, related_name="+")
    until = models.DateTimeField()
    is_taken_over = models.BooleanField(default=False)  # from a teammate, whose page must be told

    def __str__(self) -> str:
        return str(self.key)


class Summary(models.Model):
    """What lists need to know of an asset's entries, so that they need not count them."""

    asset = models.OneToOneField(Asset, models.CASCADE, primary_key=True, related_name="summary")
    team = models.ForeignKey(Team, models.CASCADE, related_name="summaries", db_index=False)
    added_at = models.DateTimeField()  # the asset's
    version = models.UUIDField(default=uuid4)  # new at each change
    shown = models.PositiveIntegerField(default=0)
    pending = models.PositiveIntegerField(default=0)
    first_serial = models.BigIntegerField(null=True)
    last_serial = models.BigIntegerField(null=True)
    card = models.JSONField(default=dict)  # the first page's size, boxes and opening words

    class Meta:
        indexes = (
            models.Index(fields=("team", "pending", "shown")),
            models.Index(fields=("team", "added_at", "first_serial", "last_serial")),
        )

    def __str__(self) -> str:
        return f"{self.shown} lines"
