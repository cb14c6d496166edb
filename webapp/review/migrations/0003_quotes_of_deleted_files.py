"""Tie each quotation in the audit log to its file, and drop the words where that file has been deleted."""

from typing import Any

from django.db import migrations
from django.db.backends.base.schema import BaseDatabaseSchemaEditor
from django.db.migrations.state import StateApps

_VERBS = ("accepted", "rejected", "corrected", "edited", "drew", "split", "merged", "undid a change to")


def scrub(apps: StateApps, editor: BaseDatabaseSchemaEditor) -> None:
    def rows(name: str) -> Any:
        return apps.get_model(name).objects.using(editor.connection.alias)

    for team in rows("accounts.Team").values_list("pk", flat=True):
        steps = rows("review.Revision").filter(team=team, action__isnull=False)
        kept = {
            f"“{text}” in {name}": (asset, name)
            for text, name, asset in steps.values_list("text", "asset__name", "asset").iterator()
        }
        events = list(rows("accounts.Event").filter(team=team, verb__in=_VERBS, subject__startswith="“"))
        for event in events:
            event.quoted_asset, name = kept.get(event.subject, (None, event.subject.rpartition("” in ")[2]))
            event.unquoted = f"a line in {name}"
            if event.quoted_asset is None:
                event.subject = event.unquoted
        rows("accounts.Event").bulk_update(events, ["subject", "quoted_asset", "unquoted"], batch_size=200)

        assets = {str(key) for key in rows("assets.Asset").filter(team=team).values_list("pk", flat=True)}
        for trial in rows("registry.Trial").filter(job__team=team, result__isnull=False):
            for outcome in ("fixed", "broken"):
                trial.result[outcome] = [line for line in trial.result[outcome] if line["asset"] in assets]
            trial.save(update_fields=["result"])


class Migration(migrations.Migration):
    dependencies = [("review", "0002_handouts_and_overwrites"), ("accounts", "0003_forms_and_quotes")]
    operations = [migrations.RunPython(scrub)]
