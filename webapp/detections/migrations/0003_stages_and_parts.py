from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("detections", "0002_span"),
    ]

    operations = [
        migrations.RemoveConstraint(
            model_name="page",
            name="a_run_reads_a_page_once",
        ),
        migrations.AddField(
            model_name="page",
            name="stage",
            field=models.CharField(
                choices=[("pieces", "Pieces"), ("draft", "Draft"), ("saved", "Saved"), ("entered", "Entered")],
                default="entered",
                max_length=8,
            ),
            preserve_default=False,
        ),
        migrations.AddField(
            model_name="run",
            name="is_mixed",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="run",
            name="kept_limit_fields",
            field=models.JSONField(default=list),
        ),
        migrations.AddConstraint(
            model_name="page",
            constraint=models.UniqueConstraint(fields=("run", "number", "stage"), name="a_run_reads_a_page_once"),
        ),
    ]
