"""Exports of one asset, or of a selection."""

import zipfile
from pathlib import PurePosixPath
from uuid import UUID

from django import forms
from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_POST, require_safe

from webapp.accounts import audit
from webapp.accounts.models import Membership
from webapp.assets import sending
from webapp.engine import page_markup
from webapp.pages.access import team_view
from webapp.review import exporting

MOST_SELECTED = 500


@team_view()
@require_safe
def one(request: HttpRequest, membership: Membership, asset_id: UUID, format_name: str) -> HttpResponse:
    asset = get_object_or_404(membership.team.assets, pk=asset_id)
    for name, content in exporting.files_of(asset, format_name, request.GET.getlist("role"), request.GET.get("page")):
        return HttpResponse(content, exporting.TYPES[format_name], headers=sending.saved_as(name))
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
    if not 0 < len(assets) <= MOST_SELECTED or format_name not in exporting.TYPES:
        messages.error(request, f"Choose a format, and from 1 to {MOST_SELECTED} files that are still in the library.")
        return redirect("library", membership.team_id)
    archive, names, left_out = sending.new_archive(), set[str](), []
    with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED) as out:
        for asset in assets:
            count = len(names)
            for name, content in exporting.files_of(asset, format_name):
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
    return sending.archive(archive, f"{membership.team.name} ({format_name}).zip")


def _unused(name: str, names: set[str]) -> str:
    """Some file systems ignore case."""
    path, number = PurePosixPath(name), 1
    while name.casefold() in names:
        number += 1
        name = f"{path.stem} ({number}){path.suffix}"
    names.add(name.casefold())
    return name
