"""What the pages' scripts ask about lines, and do to them."""

import hashlib
from uuid import UUID

from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404
from django.utils.cache import get_conditional_response
from django.views.decorators.http import require_POST, require_safe
from pydantic import TypeAdapter, ValidationError

from webapp.accounts.models import Membership, Role
from webapp.engine.errors import UnreadableFile
from webapp.pages.access import team_view
from webapp.pages.review import serializers
from webapp.review import actions, entries, faults, pictures
from webapp.review.models import Entry
from webapp.review.revising import Conflict, Gone, Refused
from webapp.search import recurrences

_REQUEST: TypeAdapter[actions.Request] = TypeAdapter(actions.Request)


@team_view(Role.REVIEWER)
@require_POST
def act(request: HttpRequest, membership: Membership) -> JsonResponse:
    try:
        touched = actions.carry_out(_REQUEST.validate_json(request.body), membership)
    except ValidationError as error:
        return JsonResponse({"error": faults.in_words(error.errors())}, status=422)
    except Gone as error:
        return JsonResponse({"error": str(error), "gone": error.ids}, status=422)
    except (Refused, UnreadableFile) as error:
        return JsonResponse({"error": str(error)}, status=422)
    except Conflict as conflict:
        return JsonResponse({"conflicts": [serializers.with_history(entry) for entry in conflict.changed]}, status=409)
    return JsonResponse({"lines": [serializers.line(entry) for entry in touched]})


def _entry(membership: Membership, line_id: UUID) -> Entry:
    return get_object_or_404(membership.team.entries.select_related("asset"), id=line_id)


@team_view()
@require_safe
def show(request: HttpRequest, membership: Membership, line_id: UUID) -> JsonResponse:
    return JsonResponse(serializers.with_history(_entry(membership, line_id)))


@team_view(Role.REVIEWER)
@require_safe
def recurring(request: HttpRequest, membership: Membership, line_id: UUID) -> JsonResponse:
    found = recurrences.find(_entry(membership, line_id))
    return JsonResponse({"lines": [{**serializers.line(entry), "fixed": fixed} for entry, fixed in found]})


@team_view(Role.REVIEWER)
@require_safe
def reading(request: HttpRequest, membership: Membership, line_id: UUID) -> JsonResponse:
    """What the models read in the line's box as it now is. Nothing is saved."""
    entry = _entry(membership, line_id)
    try:
        found = pictures.read_box(
            entry.asset, entry.page, *pictures.place_in_a_still(entry.asset, entries.place(entry))
        )
    except UnreadableFile as error:
        return JsonResponse({"error": str(error)}, status=422)
    return JsonResponse({"text": found.text if found else ""})


@team_view()
@require_safe
def crop(request: HttpRequest, membership: Membership, line_id: UUID) -> HttpResponse:
    """A browser may keep it, but must ask each time, so that access is checked each time."""
    entry = _entry(membership, line_id)
    tag = f'"{hashlib.sha256(repr((entry.polygon, entry.start, entry.end)).encode()).hexdigest()}"'
    if not (response := get_conditional_response(request, tag)):
        try:
            jpeg = pictures.of_line(entry.asset, entry.page, entries.place(entry), surroundings="around" in request.GET)
        except UnreadableFile:
            raise Http404 from None
        response = HttpResponse(jpeg, "image/jpeg")
    response["ETag"], response["Cache-Control"] = tag, "private, no-cache"
    return response
