"""Starting a study, watching its tables fill, and what can be done with it."""

import zlib
from functools import partial
from uuid import UUID

from django import forms
from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse, QueryDict
from django.shortcuts import get_object_or_404, redirect, render
from django.template.loader import render_to_string
from django.urls import reverse
from django.utils.html import format_html
from django.views.decorators.http import require_POST, require_safe
from markupsafe import Markup

from webapp.accounts.models import Membership, Role
from webapp.assets import sending, store
from webapp.datasets.models import DatasetVersion
from webapp.engine.datasets.sample import DatasetError
from webapp.engine.errors import UnreadableFile
from webapp.engine.runners import sandbox
from webapp.engine.studies import letter_demo, report
from webapp.engine.studies.catalogue import STUDIES
from webapp.engine.training.settings import FEATURES
from webapp.jobs.models import Queue, State
from webapp.pages.access import team_view
from webapp.pages.live import fragments
from webapp.pages.live.fragments import Fragment
from webapp.pages.ml import uploads
from webapp.registry import studies
from webapp.registry.models import Study

_FILES = {
    "html": ("report.html", "text/html", report.page),
    "json": ("results.json", "application/json", report.results),
}
_CELL = '<button class="cell" form="actions" formaction="{}" name="cell" value="{}" title="Save as a model">{}</button>'


def _study(membership: Membership, study_id: UUID) -> Study:
    found = Study.objects.select_related("job", "dataset_version__dataset").defer("found")
    return get_object_or_404(found, pk=study_id, job__team=membership.team)


@team_view()
@require_safe
def index(request: HttpRequest, membership: Membership) -> HttpResponse:
    run = Study.objects.filter(job__team=membership.team).select_related("job", "author", "dataset_version__dataset")
    context = {
        "membership": membership,
        "listings": STUDIES,
        "versions": DatasetVersion.objects.filter(dataset__team=membership.team, objection="").select_related(
            "dataset"
        ),
        "studies": run.defer("found").order_by("-created_at"),
    }
    return render(request, "studies/index.html", context)


@team_view(Role.REVIEWER)
@require_POST
def start(request: HttpRequest, membership: Membership) -> HttpResponse:
    versions = forms.ModelChoiceField(DatasetVersion.objects.filter(dataset__team=membership.team), required=False)
    try:
        name = forms.ChoiceField(choices=[(name, name) for name in STUDIES]).clean(request.POST.get("name"))
        return redirect(
            "study", membership.team_id, studies.start(name, versions.clean(request.POST.get("version")), membership).pk
        )
    except forms.ValidationError:
        messages.error(request, "Choose a study, and a dataset version that still exists.")
    except DatasetError as error:
        messages.error(request, f"The study was not started. {error}")
    return redirect("studies", membership.team_id)


def regions(membership: Membership, query: QueryDict, study_id: UUID) -> fragments.Regions:
    study = _study(membership, study_id)
    job, address = study.job, reverse("save-cell", args=[membership.team_id, study_id])

    def button(number: int, html: Markup) -> str:
        return format_html(_CELL, address, number, html) if membership.may_review else html

    return {
        "notice": fragments.worker_notice(Queue.TRAINING) if job.is_active else [],
        "status": [Fragment("studies/status.html", f"status-{job.revision}", lambda: {"study": study, "job": job})],
        "sections": [
            Fragment(
                "studies/section.html",
                f"section-{zlib.crc32(html.encode())}",
                partial(dict, title=title, html=html),
            )
            for title, html in report.sections(study.findings, button)
        ],
    }


@team_view()
@require_safe
def show(request: HttpRequest, membership: Membership, study_id: UUID) -> HttpResponse:
    study, parts = _study(membership, study_id), regions(membership, request.GET, study_id)
    return fragments.render_page(
        request, "studies/page.html", membership, parts, study=study, listing=STUDIES[study.name]
    )


@team_view()
@require_safe
def download(request: HttpRequest, membership: Membership, study_id: UUID, kind: str) -> HttpResponse:
    if kind not in _FILES:
        raise Http404
    name, content_type, write = _FILES[kind]
    content = write(_study(membership, study_id).findings)
    return HttpResponse(content, f"{content_type}; charset=utf-8", headers=sending.saved_as(name))


@team_view(Role.REVIEWER)
@require_POST
def save_cell(request: HttpRequest, membership: Membership, study_id: UUID) -> HttpResponse:
    study, cell = _study(membership, study_id), request.POST.get("cell", "")[:9]
    try:
        return redirect(
            "training",
            membership.team_id,
            studies.save_cell(study, int(cell) if cell.isdecimal() else -1, membership).pk,
        )
    except DatasetError as error:
        messages.error(request, str(error))
        return redirect("study", membership.team_id, study_id)


@team_view(Role.MEMBER)
@require_POST
def name_letter(request: HttpRequest, membership: Membership, study_id: UUID) -> JsonResponse:
    study = _study(membership, study_id)
    if study.name != "rotation" or study.job.state != State.DONE:
        return uploads.refusal("Letters can be named once the rotation study is done.")
    try:
        with uploads.received(request) as (path, _):
            if path is None:
                return uploads.refusal("Draw a letter, or choose a picture of one.")
            guesses = sandbox.call(letter_demo.name, path, store.file(study.file))
    except (DatasetError, UnreadableFile) as error:
        return uploads.refusal(error)
    answers = [(FEATURES["glyphs"][feature], found) for feature, found in reversed(guesses.items())]
    return JsonResponse({"html": render_to_string("studies/named.html", {"answers": answers})})


@team_view(Role.ADMIN)
@require_POST
def delete(request: HttpRequest, membership: Membership, study_id: UUID) -> HttpResponse:
    studies.delete(_study(membership, study_id), membership)
    return redirect("studies", membership.team_id)
