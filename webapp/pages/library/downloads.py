"""Exports of one asset, or of a selection."""

from uuid import UUID

from django import forms
from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_POST, require_safe

from webapp.accounts import audit
from webapp.accounts.models import Membership
from webapp.assets import sending
from webapp.engine.errors import UnreadableFile
from webapp.pages.access import team_view
from webapp.review import exporting

MOST_SELECTED = 500  # files in one ZIP, which is made during the request


@team_view()
@require_safe
def one(request: HttpRequest, membership: Membership, asset_id: UUID, format_name: str) -> HttpResponseBase:
    asset, query = get_object_or_404(membership.team.assets, pk=asset_id), request.GET
    try:
        return exporting.download(asset, format_name, query.getlist("role"), query.get("page"))
    except exporting.NothingToExport as error:
        raise Http404 from error
    except UnreadableFile as error:
        messages.error(request, f"Nothing was exported. {error}")
        return redirect("asset", membership.team_id, asset_id)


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
    if not (count := sum(exporting.suits(asset, format_name) for asset in assets)):
        messages.error(
            request, "None of those files has text in that format. Subtitles need a video, and pages a picture."
        )
        return redirect("library", membership.team_id)
    audit.record(membership, "exported", f"{count} files as {format_name}")
    name = f"{membership.team.name} ({format_name}).zip"
    return sending.streamed(exporting.archive(assets, format_name), "application/zip", name)
