"""Run and look after an installation."""

import os
import signal
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import click

_SETTINGS = "webapp.config.settings"
_DEFAULT_WORKERS = min(max(os.cpu_count() or 1, 2), 4)  # two at least, so that one slow file holds up no other
_trainers_option = click.option(
    "--trainers", type=click.IntRange(0), help="Trainings run at once.  [default: 1, or 0 with no workers]"
)


def start_django(*, migrate: bool = True) -> None:
    """From here on, a fault in the settings or the machines ends the command with its cause."""
    import django

    os.environ["DJANGO_SETTINGS_MODULE"] = _SETTINGS
    click.get_current_context().with_resource(_explained())
    try:
        django.setup()
    except OSError as error:
        raise click.ClickException(f"The data folder cannot be used: {error}. Set TEXTSIFT_DATA_DIR.") from error
    if migrate:
        from webapp.operations import upgrading

        upgrading.prepare()


@contextmanager
def _explained() -> Iterator[None]:
    from django.core.exceptions import ImproperlyConfigured, ValidationError
    from django.db import DatabaseError

    from webapp.jobs.outages import Refused, StoreUnreachable, is_disk_full

    try:
        yield
    except ValidationError as error:
        raise click.ClickException(" ".join(error.messages)) from error
    except (ImproperlyConfigured, Refused) as error:
        raise click.ClickException(str(error)) from error
    except StoreUnreachable as error:
        raise click.ClickException(f"The bucket in TEXTSIFT_STORAGE_URL cannot be used: {error.__cause__}") from error
    except Exception as error:
        if is_disk_full(error):
            raise click.ClickException("The disk is full. Make room, and run the command again.") from error
        if isinstance(error, DatabaseError):
            raise click.ClickException(f"The database cannot be used: {error}") from error
        raise


def _until_stopped() -> suppress:
    """Ctrl-C and SIGTERM end the block quietly."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    return suppress(KeyboardInterrupt)


@click.command()
@click.option("--host", default="127.0.0.1", help="The address to listen on.")
@click.option("--port", default=8000, type=click.IntRange(0, 65535), help="0 takes any free port.")
@click.option("--workers", default=_DEFAULT_WORKERS, type=click.IntRange(0), help="Files read at once.")
@_trainers_option
def serve(host: str, port: int, workers: int, trainers: int | None) -> None:
    """Start the web app and its workers."""
    start_django()
    from webapp.config import launcher
    from webapp.engine.zoo.model_files import ModelFileError

    try:
        listener = launcher.listen(host, port)
    except OSError as error:
        raise click.ClickException(f"Cannot listen on {host}:{port}: {error}. Try `serve --port`.") from error
    try:
        with _until_stopped():
            launcher.serve(listener, host, workers, min(workers, 1) if trainers is None else trainers)
    except ModelFileError as error:
        raise click.ClickException(str(error)) from error


@click.command()
@click.option("--workers", default=_DEFAULT_WORKERS, type=click.IntRange(0), help="Files read at once.")
@_trainers_option
def worker(workers: int, trainers: int | None) -> None:
    """Start workers without the web app."""
    start_django()
    from webapp.config import supervisor

    with _until_stopped(), supervisor.workers(workers, min(workers, 1) if trainers is None else trainers):
        click.echo("Waiting for jobs. Ctrl-C stops the workers.", err=True)
        signal.pause()


@click.command("add-user")
@click.argument("name")
@click.option("--team", required=True, help="A team's name or id. A missing team is created.")
@click.option("--role", required=True, type=click.Choice(["viewer", "member", "reviewer", "admin"]))
@click.option("--token", is_flag=True, help="Ask nothing, and print an API token. A new user gets no password.")
def add_user(name: str, team: str, role: str, token: bool) -> None:
    """Give a user a role in a team. For a new user, ask for a password."""
    start_django()
    from webapp.accounts import tokens
    from webapp.accounts.enrolment import enrol

    def ask_password() -> str:
        return str(click.prompt("Password", hide_input=True, confirmation_prompt=True, err=True))

    membership = enrol(name, team, role, None if token else ask_password)
    if token:
        click.echo(tokens.issue(membership))
    else:
        click.echo(f"{membership.user} has the role {membership.role} in {membership.team}.", err=True)


@click.command(context_settings={"ignore_unknown_options": True}, add_help_option=False)
@click.argument("arguments", nargs=-1, type=click.UNPROCESSED)
def manage(arguments: tuple[str, ...]) -> None:
    """Run one of Django's management commands."""
    from django.core.management import execute_from_command_line

    os.environ["DJANGO_SETTINGS_MODULE"] = _SETTINGS
    execute_from_command_line(["textsift manage", *arguments])
