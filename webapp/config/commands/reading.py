"""Read files, and measure a reading, with no server."""

import json
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import click

from webapp.config.threads import ONE_CORE
from webapp.engine import timecodes
from webapp.engine.results import ROLES
from webapp.engine.selection import RelativeRect, Selection
from webapp.engine.zoo.names import PRESETS

if TYPE_CHECKING:
    from webapp.engine.zoo.presets import Preset

_MODEL_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
_FORMATS = ("text", "jsonl", "csv", "srt", "vtt", "hocr", "alto", "pdf")


def _model_options(command: Callable[..., None]) -> Callable[..., None]:
    for stage in ("reader", "verifier"):
        about = f"A model file to use in place of the preset's {stage}."
        command = click.option(f"--{stage}", type=_MODEL_FILE, help=about)(command)
    return click.option("--models", default="auto", type=click.Choice(PRESETS), help="The preset.")(command)


@contextmanager
def chosen_preset(models: str, verifier: Path | None, reader: Path | None) -> Iterator["Preset"]:
    """Enter it before importing NumPy. A model's faults, then or within the block, end the command."""
    os.environ.update(ONE_CORE)
    from webapp.config.terminal import choose_preset
    from webapp.engine.zoo.model_files import ModelFile, ModelFileError
    from webapp.engine.zoo.pretrained import Unavailable
    from webapp.engine.zoo.serialisation import own_preset

    try:
        own = ModelFile.read(reader) if reader else None
        preset = choose_preset(
            (own_preset(own) if own and models == "auto" else "").replace("pretrained", "") or models
        )
        preset = replace(preset, verifier=ModelFile.read(verifier)) if verifier else preset
        yield replace(preset, reader=own) if own else preset
    except ModelFileError as error:
        raise click.ClickException(str(error)) from error
    except Unavailable as error:
        advice = "TEXTSIFT_PRETRAINED_DIR can name a folder that holds them, and `--models builtin` needs none."
        raise click.ClickException(f"The PP-OCRv6 models could not be fetched. {error} {advice}") from error


def make_ready(folder: Path) -> None:
    """Before the work, so that none of it is done in vain."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise click.UsageError(f"{folder} cannot be made: {error.strerror}.") from error
    if not os.access(folder, os.W_OK):
        raise click.UsageError(f"{folder} cannot be written to.")


@click.command()
@click.argument("paths", metavar="FILE...", nargs=-1, required=True)
@_model_options
@click.option("--format", "format_name", default="text", type=click.Choice(_FORMATS))
@click.option(
    "--out-dir",
    type=click.Path(file_okay=False, path_type=Path),
    help="Save a file for each input there, keeping a folder's tree. The format pdf needs it.",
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
    out_dir: Path | None,
    roles: tuple[str, ...],
    start: float,
    end: float | None,
    region: RelativeRect,
) -> None:
    """Print the text in pictures, PDFs, videos and folders of them."""
    if format_name == "pdf" and out_dir is None:
        raise click.UsageError("The format pdf needs --out-dir, the folder to save the PDFs in.")
    if out_dir:
        make_ready(out_dir)
    try:
        selection = Selection.in_percent(start, end, region)
    except ValueError as error:
        raise click.UsageError(str(error)) from error
    with chosen_preset(models, verifier, reader) as preset:
        from webapp.config.terminal import print_readings

        chosen = ROLES if "all" in roles else roles
        sys.exit(0 if print_readings(paths, preset, format_name, chosen, selection, out_dir) else 1)


@click.command()
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
@_model_options
@click.option("--first", type=click.IntRange(1), help="Take only this many pictures, in order of name.")
@click.option("--without-verifier", is_flag=True, help="Read every candidate, to see what the verifier is worth.")
def benchmark(
    folder: Path, models: str, verifier: Path | None, reader: Path | None, first: int | None, without_verifier: bool
) -> None:
    """Report accuracy, time and memory on a folder with a labels.jsonl."""
    with chosen_preset(models, verifier, reader) as preset:
        from webapp.engine.datasets.sample import DatasetError
        from webapp.engine.evaluation.benchmark import measure

        try:
            click.echo(json.dumps(measure(folder, replace(preset, verifies=not without_verifier), first)))
        except DatasetError as error:
            raise click.ClickException(str(error)) from error
