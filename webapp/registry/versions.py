"""Record the models that come with the product as versions."""

from functools import lru_cache
from pathlib import Path

from django.db import transaction

from webapp.assets import files
from webapp.engine.model_files import ModelFile
from webapp.registry.models import ModelVersion


@transaction.atomic
def register(file: ModelFile) -> ModelVersion:
    """The version of this model file. A copy is kept, so that jobs outlive an upgrade that replaces the file."""
    kind, name = file.kind_and_name
    version, new = ModelVersion.objects.get_or_create(sha256=file.sha256, defaults={"kind": kind, "name": name})
    if new or not version.path.exists():
        files.write(version.path, file.content)
    return version


@lru_cache(maxsize=4)
def load(path: Path) -> ModelFile:
    """A version's file, which never changes."""
    return ModelFile.read(path)
