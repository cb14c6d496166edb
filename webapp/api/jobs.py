"""Jobs: each reading, import, training and trial is one."""

from collections.abc import Callable
from datetime import datetime
from uuid import UUID

from django.db.models import F, QuerySet
from django.db.models.functions import Coalesce
from django.http import HttpRequest
from django.shortcuts import get_object_or_404
from ninja import Query, Router, Schema
from pydantic import Field

from webapp.accounts.models import Membership, Role
from webapp.api.access import asker, needs, require, team_of
from webapp.api.schemas import Error, Paged, Paging, Reply
from webapp.jobs import models, steering

router = Router(tags=["Jobs"])


class Job(Schema):
    id: UUID
    title: str
    queue: models.Queue
    state: models.State
    stage: str
    progress: float
    seconds_left: int | None
    error: str | None
    asset: UUID | None = Field(None, description="The one that it reads or converts.")
    is_replaced: bool = Field(description="A later reading took its place, so it cannot be retried.")
    created_at: datetime
    finished_at: datetime | None

    @staticmethod
    def resolve_error(job: models.Job) -> str | None:
        return job.error or None

    @staticmethod
    def resolve_seconds_left(job: models.Job) -> int | None:
        return job.seconds_left if job.state == models.State.RUNNING else None


class JobFilters(Paging):
    state: models.State | None = None


def _jobs(request: HttpRequest) -> QuerySet[models.Job]:
    return team_of(request).jobs.filter(parent=None).annotate(asset=Coalesce(F("run__asset"), F("proxy__asset")))


@router.get("/jobs", response=Paged[Job])
def list_jobs(request: HttpRequest, wanted: Query[JobFilters]) -> Reply:
    return wanted.page(_jobs(request).filter(state=wanted.state) if wanted.state else _jobs(request))


@router.get("/jobs/{uuid:job_id}", response=Job)
def get_job(request: HttpRequest, job_id: UUID) -> models.Job:
    return get_object_or_404(_jobs(request), pk=job_id)


@router.post("/jobs/{uuid:job_id}/cancel", response={200: Job, 409: Error}, **needs(Role.MEMBER))
def cancel_job(request: HttpRequest, job_id: UUID) -> models.Job:
    """One in the training queue needs a reviewer."""
    return _steer(request, job_id, steering.cancel)


@router.post("/jobs/{uuid:job_id}/retry", response={200: Job, 409: Error}, **needs(Role.MEMBER))
def retry_job(request: HttpRequest, job_id: UUID) -> models.Job:
    """It goes on from its last saved step. One in the training queue needs a reviewer."""
    return _steer(request, job_id, steering.retry)


def _steer(request: HttpRequest, job_id: UUID, act: Callable[[models.Job, Membership], None]) -> models.Job:
    job = get_job(request, job_id)
    require(asker(request), job.steering_role)
    act(job, asker(request))
    return get_job(request, job_id)
