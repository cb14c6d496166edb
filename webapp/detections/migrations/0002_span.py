import uuid

import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("detections", "0001_initial"),
        ("jobs", "0002_parts_and_fairness"),
    ]

    operations = [
        migrations.CreateModel(
            name="Span",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                ("number", models.PositiveIntegerField()),
                ("bound_fields", models.JSONField()),
                ("timing_fields", models.JSONField(null=True)),
                ("place", models.JSONField(null=True)),
                ("ran_out", models.BooleanField(default=False)),
                (
                    "job",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE, related_name="span", to="jobs.job"
                    ),
                ),
                (
                    "run",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="spans", to="detections.run"
                    ),
                ),
            ],
            options={
                "ordering": ("number",),
                "constraints": [models.UniqueConstraint(fields=("run", "number"), name="a_run_has_each_span_once")],
            },
        ),
    ]
