"""Record the models that come with the product as versions."""

from pathlib import Path

from django.db import transaction

from webapp.assets import files
from webapp.engine import model_files
from webapp.registry.models import ModelVersion


@transaction.atomic
def register(path: Path) -> ModelVersion:
    """The version of this model file. A copy is kept, so that jobs outlive an upgrade that replaces the file."""
    found = model_files.identify(path)
    version, new = ModelVersion.objects.get_or_create(
        sha256=found.sha256, defaults={"kind": found.kind, "name": found.name}
    )
    if new or not version.path.exists():
        files.write(version.path, path.read_bytes())
    return version
