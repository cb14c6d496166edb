"""A model version's page: its measures and mistakes, its trial, and trying it on a picture."""

from base64 import b64encode
from collections.abc import Sequence
from functools import lru_cache
from typing import Any
from uuid import UUID

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse, JsonResponse, QueryDict
from django.shortcuts import get_object_or_404, redirect, render
from django.template.loader import render_to_string
from django.views.decorators.http import require_POST, require_safe
from markupsafe import Markup

from webapp.accounts.models import Membership, Role
from webapp.assets import store
from webapp.engine.datasets import sealed
from webapp.engine.datasets.sample import DatasetError
from webapp.engine.errors import UnreadableFile
from webapp.engine.reporting import charts, matrices
from webapp.engine.runners import comparison, sandbox
from webapp.engine.training.settings import MEASURES
from webapp.jobs.models import Queue
from webapp.pages.access import team_view
from webapp.pages.live import fragments
from webapp.pages.live.fragments import Fragment
from webapp.pages.ml import training, uploads
from webapp.registry import activation, versions
from webapp.registry.defaults import PresetUnavailable
from webapp.registry.models import ModelVersion
from webapp.review import trials

_NO_SHARES = ("f1", "f2", "kappa", "auc")
_CHANGES_SHOWN = 100  # of each kind, in a trial


def model_version(membership: Membership, version_id: UUID) -> ModelVersion:
    return get_object_or_404(membership.team.model_versions.defer("report"), pk=version_id)


def regions(membership: Membership, query: QueryDict, version_id: UUID) -> fragments.Regions:
    version, chosen = model_version(membership, version_id), activation.current(membership.team)
    trial = version.trials.select_related("job").defer("result").first()

    def context() -> fragments.Context:
        is_active = version in (chosen.verifier, chosen.reader)
        is_stale = (
            trial and not is_active and trial.against != getattr(activation.models_for(membership.team), version.stage)
        )
        found = trial.result if trial and not is_stale else None
        changes = {name: found[name][:_CHANGES_SHOWN] for name in ("broken", "fixed")} if found else {}
        shown = None if is_stale else trial
        return {"version": version, "trial": shown, "found": found, "changes": changes, "is_active": is_active}

    key = f"trial-{chosen.number}-{trial and trial.pk}-{trial and trial.job.revision}"
    return {
        "notice": fragments.worker_notice(Queue.TRAINING) if trial and trial.job.is_active else [],
        "trial": [Fragment("models/trial.html", key, context)],
    }


@team_view()
@require_safe
def show(request: HttpRequest, membership: Membership, version_id: UUID) -> HttpResponse:
    version = model_version(membership, version_id)
    summary, report = version.summary, version.report
    cells = report.get("confusion", [])
    cell = next((cell for number, cell in enumerate(cells) if str(number) == request.GET.get("cell")), None)
    mistakes = report.get("mistakes", [])
    wanted = [mistake["sample"] for mistake in mistakes] + (cell["samples"] if cell else [])
    samples = _samples(version.dataset_version.file, tuple(wanted)) if version.dataset_version and wanted else {}
    context = {
        "version": version,
        "measures": _measures([summary.get("measures", {}), summary.get("before", {})]),
        "roc": _roc([version]),
        "matrix": cells and matrices.table(cells, "?cell={}#cell".format if version.dataset_version else None),
        "cell": cell and {**cell, "samples": [samples[index] for index in cell["samples"] if index in samples]},
        "mistakes": [{**samples[each["sample"]], **each} for each in mistakes if each["sample"] in samples],
        **training.course(report),
    }
    parts = regions(membership, request.GET, version_id)
    return fragments.render_page(request, "models/version.html", membership, parts, **context)


@lru_cache(maxsize=8)
def _samples(file: str, indexes: tuple[int, ...]) -> dict[int, dict[str, str]]:
    with sealed.opened(store.file(file)) as samples:
        found = {index: samples[index] for index in sorted(indexes)}
    return {
        index: {"png": b64encode(sample.crop()).decode(), "label": sample.label, "origin": sample.origin}
        for index, sample in found.items()
    }


def _measures(columns: Sequence[dict[str, float]]) -> list[tuple[str, list[str]]]:
    return [
        (
            title,
            [
                format(column[name], ".3f" if name in _NO_SHARES else ".1%") if name in column else "–"
                for column in columns
            ],
        )
        for name, title in MEASURES.items()
        if any(name in column for column in columns)
    ]


def _roc(compared: Sequence[ModelVersion]) -> Markup:
    curves = {version.title: version.report.get("roc", []) for version in compared}
    return charts.lines(curves, "False positive rate", "True positive rate")


@team_view()
@require_safe
def compare(request: HttpRequest, membership: Membership) -> HttpResponse:
    offered = membership.team.model_versions.order_by("number")
    try:
        compared = list(forms.ModelMultipleChoiceField(offered).clean(request.GET.getlist("version")))
    except forms.ValidationError:
        compared = []
    context: dict[str, Any] = {"membership": membership, "offered": offered.defer("report")}
    if len(compared) == 2:
        context |= {
            "compared": compared,
            "measures": _measures([version.summary.get("measures", {}) for version in compared]),
            "roc": _roc(compared),
            "is_fair": compared[0].dataset_version_id and len({each.dataset_version_id for each in compared}) == 1,
        }
    return render(request, "models/compare.html", context)


@team_view()
@require_safe
def download(request: HttpRequest, membership: Membership, version_id: UUID) -> HttpResponse:
    return versions.download(model_version(membership, version_id))


@team_view(Role.REVIEWER)
@require_POST
def start_trial(request: HttpRequest, membership: Membership, version_id: UUID) -> HttpResponse:
    version = model_version(membership, version_id)
    if version == getattr(activation.current(membership.team), version.stage):
        messages.info(request, "The team already reads with this version.")
    else:
        trials.start(version, membership)
    return redirect("version", membership.team_id, version_id)


@team_view(Role.MEMBER)
@require_POST
def try_out(request: HttpRequest, membership: Membership, version_id: UUID) -> JsonResponse:
    """Nothing is kept of the picture."""
    version = model_version(membership, version_id)
    try:
        choices = activation.models_for(membership.team), activation.models_with(membership.team, version)
        with uploads.received(request) as (path, _):
            if path is None:
                return uploads.refusal("Choose a picture first.")
            jpeg, pages = sandbox.call(comparison.read, path, [models.files for models in choices])
    except (DatasetError, PresetUnavailable, UnreadableFile) as error:
        return uploads.refusal(error)
    sides = zip(("The team's models", f"With {version.title}"), pages, strict=True)
    return JsonResponse(
        {"html": render_to_string("models/tried.html", {"jpeg": b64encode(jpeg).decode(), "sides": sides})}
    )
