import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models

import webapp.accounts.models


class Migration(migrations.Migration):
    dependencies = [
        ("accounts", "0002_quotas_tokens_and_password_links"),
    ]

    operations = [
        migrations.AlterModelManagers(
            name="user",
            managers=[
                ("objects", webapp.accounts.models.Users()),
            ],
        ),
        migrations.AddField(
            model_name="event",
            name="quoted_asset",
            field=models.UUIDField(db_index=True, null=True),
        ),
        migrations.AddField(
            model_name="event",
            name="unquoted",
            field=models.TextField(blank=True),
        ),
        migrations.CreateModel(
            name="Submission",
            fields=[
                ("digest", models.CharField(max_length=64, primary_key=True, serialize=False)),
                ("sent_at", models.DateTimeField(auto_now_add=True)),
                ("location", models.TextField(blank=True)),
                ("password_mark", models.CharField(blank=True, max_length=128)),
                (
                    "logged_in",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
        ),
    ]
