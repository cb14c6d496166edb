import uuid

import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("assets", "0001_initial"),
        ("jobs", "0001_initial"),
        ("registry", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="Run",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                ("preset", models.CharField(max_length=32)),
                ("is_current", models.BooleanField(default=False)),
                ("warnings", models.JSONField(default=list)),
                ("limit_fields", models.JSONField(default=dict)),
                ("timing_fields", models.JSONField(null=True)),
                ("place", models.JSONField(null=True)),
                (
                    "asset",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="runs", to="assets.asset"
                    ),
                ),
                (
                    "job",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE, related_name="run", to="jobs.job"
                    ),
                ),
                (
                    "locator",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="registry.modelversion",
                    ),
                ),
                (
                    "reader",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="+", to="registry.modelversion"
                    ),
                ),
                (
                    "verifier",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="+", to="registry.modelversion"
                    ),
                ),
            ],
            options={
                "ordering": ("-created_at",),
            },
        ),
        migrations.CreateModel(
            name="Page",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                ("number", models.PositiveIntegerField()),
                ("width", models.PositiveIntegerField(default=0)),
                ("height", models.PositiveIntegerField(default=0)),
                ("error", models.TextField(blank=True)),
                (
                    "run",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="pages", to="detections.run"
                    ),
                ),
            ],
            options={
                "ordering": ("number",),
            },
        ),
        migrations.CreateModel(
            name="Line",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                ("rejected", models.BooleanField()),
                ("position", models.PositiveIntegerField()),
                ("polygon", models.JSONField()),
                ("verifier_score", models.FloatField()),
                ("text", models.TextField(blank=True)),
                ("confidence", models.FloatField(null=True)),
                ("words", models.JSONField()),
                ("characters", models.JSONField()),
                ("start", models.FloatField(default=0)),
                ("end", models.FloatField(default=0)),
                ("role", models.CharField(blank=True, max_length=16)),
                ("path", models.JSONField(default=list)),
                (
                    "page",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="lines", to="detections.page"
                    ),
                ),
            ],
            options={
                "ordering": ("rejected", "position"),
                "constraints": [
                    models.UniqueConstraint(fields=("page", "rejected", "position"), name="one_line_in_a_position")
                ],
            },
        ),
        migrations.AddConstraint(
            model_name="run",
            constraint=models.UniqueConstraint(
                condition=models.Q(("is_current", True)), fields=("asset",), name="one_current_run"
            ),
        ),
        migrations.AddConstraint(
            model_name="page",
            constraint=models.UniqueConstraint(fields=("run", "number"), name="a_run_reads_a_page_once"),
        ),
    ]
