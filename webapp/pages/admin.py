"""Django's admin, for the site's operator. Accounts can be changed here; everything else can only be looked at."""

from typing import Any
from uuid import UUID

from django.contrib import admin
from django.contrib.auth.admin import UserAdmin
from django.contrib.auth.models import Group
from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.urls import URLPattern, path, reverse
from django.utils.html import format_html

from webapp.accounts.models import Event, Membership, Team, Token, User
from webapp.assets.models import Asset
from webapp.datasets.models import Dataset, DatasetVersion
from webapp.detections import stored
from webapp.detections.models import Line, Run
from webapp.engine.unreadable import UnreadableFile
from webapp.jobs.models import Job
from webapp.registry.models import Activation, ModelVersion
from webapp.review import pictures
from webapp.review.models import Check, Entry, Revision

admin.site.site_header = admin.site.site_title = "Textsift"
admin.site.unregister(Group)


class _Kept(admin.ModelAdmin):  # type: ignore[type-arg]
    """Deleting these here would leave their files behind, or take a history's authors."""

    show_full_result_count = False

    def has_delete_permission(self, request: HttpRequest, obj: object = None) -> bool:
        return False


class _Unmade(_Kept):
    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: object = None) -> bool:
        return False


@admin.register(User)
class _Users(_Kept, UserAdmin):  # type: ignore[type-arg]
    pass


@admin.register(Token)
class _Tokens(_Unmade):
    list_display = fields = ("membership", "name", "is_read_only", "created_at", "used_at")

    def has_delete_permission(self, request: HttpRequest, obj: object = None) -> bool:
        return request.user.has_perm("accounts.delete_token")  # which revokes it


@admin.register(Line)
class _Lines(_Unmade):
    list_display = ("crop", "text", "confidence", "verifier_score", "rejected", "file")
    fields = (*list_display, "polygon", "start", "end", "role")
    list_display_links, list_filter, list_select_related = ("crop", "text"), ("rejected",), ("page__run__asset",)
    list_per_page, ordering = 30, ("page", "rejected", "position")

    class Media:
        css = {"all": ("css/admin.css",)}  # noqa: RUF012

    def crop(self, line: Line) -> str:
        return format_html(
            '<img src="{}" alt="" height="36" loading="lazy">', reverse("admin:line-crop", args=[line.pk])
        )

    def file(self, line: Line) -> str:
        return line.page.run.asset.name

    def get_urls(self) -> list[URLPattern]:
        view = self.admin_site.admin_view(self._picture)
        return [path("<uuid:line_id>/crop.jpg", view, name="line-crop"), *super().get_urls()]

    def _picture(self, request: HttpRequest, line_id: UUID) -> HttpResponse:
        if not self.has_view_permission(request):
            raise PermissionDenied
        line = get_object_or_404(Line, pk=line_id)
        try:
            return HttpResponse(
                pictures.of_line(line.page.run.asset, line.page.number, stored.as_result(line)), "image/jpeg"
            )
        except UnreadableFile:
            raise Http404 from None


admin.site.register(Team, _Kept, list_display=("name", "quota_mb", "created_at"), search_fields=("name",))
admin.site.register(Membership, list_display=("user", "team", "role"), list_filter=("role",))
_LISTED: dict[Any, tuple[str, ...]] = {
    Asset: ("name", "team", "size", "uploaded_by", "created_at"),
    Job: ("title", "team", "state", "attempt", "error", "created_at"),
    Run: ("asset", "preset", "reader", "is_current", "created_at"),
    Dataset: ("name", "team", "kind", "created_at"),
    DatasetVersion: ("dataset", "number", "trained", "held_out", "author", "created_at"),
    ModelVersion: ("name", "kind", "team", "number", "sha256"),
    Activation: ("team", "number", "verb", "author", "created_at"),
    Entry: ("text", "asset", "state", "confidence"),
    Revision: ("text", "asset", "verb", "author", "created_at"),
    Check: ("asset", "page", "author", "created_at"),
    Event: ("created_at", "team", "actor", "verb", "subject"),
}
for _model, _columns in _LISTED.items():
    admin.site.register(_model, _Unmade, list_display=_columns)
