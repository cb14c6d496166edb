from pathlib import Path

from django.conf import settings
from django.db import migrations, models
from django.db.backends.base.schema import BaseDatabaseSchemaEditor
from django.db.migrations.state import StateApps


def measure(apps: StateApps, editor: BaseDatabaseSchemaEditor) -> None:
    for version in apps.get_model("datasets", "DatasetVersion").objects.using(editor.connection.alias):
        folder = Path(settings.MEDIA_ROOT, f"teams/{version.dataset.team_id}/datasets/{version.dataset_id}")
        if (file := folder / f"{version.sha256}.zip").is_file():
            version.size = file.stat().st_size
            version.save(update_fields=["size"])


class Migration(migrations.Migration):
    dependencies = [
        ("datasets", "0001_initial"),
    ]

    operations = [
        migrations.AddField(
            model_name="datasetversion",
            name="size",
            field=models.PositiveBigIntegerField(default=0),
        ),
        migrations.RunPython(measure, migrations.RunPython.noop),
    ]
