import uuid

import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("accounts", "0001_initial"),
        ("assets", "0001_initial"),
        ("detections", "0001_initial"),
        ("registry", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Check",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                ("page", models.PositiveIntegerField()),
                (
                    "asset",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="checks", to="assets.asset"
                    ),
                ),
                (
                    "author",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="+", to=settings.AUTH_USER_MODEL
                    ),
                ),
            ],
            options={
                "constraints": [models.UniqueConstraint(fields=("asset", "page"), name="a_page_is_checked_once")],
            },
        ),
        migrations.CreateModel(
            name="Entry",
            fields=[
                ("page", models.PositiveIntegerField(default=1)),
                ("position", models.FloatField(default=0)),
                ("polygon", models.JSONField()),
                ("start", models.FloatField(default=0)),
                ("end", models.FloatField(default=0)),
                ("role", models.CharField(blank=True, max_length=16)),
                ("path", models.JSONField(default=list)),
                ("text", models.TextField(blank=True)),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("pending", "Not reviewed"),
                            ("accepted", "Accepted"),
                            ("corrected", "Corrected"),
                            ("rejected", "Not text"),
                            ("missed", "Near miss"),
                            ("removed", "Removed"),
                        ],
                        max_length=16,
                    ),
                ),
                (
                    "outcome",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("agreed", "Agreed"),
                            ("corrected", "Corrected"),
                            ("rejected", "Rejected"),
                            ("added", "Added"),
                        ],
                        max_length=16,
                    ),
                ),
                ("is_owned", models.BooleanField(default=False)),
                ("confidence", models.FloatField(null=True)),
                ("verifier_score", models.FloatField(default=0)),
                ("serial", models.BigAutoField(primary_key=True, serialize=False)),
                ("id", models.UUIDField(default=uuid.uuid4, unique=True)),
                ("revision", models.PositiveIntegerField(default=0)),
                ("rank", models.FloatField()),
                ("plain", models.TextField(blank=True)),
                ("folded", models.TextField(blank=True)),
                (
                    "asset",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="entries",
                        to="assets.asset",
                    ),
                ),
                (
                    "line",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.SET_NULL, related_name="+", to="detections.line"
                    ),
                ),
                (
                    "reader",
                    models.ForeignKey(
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="registry.modelversion",
                    ),
                ),
                (
                    "team",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="entries",
                        to="accounts.team",
                    ),
                ),
            ],
            options={
                "verbose_name_plural": "entries",
                "indexes": [
                    models.Index(fields=["asset", "page", "start", "position"], name="review_entr_asset_i_096627_idx"),
                    models.Index(fields=["team", "state", "rank"], name="review_entr_team_id_e7f5f8_idx"),
                    models.Index(fields=["team", "state", "role", "rank"], name="review_entr_team_id_644da0_idx"),
                    models.Index(fields=["team", "state", "reader", "rank"], name="review_entr_team_id_acf126_idx"),
                    models.Index(fields=["asset", "state", "rank"], name="review_entr_asset_i_b3c76e_idx"),
                ],
            },
        ),
        migrations.CreateModel(
            name="Revision",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                ("page", models.PositiveIntegerField(default=1)),
                ("position", models.FloatField(default=0)),
                ("polygon", models.JSONField()),
                ("start", models.FloatField(default=0)),
                ("end", models.FloatField(default=0)),
                ("role", models.CharField(blank=True, max_length=16)),
                ("path", models.JSONField(default=list)),
                ("text", models.TextField(blank=True)),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("pending", "Not reviewed"),
                            ("accepted", "Accepted"),
                            ("corrected", "Corrected"),
                            ("rejected", "Not text"),
                            ("missed", "Near miss"),
                            ("removed", "Removed"),
                        ],
                        max_length=16,
                    ),
                ),
                (
                    "outcome",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("agreed", "Agreed"),
                            ("corrected", "Corrected"),
                            ("rejected", "Rejected"),
                            ("added", "Added"),
                        ],
                        max_length=16,
                    ),
                ),
                ("is_owned", models.BooleanField(default=False)),
                ("confidence", models.FloatField(null=True)),
                ("verifier_score", models.FloatField(default=0)),
                ("key", models.UUIDField()),
                ("number", models.PositiveIntegerField()),
                ("action", models.UUIDField(db_index=True, null=True)),
                ("verb", models.CharField(max_length=32)),
                (
                    "asset",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="revisions", to="assets.asset"
                    ),
                ),
                (
                    "author",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "line",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.SET_NULL, related_name="+", to="detections.line"
                    ),
                ),
                (
                    "reader",
                    models.ForeignKey(
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="registry.modelversion",
                    ),
                ),
                (
                    "team",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="accounts.team",
                    ),
                ),
            ],
            options={
                "ordering": ("number",),
                "indexes": [models.Index(fields=["team", "-created_at"], name="review_revi_team_id_53642b_idx")],
                "constraints": [
                    models.UniqueConstraint(fields=("key", "number"), name="a_line_has_each_revision_once")
                ],
            },
        ),
        migrations.CreateModel(
            name="Summary",
            fields=[
                (
                    "asset",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="summary",
                        serialize=False,
                        to="assets.asset",
                    ),
                ),
                ("added_at", models.DateTimeField()),
                ("version", models.UUIDField(default=uuid.uuid4)),
                ("shown", models.PositiveIntegerField(default=0)),
                ("pending", models.PositiveIntegerField(default=0)),
                ("first_serial", models.BigIntegerField(null=True)),
                ("last_serial", models.BigIntegerField(null=True)),
                ("card", models.JSONField(default=dict)),
                (
                    "team",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="summaries",
                        to="accounts.team",
                    ),
                ),
            ],
            options={
                "indexes": [
                    models.Index(fields=["team", "pending", "shown"], name="review_summ_team_id_d1e35c_idx"),
                    models.Index(
                        fields=["team", "added_at", "first_serial", "last_serial"],
                        name="review_summ_team_id_8aae51_idx",
                    ),
                ],
            },
        ),
    ]
