import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("accounts", "0002_quotas_tokens_and_password_links"),
        ("jobs", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.AddField(
            model_name="job",
            name="is_waiting",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="job",
            name="parent",
            field=models.ForeignKey(
                null=True, on_delete=django.db.models.deletion.CASCADE, related_name="parts", to="jobs.job"
            ),
        ),
        migrations.AddIndex(
            model_name="job",
            index=models.Index(
                fields=["team", "queue", "state", "is_long", "sent_at"], name="jobs_job_team_id_37c324_idx"
            ),
        ),
        migrations.AddIndex(
            model_name="job",
            index=models.Index(fields=["team", "queue", "claimed_at"], name="jobs_job_team_id_0bc49b_idx"),
        ),
    ]
