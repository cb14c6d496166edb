"""The API as a whole: who is asking, and one shape for every error."""

from collections.abc import Callable

from django.contrib.auth.decorators import login_not_required
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase, JsonResponse
from django.urls import URLPattern
from ninja import NinjaAPI
from ninja.errors import HttpError, ValidationError
from ninja.security import HttpBearer

from webapp.accounts import tokens
from webapp.accounts.models import Membership
from webapp.api import routes
from webapp.engine.unreadable import UnreadableFile
from webapp.registry.defaults import PresetUnavailable
from webapp.review import revising


class _Token(HttpBearer):
    def authenticate(self, request: HttpRequest, token: str) -> Membership | None:
        return tokens.membership_of(token)


_api = NinjaAPI(title="Textsift", version="1", urls_namespace="api", auth=_Token(), docs_url=None, openapi_url=None)
_api.add_router("", routes.router)
urls = _api.urls
for _pattern in urls[0]:
    if isinstance(_pattern, URLPattern):
        login_not_required(_pattern.callback)  # the token is the login


def _failure(request: HttpRequest, error: Exception) -> HttpResponse:
    if isinstance(error, HttpError):
        message = "The token is missing or unknown." if error.status_code == 401 else error.message
        return JsonResponse({"error": message}, status=error.status_code)
    if isinstance(error, ValidationError):
        faults = (f"{fault['loc'][-1]}: {fault['msg']}." for fault in error.errors)
        return JsonResponse({"error": " ".join(faults)}, status=422)
    if isinstance(error, revising.Conflict):
        return JsonResponse({"error": str(error), "line": routes.line_reply(error.changed[0])}, status=409)
    if isinstance(error, Http404 | revising.Gone):
        return JsonResponse({"error": "Not found."}, status=404)
    if isinstance(error, revising.Refused | UnreadableFile | PresetUnavailable):
        return JsonResponse({"error": str(error)}, status=422)
    raise error


for _kind in (Exception, Http404, HttpError, ValidationError):
    _api.add_exception_handler(_kind, _failure)  # type: ignore[arg-type]

Handler = Callable[[HttpRequest], HttpResponseBase]


def always_json(get_response: Handler) -> Handler:
    """Middleware, for the answers that Django itself gives under /api: a wrong address or method, or a fault."""

    def middleware(request: HttpRequest) -> HttpResponseBase:
        response = get_response(request)
        if f"{request.path}/".startswith("/api/") and not response.get("Content-Type", "").startswith(
            "application/json"
        ):
            allowed = {"Allow": response["Allow"]} if "Allow" in response else {}
            return JsonResponse({"error": f"{response.reason_phrase}."}, status=response.status_code, headers=allowed)
        return response

    return middleware
