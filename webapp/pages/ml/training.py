"""Choosing how to train on a sealed version, and watching the training."""

from statistics import fmean
from typing import Any
from uuid import UUID

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST, require_safe

from webapp.accounts.models import Membership, Role
from webapp.engine.datasets.sample import DatasetError
from webapp.engine.reporting import charts
from webapp.engine.training.settings import CLASSIFIERS, FEATURES, MOST_SEED, MOST_WINDOWS, WINDOWS, Settings
from webapp.jobs.models import Queue
from webapp.pages.access import team_view
from webapp.pages.live import fragments
from webapp.pages.live.fragments import Fragment
from webapp.pages.ml.datasets import sealed_version
from webapp.registry import training
from webapp.registry.defaults import PresetUnavailable
from webapp.registry.models import Training

_NETWORKS = {"auto": "The one that the team reads with", "pretrained": "PP-OCRv6", "builtin": "Builtin"}


class TrainingForm(forms.Form):
    """It has the fields that suit one kind of model. One that is left out takes its default."""

    features = forms.MultipleChoiceField(required=False)
    classifier = forms.ChoiceField(required=False)
    models = forms.ChoiceField(label="Network to adapt", choices=_NETWORKS, required=False)
    windows = forms.IntegerField(label="Most windows", min_value=100, max_value=MOST_WINDOWS, required=False)
    seed = forms.IntegerField(min_value=0, max_value=MOST_SEED, required=False)
    notes = forms.CharField(max_length=2000, required=False, help_text="They stay with the model version.")

    def __init__(self, kind: str, data: QueryDict | None = None) -> None:
        super().__init__(data, initial={"features": Settings(kind).features, "windows": WINDOWS, "seed": 0})
        self._kind = kind
        widget = forms.CheckboxSelectMultiple if kind == "glyphs" else _One
        self.fields["features"] = forms.MultipleChoiceField(choices=FEATURES[kind], widget=widget, required=False)
        self.fields["classifier"] = forms.ChoiceField(choices=CLASSIFIERS[kind], required=False)
        unsuited = {"verifier": "models", "glyphs": "models windows", "reader": "features classifier windows"}
        for name in unsuited[kind].split():
            del self.fields[name]

    def clean(self) -> None:
        given = {name: value for name, value in self.cleaned_data.items() if value and name != "notes"}
        try:
            self.settings = Settings(self._kind, **given)
        except ValueError as error:
            raise forms.ValidationError(str(error)) from error


class _One(forms.RadioSelect):
    def value_from_datadict(self, data: Any, files: Any, name: str) -> Any:
        return data.getlist(name)


@team_view()
@require_safe
def prepare(request: HttpRequest, membership: Membership, sealed_id: UUID) -> HttpResponse:
    version = sealed_version(membership, sealed_id)
    context = {"membership": membership, "version": version, "form": TrainingForm(version.dataset.teaches)}
    return render(request, "models/prepare.html", context)


@team_view(Role.REVIEWER)
@require_POST
def start(request: HttpRequest, membership: Membership, sealed_id: UUID) -> HttpResponse:
    version = sealed_version(membership, sealed_id)
    form = TrainingForm(version.dataset.teaches, request.POST)
    if not form.is_valid():
        context = {"membership": membership, "version": version, "form": form}
        return render(request, "models/prepare.html", context, status=422)
    try:
        started = training.start(version, membership, form.settings, form.cleaned_data["notes"])
    except (DatasetError, PresetUnavailable) as error:
        messages.error(request, f"The training was not started. {error}")
        return redirect("sealed", membership.team_id, sealed_id)
    return redirect("training", membership.team_id, started.pk)


def _training(membership: Membership, training_id: UUID) -> Training:
    trainings = Training.objects.select_related("job", "dataset_version__dataset", "result").defer("result__report")
    return get_object_or_404(trainings, pk=training_id, job__team=membership.team)


def course(progress: fragments.Context) -> fragments.Context:
    """For `models/course.html`."""
    losses = charts.lines({"Loss": list(enumerate(progress.get("losses", ()), 1))}, "Step", "Loss")
    folds = [(name, errors, fmean(errors)) for name, errors in progress.get("folds", {}).items()]
    return {"folds": folds, "losses": losses}


def regions(membership: Membership, query: QueryDict, training_id: UUID) -> fragments.Regions:
    shown = _training(membership, training_id)
    job = shown.job
    return {
        "notice": fragments.worker_notice(Queue.TRAINING) if job.is_active else [],
        "status": [Fragment("models/status.html", f"status-{job.revision}", lambda: {"training": shown, "job": job})],
        "course": [Fragment("models/course.html", f"course-{job.revision}", lambda: course(shown.progress))],
    }


@team_view()
@require_safe
def show(request: HttpRequest, membership: Membership, training_id: UUID) -> HttpResponse:
    shown, parts = _training(membership, training_id), regions(membership, request.GET, training_id)
    context = {"training": shown, "settings": Settings(**shown.settings)}
    return fragments.render_page(request, "models/training.html", membership, parts, **context)
