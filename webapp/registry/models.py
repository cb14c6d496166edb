from uuid import UUID

from django.db import models

from webapp.accounts.models import Record, Team, User
from webapp.assets import store
from webapp.datasets.models import DatasetVersion
from webapp.engine.errors import Readable
from webapp.engine.studies.catalogue import STUDIES
from webapp.engine.studies.findings import Findings
from webapp.engine.training.settings import Settings
from webapp.engine.zoo.model_files import label
from webapp.jobs.models import Job

_TITLES = {"verifier": "Verifier", "glyphs": "Glyph reader", "lines": "Line reader"}


class ModelVersion(Record):
    """A model file that never changes. One with no team comes with the product, and has none of the later fields."""

    kind = models.CharField(max_length=32)
    name = models.CharField(max_length=100)
    sha256 = models.CharField(max_length=64)

    team = models.ForeignKey(Team, models.CASCADE, null=True, related_name="model_versions")
    number = models.PositiveIntegerField(null=True)
    author = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    notes = models.TextField(blank=True)
    dataset_version = models.ForeignKey(DatasetVersion, models.RESTRICT, null=True, related_name="+")  # none: uploaded
    preset = models.CharField(max_length=16, blank=True)  # the one that a reader goes with
    size = models.PositiveBigIntegerField(default=0)
    summary = models.JSONField(default=dict)  # settings, method, measures and speed
    report = models.JSONField(default=dict)  # curves, confusions and mistakes

    class Meta:
        constraints = (
            models.UniqueConstraint(
                fields=("sha256",), condition=models.Q(team=None), name="a_shipped_model_is_held_once"
            ),
            models.UniqueConstraint(fields=("team", "number"), name="a_team_has_each_version_once"),
        )

    def __str__(self) -> str:
        return label(self.name, self.sha256)

    @property
    def title(self) -> str:
        return f"{_TITLES[self.kind]} v{self.number}" if self.number else str(self)

    @property
    def stage(self) -> str:
        return "verifier" if self.kind == "verifier" else "reader"

    @property
    def settings(self) -> Settings | None:
        return Settings(**self.summary["settings"]) if "settings" in self.summary else None

    @property
    def file(self) -> str:
        return f"{f'teams/{self.team_id}/' if self.team_id else ''}models/{self.sha256}.zip"

    @property
    def source(self) -> Readable:
        return store.file(self.file)


class Training(Record):
    job = models.OneToOneField(Job, models.CASCADE, related_name="training")
    dataset_version = models.ForeignKey(DatasetVersion, models.CASCADE, related_name="trainings")
    author = models.ForeignKey(User, models.PROTECT, related_name="+")
    settings = models.JSONField()
    notes = models.TextField(blank=True)
    base = models.ForeignKey(ModelVersion, models.PROTECT, related_name="+")  # the shipped model that it is to beat
    progress = models.JSONField(default=dict)  # folds and losses so far
    result = models.OneToOneField(ModelVersion, models.CASCADE, null=True, related_name="training")

    def __str__(self) -> str:
        return self.job.title


class Study(Record):
    """With no `dataset_version` at first, its job renders one."""

    job = models.OneToOneField(Job, models.CASCADE, related_name="study")
    name = models.CharField(max_length=16)
    dataset_version = models.ForeignKey(DatasetVersion, models.RESTRICT, null=True, related_name="+")
    author = models.ForeignKey(User, models.PROTECT, related_name="+")
    is_rendered = models.BooleanField()
    found = models.JSONField(default=dict)

    class Meta:
        verbose_name_plural = "studies"

    def __str__(self) -> str:
        return STUDIES[self.name].title

    @property
    def findings(self) -> Findings:
        return Findings(**{"study": self.name, "is_rendered": self.is_rendered, **self.found})

    @property
    def file(self) -> str:
        """A rotation study's machines."""
        return f"teams/{self.job.team_id}/studies/{self.pk}.zip"


class Activation(Record):
    """The models that a team's new jobs get. Rows are only added, and the one with the highest number holds."""

    team = models.ForeignKey(Team, models.CASCADE, related_name="activations")
    number = models.PositiveIntegerField(default=0)
    author = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    verb = models.CharField(max_length=100, blank=True)
    preset = models.CharField(max_length=16, default="auto")
    verifier = models.ForeignKey(ModelVersion, models.PROTECT, null=True, related_name="+")  # none: the preset's
    reader = models.ForeignKey(ModelVersion, models.PROTECT, null=True, related_name="+")
    before = models.ForeignKey("self", models.CASCADE, null=True, related_name="+")  # what a rollback restores

    class Meta:
        ordering = ("-number",)
        constraints = (models.UniqueConstraint(fields=("team", "number"), name="one_activation_holds"),)

    def __str__(self) -> str:
        own = " and ".join(version.title for version in (self.verifier, self.reader) if version)
        return f"{self.preset}, with {own}" if own else self.preset

    @property
    def may_roll_back(self) -> bool:
        return self.before_id is not None


class Trial(Record):
    """A version and the team's present model for its stage, tried on the team's reviewed lines."""

    job = models.OneToOneField(Job, models.CASCADE, related_name="trial")
    version = models.ForeignKey(ModelVersion, models.CASCADE, related_name="trials")
    against = models.ForeignKey(ModelVersion, models.PROTECT, related_name="+")
    result = models.JSONField(null=True)

    class Meta:
        ordering = ("-created_at",)

    def __str__(self) -> str:
        return self.job.title

    def drop_lines_of(self, asset_id: UUID) -> None:
        """The file is being deleted, and its text with it."""
        for name in ("fixed", "broken") if self.result else ():
            self.result[name] = [line for line in self.result[name] if line["asset"] != str(asset_id)]
        self.save(update_fields=["result"])
