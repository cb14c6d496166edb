"""The answer to a request that the server could not finish."""

import sys

from django.db import OperationalError
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.template.loader import render_to_string

from webapp.engine.errors import InternalError
from webapp.jobs.outages import DISK_FULL, StoreUnreachable, is_disk_full


def server_error(request: HttpRequest) -> HttpResponse:
    error, status, cause = sys.exception(), 500, "The server could not finish this request. Its log has the details."
    if is_disk_full(error):
        status, cause = 507, DISK_FULL
    elif isinstance(error, StoreUnreachable | InternalError):
        status, cause = 503, str(error)
    elif isinstance(error, OperationalError):
        status, cause = 503, "The database is busy or cannot be reached. Try again."
    if "text/html" in request.headers.get("Accept", "") and not request.path.startswith("/api/"):
        return HttpResponse(render_to_string("500.html", {"cause": cause}), status=status)
    return JsonResponse({"error": cause}, status=status)
