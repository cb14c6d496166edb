"""A team's datasets: making, filling, browsing, sealing and exporting them."""

import zlib
from functools import partial
from uuid import UUID

from django import forms
from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import Count, Q
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase, JsonResponse, QueryDict
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST, require_safe

from webapp.accounts.models import Membership, Role
from webapp.assets.quotas import OverQuota
from webapp.datasets import curating, downloads, filling, sealing
from webapp.datasets.models import Addition, Dataset, DatasetVersion, Sample, Sealing
from webapp.engine.datasets import exporting, rendering
from webapp.engine.datasets.sample import KINDS, LINES, DatasetError
from webapp.jobs.models import Queue, State
from webapp.pages.access import team_view
from webapp.pages.live import fragments
from webapp.pages.live.fragments import Fragment
from webapp.pages.ml import uploads

PAGE_SIZE = 60  # samples; it fills whole rows of two to six
_ADDITIONS_SHOWN = 3  # the latest ones; the Jobs page has the rest
_CLASSES_SHOWN = 120  # enough for a Latin alphabet with its signs


class DatasetForm(forms.Form):
    name = forms.CharField(max_length=100)
    kind = forms.ChoiceField(choices=[(kind, kind) for kind in KINDS])


class FillingForm(forms.Form):
    way = forms.ChoiceField(choices=Addition.Way.choices)
    alphabet = forms.CharField(required=False)


def _dataset(membership: Membership, dataset_id: UUID) -> Dataset:
    return get_object_or_404(membership.team.datasets, pk=dataset_id)


def _sample(membership: Membership, sample_id: UUID) -> Sample:
    return get_object_or_404(Sample, pk=sample_id, dataset__team=membership.team, is_present=True)


def sealed_version(membership: Membership, sealed_id: UUID) -> DatasetVersion:
    return get_object_or_404(DatasetVersion, pk=sealed_id, dataset__team=membership.team)


@team_view()
@require_safe
def index(request: HttpRequest, membership: Membership) -> HttpResponse:
    size = Count("samples", filter=Q(samples__is_present=True))
    datasets = membership.team.datasets.annotate(size=size).prefetch_related("versions").order_by("-created_at")
    return render(request, "datasets/index.html", {"membership": membership, "datasets": datasets})


@team_view(Role.REVIEWER)
@require_POST
def create(request: HttpRequest, membership: Membership) -> HttpResponse:
    form = DatasetForm(request.POST)
    if not form.is_valid():
        messages.error(request, "A dataset needs a kind, and a name of at most 100 characters.")
        return redirect("datasets", membership.team_id)
    return redirect("dataset", membership.team_id, curating.create(membership, **form.cleaned_data).pk)


def regions(membership: Membership, query: QueryDict, dataset_id: UUID) -> fragments.Regions:
    dataset, label = _dataset(membership, dataset_id), query.get("label", "").replace("\0", "")
    match = {"label__contains" if dataset.kind == LINES else "label": label} if label else {}
    page = Paginator(dataset.present.filter(**match).defer("png"), PAGE_SIZE).get_page(query.get("page"))
    additions: list[Addition | Sealing] = [
        *dataset.sealings.exclude(job__state=State.DONE).select_related("job").order_by("-created_at")[:1],
        *dataset.additions.select_related("job").order_by("-created_at")[:_ADDITIONS_SHOWN],
    ]
    versions = list(dataset.versions.all())
    context = {"dataset": dataset, "label": label, "versions": versions}

    def balance() -> fragments.Context:
        counts = curating.balance(dataset)
        return {**context, "total": dataset.present.count(), "classes": len(counts), "counts": counts[:_CLASSES_SHOWN]}

    def tile(sample: Sample) -> Fragment:
        key = f"{sample.pk}-{zlib.crc32(sample.label.encode())}"
        return Fragment("datasets/sample.html", key, partial(dict, context, sample=sample))

    return {
        "notice": fragments.worker_notice(Queue.TRAINING) if any(each.job.is_active for each in additions) else [],
        "additions": [
            Fragment(
                "datasets/addition.html", f"{each.pk}-{each.job.revision}", partial(dict, addition=each, job=each.job)
            )
            for each in additions
        ],
        "versions": [
            Fragment("datasets/versions.html", f"versions-{dataset.revision}-{len(versions)}", lambda: context)
        ],
        "balance": [Fragment("datasets/balance.html", f"balance-{dataset.revision}", balance)],
        "samples": [tile(sample) for sample in page],
        "pager": fragments.pager(page, label=label),
    }


@team_view()
@require_safe
def show(request: HttpRequest, membership: Membership, dataset_id: UUID) -> HttpResponse:
    dataset = _dataset(membership, dataset_id)
    context = {
        "dataset": dataset,
        "formats": {name: each.title for name, each in exporting.FORMATS.items() if dataset.kind in each.kinds},
        "alphabets": rendering.ALPHABETS,
        "families": list(rendering.installed_families()) if membership.may_review else [],
    }
    parts = regions(membership, request.GET, dataset_id)
    return fragments.render_page(request, "datasets/page.html", membership, parts, **context)


@team_view(Role.REVIEWER)
@require_POST
def fill(request: HttpRequest, membership: Membership, dataset_id: UUID) -> JsonResponse:
    dataset, form = _dataset(membership, dataset_id), FillingForm(request.POST)
    if not form.is_valid():
        return uploads.refusal("Say where the samples are to come from.")
    way, families = form.cleaned_data["way"], set(request.POST.getlist("family"))
    try:
        with uploads.received(request) as (path, name):
            if way == Addition.Way.REVIEW:
                filling.from_review(dataset, membership)
            elif way == Addition.Way.FONTS:
                filling.from_fonts(dataset, membership, form.cleaned_data["alphabet"], sorted(families), path)
            elif path:
                filling.from_archive(dataset, membership, path, name)
            else:
                return uploads.refusal("Choose a ZIP file or a folder first.")
    except (DatasetError, OverQuota) as error:
        return uploads.refusal(f"Nothing was added. {error}")
    return uploads.go_to("dataset", membership.team_id, dataset_id)


@team_view()
@require_safe
def picture(request: HttpRequest, membership: Membership, sample_id: UUID) -> HttpResponse:
    return downloads.picture(_sample(membership, sample_id))


@team_view(Role.REVIEWER)
@require_POST
def edit(request: HttpRequest, membership: Membership, sample_id: UUID) -> JsonResponse:
    sample = _sample(membership, sample_id)
    try:
        if "remove" in request.POST:
            curating.remove(sample)
        else:
            curating.relabel(sample, request.POST.get("label", ""))
    except DatasetError as error:
        return uploads.refusal(error)
    return JsonResponse({"label": sample.label})


@team_view(Role.REVIEWER)
@require_POST
def seal(request: HttpRequest, membership: Membership, dataset_id: UUID) -> HttpResponse:
    dataset = _dataset(membership, dataset_id)
    if not sealing.is_quick(dataset):
        sealing.start(dataset, membership)
        messages.info(request, "The dataset is being sealed. Its new version will be listed here, ready to train on.")
        return redirect("dataset", membership.team_id, dataset_id)
    try:
        version = sealing.seal(dataset, membership.user)
    except (DatasetError, OverQuota) as error:
        messages.error(request, str(error))
        return redirect("dataset", membership.team_id, dataset_id)
    return redirect("sealed", membership.team_id, version.pk)


@team_view()
@require_safe
def export(request: HttpRequest, membership: Membership, dataset_id: UUID, format_name: str) -> HttpResponseBase:
    try:
        return downloads.export(_dataset(membership, dataset_id), format_name, membership)
    except DatasetError as error:
        raise Http404 from error


@team_view()
@require_safe
def download(request: HttpRequest, membership: Membership, sealed_id: UUID) -> HttpResponse:
    return downloads.sealed(sealed_version(membership, sealed_id))


@team_view(Role.ADMIN)
@require_POST
def delete(request: HttpRequest, membership: Membership, dataset_id: UUID) -> HttpResponse:
    try:
        curating.delete(_dataset(membership, dataset_id), membership)
    except DatasetError as error:
        messages.error(request, str(error))
        return redirect("dataset", membership.team_id, dataset_id)
    return redirect("datasets", membership.team_id)
