"""Live pages. A page is made of regions, and a region of fragments that have keys.

The view renders every fragment. The page's socket sends the keys again whenever the team's data
changes, with HTML for those that are new. There is no log to replay: a new socket is sent the present.

A page that many may watch has a `mark` beside its `regions`: something cheap to find, which changes whenever they do.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, TypeVar
from urllib.parse import urlencode

from django.core.paginator import Page
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import redirect, render
from django.template.loader import render_to_string
from django.utils.http import url_has_allowed_host_and_scheme
from django.utils.safestring import SafeString, mark_safe

from webapp.accounts.models import Membership
from webapp.jobs import recovery
from webapp.jobs.models import Queue
from webapp.operations import reserve
from webapp.pages.accounts.teams import LAST_TEAM

Context = Mapping[str, Any]
Found = TypeVar("Found")


@dataclass(frozen=True)
class Fragment:
    """`key` must change whenever the HTML would. `context` is called only if the HTML is needed."""

    template: str
    key: str
    context: Callable[[], Context]

    def render(self, membership: Membership) -> SafeString:
        return render_to_string(self.template, {"key": self.key, "membership": membership, **self.context()})


Regions = dict[str, list[Fragment]]


class Once:
    """What is the same for many pages is found once, in each round of looks at them."""

    def __init__(self) -> None:
        self._found: dict[object, Any] = {}

    def __call__(self, key: object, find: Callable[[], Found]) -> Found:
        if key not in self._found:
            self._found[key] = find()
        found: Found = self._found[key]
        return found


def with_role(regions: Regions, membership: Membership) -> Regions:
    """A page loads itself again when this region changes, since its buttons depend on the role too."""
    return {**regions, "role": [Fragment("live/data.html", membership.role, dict)]}


def render_page(
    request: HttpRequest, template: str, membership: Membership, regions: Regions, **context: object
) -> HttpResponse:
    if request.session.get(LAST_TEAM) != str(membership.team_id) and not reserve.is_needed():
        request.session[LAST_TEAM] = str(membership.team_id)
    regions = with_role(regions, membership)
    html = {name: mark_safe("".join(part.render(membership) for part in parts)) for name, parts in regions.items()}
    return render(request, template, {"membership": membership, "regions": html, **context})


def back(request: HttpRequest, membership: Membership) -> HttpResponse:
    """To the page that a button was pressed on."""
    target = request.POST.get("next", "")
    is_ours = target.startswith("/") and url_has_allowed_host_and_scheme(target, allowed_hosts=None)
    return redirect(target) if is_ours else redirect("jobs", membership.team_id)


def worker_notice(queue: Queue = Queue.READING) -> list[Fragment]:
    return (
        [] if recovery.live_workers(queue) else [Fragment("live/no_worker.html", "no-worker", lambda: {"queue": queue})]
    )


def pager(page: Page[Any], **filters: str) -> list[Fragment]:
    if not page.has_other_pages():
        return []
    context = {"page": page, "filters": QueryDict(urlencode({name: value for name, value in filters.items() if value}))}
    return [Fragment("live/pager.html", f"pager-{page.number}-{page.paginator.num_pages}", lambda: context)]
