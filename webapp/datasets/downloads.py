"""A dataset's files as replies, for pages and the API alike. The caller has checked access."""

from django.http import HttpResponse, HttpResponseBase

from webapp.accounts import audit
from webapp.accounts.models import Membership
from webapp.assets import sending
from webapp.datasets import curating
from webapp.datasets.models import Dataset, DatasetVersion, Sample
from webapp.engine.datasets import exporting
from webapp.engine.datasets.sample import DatasetError


def export(dataset: Dataset, format_name: str, by: Membership) -> HttpResponseBase:
    """Raises DatasetError."""
    if format_name not in exporting.FORMATS or dataset.kind not in exporting.FORMATS[format_name].kinds:
        raise DatasetError(f"That format cannot hold a dataset of {dataset.kind}.")
    audit.record(by, "exported the dataset", dataset)
    pieces = exporting.archive(curating.copies(dataset), dataset.kind, format_name)
    return sending.streamed(pieces, "application/zip", f"{dataset} ({format_name}).zip")


def sealed(version: DatasetVersion) -> HttpResponse:
    return sending.stored(version.file, "application/zip", sending.saved_as(f"{version}.zip"))


def picture(sample: Sample) -> HttpResponse:
    return HttpResponse(sample.copy().crop(), "image/png")
