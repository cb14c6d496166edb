"""Everything that belongs to a team lies under /teams/<id>/, and is checked by `pages.access`."""

from typing import Any

from django.contrib import admin
from django.contrib.auth.views import LogoutView
from django.urls import include, path

from webapp.api import site as api
from webapp.pages import health
from webapp.pages.accounts import auth, dashboard, teams, tokens
from webapp.pages.library import asset, downloads, index, jobs, search, video
from webapp.pages.live import consumers
from webapp.pages.middleware import request_log
from webapp.pages.ml import datasets, download_notice, registry, studies, training, versions
from webapp.pages.review import lines, overwrites, review_queue

_team = [
    path("", index.show, name="library"),
    path("upload/", index.upload, name="upload"),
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
    path("review/", review_queue.show, name="review"),
    path("review/upcoming", review_queue.upcoming, name="upcoming"),
    path("review/overwritten", overwrites.show, name="overwritten"),
    path("search/", search.show, name="search"),
    path("dashboard/", dashboard.dashboard, name="dashboard"),
    path("audit/", dashboard.audit_log, name="audit"),
    path("datasets/", datasets.index, name="datasets"),
    path("datasets/new/", datasets.create, name="new-dataset"),
    path("datasets/<uuid:dataset_id>/", datasets.show, name="dataset"),
    path("datasets/<uuid:dataset_id>/fill/", datasets.fill, name="fill"),
    path("datasets/<uuid:dataset_id>/seal/", datasets.seal, name="seal"),
    path("datasets/<uuid:dataset_id>/delete/", datasets.delete, name="delete-dataset"),
    path("datasets/<uuid:dataset_id>/export/<slug:format_name>", datasets.export, name="export-dataset"),
    path("samples/<uuid:sample_id>/", datasets.edit, name="edit-sample"),
    path("samples/<uuid:sample_id>/crop.png", datasets.picture, name="sample"),
    path("sealed/<uuid:sealed_id>/", training.prepare, name="sealed"),
    path("sealed/<uuid:sealed_id>/file", datasets.download, name="sealed-file"),
    path("sealed/<uuid:sealed_id>/train/", training.start, name="train"),
    path("trainings/<uuid:training_id>/", training.show, name="training"),
    path("models/", registry.show, name="models"),
    path("models/choose/", registry.choose, name="choose-models"),
    path("models/roll-back/", registry.roll_back, name="roll-back"),
    path("models/read-all/", registry.read_all, name="read-all"),
    path("models/upload/", registry.upload, name="upload-model"),
    path("models/compare/", versions.compare, name="compare"),
    path("models/<uuid:version_id>/", versions.show, name="version"),
    path("models/<uuid:version_id>/file", versions.download, name="version-file"),
    path("models/<uuid:version_id>/try/", versions.try_out, name="try-version"),
    path("models/<uuid:version_id>/trial/", versions.start_trial, name="trial"),
    path("models/<uuid:version_id>/activate/", registry.activate, name="activate"),
    path("studies/", studies.index, name="studies"),
    path("studies/new/", studies.start, name="start-study"),
    path("studies/<uuid:study_id>/", studies.show, name="study"),
    path("studies/<uuid:study_id>/file.<slug:kind>", studies.download, name="study-file"),
    path("studies/<uuid:study_id>/save/", studies.save_cell, name="save-cell"),
    path("studies/<uuid:study_id>/name/", studies.name_letter, name="name-letter"),
    path("studies/<uuid:study_id>/delete/", studies.delete, name="delete-study"),
    path("jobs/", jobs.show, name="jobs"),
    path("jobs/<uuid:job_id>/", jobs.subject, name="job"),
    path("jobs/<uuid:job_id>/cancel/", jobs.cancel, name="cancel-job"),
    path("jobs/<uuid:job_id>/retry/", jobs.retry, name="retry-job"),
    path("pretrained/fetch/", download_notice.try_again, name="fetch-models"),
    path("pretrained/dismiss/", download_notice.dismiss, name="dismiss-models"),
    path("members/", teams.members, name="members"),
    path("members/<uuid:member_id>/role/", teams.change_role, name="change-role"),
    path("members/<uuid:member_id>/remove/", teams.remove_member, name="remove-member"),
    path("members/<uuid:member_id>/password-link/", teams.password_link, name="password-link"),
    path("tokens/", tokens.show, name="tokens"),
    path("tokens/new/", tokens.create, name="new-token"),
    path("tokens/<uuid:token_id>/revoke/", tokens.revoke, name="revoke-token"),
    path("invitations/", teams.invite, name="invite"),
    path("invitations/<uuid:invitation_id>/withdraw/", teams.withdraw, name="withdraw-invitation"),
]

urlpatterns = [
    path("", teams.home, name="home"),
    path("healthz", health.healthz, name="healthz"),
    path("metrics", request_log.show_metrics, name="metrics"),
    path("setup/<slug:token>/", auth.setup, name="setup"),
    path("join/<slug:token>/", auth.join, name="join"),
    path("login/", auth.Login.as_view(), name="login"),
    path("logout/", LogoutView.as_view(), name="logout"),
    path("password/", auth.ChangePassword.as_view(), name="password"),
    path("email/", auth.email, name="email"),
    path("forgotten/", auth.forgotten, name="forgotten"),
    path("reset/<slug:token>/", auth.reset, name="reset"),
    path("teams/new/", teams.create, name="new-team"),
    path("teams/<uuid:team_id>/", include(_team)),
    path("admin/", admin.site.urls),
    path("docs/api/", api.reference, name="api-docs"),
    path("", api.urls),
]
handler500 = "webapp.pages.errors.server_error"

# A live page's socket has the page's own address.
_sockets: dict[str, Any] = {
    "teams/<uuid:team_id>/": consumers.LivePage.as_asgi(regions=index.regions, mark=index.mark),
    "teams/<uuid:team_id>/assets/<uuid:asset_id>/": consumers.LivePage.as_asgi(regions=asset.regions, mark=asset.mark),
    "teams/<uuid:team_id>/jobs/": consumers.LivePage.as_asgi(regions=jobs.regions),
    "teams/<uuid:team_id>/review/": consumers.LivePage.as_asgi(regions=review_queue.regions),
    "teams/<uuid:team_id>/datasets/<uuid:dataset_id>/": consumers.LivePage.as_asgi(regions=datasets.regions),
    "teams/<uuid:team_id>/trainings/<uuid:training_id>/": consumers.LivePage.as_asgi(regions=training.regions),
    "teams/<uuid:team_id>/models/": consumers.LivePage.as_asgi(regions=registry.regions),
    "teams/<uuid:team_id>/models/<uuid:version_id>/": consumers.LivePage.as_asgi(regions=versions.regions),
    "teams/<uuid:team_id>/studies/<uuid:study_id>/": consumers.LivePage.as_asgi(regions=studies.regions),
    "<path:unknown>": consumers.NotFound.as_asgi(),
    "": consumers.NotFound.as_asgi(),
}
socket_urlpatterns: list[Any] = [path(route, consumer) for route, consumer in _sockets.items()]
