"""Which models a team reads with. Every change is a new row, so a rollback is one too."""

from dataclasses import dataclass, replace

from django.db import transaction

from webapp.accounts import audit, locks
from webapp.accounts.models import Membership, Team
from webapp.engine.runners.comparison import Files
from webapp.jobs import queue
from webapp.registry import defaults, versions
from webapp.registry.models import Activation, ModelVersion


class Refused(Exception):
    """The message gives the cause, in a sentence for the user."""


@dataclass(frozen=True)
class Models:
    """What a run names."""

    preset: str
    locator: ModelVersion | None
    verifier: ModelVersion
    reader: ModelVersion

    @property
    def files(self) -> Files:
        return self.preset, self.locator.source if self.locator else None, self.verifier.source, self.reader.source


def current(team: Team) -> Activation:
    return team.activations.select_related("verifier", "reader").first() or Activation(team=team)


def models_for(team: Team, name: str = "auto") -> Models:
    """With `auto`, the team's choice, and otherwise that preset as it comes. Call it outside any transaction.

    Raises ModelFileError, or PresetUnavailable unless `auto`.
    """
    chosen = current(team) if name == "auto" else Activation(preset=name)
    # No upload is refused for want of a download: `auto` is the pretrained preset wherever that can be had.
    preset = defaults.preset("auto" if (name, chosen.preset) == ("auto", "pretrained") else chosen.preset)
    verifier = chosen.verifier or versions.register(preset.verifier)
    reader = chosen.reader or versions.register(preset.reader)
    return Models(preset.name, versions.register(preset.locator) if preset.locator else None, verifier, reader)


def models_with(team: Team, version: ModelVersion) -> Models:
    """What the team would read with if this version were activated. Raises PresetUnavailable."""
    models = models_for(team)
    if version.stage == "verifier":
        return replace(models, verifier=version)
    return replace(
        models_for(team, version.preset) if version.preset else models, verifier=models.verifier, reader=version
    )


def activate(version: ModelVersion, by: Membership) -> None:
    """A reader brings its preset with it. Raises Refused or PresetUnavailable."""
    present = getattr(models_for(by.team), version.stage)
    if present == version:
        return
    if not version.trials.filter(against=present, result__isnull=False).exists():
        raise Refused(
            f"Compare {version.title} with the present {version.stage} first, to see what it fixes and breaks."
        )
    if version.preset:
        defaults.preset(version.preset)
    _record(
        by,
        f"activated {version.title}",
        **{version.stage: version},
        **({"preset": version.preset} if version.preset else {}),
    )


def choose_preset(name: str, by: Membership) -> None:
    """The team's own reader, which was trained for another preset, gives way. Raises PresetUnavailable."""
    defaults.preset(name)
    if name != current(by.team).preset:
        _record(by, f"chose the preset {name}", preset=name, reader=None)


def deactivate(stage: str, by: Membership) -> None:
    if getattr(current(by.team), stage):
        _record(by, f"went back to the preset's {stage}", **{stage: None})


@transaction.atomic
def roll_back(by: Membership, seen: int | None = None) -> None:
    """Undo the change that holds; again, the one before it. `seen` is its number, so that two clicks undo one."""
    last = _held(by.team)
    if last.before is None or seen not in (None, last.number):
        raise Refused("There is nothing to roll back, or the models have changed since you saw them.")
    earlier = last.before
    _record(
        by,
        "rolled back",
        preset=earlier.preset,
        verifier=earlier.verifier,
        reader=earlier.reader,
        before=earlier.before,
    )


def _held(team: Team) -> Activation:
    locks.hold(team.pk)
    return current(team)


@transaction.atomic
def _record(by: Membership, verb: str, **changes: object) -> None:
    last = _held(by.team)
    if not last.number:
        last.save()  # how the team began
    kept = {"preset": last.preset, "verifier": last.verifier, "reader": last.reader, "before": last}
    made = Activation.objects.create(
        team=by.team, number=last.number + 1, author=by.user, verb=verb, **(kept | changes)
    )
    audit.record(by, f"{verb}; the team reads with", made)
    queue.announce(by.team_id)
