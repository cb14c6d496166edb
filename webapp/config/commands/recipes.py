"""Rebuild the shipped models."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import click

_FOLDER = click.Path(file_okay=False, path_type=Path)
_materials_option = click.option(
    "--materials",
    required=True,
    type=_FOLDER,
    help="Where Debian's fonts, wallpapers and word list are unpacked. Missing ones are downloaded.",
)


@contextmanager
def _recipe(out: Path) -> Iterator[None]:
    from webapp.engine.recipes.materials import MissingMaterial

    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(message)s")
    out.mkdir(parents=True, exist_ok=True)
    try:
        yield
    except MissingMaterial as error:
        raise click.ClickException(str(error)) from error


@click.command("rebuild-models")
@_materials_option
@click.option("--out", required=True, type=_FOLDER, help="Where to write verifier.zip, glyphs.zip and replay.zip.")
@click.option("--only", type=click.Choice(["verifier", "glyphs", "replay"]))
@click.option("--seed", default=0, type=click.IntRange(0))
def rebuild_models(materials: Path, out: Path, only: str | None, seed: int) -> None:
    """Train the shipped verifier and glyph reader again, on synthetic text."""
    from webapp.engine.recipes import materials as sources
    from webapp.engine.recipes import rebuild

    with _recipe(out):
        sources.fetch(materials)
    loaded = sources.load(materials)
    steps = {
        "verifier": rebuild.rebuild_verifier,
        "glyphs": rebuild.rebuild_glyph_reader,
        "replay": rebuild.rebuild_replay,
    }
    for name in [only] if only else steps:
        steps[name](loaded, out / f"{name}.zip", seed=seed)


@click.command("rebuild-line-reader")
@_materials_option
@click.option("--out", required=True, type=_FOLDER, help="Where to keep the checkpoint and write the model.")
@click.option("--rounds", default=667, type=click.IntRange(1), help="Of 2,048 lines each.")
@click.option("--seed", default=0, type=click.IntRange(0))
def rebuild_line_reader(materials: Path, out: Path, rounds: int, seed: int) -> None:
    """Train the builtin line reader again, or go on from its checkpoint. Needs the `train` extra."""
    try:
        from webapp.engine.recipes import line_reader
    except ModuleNotFoundError as error:
        raise click.ClickException(f'{error}. Run `pip install ".[train]"` in a clone of Textsift.') from error

    with _recipe(out):
        line_reader.rebuild(materials, out, rounds=rounds, seed=seed)
