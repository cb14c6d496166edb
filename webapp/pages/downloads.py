"""Exports of one asset, or of a selection."""

import asyncio
import tempfile
import zipfile
from collections.abc import AsyncIterator, Collection, Iterator
from pathlib import PurePosixPath
from typing import IO
from uuid import UUID

from django import forms
from django.conf import settings
from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase, StreamingHttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils.http import content_disposition_header
from django.views.decorators.http import require_POST, require_safe

from webapp.accounts import audit
from webapp.accounts.models import Membership
from webapp.assets import files, store
from webapp.assets.models import Asset
from webapp.engine import page_markup, sandbox, searchable_pdf
from webapp.engine.exports import FORMATS
from webapp.pages.access import team_view
from webapp.review.results import file_result

MOST_SELECTED = 500
_TYPES = {"pdf": "application/pdf", "annotated": "image/svg+xml"} | {
    name: f"{chosen.content_type}; charset=utf-8" for name, chosen in FORMATS.items()
}
_CHUNK_BYTES = 1 << 20


def saved_as(name: str) -> dict[str, str]:
    return {"Content-Disposition": content_disposition_header(True, page_markup.printable(name)) or "attachment"}


def _exported(
    asset: Asset, format_name: str, roles: Collection[str] = (), page_number: str | None = None
) -> Iterator[tuple[str, bytes]]:
    """Names and contents: one file, or one for each annotated page. None if the format does not suit the asset."""
    if (result := file_result(asset)) is None:
        return
    is_finished = asset.runs.filter(is_current=True).exists()
    stem = PurePosixPath(asset.base_name.replace("\\", "_")).stem + ("" if is_finished else " (unfinished)")
    if chosen := FORMATS.get(format_name):
        if chosen.suits(result):
            # Excel takes a CSV file for UTF-8 only if it starts with a byte-order mark.
            encoding = "utf-8-sig" if format_name == "csv" else "utf-8"
            yield f"{stem}.{chosen.suffix}", (chosen.header + chosen.render(result, roles)).encode(encoding)
    elif format_name == "pdf" and not asset.is_video:
        with store.scratch() as out:
            pictures = [store.path(files.preview(asset, page.number)) for page in result.pages]
            sandbox.call(searchable_pdf.write, result.pages, pictures, out)
            yield f"{stem} (searchable).pdf", out.read_bytes()
    elif format_name == "annotated" and not asset.is_video:
        for page in (page for page in result.pages if page_number in (None, str(page.number))):
            drawing = page_markup.annotated(page, store.path(files.preview(asset, page.number)).read_bytes())
            yield f"{stem}{f', page {page.number}' * asset.paged} (annotated).svg", drawing.encode()


@team_view()
@require_safe
def one(request: HttpRequest, membership: Membership, asset_id: UUID, format_name: str) -> HttpResponse:
    asset = get_object_or_404(membership.team.assets, pk=asset_id)
    for name, content in _exported(asset, format_name, request.GET.getlist("role"), request.GET.get("page")):
        return HttpResponse(content, _TYPES[format_name], headers=saved_as(name))
    raise Http404


@team_view()
@require_POST
def selection(request: HttpRequest, membership: Membership) -> HttpResponseBase:
    """A ZIP file. What could not be exported is listed in it."""
    format_name = request.POST.get("format", "")
    try:
        field = forms.ModelMultipleChoiceField(membership.team.assets.order_by("name", "created_at"))
        assets = list(field.clean(request.POST.getlist("asset")))
    except forms.ValidationError:
        assets = []
    if not 0 < len(assets) <= MOST_SELECTED or format_name not in _TYPES:
        messages.error(request, f"Choose a format, and from 1 to {MOST_SELECTED} files that are still in the library.")
        return redirect("library", membership.team_id)
    archive, names, left_out = new_archive(), set[str](), []
    with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED) as out:
        for asset in assets:
            count = len(names)
            for name, content in _exported(asset, format_name):
                out.writestr(_unused(page_markup.printable(name), names), content)
            left_out += [page_markup.printable(asset.name)] * (len(names) == count)
        if names and left_out:
            note = "\n".join(["These have not been read, or do not suit the format:", *left_out, ""])
            out.writestr(_unused("Not exported.txt", names), note)
    if not names:
        archive.close()
        messages.error(
            request, "None of those files has text in that format. Subtitles need a video, and pages a picture."
        )
        return redirect("library", membership.team_id)
    audit.record(membership, "exported", f"{len(assets) - len(left_out)} files as {format_name}")
    return sent_archive(archive, f"{membership.team.name} ({format_name}).zip")


def new_archive() -> IO[bytes]:
    return tempfile.TemporaryFile(dir=settings.INCOMING_DIR)


def sent_archive(archive: IO[bytes], name: str) -> StreamingHttpResponse:
    """It is closed, and so deleted, once it has been sent."""
    headers = {"Content-Length": str(archive.tell()), **saved_as(name)}
    return StreamingHttpResponse(_chunks(archive), content_type="application/zip", headers=headers)


def _unused(name: str, names: set[str]) -> str:
    """Some file systems ignore case."""
    path, number = PurePosixPath(name), 1
    while name.casefold() in names:
        number += 1
        name = f"{path.stem} ({number}){path.suffix}"
    names.add(name.casefold())
    return name


async def _chunks(file: IO[bytes]) -> AsyncIterator[bytes]:
    with file:
        file.seek(0)
        while chunk := await asyncio.to_thread(file.read, _CHUNK_BYTES):
            yield chunk
