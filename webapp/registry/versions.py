"""Record model files as versions: those that come with the product, and those that a team trains or uploads."""

from functools import lru_cache
from pathlib import Path
from typing import Any

from django.db import transaction
from django.http import HttpResponse

from webapp.accounts import audit, locks
from webapp.accounts.models import Membership, Team, User
from webapp.assets import quotas, sending, store
from webapp.engine.errors import Readable, UnreadableFile
from webapp.engine.runners import sandbox
from webapp.engine.training import upload_checks
from webapp.engine.zoo import serialisation
from webapp.engine.zoo.model_files import LARGEST, ModelFile, ModelFileError
from webapp.jobs import queue
from webapp.registry.models import ModelVersion


def register(file: ModelFile) -> ModelVersion:
    """The version of a model that comes with the product. A copy is kept, so that jobs outlive an upgrade."""
    if known := ModelVersion.objects.filter(team=None, sha256=file.sha256).first():
        return known
    kind, name = file.kind_and_name
    store.write(ModelVersion(sha256=file.sha256).file, file.content)
    return ModelVersion.objects.get_or_create(team=None, sha256=file.sha256, defaults={"kind": kind, "name": name})[0]


def stored(team: Team, author: User, file: ModelFile, **fields: Any) -> ModelVersion:
    """A version whose file is in the store. It is not one of the team's until it is `numbered`."""
    kind, name = file.kind_and_name
    about = {"kind": kind, "name": name[:100], "sha256": file.sha256, "size": len(file.content)}
    version = ModelVersion(team=team, author=author, preset=serialisation.own_preset(file), **about, **fields)
    store.write(version.file, file.content)
    return version


@transaction.atomic
def numbered(version: ModelVersion) -> ModelVersion:
    team = Team.objects.get(pk=str(version.team_id))
    locks.hold(team.pk)
    version.number = team.model_versions.count() + 1
    version.save()
    queue.announce(team.pk)
    return version


def upload(by: Membership, path: Path, name: str, notes: str = "") -> ModelVersion:
    """The same file twice is one version. Raises ModelFileError or OverQuota, and then nothing has changed."""
    if path.stat().st_size > LARGEST:
        raise ModelFileError(f"{name} is larger than {LARGEST // 10**6} MB, which no model is.")
    file = ModelFile(name, path.read_bytes())
    if known := by.team.model_versions.filter(sha256=file.sha256).first():
        return known
    quotas.check(by.team, len(file.content))
    try:
        summary = sandbox.call(upload_checks.examine, file)
    except UnreadableFile as error:
        raise ModelFileError(f"{name} crashed when it was tried.") from error
    version = stored(by.team, by.user, file, notes=notes or f"Uploaded as {name}", summary=summary)
    with transaction.atomic():
        audit.record(by, "uploaded the model", numbered(version).title)
    return version


@lru_cache(maxsize=6)
def load(source: Readable) -> ModelFile:
    """A version's file, which never changes."""
    return ModelFile.read(source)


def download(version: ModelVersion) -> HttpResponse:
    return sending.stored(version.file, "application/zip", sending.saved_as(f"{version.title}.zip"))
