"""The API as a whole: its routes, its description, and one shape for every error."""

from collections.abc import Callable
from typing import Any

from django.contrib.auth.decorators import login_not_required
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase, JsonResponse
from django.shortcuts import render
from django.urls import URLPattern
from django.views.decorators.http import require_safe
from ninja import NinjaAPI
from ninja.errors import HttpError, ValidationError

from webapp.accounts import tokens
from webapp.api import assets, datasets, exports, jobs, lines, registry, team
from webapp.api.access import Bearer
from webapp.api.schemas import Error
from webapp.assets.quotas import OverQuota
from webapp.engine.datasets.sample import DatasetError
from webapp.engine.errors import UnreadableFile
from webapp.engine.zoo.model_files import ModelFileError
from webapp.jobs import steering
from webapp.registry import activation
from webapp.registry.defaults import PresetUnavailable
from webapp.review import faults, revising
from webapp.review.exporting import NothingToExport

_ABOUT = """A token stands for one user in one team. To make one, open that team and choose **API tokens** in
your account's menu.

A list gives `items` and `after`; send `after` back for the next page. Every failure is `{"error": "the cause"}`."""
_FAILURES = {
    400: "The request is malformed.",
    401: tokens.UNKNOWN,
    403: "The role is too low, or the token may only read.",
    404: "There is no such thing in this team.",
    411: "The request does not state its length.",
    413: "It is past the size limit, or the team's quota.",
    422: "A value, or the file, cannot be used.",
    503: "The database or the file store cannot be reached.",
    507: "The server's disk is full.",
}
_ONLY_WITH_A_BODY = (411, 413, 507)  # statuses that a GET never gives
_STATUSES: dict[type[Exception], int] = {
    OverQuota: 413,
    activation.Refused: 409,
    steering.NotNow: 409,
    NothingToExport: 422,
    **dict.fromkeys((revising.Refused, UnreadableFile, PresetUnavailable, DatasetError, ModelFileError), 422),
}


class _Api(NinjaAPI):
    def get_openapi_operation_id(self, operation: Any) -> str:
        return str(operation.view_func.__name__)

    def get_openapi_schema(self, **options: Any) -> Any:
        schema = super().get_openapi_schema(**options)
        schema["components"]["schemas"]["Error"] = Error.model_json_schema()
        content = {"application/json": {"schema": {"$ref": "#/components/schemas/Error"}}}
        for method, operation in (each for path in schema["paths"].values() for each in path.items()):
            role = f"Needs the role {operation['x-role']}." if "x-role" in operation else ""
            operation["description"] = f"{operation.get('description', '')} {role}".strip()
            for status, cause in _FAILURES.items():
                if method != "get" or status not in _ONLY_WITH_A_BODY:
                    operation["responses"][status] = {"description": cause, "content": content}
        return schema


_api = _Api(
    title="Textsift",
    version="1",
    description=_ABOUT,
    urls_namespace="api",
    auth=Bearer(),
    docs_url=None,
    openapi_url="/api/v1/openapi.json",
)
for _area in (team, assets, jobs, lines, exports, datasets, registry):
    _api.add_router("/api/v1", _area.router)
_api.add_router("/downloads/v1", exports.downloads)
urls = _api.urls
for _pattern in urls[0]:
    if isinstance(_pattern, URLPattern):
        login_not_required(_pattern.callback)  # the token is the login


@login_not_required
@require_safe
def reference(request: HttpRequest) -> HttpResponse:
    return render(request, "api.html")


def _failure(request: HttpRequest, error: Exception) -> HttpResponse:
    if isinstance(error, HttpError) and error.status_code == 401:
        return JsonResponse({"error": tokens.UNKNOWN}, status=401, headers={"WWW-Authenticate": "Bearer"})
    if isinstance(error, HttpError):
        return JsonResponse({"error": error.message}, status=error.status_code)
    if isinstance(error, ValidationError):
        return JsonResponse({"error": faults.in_words(error.errors)}, status=422)
    if isinstance(error, revising.Conflict):
        return JsonResponse({"error": str(error), "line": lines.line_reply(error.changed[0])}, status=409)
    if isinstance(error, Http404 | revising.Gone):
        return JsonResponse({"error": "Not found."}, status=404)
    for kind, status in _STATUSES.items():
        if isinstance(error, kind):
            return JsonResponse({"error": str(error)}, status=status)
    raise error


for _kind in (Exception, Http404, HttpError, ValidationError):
    _api.add_exception_handler(_kind, _failure)  # type: ignore[arg-type]

Handler = Callable[[HttpRequest], HttpResponseBase]


def always_json(get_response: Handler) -> Handler:
    """Middleware, for the answers that Django itself gives under /api: a wrong address or method, or a fault."""

    def middleware(request: HttpRequest) -> HttpResponseBase:
        response = get_response(request)
        is_ours = f"{request.path}/".startswith("/api/") or (
            request.path.startswith("/downloads/") and response.status_code >= 400
        )
        if is_ours and not response.get("Content-Type", "").startswith("application/json"):
            allowed = {name: response[name] for name in ("Allow", "Location") if name in response}
            return JsonResponse({"error": f"{response.reason_phrase}."}, status=response.status_code, headers=allowed)
        return response

    return middleware
