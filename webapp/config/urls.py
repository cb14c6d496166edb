"""Everything that belongs to a team lies under /teams/<id>/, and is checked by `pages.access`."""

from typing import Any

from django.contrib import admin
from django.contrib.auth import views as auth
from django.urls import include, path

from webapp.api import site as api
from webapp.pages import (
    accounts,
    asset,
    downloads,
    health,
    jobs,
    library,
    lines,
    model_notice,
    oversight,
    review,
    search,
    sockets,
    teams,
    video,
)

_team = [
    path("", library.show, name="library"),
    path("upload/", library.upload, name="upload"),
    path("assets/<uuid:asset_id>/", asset.show, name="asset"),
    path("assets/<uuid:asset_id>/delete/", asset.delete, name="delete-asset"),
    path("assets/<uuid:asset_id>/original", asset.original, name="original"),
    path("assets/<uuid:asset_id>/thumbnail.jpg", asset.thumbnail, name="thumbnail"),
    path("assets/<uuid:asset_id>/page-<int:number>.jpg", asset.preview, name="preview"),
    path("assets/<uuid:asset_id>/export/<slug:format_name>", downloads.one, name="export"),
    path("assets/<uuid:asset_id>/play", video.play, name="play"),
    path("assets/<uuid:asset_id>/convert/", video.convert, name="convert"),
    path("assets/<uuid:asset_id>/read-again/", asset.read_again, name="read-again"),
    path("export/", downloads.selection, name="export-selection"),
    path("lines/", lines.act, name="act"),
    path("lines/<uuid:line_id>/", lines.show, name="line"),
    path("lines/<uuid:line_id>/crop.jpg", lines.crop, name="crop"),
    path("lines/<uuid:line_id>/reading", lines.reading, name="line-reading"),
    path("lines/<uuid:line_id>/recurring", lines.recurring, name="recurring"),
    path("review/", review.show, name="review"),
    path("review/upcoming", review.upcoming, name="upcoming"),
    path("search/", search.show, name="search"),
    path("dashboard/", oversight.dashboard, name="dashboard"),
    path("audit/", oversight.audit_log, name="audit"),
    path("jobs/", jobs.show, name="jobs"),
    path("jobs/<uuid:job_id>/cancel/", jobs.cancel, name="cancel-job"),
    path("jobs/<uuid:job_id>/retry/", jobs.retry, name="retry-job"),
    path("pretrained/fetch/", model_notice.try_again, name="fetch-models"),
    path("pretrained/dismiss/", model_notice.dismiss, name="dismiss-models"),
    path("members/", teams.members, name="members"),
    path("members/<uuid:member_id>/role/", teams.change_role, name="change-role"),
    path("members/<uuid:member_id>/remove/", teams.remove_member, name="remove-member"),
    path("invitations/", teams.invite, name="invite"),
    path("invitations/<uuid:invitation_id>/withdraw/", teams.withdraw, name="withdraw-invitation"),
]

urlpatterns = [
    path("", teams.home, name="home"),
    path("healthz", health.healthz, name="healthz"),
    path("setup/<slug:token>/", accounts.setup, name="setup"),
    path("join/<slug:token>/", accounts.join, name="join"),
    path("login/", accounts.Login.as_view(), name="login"),
    path("logout/", auth.LogoutView.as_view(), name="logout"),
    path("password/", accounts.ChangePassword.as_view(), name="password"),
    path("teams/new/", teams.create, name="new-team"),
    path("teams/<uuid:team_id>/", include(_team)),
    path("admin/", admin.site.urls),
    path("api/v1/", api.urls),
]

# A live page's socket has the page's own address.
_sockets: dict[str, Any] = {
    "teams/<uuid:team_id>/": sockets.LivePage.as_asgi(regions=library.regions),
    "teams/<uuid:team_id>/assets/<uuid:asset_id>/": sockets.LivePage.as_asgi(regions=asset.regions),
    "teams/<uuid:team_id>/jobs/": sockets.LivePage.as_asgi(regions=jobs.regions),
    "teams/<uuid:team_id>/review/": sockets.LivePage.as_asgi(regions=review.regions),
    "<path:unknown>": sockets.NotFound.as_asgi(),
    "": sockets.NotFound.as_asgi(),
}
socket_urlpatterns: list[Any] = [path(route, consumer) for route, consumer in _sockets.items()]
