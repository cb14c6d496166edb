"""The `textsift` command. Each subcommand imports what it needs, so that `read` never loads Django."""

import logging
import os
import signal
import sys
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import click

_MODEL_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
_SETTINGS = "webapp.config.settings"
_DEFAULT_WORKERS = min(max(os.cpu_count() or 1, 2), 4)  # two at least, so that one slow file holds up no other


def _start_django() -> None:
    import django
    from django.conf import settings
    from django.core.management import call_command
    from filelock import FileLock

    os.environ["DJANGO_SETTINGS_MODULE"] = _SETTINGS
    try:
        django.setup()
    except OSError as error:
        raise click.ClickException(f"The data folder cannot be used: {error}. Set TEXTSIFT_DATA_DIR.") from error
    with FileLock(settings.DATA_DIR / "migrate.lock"):
        call_command("migrate", verbosity=0, interactive=False, skip_checks=True)


def _until_stopped() -> suppress:
    """Ctrl-C and SIGTERM end the block quietly."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    return suppress(KeyboardInterrupt)


@click.group(invoke_without_command=True, context_settings={"show_default": True})
@click.version_option(package_name="textsift")
@click.pass_context
def main(context: click.Context) -> None:
    """Find, verify and read the text in images. With no command, serve."""
    if context.invoked_subcommand is None:
        context.invoke(serve)


@main.command()
@click.option("--host", default="127.0.0.1", help="The address to listen on.")
@click.option("--port", default=8000, type=click.IntRange(0, 65535), help="0 takes any free port.")
@click.option("--workers", default=_DEFAULT_WORKERS, type=click.IntRange(0), help="Files read at once.")
def serve(host: str, port: int, workers: int) -> None:
    """Start the web app and its workers."""
    _start_django()
    from webapp.config import launcher

    try:
        listener = launcher.listen(host, port)
    except OSError as error:
        raise click.ClickException(f"Cannot listen on {host}:{port}: {error}. Try `serve --port`.") from error
    with _until_stopped():
        launcher.serve(listener, host, workers)


@main.command()
@click.option("--workers", default=_DEFAULT_WORKERS, type=click.IntRange(1), help="Files read at once.")
def worker(workers: int) -> None:
    """Start workers without the web app."""
    _start_django()
    from webapp.config import supervisor

    with _until_stopped(), supervisor.workers(workers):
        click.echo("Waiting for jobs. Ctrl-C stops the workers.", err=True)
        signal.pause()


@main.command()
@click.argument("paths", metavar="FILE...", nargs=-1, required=True)
@click.option("--models", default="auto", type=click.Choice(["auto", "classic"]), help="The preset.")
@click.option("--verifier", type=_MODEL_FILE, help="A model file to use in place of the preset's verifier.")
@click.option("--reader", type=_MODEL_FILE, help="A model file to use in place of the preset's reader.")
@click.option("--format", "format_name", default="text", type=click.Choice(["text", "jsonl", "csv"]))
def read(paths: tuple[str, ...], models: str, verifier: Path | None, reader: Path | None, format_name: str) -> None:
    """Print the text in pictures, PDFs and folders of them."""
    from webapp.config.terminal import print_readings
    from webapp.engine import presets
    from webapp.engine.model_files import ModelFileError

    preset = presets.PRESETS[models]
    try:
        pipeline, names = presets.load(
            replace(preset, verifier=verifier or preset.verifier, reader=reader or preset.reader)
        )
    except ModelFileError as error:
        raise click.ClickException(str(error)) from error
    sys.exit(0 if print_readings(paths, pipeline, names, format_name) else 1)


@main.command("add-user")
@click.argument("name")
@click.option("--team", required=True, help="A team's name or id. A missing team is created.")
@click.option("--role", required=True, type=click.Choice(["viewer", "member", "reviewer", "admin"]))
def add_user(name: str, team: str, role: str) -> None:
    """Give a user a role in a team. For a new user, ask for a password."""
    _start_django()
    from django.core.exceptions import ValidationError

    from webapp.accounts.enrolment import enrol

    try:
        membership = enrol(
            name, team, role, lambda: click.prompt("Password", hide_input=True, confirmation_prompt=True, err=True)
        )
    except ValidationError as error:
        raise click.ClickException(" ".join(error.messages)) from error
    click.echo(f"{membership.user} has the role {membership.role} in {membership.team}.", err=True)


@main.command("rebuild-models")
@click.option(
    "--materials",
    required=True,
    type=click.Path(file_okay=False, path_type=Path),
    help="Where Debian's fonts, wallpapers and word list are unpacked. Missing ones are downloaded.",
)
@click.option(
    "--out",
    required=True,
    type=click.Path(file_okay=False, path_type=Path),
    help="Where to write verifier.zip and glyphs.zip.",
)
@click.option("--only", type=click.Choice(["verifier", "glyphs"]))
@click.option("--seed", default=0, type=click.IntRange(0))
def rebuild_models(materials: Path, out: Path, only: str | None, seed: int) -> None:
    """Train the shipped models again, on synthetic text."""
    from webapp.engine.recipe import materials as sources
    from webapp.engine.recipe import rebuild

    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(message)s")
    try:
        sources.fetch(materials)
    except sources.MissingMaterial as error:
        raise click.ClickException(str(error)) from error
    loaded = sources.load(materials)
    out.mkdir(parents=True, exist_ok=True)
    if only != "glyphs":
        rebuild.rebuild_verifier(loaded, out / "verifier.zip", seed=seed)
    if only != "verifier":
        rebuild.rebuild_glyph_reader(loaded, out / "glyphs.zip", seed=seed)


@main.command(context_settings={"ignore_unknown_options": True}, add_help_option=False)
@click.argument("arguments", nargs=-1, type=click.UNPROCESSED)
def manage(arguments: tuple[str, ...]) -> None:
    """Run one of Django's management commands."""
    from django.core.management import execute_from_command_line

    os.environ["DJANGO_SETTINGS_MODULE"] = _SETTINGS
    execute_from_command_line(["textsift manage", *arguments])
