from typing import Any

from django.core.management.commands import migrate

from webapp.operations import upgrading


class Command(migrate.Command):
    def handle(self, *args: Any, **options: Any) -> None:
        if options["database"] == "default" and not (options["plan"] or options["check_unapplied"]):
            upgrading.keep_a_copy()
        super().handle(*args, **options)
