from collections.abc import Iterable
from itertools import chain
from typing import Any

from django.db import models

from webapp.accounts.models import Record
from webapp.assets.models import Asset
from webapp.engine.results import Timing
from webapp.engine.selection import WHOLE, Selection
from webapp.engine.video import spans
from webapp.engine.zoo import presets
from webapp.jobs.models import Job, State
from webapp.registry.models import ModelVersion


class Run(Record):
    """One reading of an asset. Its job writes it a page or a span at a time. Once it is done, nothing edits it."""

    asset = models.ForeignKey(Asset, models.CASCADE, related_name="runs")
    job = models.OneToOneField(Job, models.CASCADE, related_name="run")
    preset = models.CharField(max_length=32)
    locator = models.ForeignKey(ModelVersion, models.PROTECT, null=True, related_name="+")  # none: by edges
    verifier = models.ForeignKey(ModelVersion, models.PROTECT, related_name="+")
    reader = models.ForeignKey(ModelVersion, models.PROTECT, related_name="+")
    is_current = models.BooleanField(default=False)
    warnings = models.JSONField(default=list)

    limit_fields = models.JSONField(default=dict)  # the rest are of videos alone
    timing_fields = models.JSONField(null=True)
    place = models.JSONField(null=True)  # where its job is to go on
    # A reading of a part keeps the earlier lines around it. Its timing then covers those too.
    kept_limit_fields = models.JSONField(default=list)  # of the readings that those lines came from
    is_mixed = models.BooleanField(default=False)  # some of those lines were read by other models

    class Meta:
        ordering = ("-created_at",)
        constraints = (
            models.UniqueConstraint(fields=("asset",), condition=models.Q(is_current=True), name="one_current_run"),
        )

    def __str__(self) -> str:
        return f"{self.preset} on {self.asset}"

    @staticmethod
    def to_show(runs: Iterable["Run"]) -> "Run | None":
        """Of an asset's runs: the first that is under way, the newest if it failed, the current one, or the newest."""
        ordered = sorted(runs, key=lambda run: run.created_at)
        active, current = (run for run in ordered if run.job.is_active), (run for run in ordered if run.is_current)
        failed = (run for run in ordered[-1:] if run.job.state == State.FAILED)
        return next(chain(active, failed, current, ordered[-1:]), None)

    def make_current(self, warnings: Iterable[str]) -> None:
        self.asset.runs.update(is_current=False)
        self.warnings, self.is_current = list(warnings), True
        self.save()

    @property
    def selection(self) -> Selection:
        return _selection(self.limit_fields)

    @property
    def all_selections(self) -> list[Selection]:
        """Its own, and those of the readings whose lines it kept."""
        return list(dict.fromkeys(map(_selection, [*self.kept_limit_fields, self.limit_fields])))

    @property
    def timings(self) -> list[Timing]:
        """While it is read in spans, one for each."""
        return [span.timing for span in self.spans.defer("place")] or [self.timing]

    @property
    def described(self) -> str:
        """Its models, and the part that it reads."""
        own = [version.title for version in (self.verifier, self.reader) if version.team_id]
        names = f"{self.preset}, with {' and '.join(own)}" if own else self.preset
        return f"{names}; {self.selection}" if self.selection.is_partial else names

    @property
    def timing(self) -> Timing:
        return _timing(self.timing_fields, self.selection.start)

    @property
    def state(self) -> str:
        """The job's state, or `partial` where it ended with some of the file unread."""
        return "partial" if self.job.state == State.DONE and self.warnings else self.job.state

    @property
    def model_names(self) -> dict[str, str]:
        return presets.model_names(self.preset, self.locator, self.verifier, self.reader)


class Span(Record):
    """A stretch of a long video, which a part of the run's job reads. Its pieces are on the page with its number."""

    run = models.ForeignKey(Run, models.CASCADE, related_name="spans")
    job = models.OneToOneField(Job, models.CASCADE, related_name="span")
    number = models.PositiveIntegerField()
    bound_fields = models.JSONField()
    timing_fields = models.JSONField(null=True)
    place = models.JSONField(null=True)
    ran_out = models.BooleanField(default=False)

    class Meta:
        ordering = ("number",)
        constraints = (models.UniqueConstraint(fields=("run", "number"), name="a_run_has_each_span_once"),)

    def __str__(self) -> str:
        return f"Span {self.number}"

    @property
    def bounds(self) -> spans.SpanBounds:
        return spans.SpanBounds.from_dict(self.bound_fields)

    @property
    def timing(self) -> Timing:
        return _timing(self.timing_fields, self.bounds.start)


def _selection(fields: dict[str, Any]) -> Selection:
    return Selection(**{**fields, "region": tuple(fields.get("region", WHOLE))})


def _timing(fields: dict[str, Any] | None, start: float) -> Timing:
    fields = fields or {"read": [start, start], "lost": []}
    return Timing((fields["read"][0], fields["read"][1]), tuple((start, end) for start, end in fields["lost"]))


class Page(Record):
    """A page that was read or, with an `error` and no size, one that could not be decoded. A video has one."""

    class Stage(models.TextChoices):
        PIECES = "pieces"  # a video's lines as they ended, before they are joined and given their roles
        DRAFT = "draft"  # its lines are being saved
        SAVED = "saved"
        ENTERED = "entered"  # its lines have become the asset's text

    run = models.ForeignKey(Run, models.CASCADE, related_name="pages")
    number = models.PositiveIntegerField()
    width = models.PositiveIntegerField(default=0)
    height = models.PositiveIntegerField(default=0)
    error = models.TextField(blank=True)
    stage = models.CharField(max_length=8, choices=Stage)

    class Meta:
        ordering = ("number",)
        constraints = (models.UniqueConstraint(fields=("run", "number", "stage"), name="a_run_reads_a_page_once"),)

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

    start = models.FloatField(default=0)  # the rest are of videos alone
    end = models.FloatField(default=0)
    role = models.CharField(max_length=16, blank=True)
    path = models.JSONField(default=list)

    class Meta:
        ordering = ("rejected", "position")
        constraints = (models.UniqueConstraint(fields=("page", "rejected", "position"), name="one_line_in_a_position"),)

    def __str__(self) -> str:
        return self.text
