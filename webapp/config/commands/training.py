"""Train a model, or run a study, with no server."""

import json
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import click

from webapp.config.commands.reading import chosen_preset, make_ready
from webapp.engine.studies.catalogue import STUDIES
from webapp.engine.training.settings import (
    CLASSIFIERS,
    DATASET_KINDS,
    FEATURES,
    MOST_SEED,
    MOST_WINDOWS,
    WINDOWS,
    Settings,
)
from webapp.engine.zoo.names import NETWORK_PRESETS

if TYPE_CHECKING:
    from webapp.engine.datasets.sample import Sample
    from webapp.engine.datasets.sealed import Sealed
    from webapp.engine.training.progress import Monitor

_DATASET = click.Path(exists=True, path_type=Path)


@contextmanager
def _monitor() -> Iterator["Monitor"]:
    """With a progress bar. A dataset's faults within the block end the command."""
    from webapp.config.terminal import monitor_with_a_bar
    from webapp.engine.datasets.sample import DatasetError

    try:
        with monitor_with_a_bar() as monitor:
            yield monitor
    except DatasetError as error:
        raise click.ClickException(str(error)) from error


@contextmanager
def _sealed(samples: Iterator["Sample"], kind: str) -> Iterator["Sealed"]:
    from webapp.engine.datasets import sealed

    with tempfile.TemporaryDirectory() as scratch:
        sealed.write(Path(scratch, "set.zip"), samples, kind)
        with sealed.opened(Path(scratch, "set.zip")) as opened:
            yield opened


def _imported(dataset: Path, kind: str, monitor: "Monitor") -> Iterator["Sample"]:
    from webapp.engine.datasets import bundles, importing

    with bundles.opened(dataset) as bundle:
        monitor.begin("importing", 0, 1)
        yield from importing.samples(bundle, kind, monitor.advance)


def _choices(table: dict[str, dict[str, str]]) -> str:
    return " ".join(f"For {kind}: {', '.join(table[kind])}." for kind in ("verifier", "glyphs"))


@click.command()
@click.argument("kind", type=click.Choice(list(DATASET_KINDS)))
@click.option("--dataset", required=True, type=_DATASET, help="A folder or ZIP of labelled pictures.")
@click.option("--out", required=True, type=click.Path(dir_okay=False, path_type=Path), help="The model file to write.")
@click.option("--feature", "features", multiple=True, help=f"{_choices(FEATURES)} Glyphs take several.")
@click.option("--classifier", default="", help=_choices(CLASSIFIERS))
@click.option(
    "--models",
    default="auto",
    type=click.Choice(NETWORK_PRESETS),
    help="The network that a reader adapts.",
)
@click.option(
    "--windows", default=WINDOWS, type=click.IntRange(100, MOST_WINDOWS), help="The most that a verifier takes."
)
@click.option("--seed", default=0, type=click.IntRange(0, MOST_SEED))
def train(
    kind: str,
    dataset: Path,
    out: Path,
    features: tuple[str, ...],
    classifier: str,
    models: str,
    windows: int,
    seed: int,
) -> None:
    """Train a verifier, a glyph classifier or a line reader, and print how it does on held-out samples."""
    try:
        Settings(kind, features, classifier)
    except ValueError as error:
        raise click.UsageError(str(error)) from error
    make_ready(out.parent)
    import numpy  # noqa: F401  # before `chosen_preset` keeps it to one thread: a training has the machine to itself

    with chosen_preset(models if kind == "reader" else "classic", None, None) as preset, _monitor() as monitor:
        from webapp.engine.training import trainer
        from webapp.engine.training.context import TrainingContext
        from webapp.engine.zoo import presets

        settings = Settings(kind, features, classifier, preset.name if kind == "reader" else "", windows, seed)
        with _sealed(_imported(dataset, DATASET_KINDS[kind], monitor), DATASET_KINDS[kind]) as samples:
            base = preset.verifier if kind == "verifier" else preset.reader
            trained = trainer.train(TrainingContext(samples, settings, base, monitor, threads=presets.cores()))
    out.write_bytes(trained.file.content)
    shown = ("method", "samples", "count", "measures", "before", "seconds")
    click.echo(json.dumps({"model": str(trained.file), **{name: trained.summary.get(name) for name in shown}}))


@click.command()
@click.argument("name", type=click.Choice(list(STUDIES)))
@click.option("--dataset", type=_DATASET, help="A folder or ZIP of labelled pictures. Without one, it renders its own.")
@click.option("--out", required=True, type=click.Path(file_okay=False, path_type=Path), help="The folder to write to.")
@click.option("--seed", default=0, type=click.IntRange(0, MOST_SEED))
def study(name: str, dataset: Path | None, out: Path, seed: int) -> None:
    """Run one paper's experiments, and write report.html and results.json."""
    make_ready(out)
    from webapp.engine.studies import report, runner, synthetic_data
    from webapp.engine.studies.findings import Findings

    findings, kind = Findings(name, is_rendered=dataset is None), STUDIES[name].kind
    with _monitor() as monitor:
        monitor.begin("rendering", 0, 1)
        with _sealed(
            _imported(dataset, kind, monitor) if dataset else synthetic_data.samples(name, monitor), kind
        ) as samples:
            runner.run(samples, findings, monitor, seed)
    (out / "report.html").write_text(report.page(findings), "utf-8")
    (out / "results.json").write_text(report.results(findings), "utf-8")
    click.echo("\n".join(findings.notes), err=True)
    click.echo(out / "report.html")
