from django.db import models

from webapp.accounts.models import Membership, Record, Team, User


class Asset(Record):
    team = models.ForeignKey(Team, models.CASCADE, related_name="assets")
    uploaded_by = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    name = models.TextField()  # as the user had it, with its folders; never part of a path on disk
    sha256 = models.CharField(max_length=64)
    size = models.PositiveBigIntegerField()
    page_count = models.PositiveIntegerField()
    paged = models.BooleanField()

    class Meta:
        indexes = (models.Index(fields=("team", "-created_at")),)
        constraints = (models.UniqueConstraint(fields=("team", "sha256"), name="a_team_holds_a_file_once"),)

    def __str__(self) -> str:
        return self.name

    @property
    def base_name(self) -> str:
        return self.name.rpartition("/")[2]

    def may_be_deleted_by(self, membership: Membership) -> bool:
        return membership.is_admin or (membership.may_upload and self.uploaded_by_id == membership.user_id)
