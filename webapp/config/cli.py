"""The `textsift` command. Each subcommand imports what it needs, so that `read` never loads Django."""

import json
import logging
import os
import signal
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import click

from webapp.config.threads import ONE_CORE
from webapp.engine.results import ROLES
from webapp.engine.video import timecodes
from webapp.engine.video.limits import Limits, Region

if TYPE_CHECKING:
    from webapp.engine.presets import Preset

_MODEL_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
_FOLDER = click.Path(file_okay=False, path_type=Path)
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
    """Find, verify and read the text in images and video. With no command, serve."""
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
    from webapp.engine.model_files import ModelFileError

    try:
        listener = launcher.listen(host, port)
    except OSError as error:
        raise click.ClickException(f"Cannot listen on {host}:{port}: {error}. Try `serve --port`.") from error
    try:
        with _until_stopped():
            launcher.serve(listener, host, workers)
    except ModelFileError as error:
        raise click.ClickException(str(error)) from error


@main.command()
@click.option("--workers", default=_DEFAULT_WORKERS, type=click.IntRange(1), help="Files read at once.")
def worker(workers: int) -> None:
    """Start workers without the web app."""
    _start_django()
    from webapp.config import supervisor

    with _until_stopped(), supervisor.workers(workers):
        click.echo("Waiting for jobs. Ctrl-C stops the workers.", err=True)
        signal.pause()


def _model_options(command: Callable[..., None]) -> Callable[..., None]:
    for stage in ("reader", "verifier"):
        about = f"A model file to use in place of the preset's {stage}."
        command = click.option(f"--{stage}", type=_MODEL_FILE, help=about)(command)
    presets = click.Choice(["auto", "pretrained", "builtin", "classic"])
    return click.option("--models", default="auto", type=presets, help="The preset.")(command)


@contextmanager
def _preset(models: str, verifier: Path | None, reader: Path | None) -> Iterator["Preset"]:
    """Enter it before importing NumPy. A model's faults, then or within the block, end the command."""
    os.environ.update(ONE_CORE)
    from webapp.config.terminal import choose_preset
    from webapp.engine.model_files import ModelFile, ModelFileError
    from webapp.engine.pretrained import Unavailable

    try:
        preset = choose_preset(models)
        preset = replace(preset, verifier=ModelFile.read(verifier)) if verifier else preset
        yield replace(preset, reader=ModelFile.read(reader)) if reader else preset
    except ModelFileError as error:
        raise click.ClickException(str(error)) from error
    except Unavailable as error:
        advice = "TEXTSIFT_PRETRAINED_DIR can name a folder that holds them, and `--models builtin` needs none."
        raise click.ClickException(f"The PP-OCRv6 models could not be fetched. {error} {advice}") from error


@main.command()
@click.argument("paths", metavar="FILE...", nargs=-1, required=True)
@_model_options
@click.option(
    "--format", "format_name", default="text", type=click.Choice(["text", "jsonl", "csv", "srt", "vtt", "hocr", "alto"])
)
@click.option(
    "--role",
    "roles",
    multiple=True,
    type=click.Choice([*ROLES, "all"]),
    help="Give only a video's lines in this role; repeat it for more. SRT and WebVTT default to subtitle.",
)
@click.option("--from", "start", default="0", type=timecodes.parse, metavar="TIME", help="Where to start in a video.")
@click.option("--to", "end", type=timecodes.parse, metavar="TIME", help="Where to stop, such as 90 or 1:30.")
@click.option(
    "--region",
    type=float,
    nargs=4,
    default=(0, 0, 100, 100),
    metavar="LEFT TOP RIGHT BOTTOM",
    help="The part of a video's picture to read, in percent.",
)
def read(
    paths: tuple[str, ...],
    models: str,
    verifier: Path | None,
    reader: Path | None,
    format_name: str,
    roles: tuple[str, ...],
    start: float,
    end: float | None,
    region: Region,
) -> None:
    """Print the text in pictures, PDFs, videos and folders of them."""
    try:
        limits = Limits.in_percent(start, end, region)
    except ValueError as error:
        raise click.UsageError(str(error)) from error
    with _preset(models, verifier, reader) as preset:
        from webapp.config.terminal import print_readings

        sys.exit(0 if print_readings(paths, preset, format_name, ROLES if "all" in roles else roles, limits) else 1)


@main.command()
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
@_model_options
@click.option("--first", type=click.IntRange(1), help="Take only this many pictures, in order of name.")
@click.option("--without-verifier", is_flag=True, help="Read every candidate, to see what the verifier is worth.")
def benchmark(
    folder: Path, models: str, verifier: Path | None, reader: Path | None, first: int | None, without_verifier: bool
) -> None:
    """Report accuracy, time and memory on a folder with a labels.jsonl."""
    with _preset(models, verifier, reader) as preset:
        from webapp.engine.benchmark import measure
        from webapp.engine.labels import LabelError

        try:
            click.echo(json.dumps(measure(folder, replace(preset, verifies=not without_verifier), first)))
        except LabelError as error:
            raise click.ClickException(str(error)) from error


@main.command("add-user")
@click.argument("name")
@click.option("--team", required=True, help="A team's name or id. A missing team is created.")
@click.option("--role", required=True, type=click.Choice(["viewer", "member", "reviewer", "admin"]))
@click.option("--token", is_flag=True, help="Ask nothing, and print an API token. A new user gets no password.")
def add_user(name: str, team: str, role: str, token: bool) -> None:
    """Give a user a role in a team. For a new user, ask for a password."""
    _start_django()
    from django.core.exceptions import ValidationError

    from webapp.accounts import tokens
    from webapp.accounts.enrolment import enrol

    def ask_password() -> str:
        return str(click.prompt("Password", hide_input=True, confirmation_prompt=True, err=True))

    try:
        membership = enrol(name, team, role, None if token else ask_password)
    except ValidationError as error:
        raise click.ClickException(" ".join(error.messages)) from error
    if token:
        click.echo(tokens.issue(membership))
    else:
        click.echo(f"{membership.user} has the role {membership.role} in {membership.team}.", err=True)


_materials_option = click.option(
    "--materials",
    required=True,
    type=_FOLDER,
    help="Where Debian's fonts, wallpapers and word list are unpacked. Missing ones are downloaded.",
)


@contextmanager
def _recipe(out: Path) -> Iterator[None]:
    from webapp.engine.recipe.materials import MissingMaterial

    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(message)s")
    out.mkdir(parents=True, exist_ok=True)
    try:
        yield
    except MissingMaterial as error:
        raise click.ClickException(str(error)) from error


@main.command("rebuild-models")
@_materials_option
@click.option("--out", required=True, type=_FOLDER, help="Where to write verifier.zip and glyphs.zip.")
@click.option("--only", type=click.Choice(["verifier", "glyphs"]))
@click.option("--seed", default=0, type=click.IntRange(0))
def rebuild_models(materials: Path, out: Path, only: str | None, seed: int) -> None:
    """Train the shipped verifier and glyph reader again, on synthetic text."""
    from webapp.engine.recipe import materials as sources
    from webapp.engine.recipe import rebuild

    with _recipe(out):
        sources.fetch(materials)
    loaded = sources.load(materials)
    if only != "glyphs":
        rebuild.rebuild_verifier(loaded, out / "verifier.zip", seed=seed)
    if only != "verifier":
        rebuild.rebuild_glyph_reader(loaded, out / "glyphs.zip", seed=seed)


@main.command("rebuild-line-reader")
@_materials_option
@click.option("--out", required=True, type=_FOLDER, help="Where to keep the checkpoint and write the model.")
@click.option("--rounds", default=667, type=click.IntRange(1), help="Of 2,048 lines each.")
@click.option("--seed", default=0, type=click.IntRange(0))
def rebuild_line_reader(materials: Path, out: Path, rounds: int, seed: int) -> None:
    """Train the builtin line reader again, or go on from its checkpoint. Needs the `train` extra."""
    try:
        from webapp.engine.recipe import line_reader
    except ModuleNotFoundError as error:
        raise click.ClickException(f'{error}. Run `pip install ".[train]"` in a clone of Textsift.') from error

    with _recipe(out):
        line_reader.rebuild(materials, out, rounds=rounds, seed=seed)


@main.command(context_settings={"ignore_unknown_options": True}, add_help_option=False)
@click.argument("arguments", nargs=-1, type=click.UNPROCESSED)
def manage(arguments: tuple[str, ...]) -> None:
    """Run one of Django's management commands."""
    from django.core.management import execute_from_command_line

    os.environ["DJANGO_SETTINGS_MODULE"] = _SETTINGS
    execute_from_command_line(["textsift manage", *arguments])
