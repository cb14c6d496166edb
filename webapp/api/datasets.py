"""Datasets, their samples, and their sealed versions."""

from datetime import datetime
from typing import Annotated, Literal
from uuid import UUID

from django.db.models import Count, Q, QuerySet
from django.http import HttpRequest
from django.shortcuts import get_object_or_404
from ninja import File, Query, Router, Schema, Status
from ninja.files import UploadedFile
from pydantic import Field

from webapp.accounts.models import Role
from webapp.api.access import asker, needs, team_of
from webapp.api.jobs import Job
from webapp.api.schemas import Deleted, Name, Paged, Paging, Reply
from webapp.assets import incoming, intake
from webapp.datasets import curating, filling, models, sealing
from webapp.engine.datasets.sample import LONGEST_LABEL
from webapp.jobs import models as jobs

router = Router(tags=["Datasets"])


class NewDataset(Schema):
    name: Name
    kind: Literal["regions", "characters", "lines"] = Field(
        description="For a verifier, a glyph reader or a line reader."
    )


class Dataset(Schema):
    id: UUID
    name: str
    kind: str
    sample_count: int = 0
    created_at: datetime


class Sample(Schema):
    id: UUID
    label: str
    source: str
    origin: str


class Label(Schema):
    label: Annotated[str, Field(min_length=1, max_length=LONGEST_LABEL)]


class Rendering(Schema):
    alphabet: Annotated[str, Field(min_length=1, max_length=4 * filling.LONGEST_ALPHABET)]
    families: list[str] = Field([], max_length=1000, description="Of the server's fonts. By default, all.")


class DatasetVersion(Schema):
    id: UUID
    dataset: UUID = Field(alias="dataset_id")
    number: int
    sha256: str
    trained: int
    held_out: int
    objection: str = Field(description="Why it cannot be trained on, if it cannot.")
    created_at: datetime


def _datasets(request: HttpRequest) -> QuerySet[models.Dataset]:
    return team_of(request).datasets.annotate(sample_count=Count("samples", filter=Q(samples__is_present=True)))


def dataset_of(request: HttpRequest, dataset_id: UUID) -> models.Dataset:
    return get_object_or_404(team_of(request).datasets, pk=dataset_id)


def sample_of(request: HttpRequest, sample_id: UUID) -> models.Sample:
    return get_object_or_404(models.Sample, pk=sample_id, dataset__team=team_of(request), is_present=True)


def sealed_of(request: HttpRequest, dataset_version_id: UUID) -> models.DatasetVersion:
    return get_object_or_404(models.DatasetVersion, pk=dataset_version_id, dataset__team=team_of(request))


@router.get("/datasets", response=Paged[Dataset])
def list_datasets(request: HttpRequest, paging: Query[Paging]) -> Reply:
    return paging.page(_datasets(request))


@router.post("/datasets", response={201: Dataset}, **needs(Role.REVIEWER))
def create_dataset(request: HttpRequest, wanted: NewDataset) -> Status[models.Dataset]:
    return Status(201, curating.create(asker(request), wanted.name or "Untitled", wanted.kind))


@router.get("/datasets/{uuid:dataset_id}", response=Dataset)
def get_dataset(request: HttpRequest, dataset_id: UUID) -> models.Dataset:
    return get_object_or_404(_datasets(request), pk=dataset_id)


@router.delete("/datasets/{uuid:dataset_id}", response=Deleted, **needs(Role.ADMIN))
def delete_dataset(request: HttpRequest, dataset_id: UUID) -> Reply:
    """Refused if a model version or a study was made from it."""
    curating.delete(dataset_of(request, dataset_id), asker(request))
    return {"deleted": dataset_id}


@router.post("/datasets/{uuid:dataset_id}/add-reviewed", response={202: Job}, **needs(Role.REVIEWER))
def add_reviewed_lines(request: HttpRequest, dataset_id: UUID) -> Status[jobs.Job]:
    return Status(202, filling.from_review(dataset_of(request, dataset_id), asker(request)).job)


@router.post("/datasets/{uuid:dataset_id}/add-archive", response={202: Job}, url_name="fill", **needs(Role.REVIEWER))
def add_archive(request: HttpRequest, dataset_id: UUID, file: File[UploadedFile]) -> Status[jobs.Job]:
    """A ZIP of labelled pictures. The job adds all of them or none."""
    dataset = dataset_of(request, dataset_id)
    with incoming.scratch() as path:
        intake.receive(intake.content_of(file), path)
        return Status(202, filling.from_archive(dataset, asker(request), path, file.name or "a file").job)


@router.post("/datasets/{uuid:dataset_id}/add-rendered", response={202: Job}, **needs(Role.REVIEWER))
def add_rendered_text(request: HttpRequest, dataset_id: UUID, wanted: Rendering) -> Status[jobs.Job]:
    dataset = dataset_of(request, dataset_id)
    return Status(202, filling.from_fonts(dataset, asker(request), wanted.alphabet, wanted.families, None).job)


@router.get("/datasets/{uuid:dataset_id}/samples", response=Paged[Sample])
def list_samples(request: HttpRequest, dataset_id: UUID, paging: Query[Paging]) -> Reply:
    return paging.page(dataset_of(request, dataset_id).present.defer("png"), ("serial", "id"))


@router.patch("/samples/{uuid:sample_id}", response=Sample, **needs(Role.REVIEWER))
def relabel_sample(request: HttpRequest, sample_id: UUID, wanted: Label) -> models.Sample:
    curating.relabel(sample := sample_of(request, sample_id), wanted.label)
    return sample


@router.delete("/samples/{uuid:sample_id}", response=Deleted, **needs(Role.REVIEWER))
def remove_sample(request: HttpRequest, sample_id: UUID) -> Reply:
    curating.remove(sample_of(request, sample_id))
    return {"deleted": sample_id}


@router.get("/datasets/{uuid:dataset_id}/versions", response=Paged[DatasetVersion])
def list_dataset_versions(request: HttpRequest, dataset_id: UUID, paging: Query[Paging]) -> Reply:
    return paging.page(dataset_of(request, dataset_id).versions.all())


@router.post("/datasets/{uuid:dataset_id}/versions", response=DatasetVersion, **needs(Role.REVIEWER))
def seal_dataset(request: HttpRequest, dataset_id: UUID) -> models.DatasetVersion:
    """Gives the version that holds its samples as they now are. One is made only if they have changed."""
    return sealing.seal(dataset_of(request, dataset_id), asker(request).user)


@router.post("/datasets/{uuid:dataset_id}/seal", response={202: Job}, **needs(Role.REVIEWER))
def seal_dataset_in_a_job(request: HttpRequest, dataset_id: UUID) -> Status[jobs.Job]:
    """The same as a job, for a large dataset. When that is done, the version is the first in the list."""
    return Status(202, sealing.start(dataset_of(request, dataset_id), asker(request)))
