"""A log line and a measure for each request. Both name its route and never its address, which may be a secret."""

import hmac
import logging
import time

from django.conf import settings
from django.contrib.auth.decorators import login_not_required
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.views.decorators.http import require_safe
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest

from webapp.operations import metrics
from webapp.pages.middleware.headers import Handler

logger = logging.getLogger(__name__)

_METHODS = ("GET", "HEAD", "POST", "PATCH", "DELETE")
_SLOW_SECONDS = 2  # a slower request is logged even if it only reads


def observe(get_response: Handler) -> Handler:
    def middleware(request: HttpRequest) -> HttpResponseBase:
        started = time.monotonic()
        response = get_response(request)
        seconds, match, status = time.monotonic() - started, request.resolver_match, response.status_code
        route, method = match.view_name if match else "other", request.method if request.method in _METHODS else "OTHER"
        metrics.REQUESTS.labels(route, method, status).observe(seconds)
        is_routine = (
            method in ("GET", "HEAD") and (status < 400 or route in ("healthz", "other")) and seconds < _SLOW_SECONDS
        )
        line = method, route, status, 1000 * seconds, request.META.get("REMOTE_ADDR")
        logger.log(logging.DEBUG if is_routine else logging.INFO, "%s %s gave %s in %.0f ms to %r", *line)
        return response

    return middleware


@login_not_required
@require_safe
def show_metrics(request: HttpRequest) -> HttpResponse:
    if not settings.METRICS_TOKEN:
        raise Http404
    given, wanted = request.headers.get("Authorization", ""), f"Bearer {settings.METRICS_TOKEN}"
    if not hmac.compare_digest(given.encode(), wanted.encode()):
        return HttpResponse(status=401, headers={"WWW-Authenticate": "Bearer"})
    return HttpResponse(generate_latest(metrics.REGISTRY), CONTENT_TYPE_LATEST)
