"""A line as the pages' scripts get it."""

from typing import Any

from django.urls import reverse

from webapp.engine import timecodes
from webapp.pages.templatetags import overlays
from webapp.review.models import Entry, Revision

_PLAIN = ("id", "revision", "text", "state", "role", "confidence", "verifier_score", "polygon", "path", "start", "end")


def line(entry: Entry) -> dict[str, Any]:
    return {
        **{name: getattr(entry, name) for name in _PLAIN},
        "html": overlays.with_doubts(entry),
        "standing": entry.get_state_display(),
        "where": where(entry),
        "address": address(entry),
        "crop": crop(entry),
    }


def with_history(entry: Entry) -> dict[str, Any]:
    steps = Revision.objects.filter(key=entry.id).select_related("author", "reader").reverse()
    return {**line(entry), "history": [_step(step) for step in steps]}


def _step(step: Revision) -> dict[str, object]:
    times = f"{step.role}, {timecodes.clock(step.start)} to {timecodes.clock(step.end)}" if step.role else ""
    who = step.author.username if step.author else str(step.reader or "The models")
    return {
        "who": who,
        "when": step.created_at if step.author else None,
        "verb": step.verb,
        "text": step.text,
        "times": times,
    }


def where(entry: Entry) -> str:
    asset = entry.asset
    page = f"page {entry.page}" if asset.paged else ""
    place = timecodes.clock(entry.start, exact=False) if asset.is_video else page
    return f"{asset.base_name}, {place}" if place else asset.base_name


def address(entry: Entry) -> str:
    """It opens the picture at the line's box, or the video at its first frame."""
    return f"{reverse('asset', args=[entry.team_id, entry.asset_id])}?page={entry.page}&line={entry.id}"


def crop(entry: Entry) -> str:
    return f"{reverse('crop', args=[entry.team_id, entry.id])}?at={entry.revision}"
