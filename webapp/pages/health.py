from django.contrib.auth.decorators import login_not_required
from django.db import DatabaseError
from django.http import HttpRequest, JsonResponse
from django.views.decorators.http import require_safe

from webapp.jobs import recovery


@login_not_required
@require_safe
def healthz(request: HttpRequest) -> JsonResponse:
    try:
        checks = {"database": True, "worker": recovery.live_workers() > 0}
    except DatabaseError:
        checks = {"database": False, "worker": False}
    return JsonResponse(checks, status=200 if all(checks.values()) else 503)
