"""A team's jobs, with cancel and retry."""

from collections.abc import Callable
from functools import cache, partial
from uuid import UUID

from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.core.paginator import Paginator
from django.db.models import Count
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_POST, require_safe

from webapp.accounts.models import Membership, Role
from webapp.jobs import steering
from webapp.jobs.models import Job, State
from webapp.pages.access import team_view
from webapp.pages.live import fragments
from webapp.pages.live.fragments import Fragment
from webapp.pages.ml import download_notice

PAGE_SIZE = 50  # about two screens
_LOADED_TOGETHER = 10  # rows; a live page needs only those that changed
_SUBJECTS = (
    ("study", "study", "pk"),
    ("addition", "dataset", "dataset_id"),
    ("sealing", "dataset", "dataset_id"),
    ("training", "training", "pk"),
    ("trial", "version", "version_id"),
)


def regions(membership: Membership, query: QueryDict) -> fragments.Regions:
    jobs = membership.team.jobs.filter(parent=None)
    counts = dict(jobs.values_list("state").annotate(Count("pk")).order_by("state"))
    chosen = next((state for state in State.values if state == query.get("state")), "")
    listed = (jobs.filter(state=chosen) if chosen else jobs).order_by("-created_at", "pk")
    page = Paginator(listed.values_list("pk", "revision"), PAGE_SIZE).get_page(query.get("page"))

    @cache
    def rows_from(first: int) -> dict[UUID, Job]:
        found = jobs.select_related("created_by", "run__reader", "run__verifier", "proxy").defer(
            "run__place", "run__reader__report", "run__verifier__report"
        )
        return found.in_bulk([pk for pk, _ in page[first : first + _LOADED_TOGETHER]])

    def row(at: int) -> fragments.Context:
        return {"job": rows_from(at - at % _LOADED_TOGETHER).get(page[at][0])}

    tabs = [
        ("", "All", sum(counts.values())),
        *((state, label, counts.get(state, 0)) for state, label in State.choices),
    ]
    tabs_key = "tabs-" + "-".join(str(count) for *_, count in tabs)
    rows = [Fragment("jobs/row.html", f"{pk}-{revision}", partial(row, at)) for at, (pk, revision) in enumerate(page)]
    return {
        "notice": [*fragments.worker_notice(), *download_notice.notice(dismissable=False)],
        "tabs": [Fragment("jobs/tabs.html", tabs_key, partial(dict, tabs=tabs, chosen=chosen))],
        "rows": rows or [Fragment("jobs/empty.html", "empty", partial(dict, chosen=chosen))],
        "pager": fragments.pager(page, state=chosen),
    }


@team_view()
@require_safe
def show(request: HttpRequest, membership: Membership) -> HttpResponse:
    return fragments.render_page(request, "jobs/page.html", membership, regions(membership, request.GET))


@team_view()
@require_safe
def subject(request: HttpRequest, membership: Membership, job_id: UUID) -> HttpResponse:
    """To the page of what a job works on, where that is no asset."""
    job = get_object_or_404(membership.team.jobs, pk=job_id, parent=None)
    for relation, page, key in _SUBJECTS:
        if work := getattr(job, relation, None):
            return redirect(page, job.team_id, getattr(work, key))
    return redirect("library", job.team_id)


@team_view(Role.MEMBER)
@require_POST
def cancel(request: HttpRequest, membership: Membership, job_id: UUID) -> HttpResponse:
    return _steer(request, membership, job_id, steering.cancel)


@team_view(Role.MEMBER)
@require_POST
def retry(request: HttpRequest, membership: Membership, job_id: UUID) -> HttpResponse:
    return _steer(request, membership, job_id, steering.retry)


def _steer(
    request: HttpRequest, membership: Membership, job_id: UUID, act: Callable[[Job, Membership], None]
) -> HttpResponse:
    job = get_object_or_404(membership.team.jobs, pk=job_id, parent=None)
    if not membership.has_role(job.steering_role):
        raise PermissionDenied(f"This job needs the role {job.steering_role} in {membership.team}.")
    try:
        act(job, membership)
    except steering.NotNow as error:
        messages.info(request, str(error))
    return fragments.back(request, membership)
