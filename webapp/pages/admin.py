"""Django's admin, for the site's operator. Accounts can be changed here; everything else can only be looked at."""

from typing import Any
from uuid import UUID

from django import forms
from django.contrib import admin
from django.contrib.auth.admin import UserAdmin
from django.contrib.auth.forms import UserChangeForm
from django.contrib.auth.models import Group
from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.urls import URLPattern, path, reverse
from django.utils.html import format_html

from webapp.accounts import audit, teams
from webapp.accounts.models import Event, Membership, Role, Team, Token, User
from webapp.assets import quotas
from webapp.assets.models import Asset
from webapp.datasets.models import Dataset, DatasetVersion
from webapp.detections import persistence
from webapp.detections.models import Line, Run
from webapp.engine.errors import UnreadableFile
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


class _UserForm(UserChangeForm):  # type: ignore[type-arg]
    def clean_is_active(self) -> bool:
        is_active: bool = self.cleaned_data["is_active"]
        for membership in () if is_active else self.instance.memberships.all():
            if teams.is_last_admin(membership):
                raise forms.ValidationError(f"This is the only admin of {membership.team}. Make another one first.")
        return is_active


@admin.register(User)
class _Users(_Kept, UserAdmin):  # type: ignore[type-arg]
    form = _UserForm

    def save_model(self, request: HttpRequest, obj: User, form: Any, change: bool) -> None:
        super().save_model(request, obj, form, change)
        for membership in obj.memberships.all() if "is_active" in form.changed_data else ():
            audit.record(membership.team, f"switched {'on' if obj.is_active else 'off'} the account of", obj)


@admin.register(Team)
class _Teams(_Kept):
    list_display, search_fields = ("name", "quota_mb", "created_at"), ("name",)

    def save_model(self, request: HttpRequest, obj: Team, form: Any, change: bool) -> None:
        super().save_model(request, obj, form, change)
        if change and "name" in form.changed_data:
            audit.record(obj, "renamed the team to", obj)
        if "quota_mb" in form.changed_data:
            quotas.set_for(obj, obj.quota_mb)


class _MembershipForm(forms.ModelForm):  # type: ignore[type-arg]
    def clean_role(self) -> str:
        role: str = self.cleaned_data["role"]
        if role != Role.ADMIN and teams.is_last_admin(self.instance):
            raise forms.ValidationError(str(teams.LastAdmin()))
        return role


@admin.register(Membership)
class _Memberships(admin.ModelAdmin):  # type: ignore[type-arg]
    """Its changes keep the rules of the Members page, and go into the team's audit log."""

    list_display, list_filter, form, actions = ("user", "team", "role"), ("role",), _MembershipForm, None

    def get_readonly_fields(self, request: HttpRequest, obj: Membership | None = None) -> tuple[str, ...]:
        return ("team", "user") if obj else ()

    def has_delete_permission(self, request: HttpRequest, obj: Membership | None = None) -> bool:
        return super().has_delete_permission(request, obj) and not (obj and teams.is_last_admin(obj))

    def save_model(self, request: HttpRequest, obj: Membership, form: Any, change: bool) -> None:
        if change:
            teams.change_role(obj, obj.role)
        else:
            obj.save()
        if form.has_changed():
            audit.record(obj.team, "gave the role", f"{obj.role} to {obj.user}")

    def delete_model(self, request: HttpRequest, obj: Membership) -> None:
        teams.remove(obj)
        audit.record(obj.team, "removed", obj.user)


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
                pictures.of_line(line.page.run.asset, line.page.number, persistence.as_result(line)), "image/jpeg"
            )
        except UnreadableFile:
            raise Http404 from None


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
