from pathlib import Path

from django.conf import settings
from django.db import models

from webapp.accounts.models import Record
from webapp.engine.model_files import label


class ModelVersion(Record):
    """A model file that never changes."""

    kind = models.CharField(max_length=32)
    name = models.CharField(max_length=100)
    sha256 = models.CharField(max_length=64, unique=True)

    def __str__(self) -> str:
        return label(self.name, self.sha256)

    @property
    def path(self) -> Path:
        return Path(settings.MEDIA_ROOT, "models", f"{self.sha256}.zip")
