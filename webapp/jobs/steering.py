"""What people do to a job, on a page or through the API."""

from webapp.accounts import audit, locks
from webapp.accounts.models import Membership
from webapp.jobs import queue
from webapp.jobs.models import SAVING, Job


class NotNow(Exception):
    """The job's state does not allow it. The message gives the cause, in a sentence for the user."""


def cancel(job: Job, by: Membership) -> None:
    with locks.turn(job.team_id):
        if Job.in_hand().filter(pk=job.pk, stage=SAVING).exists():
            raise NotNow("That job has done its work and is saving the results, so it can no longer be cancelled.")
        if not queue.cancel(job):
            raise NotNow("That job had already ended.")
        audit.record(by, "cancelled the job", job)


def retry(job: Job, by: Membership) -> None:
    with locks.turn(job.team_id):
        if Job.objects.filter(pk=job.pk, is_replaced=True).exists():
            raise NotNow("A later reading has taken this job's place. Use Read again on the file's page.")
        if not queue.retry(job):
            raise NotNow("Only a failed or cancelled job can be tried again.")
        audit.record(by, "retried the job", job)
