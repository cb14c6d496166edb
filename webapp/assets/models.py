from django.db import models

from webapp.accounts.models import Membership, Record, Team, User
from webapp.jobs.models import Job


class Asset(Record):
    team = models.ForeignKey(Team, models.CASCADE, related_name="assets")
    uploaded_by = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    name = models.TextField()  # as the user had it, with its folders; never part of a path on disk
    sha256 = models.CharField(max_length=64)
    size = models.PositiveBigIntegerField()
    page_count = models.PositiveIntegerField()
    paged = models.BooleanField()

    is_video = models.BooleanField(default=False)  # the rest are of videos alone
    width = models.PositiveIntegerField(default=0)
    height = models.PositiveIntegerField(default=0)
    duration = models.FloatField(null=True)  # seconds, if the file states them
    origin = models.FloatField(default=0)  # the time of its first frame on its own clock
    browser_type = models.CharField(max_length=32, blank=True)  # empty unless browsers play the original

    class Meta:
        indexes = (models.Index(fields=("team", "-created_at")),)
        constraints = (models.UniqueConstraint(fields=("team", "sha256"), name="a_team_holds_a_file_once"),)

    def __str__(self) -> str:
        return self.name

    @property
    def base_name(self) -> str:
        return self.name.rpartition("/")[2]

    @property
    def frame_size(self) -> tuple[int, int]:
        return self.width, self.height

    def may_be_deleted_by(self, membership: Membership) -> bool:
        return membership.is_admin or (membership.may_upload and self.uploaded_by_id == membership.user_id)


class Proxy(Record):
    """A copy of a video that browsers play. It is there once its job is done."""

    asset = models.OneToOneField(Asset, models.CASCADE, related_name="proxy")
    job = models.OneToOneField(Job, models.CASCADE, related_name="proxy")
    parts = models.PositiveIntegerField(default=0)
    place = models.JSONField(null=True)  # where the next part starts, if there is to be one

    def __str__(self) -> str:
        return f"Proxy of {self.asset}"


class Imported(models.Model):
    """A file that `textsift import` has seen, so that the next import need not read it again."""

    asset = models.ForeignKey(Asset, models.CASCADE, related_name="imports")
    mark = models.CharField(max_length=64, db_index=True)  # a digest of its path, size and times

    def __str__(self) -> str:
        return self.mark
