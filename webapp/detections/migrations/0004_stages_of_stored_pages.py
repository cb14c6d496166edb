"""Give the pages of unfinished runs their stages, and mark the jobs that a later reading has replaced."""

from django.db import migrations
from django.db.backends.base.schema import BaseDatabaseSchemaEditor
from django.db.migrations.state import StateApps
from django.db.models import Exists, OuterRef


def fill(apps: StateApps, editor: BaseDatabaseSchemaEditor) -> None:
    names = ("detections.Page", "detections.Run", "jobs.Job")
    pages, runs, jobs = (apps.get_model(name).objects.using(editor.connection.alias) for name in names)
    unfinished = pages.exclude(run__job__state="done")
    unfinished.filter(run__asset__in=runs.filter(is_current=True).values("asset")).update(stage="saved")
    unfinished.filter(run__asset__is_video=True).update(stage="pieces")
    later = runs.filter(asset=OuterRef("asset"), created_at__gt=OuterRef("created_at"))
    jobs.filter(pk__in=runs.filter(Exists(later)).values("job")).update(is_replaced=True)


class Migration(migrations.Migration):
    dependencies = [("detections", "0003_stages_and_parts"), ("jobs", "0003_order_and_replacement")]
    operations = [migrations.RunPython(fill)]
