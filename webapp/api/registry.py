"""Training, model versions, and which of them the team reads with."""

from datetime import datetime
from typing import Annotated, Any, Literal
from uuid import UUID

from django.db.models import QuerySet
from django.http import HttpRequest
from django.shortcuts import get_object_or_404
from ninja import Body, File, Form, Query, Router, Schema, Status
from ninja.errors import HttpError
from ninja.files import UploadedFile
from pydantic import BaseModel, Field

from webapp.accounts.models import Role
from webapp.api.access import asker, needs, team_of
from webapp.api.datasets import sealed_of
from webapp.api.jobs import Job
from webapp.api.schemas import Error, Notes, Paged, Paging, Reply
from webapp.assets import incoming, intake
from webapp.detections import library
from webapp.engine.training.settings import MOST_SEED, MOST_WINDOWS, WINDOWS, Settings
from webapp.engine.zoo.names import NetworkPreset, PresetName
from webapp.jobs import models as jobs
from webapp.registry import activation, models, training, versions
from webapp.review import trials

router = Router(tags=["Training and activation"])


class NewTraining(Schema):
    """The dataset's kind decides what is trained. Features and classifiers are named as for `textsift train`."""

    dataset_version: UUID
    features: list[str] = Field([], max_length=10)
    classifier: str = ""
    models: NetworkPreset = Field("auto", description="The network that a reader adapts.")
    windows: Annotated[int, Field(ge=100, le=MOST_WINDOWS)] = WINDOWS
    seed: Annotated[int, Field(ge=0, le=MOST_SEED)] = 0
    notes: Notes = ""


class Training(Schema):
    id: UUID
    dataset_version: UUID = Field(alias="dataset_version_id")
    settings: dict[str, Any]
    notes: str
    job: Job
    model: UUID | None = Field(alias="result_id", description="The version that it made, once it is done.")
    created_at: datetime


class ModelVersion(Schema):
    id: UUID
    title: str
    kind: str
    stage: Literal["verifier", "reader"]
    number: int
    sha256: str
    size: int
    preset: str = Field(description="The one that a reader goes with.")
    notes: str
    dataset_version: UUID | None = Field(alias="dataset_version_id", description="Null if it was uploaded.")
    summary: dict[str, Any] = Field(description="Its settings, its measures on held-out samples, and its speed.")
    created_at: datetime


class About(Schema):
    notes: Notes = ""


class Trial(Schema):
    id: UUID
    model: UUID = Field(alias="version_id")
    job: Job
    result: dict[str, Any] | None = Field(
        description="Counts, and the reviewed lines that it `fixed` and has `broken`."
    )
    created_at: datetime


class Activation(Schema):
    number: int = Field(description="It rises with each change.")
    verb: str
    preset: PresetName
    verifier: UUID | None = Field(alias="verifier_id", description="Null for the preset's own.")
    reader: UUID | None = Field(alias="reader_id", description="Null for the preset's own.")


class Choice(BaseModel):
    """Give exactly one."""

    model: UUID | None = Field(None, description="Activate this version, which must have had a trial.")
    preset: PresetName | None = None
    deactivate: Literal["verifier", "reader"] | None = Field(None, description="Go back to the preset's own.")


class Rollback(BaseModel):
    number: int | None = Field(default=None, description="If another change than this one holds, nothing is undone.")


def version_of(request: HttpRequest, model_id: UUID) -> models.ModelVersion:
    return get_object_or_404(team_of(request).model_versions.defer("report"), pk=model_id)


def _trainings(request: HttpRequest) -> QuerySet[models.Training]:
    return models.Training.objects.filter(job__team=team_of(request)).select_related("job")


@router.get("/trainings", response=Paged[Training])
def list_trainings(request: HttpRequest, paging: Query[Paging]) -> Reply:
    return paging.page(_trainings(request))


@router.post("/trainings", response={202: Training}, **needs(Role.REVIEWER))
def start_training(request: HttpRequest, wanted: NewTraining) -> Status[models.Training]:
    version = sealed_of(request, wanted.dataset_version)
    try:
        settings = Settings(version.dataset.teaches, **wanted.model_dump(exclude={"dataset_version", "notes"}))
    except ValueError as error:
        raise HttpError(422, str(error)) from error
    return Status(202, training.start(version, asker(request), settings, wanted.notes))


@router.get("/trainings/{uuid:training_id}", response=Training)
def get_training(request: HttpRequest, training_id: UUID) -> models.Training:
    return get_object_or_404(_trainings(request), pk=training_id)


@router.get("/models", response=Paged[ModelVersion], url_name="upload-model")
def list_models(request: HttpRequest, paging: Query[Paging]) -> Reply:
    return paging.page(team_of(request).model_versions.defer("report"))


@router.post("/models", response=ModelVersion, url_name="upload-model", **needs(Role.ADMIN))
def upload_model(request: HttpRequest, file: File[UploadedFile], about: Form[About]) -> models.ModelVersion:
    """The same file twice is one version."""
    with incoming.scratch() as path:
        intake.receive(intake.content_of(file), path)
        return versions.upload(asker(request), path, file.name or "a file", about.notes)


@router.get("/models/{uuid:model_id}", response=ModelVersion)
def get_model(request: HttpRequest, model_id: UUID) -> models.ModelVersion:
    return version_of(request, model_id)


@router.get("/models/{uuid:model_id}/trials", response=Paged[Trial])
def list_trials(request: HttpRequest, model_id: UUID, paging: Query[Paging]) -> Reply:
    return paging.page(version_of(request, model_id).trials.select_related("job"))


@router.post("/models/{uuid:model_id}/trials", response={202: Trial}, **needs(Role.REVIEWER))
def start_trial(request: HttpRequest, model_id: UUID) -> Status[models.Trial]:
    """Compares it with the team's present model, on reviewed lines."""
    return Status(202, trials.start(version_of(request, model_id), asker(request)))


@router.get("/activation", response=Activation)
def get_activation(request: HttpRequest) -> models.Activation:
    """The models that new jobs get."""
    return activation.current(team_of(request))


@router.post("/activation", response={200: Activation, 409: Error}, **needs(Role.ADMIN))
def activate(request: HttpRequest, wanted: Choice) -> models.Activation:
    if len(wanted.model_dump(exclude_none=True)) != 1:
        raise HttpError(422, "Give exactly one of model, preset and deactivate.")
    if wanted.model:
        activation.activate(version_of(request, wanted.model), asker(request))
    elif wanted.preset:
        activation.choose_preset(wanted.preset, asker(request))
    else:
        activation.deactivate(str(wanted.deactivate), asker(request))
    return get_activation(request)


@router.get("/activation/history", response=Paged[Activation])
def list_activations(request: HttpRequest, paging: Query[Paging]) -> Reply:
    return paging.page(team_of(request).activations.filter(number__gt=0), ("-number",))


@router.post("/activation/roll-back", response={200: Activation, 409: Error}, **needs(Role.ADMIN))
def roll_back(request: HttpRequest, wanted: Body[Rollback] = Rollback()) -> models.Activation:  # noqa: B008
    activation.roll_back(asker(request), wanted.number)
    return get_activation(request)


@router.post("/activation/read-all", response={202: Job}, **needs(Role.ADMIN))
def read_library_again(request: HttpRequest) -> Status[jobs.Job]:
    """Queues whatever other models read. Reviews are kept."""
    return Status(202, library.read_all(asker(request)))
