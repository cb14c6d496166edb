"""Exports. Every reply under /api is JSON, so files as they are have addresses of their own, for the same tokens."""

from typing import Annotated, Any, Literal
from uuid import UUID

from django.http import HttpRequest, HttpResponse, HttpResponseBase
from ninja import Query, Router, Schema
from pydantic import Field

from webapp.api.access import asker
from webapp.api.assets import asset_of
from webapp.api.datasets import dataset_of, sample_of, sealed_of
from webapp.api.lines import LineRole
from webapp.api.registry import version_of
from webapp.api.schemas import Reply
from webapp.assets import sending
from webapp.datasets import downloads as dataset_files
from webapp.registry import versions
from webapp.review import exporting

router, downloads = Router(tags=["Exports"]), Router(tags=["Downloads"])

TextFormat = Literal["text", "jsonl", "csv", "srt", "vtt", "hocr", "alto", "annotated"]
DatasetFormat = Literal["jsonl", "tsv", "csv", "folders", "icdar2013", "icdar2015", "paddle", "coco"]
_A_FILE: dict[str, Any] = {
    "openapi_extra": {
        "responses": {200: {"description": "The file.", "content": {"*/*": {"schema": {"format": "binary"}}}}}
    }
}


class Part(Schema):
    role: list[LineRole] = Field(
        [], description="Of a video's lines. SRT and WebVTT default to subtitle, and the rest to all."
    )
    page: Annotated[int, Field(ge=1, description="The one to annotate.")] | None = None

    @property
    def page_number(self) -> str | None:
        return str(self.page) if self.page else None


class Export(Schema):
    name: str
    content_type: str
    text: str


@router.get("/assets/{uuid:asset_id}/exports/{format}", response=Export)
def export_asset(request: HttpRequest, asset_id: UUID, format: TextFormat, part: Query[Part]) -> Reply:
    """The reviewed text, in one reply. For a large file, the same address under /downloads/v1 streams it."""
    name, pieces = exporting.one_file(asset_of(request, asset_id), format, part.role, part.page_number)
    return {"name": name, "content_type": exporting.TYPES[format], "text": b"".join(pieces).decode("utf-8-sig")}


@downloads.get("/assets/{uuid:asset_id}/exports/{format}", **_A_FILE)
def download_export(
    request: HttpRequest, asset_id: UUID, format: Literal[TextFormat, "pdf"], part: Query[Part]
) -> HttpResponseBase:
    return exporting.download(asset_of(request, asset_id), format, part.role, part.page_number)


@downloads.get("/assets/{uuid:asset_id}/original", **_A_FILE)
def download_original(request: HttpRequest, asset_id: UUID) -> HttpResponse:
    return sending.original(asset_of(request, asset_id))


@downloads.get("/datasets/{uuid:dataset_id}/exports/{format}", **_A_FILE)
def download_dataset(request: HttpRequest, dataset_id: UUID, format: DatasetFormat) -> HttpResponseBase:
    return dataset_files.export(dataset_of(request, dataset_id), format, asker(request))


@downloads.get("/dataset-versions/{uuid:dataset_version_id}", **_A_FILE)
def download_dataset_version(request: HttpRequest, dataset_version_id: UUID) -> HttpResponse:
    return dataset_files.sealed(sealed_of(request, dataset_version_id))


@downloads.get("/samples/{uuid:sample_id}", **_A_FILE)
def download_sample(request: HttpRequest, sample_id: UUID) -> HttpResponse:
    return dataset_files.picture(sample_of(request, sample_id))


@downloads.get("/models/{uuid:model_id}", **_A_FILE)
def download_model(request: HttpRequest, model_id: UUID) -> HttpResponse:
    return versions.download(version_of(request, model_id))
