from django.db import models

from webapp.accounts.models import Record
from webapp.assets.models import Asset
from webapp.engine import presets
from webapp.jobs.models import Job, State
from webapp.registry.models import ModelVersion


class Run(Record):
    """One reading of an asset. Its job writes it a page at a time, and nothing edits it."""

    asset = models.ForeignKey(Asset, models.CASCADE, related_name="runs")
    job = models.OneToOneField(Job, models.CASCADE, related_name="run")
    preset = models.CharField(max_length=32)
    locator = models.ForeignKey(ModelVersion, models.PROTECT, null=True, related_name="+")  # none: by edges
    verifier = models.ForeignKey(ModelVersion, models.PROTECT, related_name="+")
    reader = models.ForeignKey(ModelVersion, models.PROTECT, related_name="+")
    is_current = models.BooleanField(default=False)
    warnings = models.JSONField(default=list)

    class Meta:
        ordering = ("-is_current", "-created_at")  # an asset's first run is the one to show
        constraints = (
            models.UniqueConstraint(fields=("asset",), condition=models.Q(is_current=True), name="one_current_run"),
        )

    def __str__(self) -> str:
        return f"{self.preset} on {self.asset}"

    @property
    def state(self) -> str:
        """The job's state, or `partial` where it ended with some of the file unread."""
        return "partial" if self.job.state == State.DONE and self.warnings else self.job.state

    @property
    def model_names(self) -> dict[str, str]:
        return presets.model_names(self.preset, self.locator, self.verifier, self.reader)


class Page(Record):
    """A page that was read or, with an `error` and no size, one that could not be decoded."""

    run = models.ForeignKey(Run, models.CASCADE, related_name="pages")
    number = models.PositiveIntegerField()
    width = models.PositiveIntegerField(default=0)
    height = models.PositiveIntegerField(default=0)
    error = models.TextField(blank=True)

    class Meta:
        ordering = ("number",)
        constraints = (models.UniqueConstraint(fields=("run", "number"), name="a_run_reads_a_page_once"),)

    def __str__(self) -> str:
        return f"Page {self.number}"


class Line(Record):
    page = models.ForeignKey(Page, models.CASCADE, related_name="lines")
    rejected = models.BooleanField()
    position = models.PositiveIntegerField()  # reading order, or for rejected candidates the order of their scores
    polygon = models.JSONField()
    verifier_score = models.FloatField()
    text = models.TextField(blank=True)
    confidence = models.FloatField(null=True)
    words = models.JSONField()  # [confidence, polygon] for each word of the text
    characters = models.JSONField()  # [confidence, {runner-up: chance}] for each character of the text

    class Meta:
        ordering = ("rejected", "position")
        constraints = (models.UniqueConstraint(fields=("page", "rejected", "position"), name="one_line_in_a_position"),)

    def __str__(self) -> str:
        return self.text
