from django.db import models

from webapp.accounts.models import Record, Team, User
from webapp.engine.datasets import sample as engine
from webapp.engine.training.settings import DATASET_KINDS
from webapp.jobs.models import Job


class Dataset(Record):
    team = models.ForeignKey(Team, models.CASCADE, related_name="datasets")
    name = models.CharField(max_length=100)
    kind = models.CharField(max_length=16, choices=[(kind, kind) for kind in engine.KINDS])
    revision = models.PositiveIntegerField(default=0)  # rises with each change to its samples

    def __str__(self) -> str:
        return self.name

    @property
    def folder(self) -> str:
        return f"teams/{self.team_id}/datasets/{self.pk}"

    @property
    def teaches(self) -> str:
        return next(model for model, kind in DATASET_KINDS.items() if kind == self.kind)

    @property
    def present(self) -> models.QuerySet["Sample"]:
        return self.samples.filter(is_present=True).order_by("serial")


class Addition(Record):
    """One job's samples. They become present when it ends."""

    class Way(models.TextChoices):
        REVIEW = "review"
        FONTS = "fonts"
        IMPORT = "import"

    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="additions")
    job = models.OneToOneField(Job, models.CASCADE, related_name="addition")
    way = models.CharField(max_length=16, choices=Way)
    options = models.JSONField(default=dict)
    count = models.PositiveIntegerField(default=0)
    is_complete = models.BooleanField(default=False)  # all of its samples are saved, and some may be present

    def __str__(self) -> str:
        return self.job.title

    @property
    def upload(self) -> str:
        return f"{self.dataset.folder}/uploads/{self.pk}.zip"


class Sealing(Record):
    """A job that seals a large dataset."""

    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="sealings")
    job = models.OneToOneField(Job, models.CASCADE, related_name="sealing")
    author = models.ForeignKey(User, models.PROTECT, related_name="+")

    def __str__(self) -> str:
        return self.job.title


class Sample(Record):
    """A copy, which outlives what it was cut from. A removed one keeps its row, so that no addition brings it back."""

    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="samples", db_index=False)
    addition = models.ForeignKey(Addition, models.CASCADE, related_name="samples")
    serial = models.PositiveBigIntegerField()
    digest = models.CharField(max_length=32)  # of all but its label
    is_present = models.BooleanField(default=False)
    is_edited = models.BooleanField(default=False)
    label = models.TextField()
    source = models.TextField()
    origin = models.TextField()
    corners = models.JSONField()
    png = models.BinaryField()

    class Meta:
        indexes = (
            models.Index(fields=("dataset", "is_present", "serial")),
            models.Index(fields=("dataset", "is_present", "label", "serial")),
            models.Index(fields=("dataset", "digest")),
        )

    def __str__(self) -> str:
        return self.label

    def copy(self) -> engine.Sample:
        return engine.Sample(bytes(self.png), self.corners, self.label, self.source, self.origin)


class DatasetVersion(Record):
    """It never changes. `objection` is why it cannot be trained on, if it cannot."""

    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="versions")
    number = models.PositiveIntegerField()
    revision = models.PositiveIntegerField()  # the dataset's
    author = models.ForeignKey(User, models.PROTECT, related_name="+")
    sha256 = models.CharField(max_length=64)
    size = models.PositiveBigIntegerField(default=0)
    trained = models.PositiveIntegerField()
    held_out = models.PositiveIntegerField()
    sources = models.PositiveIntegerField()
    objection = models.TextField(blank=True)

    class Meta:
        ordering = ("-number",)
        constraints = (models.UniqueConstraint(fields=("dataset", "number"), name="a_dataset_has_each_version_once"),)

    def __str__(self) -> str:
        return f"{self.dataset} v{self.number}"

    @property
    def file(self) -> str:
        return f"{self.dataset.folder}/{self.sha256}.zip"
