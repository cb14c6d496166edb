"""What `textsift read` prints: results on standard output, progress and notices on standard error."""

import io
import sys
from collections.abc import Iterable
from functools import partial

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeRemainingColumn

from webapp.engine import batch
from webapp.engine.exports import FORMATS
from webapp.engine.pipeline import Pipeline
from webapp.engine.results import FileFailure


def print_readings(paths: Iterable[str], pipeline: Pipeline, models: dict[str, str], format_name: str) -> bool:
    """Read and print each file in turn. False if any could not be read."""
    output, console = FORMATS[format_name], Console(stderr=True)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    inputs = list(batch.expand(paths))
    if not inputs:
        console.out("There are no files in that folder.")
        return False
    columns = (TextColumn("Reading"), BarColumn(), MofNCompleteColumn(), TimeRemainingColumn())
    bar = Progress(
        *columns, console=console, transient=True, redirect_stdout=sys.stdout.isatty(), disable=not console.is_terminal
    )

    def notice(file: str, message: str) -> None:
        console.out(f"{_printable(file)}: {message}", highlight=False)

    def advance(done: int, share: float) -> None:
        bar.update(task, completed=done + share)

    all_read = True
    with bar:
        task = bar.add_task("", total=len(inputs))
        sys.stdout.write(output.header)
        for done, source in enumerate(inputs):
            result = batch.read_file(source, pipeline, models, partial(advance, done))
            if isinstance(result, batch.Skipped):
                notice(result.file, "Skipped: not a picture or PDF.")
            elif isinstance(result, FileFailure):
                all_read = False
                notice(result.file, result.error)
                sys.stdout.write(output.render_failure(result))
            else:
                for warning in result.warnings:
                    notice(result.file, warning)
                if format_name == "text" and len(inputs) > 1:
                    sys.stdout.write(f"==> {_printable(result.file)} <==\n")
                sys.stdout.write(output.render(result))
            sys.stdout.flush()
            advance(done, 1)
    return all_read


def _printable(name: str) -> str:
    """A file's name, with nothing in it that a terminal would obey."""
    return "".join(character if character.isprintable() else ascii(character)[1:-1] for character in name)
