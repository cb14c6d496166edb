"""Look after an installation's data. Each of these may run while the server does."""

import sys
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING

import click

from webapp.config.commands.site import start_django

if TYPE_CHECKING:
    from webapp.accounts.models import Team

_team_option = click.option("--team", required=True, help="A team's name or id.")


def _team(name: str) -> "Team":
    from webapp.accounts.enrolment import find_team

    if (team := find_team(name)) is None:
        raise click.ClickException("There is no such team. `textsift add-user` makes one.")
    return team


def _in_use() -> None:
    from django.conf import settings

    from webapp.accounts.models import Team

    if not Team.objects.exists():
        raise click.ClickException(f"The installation in {settings.DATA_DIR} is empty. Are its settings given?")


@click.command("import")
@click.argument("folder", metavar="DIR", type=click.Path(exists=True, file_okay=False, path_type=Path))
@_team_option
def import_folder(folder: Path, team: str) -> None:
    """Add a folder tree to a team's library, and queue it to be read. What the team has is passed over."""
    start_django()
    from webapp.assets.quotas import OverQuota
    from webapp.config import terminal
    from webapp.engine.zoo.model_files import ModelFileError
    from webapp.jobs import recovery
    from webapp.operations import importing

    owner, paths, counts = _team(team), importing.files_in(folder), Counter[str]()
    try:
        with terminal.counter("Importing", len(paths)) as tick:
            for path in paths:
                outcome = importing.take(path, folder, owner)
                counts[outcome.kind] += 1
                if outcome.cause:
                    terminal.say(f"{path}: {outcome.cause}")
                tick()
    except (OverQuota, ModelFileError) as error:
        raise click.ClickException(f"{error} Then run the import again, and it will go on from there.") from error
    finally:
        click.echo("{added} added, {known} already there, {skipped} skipped, {refused} refused.".format_map(counts))
    if counts["added"] and not recovery.live_workers():
        terminal.say("No worker is running. The files will be read when Textsift is started.")
    sys.exit(bool(counts["refused"]))


@click.command()
@click.argument("path", metavar="FILE", type=click.Path(dir_okay=False, path_type=Path))
@click.option("--force", is_flag=True, help="Replace FILE if it exists, once the new backup is whole.")
def backup(path: Path, force: bool) -> None:
    """Write all rows and files into one file."""
    if path.exists() and not force:
        raise click.ClickException(f"{path} exists. Choose another name, or give --force.")
    start_django()
    _in_use()
    from webapp.config import terminal
    from webapp.operations import backups

    try:
        with terminal.counter("Copying files") as tick:
            count, faults = backups.write(path, tick)
    except OSError as error:
        raise click.ClickException(f"No backup was written: {error}") from error
    for fault in faults:
        terminal.say(fault)
    warning = " It has the faults above too." if faults else ""
    click.echo(f"{path} holds the database and {count:,} files.{warning}")
    sys.exit(bool(faults))


@click.command()
@click.argument("path", metavar="FILE", type=click.Path(exists=True, dir_okay=False, path_type=Path))
def restore(path: Path) -> None:
    """Fill an empty installation from a backup, on any database and store."""
    start_django()
    from webapp.config import terminal
    from webapp.operations import backups

    with terminal.counter("Copying files") as tick:
        count = backups.restore(path, tick)
    click.echo(f"Restored the database and {count:,} files.")


@click.command()
@click.option("--quick", is_flag=True, help="Compare sizes, and read no file.")
def check(quick: bool) -> None:
    """Compare rows, files and checksums. The exit status is 1 if anything is missing or damaged."""
    start_django()
    _in_use()
    from webapp.config import terminal
    from webapp.operations import checking

    with terminal.counter("Checking files") as tick:
        report = checking.check(checksums=not quick, tick=tick)
    for line in (*report.faults, *(f"{name} belongs to no row." for name in report.strays)):
        terminal.say(line, err=False)
    click.echo(f"Files: {report.files:,}. Faults: {len(report.faults):,}. Stray files: {len(report.strays):,}.")
    sys.exit(bool(report.faults))


@click.command("clean-up")
@click.option("--days", default=30, type=click.IntRange(0), help="Keep a run for so long after it was replaced.")
@click.option("--dry-run", is_flag=True, help="Only count them.")
def clean_up(days: int, dry_run: bool) -> None:
    """Delete the runs that newer ones replaced, unless a review cites them."""
    start_django()
    from webapp.operations import cleaning, reserve

    with reserve.released():
        count = cleaning.old_runs(days).count() if dry_run else cleaning.delete_old_runs(days)
    click.echo(f"Old runs {'to delete' if dry_run else 'deleted'}: {count:,}.")


@click.command()
@_team_option
@click.option("--mb", type=click.IntRange(0, 10**12), help="Give the team this quota.")
@click.option("--default", "is_default", is_flag=True, help="Give it the site's quota again.")
def quota(team: str, mb: int | None, is_default: bool) -> None:
    """Show what a team stores, and set how much it may."""
    start_django()
    from webapp.assets import quotas
    from webapp.config import terminal

    owner = _team(team)
    if is_default or mb is not None:
        quotas.set_for(owner, mb)
    most = quotas.allowed(owner)
    limit = "has no quota" if most is None else f"has a quota of {quotas.in_words(most)}"
    terminal.say(f"{owner} stores {quotas.in_words(quotas.used(owner))}, and {limit}.", err=False)


@click.command()
def health() -> None:
    """End with status 0 if a worker on this machine is alive."""
    start_django(migrate=False)
    from webapp.jobs import recovery

    if not recovery.live_here().exists():
        raise click.ClickException("No worker on this machine is alive.")
