from django.db import models

from webapp.accounts.models import Record, Role, Team, User


class State(models.TextChoices):
    QUEUED = "queued"
    RUNNING = "running"
    DONE = "done"
    FAILED = "failed"
    CANCELLED = "cancelled"


ACTIVE = (State.QUEUED, State.RUNNING)  # the states of a job that has work to come
STOPPED = (State.FAILED, State.CANCELLED)  # the states from which a job can be retried
SAVING = "saving"  # a last stage, in which results take the place of earlier ones. No one may cancel it half-way.


class Queue(models.TextChoices):
    """Each has workers of its own, so that training never starves reading."""

    READING = "reading"
    TRAINING = "training"


class Job(Record):
    team = models.ForeignKey(Team, models.CASCADE, related_name="jobs")
    created_by = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    task = models.CharField(max_length=100)  # a name that `tasks.define` was given
    queue = models.CharField(max_length=16, choices=Queue, default=Queue.READING)
    title = models.TextField()
    is_long = models.BooleanField(default=False)  # it gives way to each of its team's jobs that is not
    parent = models.ForeignKey("self", models.CASCADE, null=True, related_name="parts")  # pages show only that one
    is_waiting = models.BooleanField(default=False)  # for its parts: it is running, but in no worker's hands
    # It does not start while that job is active.
    after = models.ForeignKey("self", models.SET_NULL, null=True, related_name="followers", db_index=False)
    is_replaced = models.BooleanField(default=False)  # by a later job, whose work a retry would undo

    state = models.CharField(max_length=16, choices=State, default=State.QUEUED)
    stage = models.CharField(max_length=80, blank=True)
    progress = models.FloatField(default=0)
    seconds_left = models.PositiveIntegerField(null=True)  # of a long job, once its pace is known
    error = models.TextField(blank=True)
    revision = models.PositiveIntegerField(default=0)  # rises with each change that a page shows

    attempt = models.PositiveIntegerField(default=0)  # rises with each claim
    interruptions = models.PositiveIntegerField(default=0)  # workers lost since the job last saved a step
    worker = models.CharField(max_length=300, blank=True)
    sent_at = models.DateTimeField()
    claimed_at = models.DateTimeField(null=True)
    lease_until = models.DateTimeField(null=True)
    finished_at = models.DateTimeField(null=True)

    class Meta:
        indexes = (
            models.Index(fields=("team", "-created_at")),
            models.Index(fields=("state", "sent_at")),
            models.Index(fields=("claimed_at",)),
            # For choosing the next job.
            models.Index(fields=("team", "queue", "state", "is_long", "sent_at")),
            models.Index(fields=("team", "queue", "claimed_at")),
            # Of few rows, so that it cannot be mistaken for a way to find the many that wait for nothing.
            models.Index(fields=("after",), condition=models.Q(after__isnull=False), name="jobs_that_follow"),
        )
        constraints = (
            models.CheckConstraint(
                condition=~models.Q(state=State.RUNNING) | models.Q(lease_until__isnull=False),
                name="a_running_job_has_a_lease",
            ),
        )

    def __str__(self) -> str:
        return self.title

    @staticmethod
    def in_hand() -> models.QuerySet["Job"]:
        return Job.objects.filter(state=State.RUNNING, is_waiting=False)

    @property
    def as_held(self) -> dict[str, object]:
        """What its row matches for as long as this attempt holds it."""
        return {"state": State.RUNNING, "attempt": self.attempt, "is_waiting": False}

    @property
    def is_active(self) -> bool:
        return self.state in ACTIVE

    @property
    def steering_role(self) -> str:
        """Who may cancel and retry it."""
        return Role.REVIEWER if self.queue == Queue.TRAINING else Role.MEMBER

    @property
    def may_retry(self) -> bool:
        return self.state in STOPPED and not self.is_replaced


class Worker(models.Model):
    """A Celery worker's last sign of life."""

    name = models.CharField(max_length=300, primary_key=True)
    queue = models.CharField(max_length=16, choices=Queue)
    seen_at = models.DateTimeField()

    def __str__(self) -> str:
        return self.name


class Pulse(models.Model):
    """Counts a team's changes, so that one cheap query tells a web process when to wake its sockets."""

    team = models.OneToOneField(Team, models.CASCADE, primary_key=True)
    count = models.PositiveBigIntegerField(default=0)

    def __str__(self) -> str:
        return f"{self.count} changes"
