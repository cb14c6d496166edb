from typing import Any

from django.core.management.commands import runserver

from webapp.config import launcher


class Command(runserver.Command):
    help = "Starts the web app with its sockets, and restarts it when code changes. Run `textsift worker` beside it."
    addr: str
    port: str

    def inner_run(self, *args: Any, **options: Any) -> None:
        self.check(display_num_errors=True)
        self.check_migrations()
        launcher.serve(launcher.listen(self.addr, int(self.port)), self.addr, readers=0, trainers=0)
